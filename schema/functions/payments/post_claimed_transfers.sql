CREATE OR REPLACE FUNCTION payments.post_claimed_transfers(
    INOUT claims anyarray, tenant text, tenants text[], endpoint text, keys text[], transfers text[], awaited_account uuid, skip_locked boolean
) LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    places integer[]; -- of the keys that were won
    winners text[];
    refusals jsonb;
    refused record;
BEGIN
    FOR place IN 1 .. cardinality(claims) LOOP
        CONTINUE WHEN claims[place].verdict <> 'won';
        places := places || place;
        winners := winners || transfers[place];
    END LOOP;
    IF places IS NULL THEN
        RETURN;
    END IF;

    IF awaited_account IS NOT NULL THEN
        PERFORM FROM payments.accounts WHERE tenant_id = tenant AND id = awaited_account FOR NO KEY UPDATE;
    END IF;
    IF skip_locked THEN
        SET LOCAL sekali.skip_locked = on;
    END IF;
    SELECT payments.post_transfers(t.tenant_id, ('[' || array_to_string(winners, ',') || ']')::jsonb) INTO STRICT refusals
    FROM payments.tenants t WHERE t.tenant_id = coalesce(nullif(tenant, ''), tenants[1]);
    IF refusals IS NULL THEN
        RETURN;
    END IF;

    FOR refused IN SELECT places[r.key::integer + 1] AS place, r.value FROM jsonb_each_text(refusals) AS r LOOP
        DELETE FROM idempotency.keys k
        WHERE k.tenant_id = coalesce(nullif(tenant, ''), tenants[refused.place]) AND k.key = keys[refused.place] AND k.endpoint = post_claimed_transfers.endpoint;
        claims[refused.place].verdict := 'refused';
        claims[refused.place].bytes := convert_to(refused.value, 'UTF8');
    END LOOP;
END $$;

COMMENT ON FUNCTION payments.post_claimed_transfers IS
    'Is post_transfers for one of the service''s groups, whose COMMIT is already on its way. It takes what idempotency.claim_all '
    'has returned, and posts only the transfers whose keys were won. It frees the key of one that is refused, and returns the '
    'claims with that one''s verdict changed to refused, and its refusal in bytes.';

GRANT EXECUTE ON FUNCTION payments.post_claimed_transfers(anyarray, text, text[], text, text[], text[], uuid, boolean) TO sekali_run; -- it has only its caller's rights
