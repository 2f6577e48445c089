CREATE OR REPLACE FUNCTION payments.create_payouts(tenant text, requests jsonb) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    o payments.payouts;
    asked payments.payouts[];
    movements payments.movement[];
    refusal jsonb;
    refusals jsonb;
    created jsonb[];
BEGIN
    requests := payments.check_members(requests, '{tenant_id, id, key_hash, key_sequence, provider, provider_reference, digest, reference, metadata,
        account_id, amount, currency, channel, account_number, holder_name}');
    FOR place IN 0 .. jsonb_array_length(requests) - 1 LOOP
        o := jsonb_populate_record(NULL::payments.payouts, requests -> place);
        o.tenant_id := coalesce(o.tenant_id, tenant);
        asked := asked || o;
        refusal := payments.check_payout(o);
        IF refusal IS NOT NULL THEN
            refusals := payments.refuse(refusals, place, refusal);
            CONTINUE;
        END IF;
        PERFORM payments.open_system_account(o.tenant_id, payments.payout_clearing_id(o.currency), 'payout_clearing', o.currency);
        movements := movements || payments.payout_movements(o, place, 'reserve');
    END LOOP;
    refusals := payments.move_money(movements, refusals);

    WITH inserted AS (
        INSERT INTO payments.payouts (
            tenant_id, id, account_id, amount, currency, channel, account_number, account_number_last4, holder_name,
            key_hash, key_sequence, provider, provider_reference, digest, reference, metadata
        )
        SELECT a.tenant_id, a.id, a.account_id, a.amount, a.currency, a.channel, a.account_number, right(a.account_number, 4), a.holder_name,
               a.key_hash, a.key_sequence, a.provider, a.provider_reference, a.digest, a.reference, payments.check_metadata(a.metadata)
        FROM unnest(asked) WITH ORDINALITY AS a WHERE refusals -> (a.ordinality - 1)::text IS NULL
        RETURNING *
    )
    SELECT array_agg(to_jsonb(inserted)) INTO created FROM inserted;
    PERFORM payments.record_events('{payout.created}', created);
    RETURN refusals;
END $$;

COMMENT ON FUNCTION payments.create_payouts IS
    'Records each intent to pay out that it can, and reserves its amount. Their members are named as the columns of '
    'payments.payouts are.';

GRANT EXECUTE ON FUNCTION payments.create_payouts(text, jsonb) TO sekali_run;
