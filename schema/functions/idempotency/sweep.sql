CREATE OR REPLACE FUNCTION idempotency.sweep(max_rows integer) RETURNS integer LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off
AS $$
DECLARE
    deleted integer;
BEGIN
    IF (max_rows > 0) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'max_rows must be at least 1';
    ELSIF current_setting('citus.version', true) IS NOT NULL THEN
        RETURN idempotency.sweep_shards(max_rows);
    END IF;
    DELETE FROM idempotency.keys WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM idempotency.keys WHERE expires_at <= statement_timestamp() ORDER BY expires_at LIMIT max_rows FOR UPDATE SKIP LOCKED
    ));
    GET DIAGNOSTICS deleted = ROW_COUNT;
    RETURN deleted;
END $$;

COMMENT ON FUNCTION idempotency.sweep IS
    'Deletes up to max_rows expired keys, oldest first, and returns how many. It passes over those that are locked, so it waits for '
    'nothing. Only disk space depends on it: an expired key is new again whether or not it has been swept.';
