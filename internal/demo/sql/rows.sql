-- Made-up rows for five weeks that end today. An order's id tells where it lies: 10000, plus 100 for each day since the
-- first, plus 10 for each place of its shop in the alphabet, plus its number that day. The other scripts pick rows by it.
INSERT INTO addresses
SELECT n, (ARRAY['Northport', 'Eastfield', 'Westbrook'])[n % 3 + 1],
    (n * 7 % 90 + 1) || ' ' || (ARRAY['Mill Lane', 'Quay Street', 'Orchard Road', 'Station Square', 'Bridge Walk'])[n % 5 + 1],
    (41000 + n * 13)::text
FROM generate_series(1, 30) n;

INSERT INTO shops VALUES
    ('airport', 'Airport', 26), ('harbour', 'Harbour', 27), ('old-town', 'Old Town', 28),
    ('riverside', 'Riverside', 29), ('station', 'Station', 30);

WITH customers AS (
    INSERT INTO counterparties
    SELECT n, place || ' ' || trade, lower(place || '-' || trade) || '@example.com', NULL, 500 * (n % 7 + 2), n, n
    FROM generate_series(1, 25) n, LATERAL (VALUES (
        (ARRAY['Lighthouse', 'Meadow', 'Corner', 'Hilltop', 'Garden'])[(n - 1) / 5 + 1],
        (ARRAY['Cafe', 'Hotel', 'Bakery', 'Bistro', 'Canteen'])[(n - 1) % 5 + 1])) names (place, trade)
    RETURNING id
)
INSERT INTO contracts SELECT id, 'C-' || 200 + id, id, 15 * (id % 3 + 1) FROM customers;

INSERT INTO units VALUES ('kg', 'Kilogram'), ('l', 'Litre'), ('pc', 'Piece'), ('crate', 'Crate of 12');

INSERT INTO products VALUES
    (1, 'Rye flour', 'kg', 1.40), (2, 'Butter', 'kg', 9.80), (3, 'Coffee beans', 'kg', 18.50), (4, 'Black tea', 'kg', 24.00),
    (5, 'Whole milk', 'l', 1.15), (6, 'Olive oil', 'l', 11.20), (7, 'Apple juice', 'l', 2.30), (8, 'Sourdough loaf', 'pc', 3.60),
    (9, 'Honey jar', 'pc', 6.90), (10, 'Cheese wheel', 'pc', 42.00), (11, 'Sea salt', 'kg', 0.95), (12, 'Buckwheat', 'kg', 2.75),
    (13, 'Pear lemonade', 'crate', 16.80);

INSERT INTO orders (id, number, shop, counterparty_id, created_at, status)
SELECT id, 'SO-' || id, code, id * 7 % 24 + 1,
    least(current_date - 34 + day + interval '8 hours' + n * interval '67 minutes', date_trunc('second', now())),
    CASE WHEN day < 32 THEN 'delivered' ELSE 'confirmed' END
FROM (SELECT code, rank() OVER (ORDER BY code)::integer AS place FROM shops) shop, generate_series(0, 34) day,
    generate_series(1, 4 + (day * 5 + place * 3) % 6) n, LATERAL (VALUES (10000 + day * 100 + place * 10 + n)) ids (id)
WHERE NOT (code = 'old-town' AND day % 7 = 1); -- its day off

INSERT INTO order_lines
SELECT o.id, line, o.shop, o.created_at::date, p.id, (o.id + line * 3) % 9 + 1, p.price
FROM orders o, generate_series(1, o.id % 3 + 1) line, products p
WHERE p.id = (o.id + line * 5) % 12 + 1;

-- A new customer orders a new product, which is sold in a new unit.
UPDATE orders SET counterparty_id = 25 WHERE id IN (13121, 13122);
UPDATE order_lines SET product_id = 13, price = 16.80 WHERE order_id IN (13121, 13122) AND line = 1;

UPDATE orders SET discount_percent = 60, comment = 'Stock near its date' WHERE id = 13252;
UPDATE counterparties SET note = 'Deliver before 7:00' WHERE id = 8;
