CREATE OR REPLACE FUNCTION idempotency.claim(
    scope text, endpoint text, key text, request jsonb, fingerprint bytea DEFAULT NULL, request_id text DEFAULT ''
) RETURNS idempotency.claim_result LANGUAGE plpgsql
SET enable_seqscan = off -- a plan that was made while the table was small would stay cached while it grew
AS $$
#variable_conflict use_column
DECLARE
    digest CONSTANT bytea := coalesce(fingerprint, idempotency.fingerprint(request));
    stored idempotency.keys;
    result idempotency.claim_result;
BEGIN
    IF NOT (idempotency.is_name(scope) AND idempotency.is_name(endpoint) AND idempotency.is_name(key) AND digest IS NOT NULL) THEN
        PERFORM idempotency.explain_bad_claim(scope, endpoint, key);
    END IF;
    LOOP
        -- A key that has committed decides the verdict. This takes no lock, so a replay writes no WAL.
        SELECT * INTO stored FROM idempotency.keys WHERE tenant_id = scope AND key = claim.key AND endpoint = claim.endpoint;
        IF FOUND THEN
            result := idempotency.judge(stored, digest, fingerprint IS NULL);
            EXIT WHEN result.verdict <> 'expired';
            DELETE FROM idempotency.keys
            WHERE tenant_id = scope AND key = claim.key AND endpoint = claim.endpoint AND expires_at <= statement_timestamp();
        END IF;

        -- A duplicate waits here for a first attempt that has not committed. If that commits, this inserts nothing,
        -- and the next round reads its answer. If it rolls back, the duplicate wins.
        INSERT INTO idempotency.keys (tenant_id, key, endpoint, fingerprint, fingerprint_version, request_id, unanswered)
        VALUES (scope, claim.key, claim.endpoint, digest, 1, claim.request_id, '')
        ON CONFLICT (tenant_id, key, endpoint) DO NOTHING;
        IF FOUND THEN
            result.verdict := 'won';
            EXIT;
        END IF;
    END LOOP;
    RETURN result;
END $$;

COMMENT ON FUNCTION idempotency.claim IS
    'Claims a key for a request, after waiting for a first attempt that has not committed. On the verdict won, make the effect and '
    'call finish in the same transaction. On replay, send the answer. On mismatch or cancelled, refuse. On in_flight, ask again '
    'later. A caller whose request is not JSON passes NULL and a fingerprint of its own, and gets the body as bytes.';

CREATE OR REPLACE FUNCTION idempotency.judge(stored idempotency.keys, fingerprint bytea, as_text boolean DEFAULT false)
RETURNS idempotency.claim_result LANGUAGE plpgsql STABLE AS $$
DECLARE
    result idempotency.claim_result;
BEGIN
    result.verdict := CASE
        WHEN stored.expires_at <= statement_timestamp() THEN 'expired' -- it is new again, though it has not been swept
        WHEN stored.fingerprint = 'cancelled' THEN 'cancelled'
        WHEN stored.fingerprint_version > 1 THEN 'in_flight' -- only a later release can tell whether it is the same request
        WHEN stored.fingerprint <> fingerprint THEN 'mismatch'
        WHEN stored.expires_at IS NULL THEN 'in_flight' -- its effect is outside the database, and has not settled
        ELSE 'replay'
    END;
    IF result.verdict = 'replay' THEN
        RETURN (result.verdict, stored.response_status::integer, CASE WHEN as_text THEN convert_from(stored.body, 'UTF8') END, stored.content_type,
            stored.location, stored.headers, CASE WHEN NOT as_text THEN stored.body END, stored.request_id, stored.expires_at);
    END IF;
    RETURN result;
END $$;

COMMENT ON FUNCTION idempotency.judge IS
    'Decides what a stored key means for a request. Every caller gets its verdict from here. On Citus, cast a shard''s row to its type.';
