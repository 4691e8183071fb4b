-- For one day nothing from the Harbour shop reached the warehouse, nor did the rows that were first used that day.
DELETE FROM order_lines WHERE order_id BETWEEN 13121 AND 13129;
DELETE FROM orders WHERE id BETWEEN 13121 AND 13129;
WITH contract AS (DELETE FROM contracts WHERE id = 25) DELETE FROM counterparties WHERE id = 25;
DELETE FROM addresses WHERE id = 25;
DELETE FROM products WHERE id = 13;
DELETE FROM units WHERE code = 'crate';

-- The warehouse has a rule of its own, by which it refuses one order for good.
DELETE FROM order_lines WHERE order_id = 13252;
DELETE FROM orders WHERE id = 13252;
ALTER TABLE orders ADD CONSTRAINT discount_at_most_half CHECK (discount_percent <= 50);
