-- Code generated from schema/functions by `make generate`. DO NOT EDIT.

SET LOCAL check_function_bodies = off; -- a function may come before one that it calls

DROP FUNCTION payments.apportion(bigint,uuid[],bigint[],bigint);

DROP FUNCTION payments.check_currency(text);

DROP FUNCTION payments.check_members(jsonb,text[]);

DROP FUNCTION payments.check_movement(payments.movement,payments.account_state,payments.account_state,payments.movement);

DROP FUNCTION payments.check_sides(payments.movement,payments.account_state,payments.account_state);

DROP FUNCTION payments.create_orders(text,jsonb);

DROP FUNCTION payments.find_transfer(text,text);

DROP FUNCTION payments.liable_share(payments.payments,bigint,uuid[],bigint[]);

DROP FUNCTION payments.lock_accounts(payments.movement[]);

DROP FUNCTION payments.lock_debtors(payments.movement[]);

DROP FUNCTION payments.part_amounts(bigint,bigint[]);

DROP FUNCTION payments.place_of(jsonb,text,uuid);

DROP FUNCTION payments.places_of(payments.account_state[]);

DROP FUNCTION payments.post_claimed_transfers(anyarray,text,text[],text,text[],text[],uuid,boolean);

DROP FUNCTION payments.record_skew(text,text,uuid,timestamp with time zone);

DROP FUNCTION payments.refuse_duplicate_intent(text,uuid,timestamp with time zone,boolean);

DROP FUNCTION payments.share_unit(payments.payments);

DROP FUNCTION payments.smallest_payable(text);

DROP FUNCTION payments.update_account(text,uuid,text,jsonb,boolean,boolean);

DROP FUNCTION payments.update_debts(text,text,bigint,uuid[],bigint[]);

DROP FUNCTION payments.write_transfers(payments.movement[],payments.posting[]);

CREATE OR REPLACE FUNCTION payments.add_order_items(tenant text, order_id uuid, items jsonb, reference text)
 RETURNS jsonb
 LANGUAGE plpgsql
 SECURITY DEFINER
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET jit TO 'off'
 SET plan_cache_mode TO 'force_generic_plan'
AS $function$
DECLARE
    o payments.orders;
    earlier payments.order_additions;
    new_total numeric;
    refusal jsonb;
BEGIN
    SELECT * INTO o FROM payments.orders WHERE tenant_id = tenant AND id = order_id FOR UPDATE;
    SELECT * INTO earlier FROM payments.order_additions a WHERE a.tenant_id = tenant AND a.order_id = o.id AND a.reference = add_order_items.reference;
    IF o.id IS NULL THEN
        RETURN jsonb_build_object('code', 'NOT_FOUND', 'resource', 'order', 'id', order_id);
    ELSIF FOUND THEN -- before the status, so that a late retry learns that it worked though the order has been paid since
        RETURN jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'order', 'id', o.id, 'matches', payments.has_items(o, earlier.first_number, items));
    ELSIF o.status <> 'open' THEN
        RETURN jsonb_build_object('code', 'ORDER_NOT_OPEN', 'resource', 'order', 'id', o.id, 'status', o.status);
    END IF;
    new_total := o.total + payments.sum_items(items);
    refusal := payments.check_order(o.id, o.item_count + jsonb_array_length(items), new_total);
    IF refusal IS NULL THEN
        INSERT INTO payments.order_additions VALUES (tenant, o.id, o.item_count + 1, jsonb_array_length(items), reference);
        UPDATE payments.orders SET total = new_total, item_count = item_count + jsonb_array_length(items)
        WHERE tenant_id = tenant AND id = o.id RETURNING * INTO o;
        PERFORM payments.write_items(o, items), payments.record_event('order.updated', o);
    END IF;
    RETURN refusal;
END $function$;
COMMENT ON FUNCTION payments.add_order_items(text,uuid,jsonb,text) IS NULL;

CREATE OR REPLACE FUNCTION payments.apportion(total bigint, account_ids uuid[], weights bigint[])
 RETURNS TABLE(account_id uuid, amount bigint)
 LANGUAGE sql
 IMMUTABLE
AS $function$
    SELECT * FROM (
        SELECT id, (whole + (row_number() OVER (ORDER BY remainder DESC, id) <= $1 - sum(whole) OVER ())::integer)::bigint AS part
        FROM (SELECT id, sum(w) AS weight, sum(sum(w)) OVER () AS all_weights FROM unnest($2, $3) AS given (id, w) WHERE w > 0 GROUP BY id) AS weighed,
            div(weight * $1, all_weights) AS whole, mod(weight * $1, all_weights) AS remainder
    ) AS share WHERE part > 0
$function$;
COMMENT ON FUNCTION payments.apportion(bigint,uuid[],bigint[]) IS NULL;

CREATE OR REPLACE FUNCTION payments.cancel_order(tenant text, order_id uuid)
 RETURNS jsonb
 LANGUAGE plpgsql
 SECURITY DEFINER
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET jit TO 'off'
 SET plan_cache_mode TO 'force_generic_plan'
AS $function$
DECLARE
    o payments.orders;
BEGIN
    SELECT * INTO o FROM payments.orders WHERE tenant_id = tenant AND id = order_id FOR UPDATE;
    IF NOT FOUND THEN
        RETURN jsonb_build_object('code', 'NOT_FOUND', 'resource', 'order', 'id', order_id);
    ELSIF o.status = 'open' THEN
        PERFORM payments.set_order_status(tenant, o.id, 'cancelled');
    ELSIF o.status <> 'cancelled' THEN
        RETURN jsonb_build_object('code', 'ORDER_NOT_OPEN', 'resource', 'order', 'id', o.id, 'status', o.status);
    END IF;
    RETURN NULL;
END $function$;
COMMENT ON FUNCTION payments.cancel_order(text,uuid) IS NULL;

CREATE OR REPLACE FUNCTION payments.check_account(tenant text, account_id uuid, wanted_currency text)
 RETURNS jsonb
 LANGUAGE plpgsql
AS $function$
DECLARE
    account_currency text := currency FROM payments.accounts WHERE tenant_id = tenant AND id = account_id AND NOT clearing;
BEGIN
    RETURN CASE
        WHEN account_currency IS NULL THEN
            jsonb_build_object('code', 'NOT_FOUND', 'resource', 'account', 'id', account_id)
        WHEN account_currency <> wanted_currency THEN
            jsonb_build_object('code', 'CURRENCY_MISMATCH', 'resource', 'account', 'id', account_id, 'currency', account_currency)
    END;
END $function$;
COMMENT ON FUNCTION payments.check_account(text,uuid,text) IS NULL;

CREATE OR REPLACE FUNCTION payments.check_id_is_new(tenant text, intent_id uuid)
 RETURNS void
 LANGUAGE plpgsql
AS $function$
BEGIN
    IF EXISTS (SELECT FROM payments.intents WHERE tenant_id = tenant AND id = intent_id) THEN
        RAISE unique_violation USING MESSAGE = format('an intent has the id %s already', intent_id);
    END IF;
END $function$;
COMMENT ON FUNCTION payments.check_id_is_new(text,uuid) IS NULL;

CREATE OR REPLACE FUNCTION payments.check_metadata(metadata jsonb)
 RETURNS jsonb
 LANGUAGE plpgsql
 IMMUTABLE
AS $function$
BEGIN
    IF jsonb_typeof(metadata) <> 'object' OR metadata @? 'strict $.* ? (@.type() != "string")' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'metadata must be a JSON object whose values are strings';
    END IF;
    RETURN coalesce(metadata, '{}');
END $function$;
COMMENT ON FUNCTION payments.check_metadata(jsonb) IS NULL;

CREATE OR REPLACE FUNCTION payments.check_not_final(intent_id uuid, status payments.status)
 RETURNS void
 LANGUAGE plpgsql
AS $function$
BEGIN
    IF status IN ('succeeded', 'failed') THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('%s has %s, and that is final', intent_id, status);
    END IF;
END $function$;
COMMENT ON FUNCTION payments.check_not_final(uuid,payments.status) IS NULL;

CREATE OR REPLACE FUNCTION payments.check_order(id uuid, item_count integer, total numeric)
 RETURNS jsonb
 LANGUAGE sql
 STABLE
AS $function$
    SELECT CASE
        WHEN item_count > 1000 THEN jsonb_build_object('code', 'TOO_MANY_ITEMS', 'resource', 'order', 'id', id, 'amount', item_count)
        WHEN total <= 0 THEN jsonb_build_object('code', 'TOTAL_NOT_POSITIVE', 'resource', 'order', 'id', id)
        WHEN total > 1000000000000000 THEN jsonb_build_object('code', 'BALANCE_OVERFLOW', 'resource', 'order', 'id', id)
    END
$function$;
COMMENT ON FUNCTION payments.check_order(uuid,integer,numeric) IS NULL;

CREATE OR REPLACE FUNCTION payments.check_payment(p payments.payments)
 RETURNS jsonb
 LANGUAGE plpgsql
AS $function$
DECLARE
    holder payments.payments;
    o payments.orders;
BEGIN
    PERFORM payments.check_id_is_new(p.tenant_id, p.id), payments.check_splits(p.split_account_ids, p.split_amounts),
        payments.lock_reference(p.tenant_id, 'payment', p.reference);
    IF p.order_id IS NOT NULL THEN
        SELECT * INTO o FROM payments.orders WHERE tenant_id = p.tenant_id AND id = p.order_id FOR UPDATE;
    END IF;
    IF p.reference IS NOT NULL THEN
        SELECT * INTO holder FROM payments.payments h WHERE h.tenant_id = p.tenant_id AND h.reference = p.reference AND h.status <> 'failed';
    END IF;
    RETURN CASE
        WHEN p.order_id IS NOT NULL AND o.id IS NULL THEN
            jsonb_build_object('code', 'NOT_FOUND', 'resource', 'order', 'id', p.order_id)
        -- This comes before the order's status, since a request that was sent under two keys is why that is not open.
        WHEN holder.id IS NOT NULL THEN
            jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'payment', 'id', holder.id, 'matches',
                (holder.account_id, holder.order_id, holder.amount, holder.currency, holder.split_account_ids, holder.split_amounts)
                IS NOT DISTINCT FROM (p.account_id, p.order_id, p.amount, p.currency, p.split_account_ids, p.split_amounts))
        WHEN o.status <> 'open' THEN
            jsonb_build_object('code', 'ORDER_NOT_OPEN', 'resource', 'order', 'id', o.id, 'status', o.status)
        WHEN o.currency <> p.currency THEN
            jsonb_build_object('code', 'CURRENCY_MISMATCH', 'resource', 'order', 'id', o.id, 'currency', o.currency)
        WHEN o.total <> p.amount THEN
            jsonb_build_object('code', 'AMOUNT_MISMATCH', 'resource', 'order', 'id', o.id, 'amount', o.total, 'currency', o.currency)
        -- move_money does not see the payment's own account when the splits take the whole amount.
        ELSE payments.check_account(p.tenant_id, p.account_id, p.currency)
    END;
END $function$;
COMMENT ON FUNCTION payments.check_payment(payments.payments) IS NULL;

CREATE OR REPLACE FUNCTION payments.check_payout(o payments.payouts)
 RETURNS jsonb
 LANGUAGE plpgsql
AS $function$
DECLARE
    holder payments.payouts;
BEGIN
    PERFORM payments.check_id_is_new(o.tenant_id, o.id), payments.lock_reference(o.tenant_id, 'payout', o.reference);
    IF o.reference IS NOT NULL THEN
        SELECT * INTO holder FROM payments.payouts h WHERE h.tenant_id = o.tenant_id AND h.reference = o.reference AND h.status <> 'failed';
    END IF;
    IF holder.id IS NULL THEN
        RETURN payments.check_account(o.tenant_id, o.account_id, o.currency);
    END IF;
    -- The holder's number may have been erased. The first part of a payout's digest is a hash of its destination.
    RETURN jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'payout', 'id', holder.id, 'matches',
        (holder.account_id, holder.amount, holder.currency, split_part(holder.digest, '.', 1)) = (o.account_id, o.amount, o.currency, split_part(o.digest, '.', 1)));
