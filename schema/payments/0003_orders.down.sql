SET LOCAL lock_timeout = '1s';

DROP TABLE payments.order_items;
DROP TABLE payments.orders;
DROP TYPE payments.order_status;
