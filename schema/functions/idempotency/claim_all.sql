CREATE OR REPLACE FUNCTION idempotency.claim_all(
    scope text, scopes text[], endpoint text, keys text[], fingerprints bytea[], request_ids text[], retention interval,
    statuses integer[], content_types text[], locations text[], headers text[], bodies bytea[]
) RETURNS SETOF idempotency.claim_result LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
#variable_conflict use_column
DECLARE
    expiry CONSTANT timestamptz := statement_timestamp() + retention;
    results idempotency.claim_result[];
    new_places integer[];
    inserted text[];
    result idempotency.claim_result;
BEGIN
    SELECT array_agg(stored.result ORDER BY place), array_agg(place) FILTER (WHERE (stored.result).verdict IS NULL) INTO results, new_places
    FROM generate_subscripts(keys, 1) AS place LEFT JOIN LATERAL (
        SELECT idempotency.judge(k, fingerprints[place]) AS result FROM idempotency.keys k
        WHERE tenant_id = coalesce(scope, scopes[place]) AND key = keys[place] AND endpoint = claim_all.endpoint LIMIT 1
    ) AS stored ON true;

    IF new_places IS NOT NULL THEN
        WITH won AS (
            INSERT INTO idempotency.keys (
                tenant_id, key, endpoint, fingerprint, fingerprint_version, request_id,
                unanswered, response_status, expires_at, content_type, location, headers, body
            )
            SELECT coalesce(scope, scopes[place]), keys[place], claim_all.endpoint, fingerprints[place], 1, request_ids[place],
                   nullif(statuses[place] = 0, false), nullif(statuses[place], 0), CASE WHEN statuses[place] <> 0 THEN expiry END,
                   content_types[place], locations[place], claim_all.headers[place], coalesce(bodies[place], '')
            FROM unnest(new_places) AS place
            ORDER BY 1, 2 -- so that two groups cannot deadlock
            ON CONFLICT (tenant_id, key, endpoint) DO NOTHING
            RETURNING tenant_id, key
        )
        SELECT array_agg(ARRAY[tenant_id, key]::text) INTO inserted FROM won;
    END IF;

    FOR place IN 1 .. cardinality(keys) LOOP
        result := results[place];
        IF result.verdict IS NULL AND (cardinality(inserted) = cardinality(new_places) OR ARRAY[coalesce(scope, scopes[place]), keys[place]]::text = ANY (inserted)) THEN
            result.verdict := 'won';
            result.expires_at := CASE WHEN statuses[place] <> 0 THEN expiry END;
        ELSIF result.verdict IS NULL OR result.verdict = 'expired' THEN -- a first attempt has just committed it, or it must be deleted first
            result := idempotency.claim(coalesce(scope, scopes[place]), endpoint, keys[place], NULL, fingerprints[place], request_ids[place]);
        END IF;
        RETURN NEXT result;
    END LOOP;
END $$;

COMMENT ON FUNCTION idempotency.claim_all IS
    'Is claim for one of the engine''s groups, and returns a row for each key, in order. scope is NULL if they have several, which '
    'Citus does not allow. A status other than 0 is the answer that the engine expects to give. If that is stored with the claim, '
    'the verdict won comes with an expiry, and the key needs no finish.';