END $function$;
COMMENT ON FUNCTION payments.check_payout(payments.payouts) IS NULL;

CREATE OR REPLACE FUNCTION payments.check_refund(INOUT r payments.refunds, OUT p payments.payments, OUT refusal jsonb)
 RETURNS record
 LANGUAGE plpgsql
AS $function$
DECLARE
    holder payments.refunds;
    remaining bigint;
BEGIN
    PERFORM payments.check_id_is_new(r.tenant_id, r.id), payments.check_splits(r.split_account_ids, r.split_amounts),
        payments.lock_reference(r.tenant_id, 'refund', r.reference);
    SELECT * INTO p FROM payments.payments o WHERE o.tenant_id = r.tenant_id AND o.id = r.payment_id FOR NO KEY UPDATE;
    SELECT * INTO holder FROM payments.refunds h WHERE h.tenant_id = r.tenant_id AND h.reference = r.reference AND h.status <> 'failed';
    remaining := greatest(0, p.amount + p.amount_adjusted - p.amount_refunded - p.amount_refunding);
    r.currency := p.currency;
    r.asked_for_all := r.amount IS NULL;
    r.amount := coalesce(r.amount, remaining);
    refusal := CASE
        WHEN p.id IS NULL THEN
            jsonb_build_object('code', 'NOT_FOUND', 'resource', 'payment', 'id', r.payment_id)
        WHEN holder.id IS NOT NULL THEN
            jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'refund', 'id', holder.id, 'matches',
                holder.payment_id = p.id AND CASE WHEN r.asked_for_all THEN coalesce(holder.asked_for_all, remaining = 0) ELSE holder.amount = r.amount END
                AND (r.split_amounts IS NULL OR (holder.split_account_ids, holder.split_amounts) = (r.split_account_ids, r.split_amounts)))
        WHEN p.status <> 'succeeded' THEN
            jsonb_build_object('code', 'PAYMENT_NOT_REFUNDABLE', 'resource', 'payment', 'id', p.id, 'status', p.status)
        WHEN p.provider <> r.provider THEN
            jsonb_build_object('code', 'PAYMENT_NOT_REFUNDABLE', 'resource', 'payment', 'id', p.id, 'status', p.status, 'provider', p.provider)
        WHEN remaining = 0 OR r.amount > remaining THEN
            jsonb_build_object('code', 'REFUND_EXCEEDS_PAYMENT', 'resource', 'payment', 'id', p.id, 'amount', remaining, 'currency', p.currency)
    END;
    IF refusal IS NOT NULL THEN
        RETURN;
    END IF;

    IF r.split_amounts IS NOT NULL THEN
        SELECT jsonb_build_object('code', 'REFUND_EXCEEDS_PAYMENT', 'resource', 'account', 'id', part.account_id, 'amount', greatest(has.amount, 0), 'currency', p.currency)
        INTO refusal
        FROM payments.parts(p.account_id, r.amount, r.split_account_ids, r.split_amounts) AS part
        LEFT JOIN payments.refundable(p) AS has USING (account_id)
        GROUP BY part.account_id, has.amount HAVING sum(part.amount) > coalesce(has.amount, 0);
    ELSIF p.split_amounts = '{}' THEN
        SELECT '{}', '{}' INTO r.split_account_ids, r.split_amounts;
    ELSE
        SELECT * INTO r.split_account_ids, r.split_amounts FROM payments.default_splits(p, r.amount);
    END IF;
END $function$;
COMMENT ON FUNCTION payments.check_refund(payments.refunds) IS NULL;

CREATE OR REPLACE FUNCTION payments.check_splits(account_ids uuid[], amounts bigint[])
 RETURNS void
 LANGUAGE plpgsql
AS $function$
BEGIN
    IF cardinality(account_ids) IS DISTINCT FROM cardinality(amounts) OR cardinality(amounts) > 100
        OR array_ndims(account_ids) > 1 OR array_ndims(amounts) > 1
        OR (cardinality(amounts) > 0 AND (1 <= ALL (amounts) AND 1000000000000000 >= ALL (amounts) AND array_position(account_ids, NULL) IS NULL) IS NOT TRUE) THEN
        RAISE invalid_parameter_value USING MESSAGE = 'splits are at most 100 accounts, each with 1 to 10^15 minor units';
    END IF;
END $function$;
COMMENT ON FUNCTION payments.check_splits(uuid[],bigint[]) IS NULL;

CREATE OR REPLACE FUNCTION payments.clearing_id(currency text)
 RETURNS uuid
 LANGUAGE sql
 IMMUTABLE
AS $function$
    SELECT (repeat('f', 26) || encode(currency::bytea, 'hex'))::uuid
$function$;
COMMENT ON FUNCTION payments.clearing_id(text) IS NULL;

CREATE OR REPLACE FUNCTION payments.close_holds(holds payments.holds[])
 RETURNS void
 LANGUAGE plpgsql
AS $function$
DECLARE
    h payments.holds;
    types text[];
    ended jsonb[];
BEGIN
    FOREACH h IN ARRAY holds LOOP
        types := types || ('hold.' || h.status);
        ended := ended || to_jsonb(h);
    END LOOP;
    INSERT INTO payments.holds SELECT * FROM unnest(holds) -- they all exist; see the upsert in move_money
    ON CONFLICT (tenant_id, id) DO UPDATE SET status = excluded.status, amount_captured = excluded.amount_captured, transaction_id = excluded.transaction_id;
    PERFORM payments.record_events(types, ended);
END $function$;
COMMENT ON FUNCTION payments.close_holds(payments.holds[]) IS NULL;

CREATE OR REPLACE FUNCTION payments.create_account(tenant text, id uuid, name text, currency text, allow_negative boolean, reference text DEFAULT NULL::text, metadata jsonb DEFAULT '{}'::jsonb, key_hash bytea DEFAULT NULL::bytea)
 RETURNS SETOF payments.accounts
 LANGUAGE plpgsql
 SECURITY DEFINER
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET jit TO 'off'
 SET plan_cache_mode TO 'force_generic_plan'
AS $function$
#variable_conflict use_column
DECLARE
    account payments.accounts;
BEGIN
    IF id >= 'ffffffff-ffff-ffff-ffff-ffffff000000' THEN -- such an account would block its currency's payments
        RAISE invalid_parameter_value USING MESSAGE = 'the last ids are kept for clearing accounts';
    END IF;
    INSERT INTO payments.accounts (tenant_id, id, name, currency, allow_negative, reference, metadata, key_hash)
    VALUES (tenant, id, name, currency, allow_negative, reference, payments.check_metadata(metadata), key_hash)
    ON CONFLICT (tenant_id, reference) WHERE reference IS NOT NULL DO NOTHING
    RETURNING * INTO account;
    IF FOUND THEN
        PERFORM payments.record_event('account.created', account);
        RETURN NEXT account;
    END IF;
END $function$;
COMMENT ON FUNCTION payments.create_account(text,uuid,text,text,boolean,text,jsonb,bytea) IS NULL;

CREATE OR REPLACE FUNCTION payments.create_order(tenant text, id uuid, currency text, items jsonb, reference text DEFAULT NULL::text, metadata jsonb DEFAULT NULL::jsonb, key_hash bytea DEFAULT NULL::bytea, created_at timestamp with time zone DEFAULT NULL::timestamp with time zone)
 RETURNS jsonb
 LANGUAGE plpgsql
 SECURITY DEFINER
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET jit TO 'off'
 SET plan_cache_mode TO 'force_generic_plan'
AS $function$
DECLARE
    total numeric := payments.sum_items(items);
    refusal jsonb := payments.check_order(id, jsonb_array_length(items), total);
    o payments.orders;
BEGIN
    IF refusal IS NOT NULL THEN
        RETURN refusal;
    END IF;
    SELECT t.tenant_id INTO STRICT tenant FROM payments.tenants t WHERE t.tenant_id = tenant;
    IF reference IS NOT NULL THEN
        PERFORM payments.lock_reference(tenant, 'order', reference);
        SELECT * INTO o FROM payments.orders h WHERE h.tenant_id = tenant AND h.reference = create_order.reference;
        IF FOUND THEN
            RETURN jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'order', 'id', o.id,
                'matches', o.currency = currency AND payments.has_items(o, 1, items));
        END IF;
    END IF;
    INSERT INTO payments.orders AS n (tenant_id, id, currency, total, item_count, reference, metadata, key_hash, created_at)
    VALUES (tenant, id, currency, total, jsonb_array_length(items), reference, payments.check_metadata(metadata), key_hash, coalesce(created_at, now()))
    RETURNING n.* INTO o;
    PERFORM payments.write_items(o, items), payments.record_event('order.created', o);
    RETURN NULL;
END $function$;
COMMENT ON FUNCTION payments.create_order(text,uuid,text,jsonb,text,jsonb,bytea,timestamp with time zone) IS NULL;

CREATE OR REPLACE FUNCTION payments.create_payments(tenant text, requests jsonb)
 RETURNS jsonb
 LANGUAGE plpgsql
 SECURITY DEFINER
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET jit TO 'off'
 SET plan_cache_mode TO 'force_generic_plan'
AS $function$
DECLARE
    p payments.payments;
    asked payments.payments[];
    movements payments.movement[];
    refusal jsonb;
    refusals jsonb;
    created payments.payments[];
BEGIN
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
            tenant_id, id, account_id, order_id, amount, currency, split_account_ids, split_amounts, payment_method,
            customer, off_session, deadline, key_hash, key_sequence, provider, provider_reference, digest, reference, metadata
        )
        SELECT a.tenant_id, a.id, a.account_id, a.order_id, a.amount, a.currency, a.split_account_ids, a.split_amounts, a.payment_method,
               coalesce(a.customer, ''), coalesce(a.off_session, false), a.deadline,
               a.key_hash, a.key_sequence, a.provider, a.provider_reference, a.digest, a.reference, payments.check_metadata(a.metadata)
        FROM unnest(asked) WITH ORDINALITY AS a WHERE refusals -> (a.ordinality - 1)::text IS NULL
        RETURNING *
    )
    SELECT array_agg(ROW(inserted.*)::payments.payments) INTO created FROM inserted;
    PERFORM payments.set_order_status(c.tenant_id, c.order_id, 'paying') FROM unnest(created) AS c;
    PERFORM payments.record_events('{payment.created}', array_agg(to_jsonb(c))) FROM unnest(created) AS c;
    RETURN refusals;
END $function$;
COMMENT ON FUNCTION payments.create_payments(text,jsonb) IS NULL;

CREATE OR REPLACE FUNCTION payments.create_payouts(tenant text, requests jsonb)
 RETURNS jsonb
 LANGUAGE plpgsql
 SECURITY DEFINER
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET jit TO 'off'
 SET plan_cache_mode TO 'force_generic_plan'
AS $function$
DECLARE
    o payments.payouts;
    asked payments.payouts[];
    movements payments.movement[];
    refusal jsonb;
    refusals jsonb;
    created jsonb[];
BEGIN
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
END $function$;
COMMENT ON FUNCTION payments.create_payouts(text,jsonb) IS NULL;

CREATE OR REPLACE FUNCTION payments.create_refunds(tenant text, requests jsonb)
 RETURNS jsonb
 LANGUAGE plpgsql
 SECURITY DEFINER
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET jit TO 'off'
 SET plan_cache_mode TO 'force_generic_plan'
AS $function$
DECLARE
    r payments.refunds;
    checked record;
    named text[];
    asked payments.refunds[] := '{}';
    movements payments.movement[];
    refusals jsonb;
