SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this

DROP TABLE payments.currencies;
