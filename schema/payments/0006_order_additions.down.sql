SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this

DROP TABLE payments.order_additions;
ALTER TABLE payments.order_items ADD CONSTRAINT order_items_have_a_price CHECK (unit_price > 0) NOT VALID;
ALTER TABLE payments.orders DROP key_hash;