BEGIN
    FOR place IN 0 .. jsonb_array_length(requests) - 1 LOOP
        r := jsonb_populate_record(NULL::payments.refunds, requests -> place);
        r.tenant_id := coalesce(r.tenant_id, tenant);
        checked := payments.check_refund(r);
        named := payments.name_once(named, r.tenant_id, (checked.p).id); -- NULL if there is no such payment
        asked := asked || checked.r;
        IF checked.refusal IS NULL THEN
            movements := movements || payments.intent_movements(checked.p, checked.r, place, 'reserve');
        ELSE
            refusals := payments.refuse(refusals, place, checked.refusal);
        END IF;
    END LOOP;
    refusals := payments.move_money(movements, refusals);

    FOR place IN 0 .. cardinality(asked) - 1 LOOP
        CONTINUE WHEN refusals ? place::text;
        r := asked[place + 1];
        INSERT INTO payments.refunds (
            tenant_id, id, payment_id, amount, asked_for_all, currency, split_account_ids, split_amounts,
            key_hash, key_sequence, provider, provider_reference, digest, reference, metadata
        ) VALUES (
            r.tenant_id, r.id, r.payment_id, r.amount, r.asked_for_all, r.currency, r.split_account_ids, r.split_amounts,
            r.key_hash, r.key_sequence, r.provider, r.provider_reference, r.digest, r.reference, payments.check_metadata(r.metadata)
        ) RETURNING * INTO r;
        UPDATE payments.payments SET amount_refunding = amount_refunding + r.amount WHERE tenant_id = r.tenant_id AND id = r.payment_id;
        PERFORM payments.record_event('refund.created', r);
    END LOOP;
    RETURN refusals;
END $function$;
COMMENT ON FUNCTION payments.create_refunds(text,jsonb) IS NULL;

CREATE OR REPLACE FUNCTION payments.create_webhook_endpoint(tenant text, id uuid, url text, event_types text[], secret text, reference text, metadata jsonb)
 RETURNS jsonb
 LANGUAGE plpgsql
 SECURITY DEFINER
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET jit TO 'off'
 SET plan_cache_mode TO 'force_generic_plan'
AS $function$
DECLARE
    w payments.webhook_endpoints;
BEGIN
    PERFORM payments.lock_reference(tenant, 'webhook_endpoint', ''); -- one lock for all of them, which covers the count too
    SELECT * INTO w FROM payments.webhook_endpoints h WHERE h.tenant_id = tenant AND h.reference = create_webhook_endpoint.reference;
    IF FOUND THEN
        RETURN jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'webhook_endpoint', 'id', w.id,
            'matches', w.url = url AND w.event_types = event_types);
    ELSIF (SELECT count(*) FROM payments.webhook_endpoints WHERE tenant_id = tenant) >= 16 THEN
        RETURN jsonb_build_object('code', 'TOO_MANY_ENDPOINTS', 'resource', 'webhook_endpoint', 'id', id, 'amount', 16);
    END IF;
    INSERT INTO payments.webhook_endpoints AS n (tenant_id, id, url, event_types, secret, reference, metadata)
    VALUES (tenant, id, url, event_types, secret, reference, payments.check_metadata(metadata)) RETURNING n.* INTO w;
    PERFORM payments.record_event('webhook_endpoint.created', w);
    RETURN NULL;
END $function$;
COMMENT ON FUNCTION payments.create_webhook_endpoint(text,uuid,text,text[],text,text,jsonb) IS NULL;

CREATE OR REPLACE FUNCTION payments.default_splits(p payments.payments, total bigint, OUT account_ids uuid[], OUT amounts bigint[])
 RETURNS record
 LANGUAGE plpgsql
AS $function$
BEGIN
    WITH has AS (
        SELECT array_agg(r.account_id) AS ids, array_agg(r.amount) AS weights, least(total, coalesce(sum(r.amount), 0))::bigint AS amount
        FROM payments.refundable(p) AS r WHERE r.amount > 0
    ), got AS (
        SELECT array_agg(g.account_id) AS ids, array_agg(g.amount) AS weights
        FROM payments.parts(p.account_id, p.amount, p.split_account_ids, p.split_amounts) AS g
    ), gives AS (
        SELECT share.* FROM has, payments.apportion(has.amount, has.ids, has.weights) AS share
        UNION ALL
        SELECT share.* FROM has, got, payments.apportion(total - has.amount, got.ids, got.weights) AS share
    )
    SELECT coalesce(array_agg(account_id ORDER BY account_id), '{}'), coalesce(array_agg(amount ORDER BY account_id), '{}') INTO account_ids, amounts
    FROM (SELECT account_id, sum(amount)::bigint AS amount FROM gives WHERE account_id <> p.account_id GROUP BY account_id) AS split;
END $function$;
COMMENT ON FUNCTION payments.default_splits(payments.payments,bigint) IS NULL;

CREATE OR REPLACE FUNCTION payments.delete_webhook_endpoint(tenant text, endpoint uuid)
 RETURNS jsonb
 LANGUAGE plpgsql
 SECURITY DEFINER
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET jit TO 'off'
 SET plan_cache_mode TO 'force_generic_plan'
AS $function$
DECLARE
    w payments.webhook_endpoints;
BEGIN
    DELETE FROM payments.webhook_endpoints WHERE tenant_id = tenant AND id = endpoint RETURNING * INTO w;
    IF NOT FOUND THEN
        RETURN jsonb_build_object('code', 'NOT_FOUND', 'resource', 'webhook_endpoint', 'id', endpoint);
    END IF;
    PERFORM payments.record_event('webhook_endpoint.deleted', w);
    RETURN NULL;
END $function$;
COMMENT ON FUNCTION payments.delete_webhook_endpoint(text,uuid) IS NULL;

CREATE OR REPLACE FUNCTION payments.end_holds(tenant text, endings jsonb)
 RETURNS jsonb
 LANGUAGE plpgsql
 SECURITY DEFINER
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET jit TO 'off'
 SET plan_cache_mode TO 'force_generic_plan'
AS $function$
DECLARE
    e payments.hold_ending;
    h payments.holds;
    t payments.transactions;
    holds payments.holds[];               -- by place
    transactions payments.transactions[]; -- by place
    named text[];
    transfers payments.movement[];
    movements payments.movement[];
    refusal jsonb;
    refusals jsonb;
BEGIN
    PERFORM payments.pin_shard(tenant);
    FOR place IN 0 .. jsonb_array_length(endings) - 1 LOOP
        e := jsonb_populate_record(NULL::payments.hold_ending, endings -> place);
        e.tenant_id := coalesce(e.tenant_id, tenant);
        IF e.capture IS NULL OR e.amount < 1 THEN
            RAISE invalid_parameter_value USING MESSAGE = 'capture must be true or false, and its amount at least 1';
        END IF;
        named := payments.name_once(named, e.tenant_id, e.id);
        IF num_nonnulls(e.split_account_ids, e.split_amounts) > 0 THEN
            PERFORM payments.check_splits(e.split_account_ids, e.split_amounts);
        END IF;
        SELECT * INTO h FROM payments.holds o WHERE o.tenant_id = e.tenant_id AND o.id = e.id FOR NO KEY UPDATE;
        refusal := CASE
            WHEN h.id IS NULL THEN
                jsonb_build_object('code', 'NOT_FOUND', 'resource', 'hold', 'id', e.id)
            WHEN h.status <> 'held' OR h.expires_at <= clock_timestamp() THEN
                jsonb_build_object('code', 'HOLD_NOT_OPEN', 'resource', 'hold', 'id', h.id, 'status', coalesce(nullif(h.status, 'held'), 'expired'))
            WHEN e.amount > h.amount THEN
                jsonb_build_object('code', 'CAPTURE_EXCEEDS_HOLD', 'resource', 'hold', 'id', h.id, 'amount', h.amount, 'currency', h.currency)
        END;
        IF refusal IS NOT NULL THEN
            refusals := payments.refuse(refusals, place, refusal);
            CONTINUE;
        END IF;

        movements := movements || payments.hold_movement(h, place, 'release');
        h.status := CASE WHEN e.capture THEN 'captured' ELSE 'voided' END;
        IF e.capture THEN
            h.amount_captured := coalesce(e.amount, h.amount);
            h.transaction_id := payments.new_id();
            SELECT h.tenant_id, h.transaction_id, array_agg(part.id), array_agg(payments.new_movement(
                h.tenant_id, place, 'post', 'transfer', part.id, h.from_account_id, part.account_id, part.amount, h.currency, h.transaction_id))
            INTO t.tenant_id, t.id, t.transfer_ids, transfers
            FROM (SELECT payments.new_id() AS id, * FROM payments.parts(h.to_account_id, h.amount_captured, e.split_account_ids, e.split_amounts)) AS part;
            movements := movements || transfers;
            transactions[place] := t;
        END IF;
        holds[place] := h;
    END LOOP;
    refusals := payments.move_money(movements, refusals);
    PERFORM payments.insert_transactions(VARIADIC ARRAY(
        SELECT transactions[place] FROM generate_subscripts(transactions, 1) AS place WHERE transactions[place].id IS NOT NULL AND refusals -> place::text IS NULL));
    PERFORM payments.close_holds(ARRAY(SELECT holds[place] FROM generate_subscripts(holds, 1) AS place WHERE refusals -> place::text IS NULL));
    RETURN refusals;
END $function$;
COMMENT ON FUNCTION payments.end_holds(text,jsonb) IS NULL;

CREATE OR REPLACE FUNCTION payments.event_patterns(type text)
 RETURNS text[]
 LANGUAGE sql
 IMMUTABLE
AS $function$
    SELECT ARRAY[type, split_part(type, '.', 1) || '.*', '*']
$function$;
COMMENT ON FUNCTION payments.event_patterns(text) IS NULL;

CREATE OR REPLACE FUNCTION payments.expire_holds(tenant text, hold_ids uuid[])
 RETURNS void
 LANGUAGE plpgsql
 SECURITY DEFINER
 SET lock_timeout TO '250ms'
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET jit TO 'off'
 SET plan_cache_mode TO 'force_generic_plan'
AS $function$
DECLARE
    checked_at timestamptz := clock_timestamp();
    h payments.holds;
    expired payments.holds[] := '{}';
    movements payments.movement[];
BEGIN
    PERFORM payments.pin_shard(tenant);
    FOR h IN
        SELECT locked.* FROM (SELECT DISTINCT unnest(hold_ids) AS id) AS wanted,
            LATERAL (SELECT * FROM payments.holds o WHERE o.tenant_id = tenant AND o.id = wanted.id LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED) AS locked
        WHERE locked.status = 'held' AND locked.expires_at <= checked_at
    LOOP
        h.status := 'expired';
        expired := expired || h;
        movements := movements || payments.hold_movement(h, 0, 'release');
    END LOOP;
    PERFORM payments.move_money(movements);
    PERFORM payments.close_holds(expired);
END $function$;
COMMENT ON FUNCTION payments.expire_holds(text,uuid[]) IS NULL;

CREATE OR REPLACE FUNCTION payments.find_transaction(tenant text, reference text, is_reversal boolean, OUT holder payments.transactions)
 RETURNS payments.transactions
 LANGUAGE plpgsql
 STRICT
AS $function$
BEGIN
    SELECT * INTO holder FROM payments.transactions h
    WHERE h.tenant_id = tenant AND h.reference = find_transaction.reference AND h.is_reversal IS NOT DISTINCT FROM find_transaction.is_reversal;
END $function$;
COMMENT ON FUNCTION payments.find_transaction(text,text,boolean) IS NULL;

CREATE OR REPLACE FUNCTION payments.has_items(o payments.orders, first_number integer, items jsonb)
 RETURNS boolean
 LANGUAGE plpgsql
