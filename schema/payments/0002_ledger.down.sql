SET LOCAL lock_timeout = '1s';

DROP TABLE payments.entries;
DROP TYPE payments.source;
DROP TABLE payments.transfers;
DROP TABLE payments.accounts;
