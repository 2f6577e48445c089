CREATE OR REPLACE FUNCTION payments.settle_intents(tenant text, settlements jsonb) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    s payments.settlement;
    is_final boolean;
    succeeded boolean;
    p payments.payments;
    r payments.refunds;
    o payments.payouts;
    actions text[];
    old_status payments.status;
    has_changed boolean; -- in a way that the API shows
    resource jsonb;
    movements payments.movement[];
    types text[];
    resources jsonb[];
BEGIN
    settlements := payments.check_members(settlements, '{tenant_id, source, id, status, reason, message, provider_id, next_action, check_at, deadline, succeeded_at}');
    FOR place IN 0 .. jsonb_array_length(settlements) - 1 LOOP
        s := jsonb_populate_record(NULL::payments.settlement, settlements -> place);
        s.tenant_id := coalesce(s.tenant_id, tenant);
        is_final := s.status IN ('succeeded', 'failed');
        succeeded := s.status = 'succeeded';
        s.succeeded_at := CASE WHEN succeeded THEN coalesce(s.succeeded_at, clock_timestamp()) END;
        IF NOT isfinite(s.succeeded_at) THEN
            RAISE invalid_parameter_value USING MESSAGE = 'succeeded_at must be a finite time';
        END IF;
        CASE s.source
        WHEN 'payment' THEN
            r := NULL;
            s.next_action := payments.check_metadata(s.next_action);
            SELECT status, (reason, message, provider_id, next_action) <> (s.reason, s.message, s.provider_id, s.next_action) OR (status = 'pending' AND deadline <> s.deadline)
            INTO STRICT old_status, has_changed FROM payments.payments WHERE tenant_id = s.tenant_id AND id = s.id FOR NO KEY UPDATE;
            PERFORM payments.check_not_final(s.id, old_status);
            UPDATE payments.payments
            SET status = s.status, reason = s.reason, message = s.message, provider_id = s.provider_id, check_at = s.check_at,
                deadline = s.deadline, succeeded_at = s.succeeded_at, next_action = s.next_action,
                -- A token is a secret, and is erased. The name of this wallet is none, and limits the payment's refunds.
                payment_method = CASE WHEN is_final AND payment_method <> 'shopeepay' THEN '' ELSE payment_method END
            WHERE tenant_id = s.tenant_id AND id = s.id RETURNING * INTO p;
            resource := to_jsonb(p);
            IF is_final AND p.order_id IS NOT NULL THEN
                PERFORM payments.set_order_status(p.tenant_id, p.order_id, CASE WHEN succeeded THEN 'paid'::payments.order_status ELSE 'open' END);
            END IF;
        WHEN 'refund' THEN
            SELECT * INTO STRICT r FROM payments.refunds WHERE tenant_id = s.tenant_id AND id = s.id;
            SELECT * INTO p FROM payments.payments WHERE tenant_id = s.tenant_id AND id = r.payment_id FOR NO KEY UPDATE;
            SELECT status, (reason, message, provider_id) <> (s.reason, s.message, s.provider_id)
            INTO old_status, has_changed FROM payments.refunds WHERE tenant_id = s.tenant_id AND id = s.id; -- its payment's lock guards it
            PERFORM payments.check_not_final(s.id, old_status);
            UPDATE payments.refunds
            SET status = s.status, reason = s.reason, message = s.message, provider_id = s.provider_id, check_at = s.check_at,
                deadline = s.deadline, succeeded_at = s.succeeded_at
            WHERE tenant_id = s.tenant_id AND id = s.id RETURNING * INTO r;
            resource := to_jsonb(r);
            IF is_final THEN
                UPDATE payments.payments
                SET amount_refunding = amount_refunding - r.amount, amount_refunded = amount_refunded + CASE WHEN succeeded THEN r.amount ELSE 0 END
                WHERE tenant_id = s.tenant_id AND id = p.id RETURNING * INTO p;
            END IF;
            IF succeeded THEN
                types := types || text 'payment.updated';
                resources := resources || to_jsonb(p);
            END IF;
        WHEN 'payout' THEN
            SELECT status, (reason, message, provider_id) <> (s.reason, s.message, s.provider_id)
            INTO STRICT old_status, has_changed FROM payments.payouts WHERE tenant_id = s.tenant_id AND id = s.id FOR NO KEY UPDATE;
            PERFORM payments.check_not_final(s.id, old_status);
            UPDATE payments.payouts
            SET status = s.status, reason = s.reason, message = s.message, provider_id = s.provider_id, check_at = s.check_at,
                deadline = s.deadline, succeeded_at = s.succeeded_at, account_number = CASE WHEN is_final THEN '' ELSE account_number END
            WHERE tenant_id = s.tenant_id AND id = s.id RETURNING * INTO o;
            resource := to_jsonb(o);
        END CASE;

        IF is_final THEN
            actions := CASE WHEN succeeded THEN '{release,post}' ELSE '{release}' END;
            movements := movements || CASE s.source
                WHEN 'payout' THEN payments.payout_movements(o, place, VARIADIC actions)
                ELSE payments.intent_movements(p, r, place, VARIADIC actions)
            END;
        END IF;
        IF s.status <> old_status OR has_changed THEN
            types := types || concat(s.source, '.', CASE WHEN s.status = old_status THEN 'updated' ELSE s.status::text END);
            resources := resources || resource;
        END IF;
    END LOOP;
    PERFORM payments.record_events(types, resources);
    IF payments.move_money(movements) IS NOT NULL THEN -- this comes last, since new intents wait for the clearing account
        RAISE data_corrupted USING MESSAGE = 'the money of an intent was not reserved';
    END IF;
END $$;

COMMENT ON FUNCTION payments.settle_intents IS
    'Changes the states of intents that are not final. Each request has the members of settlement. A final status posts or '
    'releases the intent''s money, and ends its claim on its order or its payment. That was all reserved, so it is never '
    'refused.';

GRANT EXECUTE ON FUNCTION payments.settle_intents(text, jsonb) TO sekali_run;

CREATE OR REPLACE FUNCTION payments.check_not_final(intent_id uuid, status payments.status) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF status IN ('succeeded', 'failed') THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('%s has %s, and that is final', intent_id, status);
    END IF;
END $$;

COMMENT ON FUNCTION payments.check_not_final IS
    'Raises an error if the status of an intent is final.';