AS $function$
DECLARE
    last_number integer := coalesce(min(a.first_number) - 1, o.item_count)
        FROM payments.order_additions a WHERE a.tenant_id = o.tenant_id AND a.order_id = o.id AND a.first_number > has_items.first_number;
BEGIN
    RETURN items = jsonb_agg(jsonb_build_object('sku', i.sku, 'quantity', i.quantity, 'unit_price', i.unit_price) ORDER BY i.number)
    FROM payments.order_items i WHERE i.tenant_id = o.tenant_id AND i.order_id = o.id AND i.number BETWEEN first_number AND last_number;
END $function$;
COMMENT ON FUNCTION payments.has_items(payments.orders,integer,jsonb) IS NULL;

CREATE OR REPLACE FUNCTION payments.hold_movement(h payments.holds, request integer, action text)
 RETURNS payments.movement
 LANGUAGE sql
 IMMUTABLE
AS $function$
    SELECT payments.new_movement(h.tenant_id, request, action, 'transfer', h.id, h.from_account_id, h.to_account_id, h.amount, h.currency)
$function$;
COMMENT ON FUNCTION payments.hold_movement(payments.holds,integer,text) IS NULL;

CREATE OR REPLACE FUNCTION payments.insert_transactions(VARIADIC transactions payments.transactions[])
 RETURNS void
 LANGUAGE plpgsql
AS $function$
DECLARE
    created jsonb[];
BEGIN
    WITH inserted AS (
        INSERT INTO payments.transactions (tenant_id, id, transfer_ids, reversed_transfer_id, reversed_transaction_id, reference, metadata, created_at)
        SELECT t.tenant_id, t.id, t.transfer_ids, t.reversed_transfer_id, t.reversed_transaction_id, t.reference,
               payments.check_metadata(t.metadata), coalesce(t.created_at, now())
        FROM unnest(transactions) AS t
        RETURNING *
    )
    SELECT array_agg(to_jsonb(inserted)) INTO created FROM inserted;
    PERFORM payments.record_events('{transaction.created}', created);
END $function$;
COMMENT ON FUNCTION payments.insert_transactions(payments.transactions[]) IS NULL;

CREATE OR REPLACE FUNCTION payments.intent_movements(p payments.payments, r payments.refunds, request integer, VARIADIC actions text[])
 RETURNS payments.movement[]
 LANGUAGE plpgsql
AS $function$
DECLARE
    clearing uuid := payments.clearing_id(p.currency);
    part record;
    action text;
    movements payments.movement[];
BEGIN
    FOR part IN SELECT * FROM payments.parts(
        p.account_id, coalesce(r.amount, p.amount), coalesce(r.split_account_ids, p.split_account_ids), coalesce(r.split_amounts, p.split_amounts)
    ) LOOP
        FOREACH action IN ARRAY actions LOOP
            movements := movements || CASE WHEN r.id IS NULL
                THEN payments.new_movement(p.tenant_id, request, action, 'payment', p.id, clearing, part.account_id, part.amount, p.currency)
                ELSE payments.new_movement(p.tenant_id, request, action, 'refund', r.id, part.account_id, clearing, part.amount, p.currency)
            END;
        END LOOP;
    END LOOP;
    RETURN movements;
END $function$;
COMMENT ON FUNCTION payments.intent_movements(payments.payments,payments.refunds,integer,text[]) IS NULL;

CREATE OR REPLACE FUNCTION payments.is_skewed(id uuid, created_at timestamp with time zone)
 RETURNS boolean
 LANGUAGE sql
 IMMUTABLE PARALLEL SAFE
AS $function$
    SELECT abs(date_part('epoch', created_at AT TIME ZONE 'UTC') * 1000 - ('x' || encode(uuid_send(id), 'hex'))::bit(48)::bigint) > 1000
$function$;
COMMENT ON FUNCTION payments.is_skewed(uuid,timestamp with time zone) IS NULL;

CREATE OR REPLACE FUNCTION payments.lock_reference(tenant text, resource text, reference text)
 RETURNS void
 LANGUAGE sql
 STRICT
AS $function$
    SELECT pg_advisory_xact_lock(hashtextextended(concat_ws(' ', 'sekali', tenant, resource, reference), 0))
$function$;
COMMENT ON FUNCTION payments.lock_reference(text,text,text) IS NULL;

CREATE OR REPLACE FUNCTION payments.move_money(movements payments.movement[], INOUT refusals jsonb DEFAULT NULL::jsonb)
 RETURNS jsonb
 LANGUAGE plpgsql
AS $function$
DECLARE
    max_balance CONSTANT bigint := 9223372036854775807;
    only_tenant text := movements[1].tenant_id; -- NULL if there are several; Citus needs it to find the shard
    has_references boolean := false;
    locked_accounts payments.locked_account[];
    accounts payments.locked_account[];
    account_places jsonb;                -- from an account's id and tenant to its place in accounts
    holders payments.movement[];         -- the transfer that has each reference, if any
    holder_places jsonb;                 -- from a tenant and a reference to its place in holders
    m payments.movement;
    holder payments.movement;
    debited payments.locked_account;
    credited payments.locked_account;
    debited_place integer;
    credited_place integer;
    holder_place integer;
    next_place integer := 1;
    refusal jsonb;
    transfers payments.movement[];
    entries payments.entries[];
    posted_at timestamptz;
    -- A request that is refused halfway is undone by going back to the last saved state, and on without it.
    -- The state is saved again where it was refused, so that no movement is decided more than twice.
    applied_request integer;
    place_to_save integer := 1;
    saved_place integer;
    saved_accounts payments.locked_account[];
    saved_holders payments.movement[];
    saved_transfers payments.movement[];
    saved_entries payments.entries[];
BEGIN
    IF coalesce(cardinality(movements), 0) = 0 THEN
        RETURN;
    END IF;
    FOREACH m IN ARRAY movements LOOP
        only_tenant := CASE WHEN m.tenant_id = only_tenant THEN only_tenant END;
        has_references := has_references OR m.reference IS NOT NULL;
    END LOOP;

    PERFORM payments.pin_shard(only_tenant);
    SELECT array_agg(locked.account ORDER BY wanted.place), jsonb_object_agg(wanted.id::text || wanted.tenant_id, wanted.place)
    INTO locked_accounts, account_places
    FROM (
        SELECT tenant_id, id, row_number() OVER (ORDER BY tenant_id COLLATE "C", id) AS place
        FROM (SELECT DISTINCT tenant_id COLLATE "C", unnest(ARRAY[from_account_id, to_account_id]) AS id FROM unnest(movements)) AS ids
        WHERE id IS NOT NULL AND tenant_id IS NOT NULL
    ) AS wanted
    LEFT JOIN LATERAL (
        SELECT (a.tenant_id, a.id, a.currency, a.allow_negative, a.clearing,
                a.balance, a.reserved, a.incoming, a.entry_count, a.last_entry_at)::payments.locked_account AS account
        FROM payments.accounts a WHERE a.tenant_id = coalesce(only_tenant, wanted.tenant_id) AND a.id = wanted.id FOR NO KEY UPDATE
    ) AS locked ON true;
    -- References are read after the locks, so that a duplicate which they waited for is seen as one.
    IF has_references THEN
        SELECT array_agg(existing.transfer ORDER BY wanted.place), jsonb_object_agg(ARRAY[wanted.tenant_id, wanted.reference]::text, wanted.place)
        INTO holders, holder_places
        FROM (SELECT tenant_id, reference, row_number() OVER () AS place FROM unnest(movements) WHERE reference IS NOT NULL GROUP BY 1, 2) AS wanted
        LEFT JOIN LATERAL (
            SELECT payments.new_movement(t.tenant_id, 0, 'post', 'transfer', t.id, t.from_account_id, t.to_account_id, t.amount, t.currency) AS transfer
            FROM payments.transfers t WHERE t.tenant_id = coalesce(only_tenant, wanted.tenant_id) AND t.reference = wanted.reference LIMIT 1
        ) AS existing ON true;
    END IF;
    posted_at := clock_timestamp();
    accounts := locked_accounts;

    WHILE next_place <= cardinality(movements) LOOP
        IF next_place = place_to_save THEN
            saved_place := next_place;
            saved_accounts := accounts;
            saved_holders := holders;
            saved_transfers := transfers;
            saved_entries := entries;
        END IF;
        m := movements[next_place];
        next_place := next_place + 1;
        CONTINUE WHEN refusals ? m.request::text;
        debited_place := account_places ->> (m.from_account_id::text || m.tenant_id);
        credited_place := account_places ->> (m.to_account_id::text || m.tenant_id);
        holder_place := CASE WHEN m.reference IS NOT NULL THEN holder_places ->> ARRAY[m.tenant_id, m.reference]::text END;
        debited := accounts[debited_place];
        credited := accounts[credited_place];
        holder := holders[holder_place];
        IF (m.amount BETWEEN 1 AND 1000000000000000 AND m.currency <> '' AND num_nulls(debited_place, credited_place) = 0) IS NOT TRUE
            OR (debited.id = credited.id AND NOT debited.clearing) THEN -- a request that names the clearing account is refused below
            RAISE invalid_parameter_value USING MESSAGE = 'a movement needs two different accounts, a currency, and 1 to 10^15 minor units';
        END IF;

        refusal := CASE
            -- A payment comes from the clearing account, a refund or a payout goes to it, and an adjustment does either.
            -- The shortfall account stands in for another in a refund or an adjustment, and transfers settle it.
            WHEN (CASE WHEN debited.clearing AND debited.id = payments.shortfall_id(debited.currency)
                THEN m.source IN ('payment', 'payout') OR debited.id = credited.id
                ELSE debited.clearing IS DISTINCT FROM (m.source = 'payment') AND m.source <> 'adjustment' END) THEN
                jsonb_build_object('code', 'NOT_FOUND', 'resource', 'account', 'id', m.from_account_id)
            WHEN (CASE WHEN credited.clearing AND credited.id = payments.shortfall_id(credited.currency)
                THEN m.source NOT IN ('transfer', 'adjustment')
                ELSE credited.clearing IS DISTINCT FROM (m.source IN ('refund', 'payout')) AND m.source <> 'adjustment' END) THEN
                jsonb_build_object('code', 'NOT_FOUND', 'resource', 'account', 'id', m.to_account_id)
            WHEN holder.id IS NOT NULL THEN
                jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'transfer', 'id', holder.id, 'matches',
                    (holder.from_account_id, holder.to_account_id, holder.amount, holder.currency) = (m.from_account_id, m.to_account_id, m.amount, m.currency))
            WHEN debited.currency <> m.currency THEN
                jsonb_build_object('code', 'CURRENCY_MISMATCH', 'resource', 'account', 'id', debited.id, 'currency', debited.currency)
            WHEN credited.currency <> m.currency THEN
                jsonb_build_object('code', 'CURRENCY_MISMATCH', 'resource', 'account', 'id', credited.id, 'currency', credited.currency)
            WHEN m.action = 'release' THEN
                NULL
            WHEN debited.balance - debited.reserved < m.amount AND (NOT debited.allow_negative OR debited.clearing AND m.source = 'transfer') THEN
                jsonb_build_object('code', 'INSUFFICIENT_FUNDS', 'resource', 'account', 'id', debited.id, 'currency', m.currency, 'amount', debited.balance - debited.reserved)
            -- Whatever is reserved must fit too, so that posting it later cannot be refused.
            WHEN debited.balance - debited.reserved < m.amount - max_balance OR debited.reserved > max_balance - m.amount THEN
                jsonb_build_object('code', 'BALANCE_OVERFLOW', 'resource', 'account', 'id', debited.id)
            WHEN credited.balance + credited.incoming > max_balance - m.amount OR credited.incoming > max_balance - m.amount THEN
                jsonb_build_object('code', 'BALANCE_OVERFLOW', 'resource', 'account', 'id', credited.id)
        END;
        IF refusal IS NOT NULL THEN
            refusals := payments.refuse(refusals, m.request, refusal || jsonb_strip_nulls(jsonb_build_object('index', m.index)));
            IF m.request = applied_request THEN
                place_to_save := next_place;
                next_place := saved_place;
                accounts := saved_accounts;
                holders := saved_holders;
                transfers := saved_transfers;
                entries := saved_entries;
            END IF;
            CONTINUE;
        END IF;

        applied_request := m.request;
        CASE m.action
        WHEN 'reserve' THEN
            debited.reserved := debited.reserved + m.amount;
            credited.incoming := credited.incoming + m.amount;
        WHEN 'release' THEN
            debited.reserved := debited.reserved - m.amount;
            credited.incoming := credited.incoming - m.amount;
        WHEN 'post' THEN
            debited.balance := debited.balance - m.amount;
            debited.entry_count := debited.entry_count + 1;
            debited.last_entry_at := greatest(debited.last_entry_at, posted_at);
            entries := entries || (debited.id, debited.entry_count, -m.amount, debited.balance, debited.last_entry_at, m.id, m.source, m.tenant_id)::payments.entries;
            credited.balance := credited.balance + m.amount;
            credited.entry_count := credited.entry_count + 1;
            credited.last_entry_at := greatest(credited.last_entry_at, posted_at);
            entries := entries || (credited.id, credited.entry_count, m.amount, credited.balance, credited.last_entry_at, m.id, m.source, m.tenant_id)::payments.entries;
            IF m.source = 'transfer' THEN
                transfers := transfers || m;
            END IF;
        END CASE;
        accounts[debited_place] := debited;
        accounts[credited_place] := credited;
        IF holder_place IS NOT NULL THEN
            holders[holder_place] := m;
        END IF;
    END LOOP;

    IF accounts = locked_accounts THEN
        RETURN;
    END IF;
    WITH new_transfers AS (
        INSERT INTO payments.transfers (tenant_id, id, from_account_id, to_account_id, amount, currency, reference, metadata, created_at, transaction_id)
        SELECT t.tenant_id, t.id, t.from_account_id, t.to_account_id, t.amount, t.currency, t.reference,
               payments.check_metadata(t.metadata), coalesce(t.created_at, posted_at), t.transaction_id
        FROM unnest(transfers) AS t
    ), new_entries AS (
        INSERT INTO payments.entries SELECT * FROM unnest(entries)
    )
    -- Every one of these rows exists, so only the SET counts. An upsert finds each through the primary key
    -- whatever the planner believes, where an UPDATE ... FROM may read all of the tenant's accounts.
    INSERT INTO payments.accounts (tenant_id, id, name, currency, allow_negative, clearing, balance, reserved, incoming, entry_count, last_entry_at)
    SELECT a.tenant_id, a.id, '', a.currency, a.allow_negative, a.clearing, a.balance, a.reserved, a.incoming, a.entry_count, a.last_entry_at
    FROM unnest(accounts) AS a WHERE a.id IS NOT NULL
    ON CONFLICT (tenant_id, id) DO UPDATE
    SET balance = excluded.balance, reserved = excluded.reserved, incoming = excluded.incoming,
        entry_count = excluded.entry_count, last_entry_at = excluded.last_entry_at;
    IF transfers IS NOT NULL THEN -- a transfer never changes, so its event only names it
        PERFORM payments.write_events(ARRAY(
            SELECT (t.tenant_id, NULL, 'transfer.created', t.id, NULL, '', 0, '', t.reference, NULL, NULL, NULL)::payments.events FROM unnest(transfers) AS t));
    END IF;
