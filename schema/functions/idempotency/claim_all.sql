CREATE OR REPLACE FUNCTION idempotency.claim_all(
    scope text, scopes text[], endpoint text, keys text[], fingerprints bytea[], request_ids text[], retention interval,
    statuses integer[], content_types text[], locations text[], headers text[], bodies bytea[]
) RETURNS idempotency.claim_result[] LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
#variable_conflict use_column
DECLARE
    expiry CONSTANT timestamptz := statement_timestamp() + retention;
    inserted text[];
    result idempotency.claim_result;
    results idempotency.claim_result[];
    stored record;
BEGIN
    IF NOT current_setting('transaction_read_only')::boolean THEN -- replays work on a standby too
        WITH won AS (
            INSERT INTO idempotency.keys (
                tenant_id, key, endpoint, fingerprint, fingerprint_version, request_id,
                unanswered, response_status, expires_at, content_type, location, headers, body
            )
            SELECT coalesce(scope, scopes[place]), keys[place], claim_all.endpoint, fingerprints[place], 1, request_ids[place],
                   CASE WHEN statuses[place] = 0 THEN '' END, nullif(statuses[place], 0), CASE WHEN statuses[place] <> 0 THEN expiry END,
                   content_types[place], locations[place], claim_all.headers[place], coalesce(bodies[place], '')
            FROM generate_subscripts(keys, 1) AS place
            ORDER BY 1, 2 -- so that two groups cannot deadlock
            ON CONFLICT (tenant_id, key, endpoint) DO NOTHING
            RETURNING tenant_id, key
        )
        SELECT array_agg(ARRAY[tenant_id, key]::text) INTO inserted FROM won;
    END IF;

    IF cardinality(inserted) = cardinality(keys) THEN
        result.verdict := 'won';
        FOR place IN 1 .. cardinality(keys) LOOP
            result.expires_at := CASE WHEN statuses[place] <> 0 THEN expiry END;
            results := results || result;
        END LOOP;
        RETURN results;
    END IF;

    FOR stored IN
        SELECT place, k.* FROM generate_subscripts(keys, 1) AS place LEFT JOIN LATERAL (
            SELECT idempotency.judge(ROW(k.*)::idempotency.keys, fingerprints[place]) AS result, expires_at, ARRAY[tenant_id, key]::text = ANY (inserted) AS is_won
            FROM idempotency.keys k WHERE tenant_id = coalesce(scope, scopes[place]) AND key = keys[place] AND endpoint = claim_all.endpoint LIMIT 1
        ) AS k ON true ORDER BY place
    LOOP
        result := stored.result;
        IF stored.is_won THEN
            result := NULL;
            result.verdict := 'won';
            result.expires_at := stored.expires_at;
        ELSIF result.verdict IS NULL OR result.verdict = 'expired' THEN -- it has just been swept, or must be deleted first
            result := idempotency.claim(coalesce(scope, scopes[stored.place]), endpoint, keys[stored.place], NULL, fingerprints[stored.place], request_ids[stored.place]);
            IF result.verdict = 'won' AND statuses[stored.place] <> 0 THEN
                result.expires_at := idempotency.finish(coalesce(scope, scopes[stored.place]), endpoint, keys[stored.place], statuses[stored.place], NULL,
                    retention, content_types[stored.place], locations[stored.place], headers[stored.place], bodies[stored.place]);
            END IF;
        END IF;
        results := results || result;
    END LOOP;
    RETURN results;
END $$;

COMMENT ON FUNCTION idempotency.claim_all IS
    'Is claim for one of the engine''s groups, and returns a result for each key, in order. scope is NULL if they have several, '
    'which Citus does not allow. A status other than 0 is the answer that the engine expects to give. That is stored with the '
    'claim, so the verdict won comes with an expiry, and the key needs no finish.';
