CREATE OR REPLACE FUNCTION idempotency.cancel(
    scope text, endpoint text, key text, retention interval DEFAULT '24 hours', OUT outcome text, OUT response_status integer, OUT location text
) LANGUAGE plpgsql AS $$
BEGIN
    -- It races the request for the key, so exactly one of them gets it.
    CASE (idempotency.claim(scope, endpoint, key, NULL, fingerprint => 'cancelled')).verdict
    WHEN 'won' THEN
        PERFORM idempotency.finish(scope, endpoint, key, 422, '', retention);
        outcome := 'cancelled';
    WHEN 'cancelled' THEN
        outcome := 'cancelled';
    ELSE
        SELECT k.response_status, nullif(k.location, '') INTO response_status, location
        FROM idempotency.keys k WHERE k.tenant_id = scope AND k.key = cancel.key AND k.endpoint = cancel.endpoint;
        outcome := CASE WHEN FOUND AND response_status IS NULL THEN 'unsettled' ELSE 'answered' END;
    END CASE;
END $$;

COMMENT ON FUNCTION idempotency.cancel IS
    'Gives up on a request that may still be on its way. With the outcome cancelled, nothing was done, and claim refuses the key for '
    'the retention. With answered it is too late, and nothing is undone. With unsettled, an outside call has no outcome yet.';
