LOCK payments.entries IN SHARE UPDATE EXCLUSIVE MODE; -- outwait autovacuum, blocking no traffic
SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this

-- now() is when the transaction began, which is before it locked the account, so entries could go back in
-- time. PostEntries now sets the time itself. This default is for instances that were started earlier.
ALTER TABLE payments.entries ALTER created_at SET DEFAULT statement_timestamp();

COMMENT ON COLUMN payments.entries.created_at IS 'When it was posted. It is never earlier than the account''s previous entry.';
