CREATE OR REPLACE FUNCTION payments.create_payments(tenant text, requests jsonb) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    p payments.payments;
    asked payments.payments[];
    movements payments.movement[];
    refusal jsonb;
    refusals jsonb;
    created payments.payments[];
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
        PERFORM payments.open_system_account(p.tenant_id, payments.clearing_id(p.currency), 'clearing', p.currency);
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
    SELECT array_agg(ROW(inserted.*)::payments.payments) INTO created FROM inserted;
    PERFORM payments.set_order_status(c.tenant_id, c.order_id, 'paying') FROM unnest(created) AS c;
    PERFORM payments.record_events('{payment.created}', array_agg(to_jsonb(c))) FROM unnest(created) AS c;
    RETURN refusals;
END $$;

COMMENT ON FUNCTION payments.create_payments IS
    'Records each intent to charge that it can, and reserves its order and room for its amount. Their members are named as '
    'the columns of payments.payments are.';

GRANT EXECUTE ON FUNCTION payments.create_payments(text, jsonb) TO sekali_run;
