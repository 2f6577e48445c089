SELECT set_config('lock_timeout', '1s', true); -- give up, rather than queue traffic behind this

DROP TABLE payments.order_items;
DROP TABLE payments.orders;
DROP TYPE payments.order_status;
