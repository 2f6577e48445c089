SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this

ALTER TABLE payments.entries ALTER created_at SET DEFAULT now();
COMMENT ON COLUMN payments.entries.created_at IS NULL;