END $function$;
COMMENT ON FUNCTION payments.move_money(payments.movement[],jsonb) IS NULL;

CREATE OR REPLACE FUNCTION payments.name_once(named text[], tenant text, id uuid)
 RETURNS text[]
 LANGUAGE plpgsql
 IMMUTABLE
AS $function$
BEGIN
    IF id::text || tenant = ANY (named) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s is named by two requests of one call', id);
    END IF;
    RETURN named || (id::text || tenant);
END $function$;
COMMENT ON FUNCTION payments.name_once(text[],text,uuid) IS NULL;

CREATE OR REPLACE FUNCTION payments.new_id(made_at timestamp with time zone DEFAULT clock_timestamp())
 RETURNS uuid
 LANGUAGE plpgsql
AS $function$
DECLARE
    micros bigint := extract(epoch FROM made_at) * 1000000;
BEGIN
    RETURN lpad(to_hex(micros / 1000), 12, '0') || '7' || lpad(to_hex(micros % 1000 * 4096 / 1000), 3, '0') || right(gen_random_uuid()::text, 17);
END $function$;
COMMENT ON FUNCTION payments.new_id(timestamp with time zone) IS NULL;

CREATE OR REPLACE FUNCTION payments.new_movement(tenant text, request bigint, action text, source payments.source, id uuid, from_account_id uuid, to_account_id uuid, amount bigint, currency text, transaction_id uuid DEFAULT NULL::uuid)
 RETURNS payments.movement
 LANGUAGE sql
 IMMUTABLE
AS $function$
    SELECT ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, NULL, NULL, NULL, NULL)::payments.movement
$function$;
COMMENT ON FUNCTION payments.new_movement(text,bigint,text,payments.source,uuid,uuid,uuid,bigint,text,uuid) IS NULL;

CREATE OR REPLACE FUNCTION payments.number_events(tenant text, through_position bigint)
 RETURNS void
 LANGUAGE plpgsql
 STRICT SECURITY DEFINER
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET jit TO 'off'
 SET plan_cache_mode TO 'force_generic_plan'
AS $function$
DECLARE
    numbered bigint;
    event_id uuid;
BEGIN
    IF (SELECT id FROM payments.events WHERE tenant_id = tenant AND position IS NULL ORDER BY created_at LIMIT 1) IS NULL THEN
        RETURN;
    END IF;
    PERFORM payments.lock_reference(tenant, 'feed', '');
    numbered := coalesce((SELECT last_position FROM payments.feeds WHERE tenant_id = tenant), 0);
    FOR event_id IN
        SELECT id FROM payments.events WHERE tenant_id = tenant AND position IS NULL
        ORDER BY created_at, id LIMIT least(greatest(through_position - numbered, 0), 1000)
    LOOP
        numbered := numbered + 1;
        UPDATE payments.events SET position = numbered WHERE tenant_id = tenant AND id = event_id;
    END LOOP;
    IF FOUND THEN
        INSERT INTO payments.feeds (tenant_id, last_position) VALUES (tenant, numbered)
        ON CONFLICT (tenant_id) DO UPDATE SET last_position = excluded.last_position;
    END IF;
END $function$;
COMMENT ON FUNCTION payments.number_events(text,bigint) IS NULL;

CREATE OR REPLACE FUNCTION payments.open_system_account(tenant text, account_id uuid, name text, currency text)
 RETURNS void
 LANGUAGE plpgsql
AS $function$
BEGIN
    IF NOT EXISTS (SELECT FROM payments.accounts WHERE tenant_id = tenant AND id = account_id) THEN
        INSERT INTO payments.accounts (tenant_id, id, name, currency, allow_negative, clearing)
        VALUES (tenant, account_id, name, currency, true, true) ON CONFLICT DO NOTHING;
    END IF;
END $function$;
COMMENT ON FUNCTION payments.open_system_account(text,uuid,text,text) IS NULL;

CREATE OR REPLACE FUNCTION payments.parse_transfers(tenant text, transfers jsonb, transaction_id uuid DEFAULT NULL::uuid)
 RETURNS payments.movement[]
 LANGUAGE plpgsql
AS $function$
DECLARE
    is_transaction boolean := transaction_id IS NOT NULL;
BEGIN
    RETURN ARRAY(
        SELECT (CASE WHEN is_transaction THEN tenant ELSE coalesce(t.tenant_id, tenant) END, CASE WHEN is_transaction THEN 0 ELSE t.ordinality - 1 END,
                'post', 'transfer', coalesce(t.id, payments.new_id()), t.from_account_id, t.to_account_id, t.amount, t.currency,
                parse_transfers.transaction_id, CASE WHEN is_transaction THEN t.ordinality - 1 END, t.reference, t.metadata, t.created_at)::payments.movement
        FROM jsonb_populate_recordset(NULL::payments.transfers, transfers) WITH ORDINALITY AS t
    );
END $function$;
COMMENT ON FUNCTION payments.parse_transfers(text,jsonb,uuid) IS NULL;

CREATE OR REPLACE FUNCTION payments.parts(account_id uuid, amount bigint, split_account_ids uuid[], split_amounts bigint[])
 RETURNS TABLE(account_id uuid, amount bigint)
 LANGUAGE sql
 IMMUTABLE
AS $function$
    SELECT * FROM unnest($1 || $3, ($2 - (SELECT coalesce(sum(split), 0) FROM unnest($4) AS split))::bigint || $4) AS part (account_id, amount)
    WHERE part.amount <> 0
$function$;
COMMENT ON FUNCTION payments.parts(uuid,bigint,uuid[],bigint[]) IS NULL;

CREATE OR REPLACE FUNCTION payments.payout_clearing_id(currency text)
 RETURNS uuid
 LANGUAGE sql
 IMMUTABLE
AS $function$
    SELECT payments.clearing_id(initcap(currency COLLATE "C"))
$function$;
COMMENT ON FUNCTION payments.payout_clearing_id(text) IS NULL;

CREATE OR REPLACE FUNCTION payments.payout_movements(o payments.payouts, request integer, VARIADIC actions text[])
 RETURNS payments.movement[]
 LANGUAGE plpgsql
AS $function$
BEGIN
    RETURN ARRAY(
        SELECT payments.new_movement(o.tenant_id, request, action, 'payout', o.id, o.account_id, payments.payout_clearing_id(o.currency), o.amount, o.currency)
        FROM unnest(actions) AS action
    );
END $function$;
COMMENT ON FUNCTION payments.payout_movements(payments.payouts,integer,text[]) IS NULL;

CREATE OR REPLACE FUNCTION payments.pin_shard(tenant text)
 RETURNS void
 LANGUAGE plpgsql
AS $function$
BEGIN
    IF current_setting('citus.version', true) IS NOT NULL THEN
        DELETE FROM payments.accounts WHERE tenant_id = tenant AND id IS NULL; -- a write that matches no row
    END IF;
END $function$;
COMMENT ON FUNCTION payments.pin_shard(text) IS NULL;

CREATE OR REPLACE FUNCTION payments.place_holds(tenant text, holds jsonb)
 RETURNS jsonb
 LANGUAGE plpgsql
 SECURITY DEFINER
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET jit TO 'off'
 SET plan_cache_mode TO 'force_generic_plan'
AS $function$
DECLARE
    h payments.holds;
    holder payments.holds;
    asked payments.holds[];
    movements payments.movement[];
    refusals jsonb;
    created jsonb[];
BEGIN
    FOR place IN 0 .. jsonb_array_length(holds) - 1 LOOP
        h := jsonb_populate_record(NULL::payments.holds, holds -> place);
        h.tenant_id := coalesce(h.tenant_id, tenant);
        h.id := coalesce(h.id, payments.new_id());
        asked := asked || h;
        movements := movements || payments.hold_movement(h, place, 'reserve');
        CONTINUE WHEN h.reference IS NULL;
        PERFORM payments.lock_reference(h.tenant_id, 'hold', h.reference);
        SELECT * INTO holder FROM payments.holds o WHERE o.tenant_id = h.tenant_id AND o.reference = h.reference;
        IF FOUND THEN
            refusals := payments.refuse(refusals, place, jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'hold', 'id', holder.id, 'matches',
                (holder.from_account_id, holder.to_account_id, holder.amount, holder.currency) = (h.from_account_id, h.to_account_id, h.amount, h.currency)));
        END IF;
    END LOOP;
    refusals := payments.move_money(movements, refusals);
    WITH inserted AS (
        INSERT INTO payments.holds (tenant_id, id, from_account_id, to_account_id, amount, currency, expires_at, reference, metadata, created_at)
        SELECT a.tenant_id, a.id, a.from_account_id, a.to_account_id, a.amount, a.currency, a.expires_at, a.reference,
               payments.check_metadata(a.metadata), coalesce(a.created_at, now())
        FROM unnest(asked) WITH ORDINALITY AS a WHERE refusals -> (a.ordinality - 1)::text IS NULL
        RETURNING *
    )
    SELECT array_agg(to_jsonb(inserted)) INTO created FROM inserted;
    PERFORM payments.record_events('{hold.created}', created);
    RETURN refusals;
