SET LOCAL lock_timeout = '1s';

DROP TABLE idempotency.keys;
DROP SCHEMA idempotency;
