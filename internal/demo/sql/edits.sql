-- What people and scripts did to the warehouse's copy.
UPDATE orders SET exported_at = now();

-- The source wins these.
UPDATE products SET price = price - 0.10 WHERE id IN (2, 6);
UPDATE order_lines SET quantity = quantity + 1 WHERE order_id IN (10441, 11213, 12052) AND line = 1;
UPDATE addresses SET postcode = NULL WHERE id = 4;

-- These wait for an operator, by the policy for their tables. Some cannot be told apart by eye.
UPDATE counterparties SET name = name || ' ', email = NULL, note = '', credit_limit = 9000 WHERE id = 3;
UPDATE counterparties SET note = '' WHERE id = 8;
UPDATE counterparties SET email = 'accounts@example.com' WHERE id = 14;
UPDATE orders SET status = 'cancelled', comment = 'Cancelled by phone', row_version = 2 WHERE id IN (12241, 12912);
UPDATE orders SET comment = '' WHERE id = 11632;

-- These wait too, and each has one cause: a till's clock that was three hours fast for two days, and an import that wrote in capitals.
UPDATE orders SET created_at = created_at + interval '3 hours' WHERE id BETWEEN 11011 AND 11019 OR id BETWEEN 11111 AND 11119;
UPDATE counterparties SET email = upper(email) WHERE id BETWEEN 16 AND 21;

-- An order that was booked to another shop has moved: it is missing in one partition and extra in another.
UPDATE orders SET shop = 'riverside' WHERE id = 12651;

-- Rows that the head office never had.
INSERT INTO orders (id, number, shop, counterparty_id, created_at, status, comment) VALUES
    (90001, 'TEST-1', 'airport', 1, current_date - 25 + time '09:00', 'draft', 'Testing the label printer'),
    (90002, 'TEST-2', 'station', 1, current_date - 5 + time '17:30', 'draft', 'Testing the label printer');
INSERT INTO products VALUES (901, 'Pallet wrap', 'pc', 7.50), (902, 'Butter (old card)', 'kg', 9.10);