END $function$;
COMMENT ON FUNCTION payments.place_holds(text,jsonb) IS NULL;

CREATE OR REPLACE FUNCTION payments.post_adjustment(tenant text, intent_id uuid, kind payments.adjustment_kind, provider_id text, amount bigint)
 RETURNS void
 LANGUAGE plpgsql
 SECURITY DEFINER
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET jit TO 'off'
 SET plan_cache_mode TO 'force_generic_plan'
AS $function$
DECLARE
    a payments.adjustments;
    p payments.payments;
    dispute payments.adjustments;
BEGIN
    IF kind IS NULL OR provider_id IS NULL OR (kind IN ('dispute', 'dispute_won') AND (amount BETWEEN 1 AND 1000000000000000) IS NOT TRUE) THEN
        RAISE invalid_parameter_value USING MESSAGE = 'an adjustment needs a kind and a provider_id, and a dispute 1 to 10^15 minor units';
    END IF;
    SELECT tenant, kind, provider_id, '{}', '{}' INTO a.tenant_id, a.kind, a.provider_id, a.split_account_ids, a.split_amounts;
    IF kind = 'payout_returned' THEN
        SELECT o.id, o.account_id, o.amount, o.currency INTO STRICT a.payout_id, a.account_id, a.amount, a.currency
        FROM payments.payouts o WHERE o.tenant_id = tenant AND o.id = intent_id AND o.status = 'succeeded' FOR NO KEY UPDATE;
        PERFORM FROM payments.adjustments o WHERE o.tenant_id = tenant AND o.payout_id = a.payout_id;
    ELSE
        SELECT r.payment_id INTO a.payment_id FROM payments.refunds r WHERE r.tenant_id = tenant AND r.id = intent_id AND a.kind = 'refund_failed';
        SELECT * INTO STRICT p FROM payments.payments o
        WHERE o.tenant_id = tenant AND o.id = coalesce(a.payment_id, intent_id) AND o.status = 'succeeded' FOR NO KEY UPDATE;
        SELECT p.id, p.account_id, p.currency INTO a.payment_id, a.account_id, a.currency;
        PERFORM FROM payments.adjustments o WHERE o.tenant_id = tenant AND o.payment_id = p.id AND o.kind = a.kind AND o.provider_id = a.provider_id;
    END IF;
    IF FOUND THEN
        RETURN;
    END IF;

    IF kind IN ('dispute', 'reversal') THEN
        a.amount := -CASE kind WHEN 'dispute' THEN amount ELSE greatest(0, p.amount - p.amount_refunded + p.amount_adjusted) END;
        SELECT * INTO a.split_account_ids, a.split_amounts FROM payments.default_splits(p, -a.amount);
    ELSIF kind = 'dispute_won' THEN
        SELECT * INTO dispute FROM payments.adjustments o WHERE o.tenant_id = tenant AND o.payment_id = p.id AND o.kind = 'dispute' AND o.provider_id = a.provider_id;
        SELECT least(amount, coalesce(-dispute.amount, 0)), dispute.shortfall_account_ids, dispute.shortfall_amounts
        INTO a.amount, a.shortfall_account_ids, a.shortfall_amounts;
        SELECT coalesce(array_agg(share.account_id ORDER BY share.account_id), '{}'), coalesce(array_agg(share.amount ORDER BY share.account_id), '{}')
        INTO a.split_account_ids, a.split_amounts
        FROM (
            SELECT array_agg(g.account_id) AS ids, array_agg(g.amount) AS weights
            FROM payments.parts(p.account_id, -dispute.amount, dispute.split_account_ids, dispute.split_amounts) AS g
        ) AS gave, payments.apportion(a.amount, gave.ids, gave.weights) AS share
        WHERE share.account_id <> p.account_id;
    ELSIF kind = 'refund_failed' THEN
        SELECT r.id, r.amount, r.split_account_ids, r.split_amounts, r.shortfall_account_ids, r.shortfall_amounts
        INTO a.refund_id, a.amount, a.split_account_ids, a.split_amounts, a.shortfall_account_ids, a.shortfall_amounts
        FROM payments.refunds r
        WHERE r.tenant_id = tenant AND r.payment_id = p.id AND r.provider_id = a.provider_id AND r.status = 'succeeded' AND intent_id IN (r.id, p.id);
    END IF;
    IF coalesce(a.amount, 0) = 0 THEN
        RETURN;
    END IF;

    SELECT payments.new_id(), now() INTO a.id, a.created_at;
    a := payments.post_with_shortfall('adjustment', a);
    INSERT INTO payments.adjustments VALUES (a.*);
    UPDATE payments.payments o
    SET amount_refunded = o.amount_refunded - CASE WHEN a.kind = 'refund_failed' THEN a.amount ELSE 0 END,
        amount_adjusted = o.amount_adjusted + CASE WHEN a.kind = 'refund_failed' THEN 0 ELSE a.amount END
    WHERE o.tenant_id = tenant AND o.id = p.id;
    PERFORM payments.record_event('adjustment.created', a);
END $function$;
COMMENT ON FUNCTION payments.post_adjustment(text,uuid,payments.adjustment_kind,text,bigint) IS NULL;

CREATE OR REPLACE FUNCTION payments.post_reversal(tenant text, transfer_id uuid DEFAULT NULL::uuid, transaction_id uuid DEFAULT NULL::uuid, id uuid DEFAULT NULL::uuid, reference text DEFAULT NULL::text, metadata jsonb DEFAULT NULL::jsonb)
 RETURNS jsonb
 LANGUAGE plpgsql
 SECURITY DEFINER
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET jit TO 'off'
 SET plan_cache_mode TO 'force_generic_plan'
AS $function$
DECLARE
    t payments.transactions;
    holder payments.transactions;
    originals uuid[];
    earlier_id uuid;
    refusal jsonb;
BEGIN
    IF num_nonnulls(transfer_id, transaction_id) <> 1 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a reversal needs a transfer_id or a transaction_id, not both';
    END IF;
    SELECT tenant, coalesce(id, payments.new_id()), transfer_id, transaction_id, reference, metadata
    INTO t.tenant_id, t.id, t.reversed_transfer_id, t.reversed_transaction_id, t.reference, t.metadata;
    PERFORM payments.lock_reference(tenant, 'reversal', t.reference);

    -- Locking the transfers makes two reversals of them take turns.
    PERFORM payments.pin_shard(tenant);
    SELECT array_agg(original.id ORDER BY wanted.place) INTO originals
    FROM unnest(coalesce(
            (SELECT o.transfer_ids FROM payments.transactions o WHERE o.tenant_id = tenant AND o.id = t.reversed_transaction_id),
            ARRAY[t.reversed_transfer_id])) WITH ORDINALITY AS wanted (id, place),
        LATERAL (SELECT l.id FROM payments.transfers l WHERE l.tenant_id = tenant AND l.id = wanted.id FOR NO KEY UPDATE) AS original;
    IF originals IS NULL THEN
        RETURN jsonb_build_object('code', 'NOT_FOUND', 'resource', CASE WHEN transfer_id IS NULL THEN 'transaction' ELSE 'transfer' END,
            'id', coalesce(transfer_id, transaction_id));
    END IF;
    holder := payments.find_transaction(tenant, t.reference, is_reversal => true);
    IF holder.id IS NOT NULL THEN
        RETURN jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'transaction', 'id', holder.id, 'matches',
            coalesce(holder.reversed_transfer_id, holder.reversed_transaction_id) = coalesce(transfer_id, transaction_id));
    END IF;
    SELECT earlier.reversal_id INTO earlier_id
    FROM unnest(originals) AS original (id),
        LATERAL (SELECT r.reversal_id FROM payments.reversed_transfers r WHERE r.tenant_id = tenant AND r.transfer_id = original.id LIMIT 1) AS earlier
    LIMIT 1;
    IF FOUND THEN
        RETURN jsonb_build_object('code', 'ALREADY_REVERSED', 'resource', 'transaction', 'id', earlier_id);
    END IF;

    refusal := payments.write_transaction(t, ARRAY(
        SELECT payments.new_movement(tenant, 0, 'post', 'transfer', payments.new_id(), o.to_account_id, o.from_account_id, o.amount, o.currency, t.id)
        FROM payments.read_transfers(tenant, originals) WITH ORDINALITY AS o ORDER BY o.ordinality DESC));
    IF refusal IS NULL THEN
        INSERT INTO payments.reversed_transfers SELECT tenant, unnest(originals), t.id;
        SELECT * INTO t FROM payments.transactions r WHERE r.tenant_id = tenant AND r.id = t.id;
        PERFORM payments.record_event('reversal.created', t);
    END IF;
    RETURN refusal;
END $function$;
COMMENT ON FUNCTION payments.post_reversal(text,uuid,uuid,uuid,text,jsonb) IS NULL;

CREATE OR REPLACE FUNCTION payments.post_transaction(tenant text, transfers jsonb, id uuid DEFAULT NULL::uuid, reference text DEFAULT NULL::text, metadata jsonb DEFAULT NULL::jsonb, created_at timestamp with time zone DEFAULT NULL::timestamp with time zone)
 RETURNS jsonb
 LANGUAGE plpgsql
 SECURITY DEFINER
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET jit TO 'off'
 SET plan_cache_mode TO 'force_generic_plan'
AS $function$
DECLARE
    movements payments.movement[];
    t payments.transactions;
    holder payments.transactions;
    earlier_ids uuid[]; -- the transfers of the request that used the reference
    refusal jsonb;
BEGIN
    SELECT tenant, coalesce(id, payments.new_id()), reference, metadata, created_at INTO t.tenant_id, t.id, t.reference, t.metadata, t.created_at;
    movements := payments.parse_transfers(tenant, transfers, t.id);
    PERFORM payments.lock_reference(tenant, 'transaction', t.reference);
    holder := payments.find_transaction(tenant, t.reference, is_reversal => false);
    IF holder.id IS NOT NULL THEN
        refusal := jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'transaction', 'id', holder.id);
        earlier_ids := holder.transfer_ids;
    ELSE
        refusal := payments.write_transaction(t, movements);
        IF refusal ->> 'code' IS DISTINCT FROM 'DUPLICATE_REFERENCE' THEN
            RETURN refusal;
        END IF;
        -- One transfer's reference is taken. That it matches does not show that the others were ever posted.
        earlier_ids := ARRAY[refusal ->> 'id'];
        SELECT transaction_id INTO holder.id FROM payments.read_transfers(tenant, earlier_ids);
        earlier_ids := coalesce((SELECT h.transfer_ids FROM payments.transactions h WHERE h.tenant_id = tenant AND h.id = holder.id), earlier_ids);
    END IF;
    RETURN refusal || jsonb_build_object('matches',
        ARRAY(SELECT (m.from_account_id, m.to_account_id, m.amount, m.currency) FROM unnest(movements) AS m)::text =
        ARRAY(SELECT (m.from_account_id, m.to_account_id, m.amount, m.currency) FROM payments.read_transfers(tenant, earlier_ids) AS m)::text);
