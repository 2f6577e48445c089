CREATE OR REPLACE FUNCTION payments.create_payments(tenant text, requests jsonb) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    p payments.payments;
    asked payments.payments[];
    movements payments.movement[];
    opened text[]; -- the tenant and the currency of the latest clearing account
    refusal jsonb;
    refusals jsonb;
    created jsonb[];
    for_orders payments.payments[];
BEGIN
    requests := payments.check_members(requests, '{tenant_id, id, key_hash, key_sequence, provider, provider_reference, digest, reference, metadata,
        account_id, liable_account_id, order_id, amount, currency, split_account_ids, split_amounts, payment_method, customer, off_session, deadline}');
    FOR place IN 0 .. jsonb_array_length(requests) - 1 LOOP
        p := jsonb_populate_record(NULL::payments.payments, requests -> place);
        p.tenant_id := coalesce(p.tenant_id, tenant);
        asked := asked || p;
        refusal := payments.check_payment(p);
        IF refusal IS NOT NULL THEN
            refusals := payments.refuse(refusals, place, refusal);
            CONTINUE;
        END IF;
        IF opened IS DISTINCT FROM ARRAY[p.tenant_id, p.currency] THEN
            PERFORM payments.open_system_account(p.tenant_id, payments.clearing_id(p.currency), 'clearing', p.currency);
            opened := ARRAY[p.tenant_id, p.currency];
        END IF;
        movements := movements || payments.intent_movements(p, NULL, place, 'reserve');
    END LOOP;
    refusals := payments.move_money(movements, refusals);

    WITH inserted AS (
        INSERT INTO payments.payments (
            tenant_id, id, account_id, liable_account_id, order_id, amount, currency, split_account_ids, split_amounts, payment_method,
            customer, off_session, deadline, key_hash, key_sequence, provider, provider_reference, digest, reference, metadata
        )
        SELECT a.tenant_id, a.id, a.account_id, a.liable_account_id, a.order_id, a.amount, a.currency, a.split_account_ids, a.split_amounts, a.payment_method,
               coalesce(a.customer, ''), coalesce(a.off_session, false), a.deadline,
               a.key_hash, a.key_sequence, a.provider, a.provider_reference, a.digest, a.reference, payments.check_metadata(a.metadata)
        FROM unnest(asked) WITH ORDINALITY AS a WHERE refusals -> (a.ordinality - 1)::text IS NULL
        RETURNING *
    )
    SELECT array_agg(to_jsonb(inserted)), array_agg(ROW(inserted.*)::payments.payments) FILTER (WHERE order_id IS NOT NULL) INTO created, for_orders FROM inserted;
    FOREACH p IN ARRAY coalesce(for_orders, '{}') LOOP
        PERFORM payments.set_order_status(p.tenant_id, p.order_id, 'paying');
    END LOOP;
    PERFORM payments.record_events('{payment.created}', created);
    RETURN refusals;
END $$;

COMMENT ON FUNCTION payments.create_payments IS
    'Records each intent to charge that it can, and reserves its order and room for its amount. Their members are named as '
    'the columns of payments.payments are.';

GRANT EXECUTE ON FUNCTION payments.create_payments(text, jsonb) TO sekali_run;
