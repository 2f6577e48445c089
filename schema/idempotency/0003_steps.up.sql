SELECT set_config('lock_timeout', '1s', true); -- give up, rather than queue traffic behind this

ALTER TABLE idempotency.keys ADD step text NOT NULL DEFAULT '';

COMMENT ON COLUMN idempotency.keys.step IS 'For an intent with several steps: the one to attempt next. Empty for the first.';