END $function$;
COMMENT ON FUNCTION payments.post_transaction(text,jsonb,uuid,text,jsonb,timestamp with time zone) IS NULL;

CREATE OR REPLACE FUNCTION payments.post_transfers(tenant text, transfers jsonb)
 RETURNS jsonb
 LANGUAGE plpgsql
 SECURITY DEFINER
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET jit TO 'off'
 SET plan_cache_mode TO 'force_generic_plan'
AS $function$
BEGIN
    RETURN payments.move_money(payments.parse_transfers(tenant, transfers));
END $function$;
COMMENT ON FUNCTION payments.post_transfers(text,jsonb) IS NULL;

CREATE OR REPLACE FUNCTION payments.post_with_shortfall(source payments.source, INOUT a payments.adjustments)
 RETURNS payments.adjustments
 LANGUAGE plpgsql
AS $function$
DECLARE
    max_balance CONSTANT numeric := 9223372036854775807;
    clearing uuid := CASE WHEN a.payout_id IS NULL THEN payments.clearing_id(a.currency) ELSE payments.payout_clearing_id(a.currency) END;
    shortfall uuid := payments.shortfall_id(a.currency);
    asked payments.adjustments := a;
    part record;
    account payments.accounts;
    missing bigint;
    movements payments.movement[];
BEGIN
    SELECT '{}', '{}' INTO a.shortfall_account_ids, a.shortfall_amounts;
    FOR part IN
        SELECT p.account_id, sum(p.amount)::bigint AS amount
        FROM payments.parts(a.account_id, abs(a.amount), a.split_account_ids, a.split_amounts) AS p GROUP BY 1 ORDER BY 1
    LOOP
        SELECT * INTO STRICT account FROM payments.accounts WHERE tenant_id = a.tenant_id AND id = part.account_id FOR NO KEY UPDATE;
        missing := least(part.amount, CASE WHEN a.amount < 0
            THEN greatest(0, part.amount - (max_balance * account.allow_negative::integer + account.balance - account.reserved))
            ELSE greatest(0, part.amount - (max_balance - account.balance - account.incoming),
                          asked.shortfall_amounts[array_position(asked.shortfall_account_ids, account.id)])
        END);
        IF missing > 0 THEN
            a.shortfall_account_ids := a.shortfall_account_ids || account.id;
            a.shortfall_amounts := a.shortfall_amounts || missing;
        END IF;
        movements := movements || payments.new_movement(a.tenant_id, 0, 'post', source, a.id, account.id, clearing, part.amount - missing, a.currency);
    END LOOP;
    IF a.shortfall_amounts <> '{}' THEN
        PERFORM payments.open_system_account(a.tenant_id, shortfall, 'shortfall', a.currency);
        movements := movements || payments.new_movement(a.tenant_id, 0, 'post', source, a.id, shortfall, clearing,
            (SELECT sum(amount)::bigint FROM unnest(a.shortfall_amounts) AS amount), a.currency);
    END IF;

    IF payments.move_money(ARRAY(
        SELECT CASE WHEN a.amount < 0 THEN m
            ELSE payments.new_movement(m.tenant_id, 0, 'post', m.source, m.id, m.to_account_id, m.from_account_id, m.amount, m.currency) END
        FROM unnest(movements) AS m WHERE m.amount > 0
    )) IS NOT NULL THEN
        RAISE numeric_value_out_of_range USING MESSAGE = 'the clearing account or the shortfall account would overflow';
    END IF;
END $function$;
COMMENT ON FUNCTION payments.post_with_shortfall(payments.source,payments.adjustments) IS NULL;

CREATE OR REPLACE FUNCTION payments.raise_refusal(refusal jsonb)
 RETURNS void
 LANGUAGE plpgsql
 STRICT
AS $function$
BEGIN
    RAISE SQLSTATE 'SK001' USING MESSAGE = 'refused: ' || (refusal ->> 'code'), DETAIL = refusal;
END $function$;
COMMENT ON FUNCTION payments.raise_refusal(jsonb) IS NULL;

CREATE OR REPLACE FUNCTION payments.read_transfers(tenant text, ids uuid[])
 RETURNS SETOF payments.transfers
 LANGUAGE plpgsql
AS $function$
BEGIN
    RETURN QUERY
    SELECT t.* FROM unnest(ids) WITH ORDINALITY AS wanted (id, place),
        LATERAL (SELECT * FROM payments.transfers l WHERE l.tenant_id = tenant AND l.id = wanted.id LIMIT 1) AS t
    ORDER BY wanted.place;
END $function$;
COMMENT ON FUNCTION payments.read_transfers(text,uuid[]) IS NULL;

CREATE OR REPLACE FUNCTION payments.record_event(type text, resource anyelement)
 RETURNS void
 LANGUAGE sql
AS $function$
    SELECT payments.record_events(ARRAY[type], ARRAY[to_jsonb(resource)])
$function$;
COMMENT ON FUNCTION payments.record_event(text,anyelement) IS NULL;

CREATE OR REPLACE FUNCTION payments.record_events(types text[], resources jsonb[])
 RETURNS void
 LANGUAGE plpgsql
 STRICT
AS $function$
DECLARE
    private_columns CONSTANT text[] := '{payment_method, next_action, account_number, url, operator_url, secret, previous_secret,
        key_hash, key_sequence, provider_reference, digest, check_at}';
    r jsonb;
    events payments.events[] := '{}';
BEGIN
    FOR i IN 1 .. cardinality(resources) LOOP
        r := resources[i];
        events := events || (r ->> 'tenant_id', NULL, coalesce(types[i], types[1]), r ->> 'id', coalesce(r ->> 'order_id', r ->> 'payment_id'),
            coalesce(r ->> 'status', ''), coalesce(r -> 'amount', r -> 'total', '0'), coalesce(r ->> 'currency', ''), r ->> 'reference',
            NULL, NULL, r - private_columns)::payments.events;
    END LOOP;
    PERFORM payments.write_events(events);
END $function$;
COMMENT ON FUNCTION payments.record_events(text[],jsonb[]) IS NULL;

CREATE OR REPLACE FUNCTION payments.record_provider_refund(tenant text, payment_id uuid, provider_id text, amount bigint)
 RETURNS void
 LANGUAGE plpgsql
 SECURITY DEFINER
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET jit TO 'off'
 SET plan_cache_mode TO 'force_generic_plan'
AS $function$
DECLARE
    p payments.payments;
    a payments.adjustments; -- its money moves as a dispute's does
    r payments.refunds;
BEGIN
    IF (provider_id <> '' AND amount BETWEEN 1 AND 1000000000000000) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a refund needs a provider_id, and 1 to 10^15 minor units';
    END IF;
    SELECT * INTO STRICT p FROM payments.payments o WHERE o.tenant_id = tenant AND o.id = payment_id AND o.status = 'succeeded' FOR NO KEY UPDATE;
    SELECT tenant, payments.new_id(), p.account_id, -amount, p.currency, provider_id INTO a.tenant_id, a.id, a.account_id, a.amount, a.currency, a.provider_id;
    IF EXISTS (SELECT FROM payments.refunds o WHERE o.tenant_id = tenant AND o.payment_id = p.id AND o.provider_id = a.provider_id) THEN
        RETURN;
    END IF;

    SELECT * INTO a.split_account_ids, a.split_amounts FROM payments.default_splits(p, amount);
    a := payments.post_with_shortfall('refund', a);
    INSERT INTO payments.refunds (
        tenant_id, id, payment_id, amount, currency, split_account_ids, split_amounts, shortfall_account_ids, shortfall_amounts,
        made_at_provider, status, key_hash, key_sequence, provider, provider_reference, provider_id
    ) VALUES (
        tenant, a.id, p.id, -a.amount, p.currency, a.split_account_ids, a.split_amounts, a.shortfall_account_ids, a.shortfall_amounts,
        true, 'succeeded', uuid_send(a.id), 0, p.provider, a.provider_id, a.provider_id
    ) RETURNING * INTO r;
    UPDATE payments.payments o
    SET amount_refunded = o.amount_refunded + r.amount, amount_refunded_at_provider = o.amount_refunded_at_provider + r.amount
    WHERE o.tenant_id = tenant AND o.id = p.id;
    PERFORM payments.record_events('{refund.created,refund.succeeded}', ARRAY[to_jsonb(r), to_jsonb(r)]);
END $function$;
COMMENT ON FUNCTION payments.record_provider_refund(text,uuid,text,bigint) IS NULL;

CREATE OR REPLACE FUNCTION payments.refundable(p payments.payments)
 RETURNS TABLE(account_id uuid, amount bigint)
 LANGUAGE plpgsql
AS $function$
BEGIN
    RETURN QUERY
    SELECT change.account_id, sum(change.amount)::bigint
    FROM (
        SELECT * FROM payments.parts(p.account_id, p.amount, p.split_account_ids, p.split_amounts)
        UNION ALL
        SELECT part.account_id, -part.amount
        FROM payments.refunds r, payments.parts(p.account_id, r.amount, r.split_account_ids, r.split_amounts) AS part
        WHERE r.tenant_id = p.tenant_id AND r.payment_id = p.id AND r.status <> 'failed'
        UNION ALL
        SELECT part.account_id, CASE WHEN a.amount < 0 THEN -part.amount ELSE part.amount END
        FROM payments.adjustments a, payments.parts(p.account_id, abs(a.amount), a.split_account_ids, a.split_amounts) AS part
        WHERE a.tenant_id = p.tenant_id AND a.payment_id = p.id
    ) AS change
    GROUP BY change.account_id;
END $function$;
COMMENT ON FUNCTION payments.refundable(payments.payments) IS NULL;

CREATE OR REPLACE FUNCTION payments.refuse(refusals jsonb, place bigint, refusal jsonb)
 RETURNS jsonb
 LANGUAGE sql
 STABLE
AS $function$
    SELECT coalesce(refusals, '{}') || jsonb_build_object(place, refusal)
$function$;
COMMENT ON FUNCTION payments.refuse(jsonb,bigint,jsonb) IS NULL;

CREATE OR REPLACE FUNCTION payments.set_order_status(tenant text, order_id uuid, new_status payments.order_status)
 RETURNS void
 LANGUAGE plpgsql
 STRICT
AS $function$
DECLARE
    o payments.orders;
BEGIN
    UPDATE payments.orders SET status = new_status WHERE tenant_id = tenant AND id = order_id RETURNING * INTO STRICT o;
    PERFORM payments.record_event('order.' || o.status, o);
END $function$;
COMMENT ON FUNCTION payments.set_order_status(text,uuid,payments.order_status) IS NULL;

CREATE OR REPLACE FUNCTION payments.settle_intents(tenant text, settlements jsonb)
 RETURNS void
 LANGUAGE plpgsql
 SECURITY DEFINER
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET jit TO 'off'
 SET plan_cache_mode TO 'force_generic_plan'
AS $function$
DECLARE
    s payments.settlement;
    is_final boolean;
    succeeded boolean;
    p payments.payments;
    r payments.refunds;
    o payments.payouts;
    actions text[];
    old_status payments.status;
    resource jsonb;
    movements payments.movement[];
    types text[];
    resources jsonb[];
