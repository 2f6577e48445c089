SELECT set_config('lock_timeout', '1s', true); -- give up, rather than queue traffic behind this

DROP TABLE payments.entries;
DROP TYPE payments.source;
DROP TABLE payments.transfers;
DROP TABLE payments.accounts;
