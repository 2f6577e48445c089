LOCK idempotency.keys IN SHARE UPDATE EXCLUSIVE MODE; -- outwait autovacuum, blocking no traffic
SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this

ALTER TABLE idempotency.keys ADD step text NOT NULL DEFAULT '';

COMMENT ON COLUMN idempotency.keys.step IS 'For an intent with several steps: the one to attempt next. Empty for the first.';
