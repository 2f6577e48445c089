CREATE OR REPLACE FUNCTION payments.create_refunds(tenant text, requests jsonb) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    r payments.refunds;
    checked record;
    named text[];
    asked payments.refunds[] := '{}';
    paid payments.payments[] := '{}';
    movements payments.movement[]; -- only to name the accounts that may give
    busy_id uuid;
    refusals jsonb;
BEGIN
    requests := payments.check_members(requests, '{tenant_id, id, key_hash, key_sequence, provider, provider_reference, digest, reference, metadata,
        payment_id, amount, split_account_ids, split_amounts}');
    FOR place IN 0 .. jsonb_array_length(requests) - 1 LOOP
        r := jsonb_populate_record(NULL::payments.refunds, requests -> place);
        r.tenant_id := coalesce(r.tenant_id, tenant);
        checked := payments.check_refund(r);
        named := payments.name_once(named, r.tenant_id, (checked.p).id); -- NULL if there is no such payment
        asked := asked || checked.r;
        paid := paid || checked.p;
        IF checked.refusal IS NULL THEN
            r := checked.r;
            movements := movements || payments.intent_movements(checked.p, r, place, 'reserve')
                || payments.new_movement(r.tenant_id, place, 'post', 'transfer', r.id, (checked.p).account_id, r.liable_account_id, r.amount, r.currency);
        ELSE
            refusals := payments.refuse(refusals, place, checked.refusal);
        END IF;
    END LOOP;

    -- What a liable account gives depends on the refunds before, so each is reserved by itself. First all that may give are locked, in order.
    IF cardinality(asked) > 1 AND movements IS NOT NULL THEN
        PERFORM payments.lock_accounts(movements);
    END IF;
    FOR place IN 0 .. cardinality(asked) - 1 LOOP
        CONTINUE WHEN refusals ? place::text;
        r := asked[place + 1];
        SELECT * INTO r.liable_amount, busy_id FROM payments.liable_share(paid[place + 1], r.amount, r.split_account_ids, r.split_amounts);
        IF busy_id IS NOT NULL THEN
            refusals := payments.refuse(refusals, place, jsonb_build_object('code', 'BUSY', 'resource', 'account', 'id', busy_id));
            CONTINUE;
        END IF;
        refusals := payments.move_money(payments.intent_movements(paid[place + 1], r, place, 'reserve'), refusals);
        CONTINUE WHEN refusals ? place::text;
        INSERT INTO payments.refunds (
            tenant_id, id, payment_id, amount, asked_for_all, currency, split_account_ids, split_amounts, liable_account_id, liable_amount,
            key_hash, key_sequence, provider, provider_reference, digest, reference, metadata
        ) VALUES (
            r.tenant_id, r.id, r.payment_id, r.amount, r.asked_for_all, r.currency, r.split_account_ids, r.split_amounts, r.liable_account_id, r.liable_amount,
            r.key_hash, r.key_sequence, r.provider, r.provider_reference, r.digest, r.reference, payments.check_metadata(r.metadata)
        ) RETURNING * INTO r;
        UPDATE payments.payments SET amount_refunding = amount_refunding + r.amount WHERE tenant_id = r.tenant_id AND id = r.payment_id;
        PERFORM payments.record_event('refund.created', r);
    END LOOP;
    RETURN refusals;
END $$;

COMMENT ON FUNCTION payments.create_refunds IS
    'Records each intent to refund that it can, and reserves its amount. Their members are named as the columns of '
    'payments.refunds are.';

GRANT EXECUTE ON FUNCTION payments.create_refunds(text, jsonb) TO sekali_run;
