CREATE OR REPLACE FUNCTION idempotency.finish(
    scope text, endpoint text, key text, status integer, body text,
    retention interval DEFAULT '24 hours', content_type text DEFAULT '', location text DEFAULT '',
    headers text DEFAULT '', bytes bytea DEFAULT NULL, intent text DEFAULT NULL
) RETURNS timestamptz LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
#variable_conflict use_column
DECLARE
    expiry CONSTANT timestamptz := statement_timestamp() + retention;
    answer CONSTANT bytea := coalesce(bytes, convert_to(body, 'UTF8'), '');
BEGIN
    IF (status BETWEEN 200 AND 499 AND status NOT IN (408, 425, 429)) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = format('the status %s cannot be stored, since it is no final answer', coalesce(status::text, 'NULL')),
            HINT = 'For 408, 425, 429 or 5xx, roll back, so that a retry runs again.';
    ELSIF (retention >= '1 second') IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = format('the retention is %s, and must be at least a second', coalesce(retention::text, 'NULL'));
    END IF;

    -- No other transaction can see a key that is unanswered, so this changes only one that the caller has won.
    UPDATE idempotency.keys
    SET response_status = status, body = answer, expires_at = expiry,
        content_type = coalesce(finish.content_type, ''), location = coalesce(finish.location, ''), headers = coalesce(finish.headers, ''),
        unanswered = NULL, attempting = false, lease_until = NULL
    WHERE tenant_id = scope AND key = finish.key AND endpoint = finish.endpoint AND (unanswered IS NOT NULL OR (intent = finish.intent AND expires_at IS NULL));
    IF NOT FOUND THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'this transaction has not won the key, or has finished it already',
            HINT = 'Call finish once, after claim has returned won in the same transaction for the same scope, endpoint and key.';
    END IF;
    RETURN expiry;
END $$;

COMMENT ON FUNCTION idempotency.finish IS
    'Stores the answer of a key that this transaction has won, and returns when it expires. It never changes a stored answer. A '
    'body that is not text goes in bytes. The engine names an intent to finish the key of an outside call, which it has locked.';