BEGIN
    FOR place IN 0 .. jsonb_array_length(settlements) - 1 LOOP
        s := jsonb_populate_record(NULL::payments.settlement, settlements -> place);
        s.tenant_id := coalesce(s.tenant_id, tenant);
        is_final := s.status IN ('succeeded', 'failed');
        succeeded := s.status = 'succeeded';
        CASE s.source
        WHEN 'payment' THEN
            r := NULL;
            SELECT status INTO STRICT old_status FROM payments.payments WHERE tenant_id = s.tenant_id AND id = s.id FOR NO KEY UPDATE;
            PERFORM payments.check_not_final(s.id, old_status);
            UPDATE payments.payments
            SET status = s.status, reason = s.reason, message = s.message, provider_id = s.provider_id, check_at = s.check_at,
                deadline = s.deadline, next_action = payments.check_metadata(s.next_action), payment_method = CASE WHEN is_final THEN '' ELSE payment_method END
            WHERE tenant_id = s.tenant_id AND id = s.id RETURNING * INTO p;
            resource := to_jsonb(p);
            IF is_final AND p.order_id IS NOT NULL THEN
                PERFORM payments.set_order_status(p.tenant_id, p.order_id, CASE WHEN succeeded THEN 'paid'::payments.order_status ELSE 'open' END);
            END IF;
        WHEN 'refund' THEN
            SELECT * INTO STRICT r FROM payments.refunds WHERE tenant_id = s.tenant_id AND id = s.id;
            SELECT * INTO p FROM payments.payments WHERE tenant_id = s.tenant_id AND id = r.payment_id FOR NO KEY UPDATE;
            SELECT status INTO old_status FROM payments.refunds WHERE tenant_id = s.tenant_id AND id = s.id; -- its payment's lock guards it
            PERFORM payments.check_not_final(s.id, old_status);
            UPDATE payments.refunds
            SET status = s.status, reason = s.reason, message = s.message, provider_id = s.provider_id, check_at = s.check_at, deadline = s.deadline
            WHERE tenant_id = s.tenant_id AND id = s.id RETURNING * INTO r;
            resource := to_jsonb(r);
            UPDATE payments.payments
            SET amount_refunding = amount_refunding - r.amount, amount_refunded = amount_refunded + CASE WHEN succeeded THEN r.amount ELSE 0 END
            WHERE tenant_id = s.tenant_id AND id = p.id AND is_final;
        WHEN 'payout' THEN
            SELECT status INTO STRICT old_status FROM payments.payouts WHERE tenant_id = s.tenant_id AND id = s.id FOR NO KEY UPDATE;
            PERFORM payments.check_not_final(s.id, old_status);
            UPDATE payments.payouts
            SET status = s.status, reason = s.reason, message = s.message, provider_id = s.provider_id, check_at = s.check_at,
                deadline = s.deadline, account_number = CASE WHEN is_final THEN '' ELSE account_number END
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
        IF s.status <> old_status THEN
            types := types || concat(s.source, '.', s.status);
            resources := resources || resource;
        END IF;
    END LOOP;
    IF payments.move_money(movements) IS NOT NULL THEN
        RAISE data_corrupted USING MESSAGE = 'the money of an intent was not reserved';
    END IF;
    PERFORM payments.record_events(types, resources);
END $function$;
COMMENT ON FUNCTION payments.settle_intents(text,jsonb) IS NULL;

CREATE OR REPLACE FUNCTION payments.shortfall_id(currency text)
 RETURNS uuid
 LANGUAGE sql
 IMMUTABLE
AS $function$
    SELECT (repeat('f', 26) || encode(lower(currency COLLATE "C")::bytea, 'hex'))::uuid
$function$;
COMMENT ON FUNCTION payments.shortfall_id(text) IS NULL;

CREATE OR REPLACE FUNCTION payments.sum_items(items jsonb, OUT total numeric)
 RETURNS numeric
 LANGUAGE plpgsql
 IMMUTABLE
AS $function$
BEGIN
    total := CASE WHEN items <> '[]' THEN 0 END;
    FOR i IN 0 .. jsonb_array_length(items) - 1 LOOP
        total := total + (items -> i ->> 'quantity')::bigint::numeric * (items -> i ->> 'unit_price')::bigint;
    END LOOP;
END $function$;
COMMENT ON FUNCTION payments.sum_items(jsonb) IS NULL;

CREATE OR REPLACE FUNCTION payments.sweep_events(tenant text, first_id uuid, last_id uuid)
 RETURNS void
 LANGUAGE plpgsql
 STRICT SECURITY DEFINER
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET jit TO 'off'
 SET plan_cache_mode TO 'force_generic_plan'
AS $function$
DECLARE
    enabled uuid[] := ARRAY(SELECT id FROM payments.webhook_endpoints WHERE tenant_id = tenant AND disabled_reason = '');
    awaited uuid[] := ARRAY(
        SELECT event_id FROM payments.deliveries
        WHERE tenant_id = tenant AND event_id BETWEEN first_id AND last_id
          AND num_nonnulls(deliver_at) > 0 AND array_position(enabled, endpoint_id) > 0); -- spelt so that only the primary key serves
    unnumbered bigint;
    highest bigint;
BEGIN
    PERFORM payments.lock_reference(tenant, 'feed', '');
    WITH swept AS (
        DELETE FROM payments.events WHERE tenant_id = tenant AND id BETWEEN first_id AND last_id AND id <> ALL (awaited) RETURNING position
    )
    SELECT count(*) - count(position), max(position) INTO unnumbered, highest FROM swept;
    INSERT INTO payments.feeds AS f (tenant_id, last_position, swept_position) VALUES (tenant, unnumbered, unnumbered)
    ON CONFLICT (tenant_id) DO UPDATE
    SET last_position = f.last_position + unnumbered,
        swept_position = CASE WHEN unnumbered > 0 THEN f.last_position + unnumbered ELSE greatest(f.swept_position, highest) END;
END $function$;
COMMENT ON FUNCTION payments.sweep_events(text,uuid,uuid) IS NULL;

CREATE OR REPLACE FUNCTION payments.update_webhook_endpoint(tenant text, endpoint uuid, new_url text, new_event_types text[], new_metadata jsonb, new_disabled_reason text)
 RETURNS void
 LANGUAGE plpgsql
 SECURITY DEFINER
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET jit TO 'off'
 SET plan_cache_mode TO 'force_generic_plan'
AS $function$
DECLARE
    was payments.webhook_endpoints;
    w payments.webhook_endpoints;
    changed_at timestamptz := now();
BEGIN
    SELECT * INTO was FROM payments.webhook_endpoints WHERE tenant_id = tenant AND id = endpoint FOR UPDATE;
    w := was;
    w.url := coalesce(new_url, w.url);
    w.event_types := coalesce(new_event_types, w.event_types);
    w.metadata := payments.check_metadata(coalesce(new_metadata, w.metadata));
    w.disabled_reason := coalesce(new_disabled_reason, w.disabled_reason);
    IF new_disabled_reason = '' OR w.url <> was.url THEN
        SELECT NULL, NULL, '' INTO w.paused_until, w.failing_since, w.last_error;
        UPDATE payments.deliveries SET deliver_at = changed_at WHERE tenant_id = tenant AND endpoint_id = endpoint AND deliver_at > changed_at;
    END IF;
    IF was.id IS NULL OR w::text = was::text THEN
        RETURN;
    END IF;
    UPDATE payments.webhook_endpoints
    SET url = w.url, event_types = w.event_types, metadata = w.metadata, disabled_reason = w.disabled_reason,
        paused_until = w.paused_until, failing_since = w.failing_since, last_error = w.last_error
    WHERE tenant_id = tenant AND id = endpoint;
    PERFORM payments.record_event(
        CASE WHEN was.disabled_reason = '' AND w.disabled_reason <> '' THEN 'webhook_endpoint.disabled' ELSE 'webhook_endpoint.updated' END, w);
END $function$;
COMMENT ON FUNCTION payments.update_webhook_endpoint(text,uuid,text,text[],jsonb,text) IS NULL;

CREATE OR REPLACE FUNCTION payments.write_events(events payments.events[])
 RETURNS void
 LANGUAGE plpgsql
AS $function$
DECLARE
    recorded_at timestamptz := clock_timestamp();
    -- The ids count up from a new one, which is cheaper than making each and keeps their order.
    first_id bytea := uuid_send(payments.new_id(recorded_at));
    high_half bytea := substr(first_id, 1, 8);
    low_half bigint := ('x' || encode(substr(first_id, 9), 'hex'))::bit(64)::bigint;
    e payments.events;
    written payments.events[];
    tenants text[];
BEGIN
    FOREACH e IN ARRAY events LOOP
        low_half := low_half + 1;
        e.id := encode(high_half || int8send(low_half), 'hex');
        e.created_at := recorded_at;
        IF e.type NOT LIKE '%.created' THEN -- the feed is numbered by time, so a resource's times must not go back even if the clock does
            SELECT greatest(recorded_at, max(earlier.created_at + interval '1 microsecond')) INTO e.created_at FROM payments.events earlier
            WHERE earlier.resource_id = e.resource_id AND earlier.type NOT LIKE 'transfer.%' AND earlier.tenant_id = ANY (ARRAY[e.tenant_id]);
        END IF;
        written := written || e;
        tenants := tenants || e.tenant_id;
    END LOOP;
    INSERT INTO payments.events SELECT * FROM unnest(written);
    -- Starting a statement costs more than running it, so this one is left out if it can be.
    IF EXISTS (SELECT FROM payments.webhook_endpoints WHERE tenant_id = ANY (tenants)) THEN
        INSERT INTO payments.deliveries (tenant_id, event_id, endpoint_id, created_at, deliver_at)
        SELECT n.tenant_id, n.id, w.id, recorded_at, recorded_at
        FROM payments.webhook_endpoints w JOIN unnest(written) AS n USING (tenant_id)
        WHERE w.tenant_id = ANY (tenants) AND w.event_types && payments.event_patterns(n.type) AND w.id <> n.resource_id;
    END IF;
END $function$;
COMMENT ON FUNCTION payments.write_events(payments.events[]) IS NULL;

CREATE OR REPLACE FUNCTION payments.write_items(o payments.orders, items jsonb)
 RETURNS void
 LANGUAGE plpgsql
AS $function$
BEGIN
    INSERT INTO payments.order_items (tenant_id, order_id, number, sku, quantity, unit_price)
    SELECT o.tenant_id, o.id, o.item_count - jsonb_array_length(items) + item.ordinality, item.sku, item.quantity, item.unit_price
    FROM jsonb_populate_recordset(NULL::payments.order_items, items) WITH ORDINALITY AS item;
END $function$;
COMMENT ON FUNCTION payments.write_items(payments.orders,jsonb) IS NULL;

CREATE OR REPLACE FUNCTION payments.write_transaction(t payments.transactions, movements payments.movement[])
 RETURNS jsonb
 LANGUAGE plpgsql
AS $function$
DECLARE
    refusal jsonb;
BEGIN
    t.transfer_ids := ARRAY(SELECT m.id FROM unnest(movements) AS m);
    IF cardinality(t.transfer_ids) NOT BETWEEN 1 AND 1000 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a transaction needs 1 to 1000 transfers';
    END IF;
    refusal := payments.move_money(movements) -> '0';
    IF refusal IS NULL THEN
        PERFORM payments.insert_transactions(t);
    END IF;
    RETURN refusal;
END $function$;
COMMENT ON FUNCTION payments.write_transaction(payments.transactions,payments.movement[]) IS NULL;

SELECT payments.secure_functions();

CREATE OR REPLACE FUNCTION payments.secure_functions()
 RETURNS void
 LANGUAGE plpgsql
AS $function$
DECLARE
    f regprocedure;
BEGIN
    REVOKE EXECUTE ON ALL FUNCTIONS IN SCHEMA payments FROM PUBLIC;
    FOR f IN SELECT oid FROM pg_proc WHERE pronamespace = 'payments'::regnamespace AND prosecdef AND NOT coalesce('jit=off' = ANY (proconfig), false) LOOP
        EXECUTE format('ALTER FUNCTION %s SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET %s', f,
            CASE WHEN to_regclass('pg_dist_partition') IS NULL THEN 'plan_cache_mode = force_generic_plan' ELSE 'citus.allow_nested_distributed_execution = on' END);
    END LOOP;
END $function$;
COMMENT ON FUNCTION payments.secure_functions() IS NULL;
