-- Code generated from schema/functions by `make generate`. DO NOT EDIT.

SET LOCAL check_function_bodies = off; -- a function may come before one that it calls

DROP FUNCTION payments.apportion(bigint,uuid[],bigint[]);

CREATE OR REPLACE FUNCTION payments.add_order_items(tenant text, order_id uuid, items jsonb, reference text) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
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
        INSERT INTO payments.order_additions (tenant_id, order_id, first_number, item_count, reference)
        VALUES (tenant, o.id, o.item_count + 1, jsonb_array_length(items), reference);
        UPDATE payments.orders SET total = new_total, item_count = item_count + jsonb_array_length(items)
        WHERE tenant_id = tenant AND id = o.id RETURNING * INTO o;
        PERFORM payments.write_items(o, items), payments.record_event('order.updated', o);
    END IF;
    RETURN refusal;
END $$;

COMMENT ON FUNCTION payments.add_order_items IS
    'Appends items to an open order. A reference names this addition, and can be used once in each order.';

CREATE OR REPLACE FUNCTION payments.apportion(total bigint, account_ids uuid[], weights bigint[], unit bigint)
RETURNS TABLE (account_id uuid, amount bigint) LANGUAGE sql IMMUTABLE AS $$
    WITH weighed AS (
        SELECT id, sum(w) AS weight FROM unnest(account_ids, weights) AS given (id, w) WHERE w > 0 GROUP BY id
    ), step AS (
        SELECT CASE WHEN total % unit = 0 AND (total <= sum(weight - weight % unit) OR sum(weight % unit) = 0) THEN unit ELSE 1 END AS size FROM weighed
    ), in_steps AS (
        SELECT id, size, total / size AS steps, div(weight, size) AS weight, sum(div(weight, size)) OVER () AS all_weights
        FROM weighed, step WHERE weight >= size
    ), share AS (
        SELECT id, size * (whole + (row_number() OVER (ORDER BY remainder DESC, id) <= steps - sum(whole) OVER ())::integer) AS part
        FROM in_steps, div(weight * steps, all_weights) AS whole, mod(weight * steps, all_weights) AS remainder
    )
    SELECT id, part::bigint FROM share WHERE part > 0
$$;

COMMENT ON FUNCTION payments.apportion IS
    'Divides a total among accounts in proportion to their weights, passing over any that is not positive. The shares are '
    'multiples of the unit if the total is, unless that would make a share larger than its weight. What rounding leaves goes '
    'to the largest remainders.';

CREATE OR REPLACE FUNCTION payments.smallest_payable(currency text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE currency WHEN 'IDR' THEN 100 ELSE 1 END
$$;

COMMENT ON FUNCTION payments.smallest_payable IS
    'Returns the fewest minor units that can be paid out. ISO 4217 gives the rupiah two digits, but banks take only whole rupiah.';

CREATE OR REPLACE FUNCTION payments.share_unit(p payments.payments) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN bool_and(part % unit = 0) THEN min(unit) ELSE 1 END
    FROM unnest(p.amount || p.split_amounts) AS part, payments.smallest_payable(p.currency) AS unit
$$;

COMMENT ON FUNCTION payments.share_unit IS
    'Returns the unit in which to divide what comes back out of a payment: a whole rupiah if its parts are whole rupiah.';

CREATE OR REPLACE FUNCTION payments.check_members(list jsonb, known text[]) RETURNS jsonb LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    element jsonb;
BEGIN
    IF jsonb_typeof(list) IS DISTINCT FROM 'array' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'the list must be a JSON array of objects';
    END IF;
    FOR place IN 0 .. jsonb_array_length(list) - 1 LOOP
        element := list -> place;
        IF jsonb_typeof(element) <> 'object' THEN
            RAISE invalid_parameter_value USING MESSAGE = 'the list must be a JSON array of objects';
        ELSIF element - known <> '{}' THEN
            RAISE invalid_parameter_value USING
                MESSAGE = format('element %s has the unknown member %s', place, (SELECT to_json(min(name)) FROM jsonb_object_keys(element - known) AS name)),
                HINT = format('It may have %s.', array_to_string(known, ', '));
        END IF;
    END LOOP;
    RETURN list;
END $$;

COMMENT ON FUNCTION payments.check_members IS
    'Returns a JSON array of objects, or raises an error if one has a member that is not known. A misspelt reference would '
    'otherwise be passed over, and guard nothing.';

CREATE OR REPLACE FUNCTION payments.check_currency(currency text) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM payments.currencies WHERE code = currency) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('the currency %L is unknown', currency), HINT = 'Give a code from payments.currencies, in capitals.';
    END IF;
END $$;

COMMENT ON FUNCTION payments.check_currency IS
    'Raises an error unless payments.currencies has the code.';

CREATE OR REPLACE FUNCTION payments.name_once(named text[], tenant text, id uuid) RETURNS text[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF id::text || tenant = ANY (named) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s is named by two requests of one call', id);
    END IF;
    RETURN named || (id::text || tenant);
END $$;

COMMENT ON FUNCTION payments.name_once IS
    'Adds a row to those that a list of requests has named, and raises an error if it is there already.';

CREATE OR REPLACE FUNCTION payments.check_metadata(metadata jsonb) RETURNS jsonb LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF jsonb_typeof(metadata) <> 'object' OR metadata @? 'strict $.* ? (@.type() != "string")' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'metadata must be a JSON object whose values are strings';
    END IF;
    RETURN coalesce(metadata, '{}');
END $$;

COMMENT ON FUNCTION payments.check_metadata IS
    'Returns metadata as it is stored. Anything but an object of strings could not be read back.';

CREATE OR REPLACE FUNCTION payments.check_splits(account_ids uuid[], amounts bigint[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF cardinality(account_ids) IS DISTINCT FROM cardinality(amounts) OR cardinality(amounts) > 100
        OR array_ndims(account_ids) > 1 OR array_ndims(amounts) > 1
        OR (cardinality(amounts) > 0 AND (1 <= ALL (amounts) AND 1000000000000000 >= ALL (amounts) AND array_position(account_ids, NULL) IS NULL) IS NOT TRUE) THEN
        RAISE invalid_parameter_value USING MESSAGE = 'splits are at most 100 accounts, each with 1 to 10^15 minor units';
    END IF;
END $$;

COMMENT ON FUNCTION payments.check_splits IS
    'Raises an error unless the arrays pair up to 100 accounts with valid amounts. Both may be NULL.';

CREATE OR REPLACE FUNCTION payments.cancel_order(tenant text, order_id uuid) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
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
END $$;

COMMENT ON FUNCTION payments.cancel_order IS
    'Cancels an open order. Cancelling it again changes nothing.';

CREATE OR REPLACE FUNCTION payments.check_account(tenant text, account_id uuid, wanted_currency text) RETURNS jsonb LANGUAGE plpgsql STRICT AS $$
DECLARE
    account_currency text := currency FROM payments.accounts WHERE tenant_id = tenant AND id = account_id AND NOT clearing;
BEGIN
    RETURN CASE
        WHEN account_currency IS NULL THEN
            jsonb_build_object('code', 'NOT_FOUND', 'resource', 'account', 'id', account_id)
        WHEN account_currency <> wanted_currency THEN
            jsonb_build_object('code', 'CURRENCY_MISMATCH', 'resource', 'account', 'id', account_id, 'currency', account_currency)
    END;
END $$;

COMMENT ON FUNCTION payments.check_account IS
    'Returns a refusal unless the account is one of the tenant''s own, in the currency. It passes over a NULL.';

CREATE OR REPLACE FUNCTION payments.check_id_is_new(tenant text, intent_id uuid) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM payments.intents WHERE tenant_id = tenant AND id = intent_id) THEN
        RAISE unique_violation USING MESSAGE = format('an intent has the id %s already', intent_id);
    END IF;
END $$;

COMMENT ON FUNCTION payments.check_id_is_new IS
    'Raises an error if an intent has the id. They share one set of ids, since each is settled by its id alone.';

CREATE OR REPLACE FUNCTION payments.check_movement(m payments.movement, debited payments.account_state, credited payments.account_state, holder payments.movement)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    max_balance CONSTANT bigint := 9223372036854775807;
    available bigint := debited.balance - debited.reserved;
    refusal jsonb;
BEGIN
    IF (m.amount BETWEEN 1 AND 1000000000000000 AND m.currency <> '' AND num_nulls(m.tenant_id, m.from_account_id, m.to_account_id) = 0) IS NOT TRUE
        OR (debited.id = credited.id AND NOT debited.clearing) THEN -- a request that names the clearing account is refused below
        RAISE invalid_parameter_value USING MESSAGE = 'a movement needs two different accounts, a currency, and 1 to 10^15 minor units';
    END IF;
    IF (debited.clearing OR credited.clearing OR m.source <> 'transfer') IS NOT FALSE THEN -- it is not a transfer between two ordinary accounts
        refusal := payments.check_sides(m, debited, credited);
    END IF;

    IF refusal IS NOT NULL THEN
        RETURN refusal;
    ELSIF holder.id IS NOT NULL THEN
        RETURN jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'transfer', 'id', holder.id, 'matches',
            (holder.from_account_id, holder.to_account_id, holder.amount, holder.currency) = (m.from_account_id, m.to_account_id, m.amount, m.currency));
    ELSIF debited.currency <> m.currency THEN
        RETURN jsonb_build_object('code', 'CURRENCY_MISMATCH', 'resource', 'account', 'id', debited.id, 'currency', debited.currency);
    ELSIF credited.currency <> m.currency THEN
        RETURN jsonb_build_object('code', 'CURRENCY_MISMATCH', 'resource', 'account', 'id', credited.id, 'currency', credited.currency);
    ELSIF m.action = 'release' THEN
        RETURN NULL;
    -- A refund or a payout is asked for when it is reserved. Once the provider has it, it posts, and so does an adjustment.
    ELSIF debited.frozen AND (m.source = 'transfer' OR m.action = 'reserve') THEN
        RETURN jsonb_build_object('code', 'ACCOUNT_FROZEN', 'resource', 'account', 'id', debited.id);
    -- A payout must leave what its account owes.
    ELSIF debited.owed > 0 AND m.source = 'payout' AND m.action = 'reserve' AND available < m.amount::numeric + debited.owed THEN
        RETURN jsonb_build_object('code', 'INSUFFICIENT_FUNDS', 'resource', 'account', 'id', debited.id, 'currency', m.currency,
            'amount', greatest(0, available::numeric - debited.owed), 'owed', debited.owed);
    -- A balance cannot go negative, unless its account allows that. Even so, no transfer takes the shortfall account below zero.
    ELSIF available < m.amount AND (NOT debited.allow_negative OR debited.clearing AND m.source = 'transfer') THEN
        RETURN jsonb_build_object('code', 'INSUFFICIENT_FUNDS', 'resource', 'account', 'id', debited.id, 'currency', m.currency, 'amount', available);
    -- Whatever is reserved must fit too, so that posting it later cannot be refused.
    ELSIF least(available, -debited.reserved) < m.amount - max_balance THEN
        RETURN jsonb_build_object('code', 'BALANCE_OVERFLOW', 'resource', 'account', 'id', debited.id);
    ELSIF greatest(credited.balance, 0) + credited.incoming > max_balance - m.amount THEN
        RETURN jsonb_build_object('code', 'BALANCE_OVERFLOW', 'resource', 'account', 'id', credited.id);
    END IF;
    RETURN NULL;
END $$;

COMMENT ON FUNCTION payments.check_movement IS
    'Is the rule for one movement. It returns NULL if the movement may be made, and otherwise its refusal. An account is NULL if '
    'it was not locked. The holder is the transfer that has the movement''s reference already, if there is one.';

CREATE OR REPLACE FUNCTION payments.check_sides(m payments.movement, debited payments.account_state, credited payments.account_state)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    busy_id uuid;
BEGIN
    IF (debited.id IS NULL OR credited.id IS NULL) AND current_setting('sekali.skip_locked', true) = 'on' THEN
        SELECT id INTO busy_id FROM payments.accounts
        WHERE tenant_id = m.tenant_id AND id IN (m.from_account_id, m.to_account_id) AND id IS DISTINCT FROM debited.id AND id IS DISTINCT FROM credited.id
        ORDER BY id LIMIT 1;
        IF FOUND THEN
            RETURN jsonb_build_object('code', 'BUSY', 'resource', 'account', 'id', busy_id);
        END IF;
    END IF;
    IF (CASE
        WHEN debited.clearing AND debited.id = payments.shortfall_id(debited.currency) THEN m.source IN ('transfer', 'refund', 'adjustment') AND debited.id IS DISTINCT FROM credited.id
        WHEN debited.clearing THEN m.source IN ('payment', 'adjustment')
        WHEN NOT debited.clearing THEN m.source <> 'payment'
    END) IS NOT TRUE THEN
        RETURN jsonb_build_object('code', 'NOT_FOUND', 'resource', 'account', 'id', m.from_account_id);
    END IF;
    IF (CASE
        WHEN credited.clearing AND credited.id = payments.shortfall_id(credited.currency) THEN m.source IN ('transfer', 'adjustment')
        WHEN credited.clearing THEN m.source IN ('refund', 'payout', 'adjustment')
        WHEN NOT credited.clearing THEN m.source IN ('transfer', 'payment', 'adjustment')
    END) IS NOT TRUE THEN
        RETURN jsonb_build_object('code', 'NOT_FOUND', 'resource', 'account', 'id', m.to_account_id);
    END IF;
    RETURN NULL;
END $$;

COMMENT ON FUNCTION payments.check_sides IS
    'Refuses a movement unless both of its accounts are locked, and are of a kind that its source may use. A payment comes from '
    'the clearing account, a refund or a payout goes to it, and an adjustment does either. The shortfall account stands in for '
    'another in a refund or an adjustment, and transfers settle it.';

CREATE OR REPLACE FUNCTION payments.check_order(id uuid, item_count integer, total numeric) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN item_count > 1000 THEN jsonb_build_object('code', 'TOO_MANY_ITEMS', 'resource', 'order', 'id', id, 'amount', item_count)
        WHEN total <= 0 THEN jsonb_build_object('code', 'TOTAL_NOT_POSITIVE', 'resource', 'order', 'id', id)
        WHEN total > 1000000000000000 THEN jsonb_build_object('code', 'BALANCE_OVERFLOW', 'resource', 'order', 'id', id)
    END
$$;

COMMENT ON FUNCTION payments.check_order IS
    'Returns the refusal of an order that would have so many items and this total, if there is one.';

CREATE OR REPLACE FUNCTION payments.check_payment(p payments.payments) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    holder payments.payments;
    o payments.orders;
BEGIN
    PERFORM payments.check_id_is_new(p.tenant_id, p.id), payments.check_splits(p.split_account_ids, p.split_amounts),
        payments.lock_reference(p.tenant_id, 'payment', p.reference);
    IF p.liable_account_id = p.account_id THEN
        RAISE invalid_parameter_value USING MESSAGE = 'the liable account must not be the payment''s own';
    END IF;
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
            payments.refuse_duplicate_intent('payment', holder.id, holder.returned_at, matches =>
                (holder.account_id, holder.liable_account_id, holder.order_id, holder.amount, holder.currency, holder.split_account_ids, holder.split_amounts)
                IS NOT DISTINCT FROM (p.account_id, p.liable_account_id, p.order_id, p.amount, p.currency, p.split_account_ids, p.split_amounts))
        WHEN o.status <> 'open' THEN
            jsonb_build_object('code', 'ORDER_NOT_OPEN', 'resource', 'order', 'id', o.id, 'status', o.status)
        WHEN o.currency <> p.currency THEN
            jsonb_build_object('code', 'CURRENCY_MISMATCH', 'resource', 'order', 'id', o.id, 'currency', o.currency)
        WHEN o.total <> p.amount THEN
            jsonb_build_object('code', 'AMOUNT_MISMATCH', 'resource', 'order', 'id', o.id, 'amount', o.total, 'currency', o.currency)
        -- move_money does not see the liable account, nor the payment's own when the splits take the whole amount.
        ELSE coalesce(payments.check_account(p.tenant_id, p.account_id, p.currency), payments.check_account(p.tenant_id, p.liable_account_id, p.currency))
    END;
END $$;

COMMENT ON FUNCTION payments.check_payment IS
    'Locks what a new payment needs before its accounts, and returns its refusal if that shows one.';

CREATE OR REPLACE FUNCTION payments.check_payout(o payments.payouts) RETURNS jsonb LANGUAGE plpgsql AS $$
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
    RETURN payments.refuse_duplicate_intent('payout', holder.id, holder.returned_at, matches =>
        (holder.account_id, holder.amount, holder.currency, split_part(holder.digest, '.', 1)) = (o.account_id, o.amount, o.currency, split_part(o.digest, '.', 1)));
END $$;

COMMENT ON FUNCTION payments.check_payout IS
    'Locks a new payout''s reference, and returns its refusal if that or its account shows one.';

CREATE OR REPLACE FUNCTION payments.check_refund(INOUT r payments.refunds, OUT p payments.payments, OUT refusal jsonb) LANGUAGE plpgsql AS $$
DECLARE
    max_refunds CONSTANT integer := 1000; -- dividing a refund reads all of the earlier ones
    holder payments.refunds;
    remaining bigint;
BEGIN
    PERFORM payments.check_id_is_new(r.tenant_id, r.id), payments.check_splits(r.split_account_ids, r.split_amounts),
        payments.lock_reference(r.tenant_id, 'refund', r.reference);
    SELECT * INTO p FROM payments.payments o WHERE o.tenant_id = r.tenant_id AND o.id = r.payment_id FOR NO KEY UPDATE;
    SELECT * INTO holder FROM payments.refunds h WHERE h.tenant_id = r.tenant_id AND h.reference = r.reference AND h.status <> 'failed';
    remaining := greatest(0, p.amount + p.amount_adjusted - p.amount_refunded - p.amount_refunding);
    r.currency := p.currency;
    r.liable_account_id := p.liable_account_id;
    r.asked_for_all := r.amount IS NULL;
    r.amount := coalesce(r.amount, remaining);
    refusal := CASE
        WHEN p.id IS NULL THEN
            jsonb_build_object('code', 'NOT_FOUND', 'resource', 'payment', 'id', r.payment_id)
        WHEN holder.id IS NOT NULL THEN
            payments.refuse_duplicate_intent('refund', holder.id, holder.returned_at, matches =>
                holder.payment_id = p.id AND CASE WHEN r.asked_for_all THEN coalesce(holder.asked_for_all, remaining = 0) ELSE holder.amount = r.amount END
                AND (r.split_amounts IS NULL OR (holder.split_account_ids, holder.split_amounts) = (r.split_account_ids, r.split_amounts)))
        WHEN p.status <> 'succeeded' THEN
            jsonb_build_object('code', 'PAYMENT_NOT_REFUNDABLE', 'resource', 'payment', 'id', p.id, 'status', p.status)
        WHEN p.provider <> r.provider THEN
            jsonb_build_object('code', 'PAYMENT_NOT_REFUNDABLE', 'resource', 'payment', 'id', p.id, 'status', p.status, 'provider', p.provider)
        WHEN remaining = 0 OR r.amount > remaining THEN
            jsonb_build_object('code', 'REFUND_EXCEEDS_PAYMENT', 'resource', 'payment', 'id', p.id, 'amount', remaining, 'currency', p.currency)
        WHEN r.amount < remaining AND p.amount_refunded + p.amount_refunding > 0 AND max_refunds <= (
            SELECT count(*) FROM payments.refunds o WHERE o.tenant_id = p.tenant_id AND o.payment_id = p.id AND o.status <> 'failed'
        ) THEN
            jsonb_build_object('code', 'TOO_MANY_REFUNDS', 'resource', 'payment', 'id', p.id, 'amount', remaining, 'currency', p.currency)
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
END $$;

COMMENT ON FUNCTION payments.check_refund IS
    'Locks a new refund''s payment p, and fills in the refund r or refuses it. With no amount it refunds all that is left, '
    'which a dispute lowers. With NULL splits it gets the default ones.';

CREATE OR REPLACE FUNCTION payments.close_holds(holds payments.holds[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    h payments.holds;
    types text[];
    ended jsonb[];
BEGIN
    FOREACH h IN ARRAY holds LOOP
        types := types || ('hold.' || h.status);
        ended := ended || to_jsonb(h);
    END LOOP;
    -- They all exist, so only the SET counts. See the upsert in move_money.
    INSERT INTO payments.holds (tenant_id, id, from_account_id, to_account_id, amount, currency, status, amount_captured, transaction_id)
    SELECT tenant_id, id, from_account_id, to_account_id, amount, currency, status, amount_captured, transaction_id FROM unnest(holds)
    ON CONFLICT (tenant_id, id) DO UPDATE SET status = excluded.status, amount_captured = excluded.amount_captured, transaction_id = excluded.transaction_id;
    PERFORM payments.record_events(types, ended);
END $$;

COMMENT ON FUNCTION payments.close_holds IS
    'Writes how some holds have ended, once their money has moved.';

CREATE OR REPLACE FUNCTION payments.create_account(
    tenant text, id uuid, name text, currency text, allow_negative boolean, reference text DEFAULT NULL, metadata jsonb DEFAULT '{}', key_hash bytea DEFAULT NULL
) RETURNS SETOF payments.accounts
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
#variable_conflict use_column
DECLARE
    account payments.accounts;
BEGIN
    IF id >= 'ffffffff-ffff-ffff-ffff-ffffff000000' THEN -- such an account would block its currency's payments
        RAISE invalid_parameter_value USING MESSAGE = 'the last ids are kept for clearing accounts';
    END IF;
    PERFORM payments.check_currency(currency);
    INSERT INTO payments.accounts (tenant_id, id, name, currency, allow_negative, reference, metadata, key_hash)
    VALUES (tenant, id, name, currency, allow_negative, reference, payments.check_metadata(metadata), key_hash)
    ON CONFLICT (tenant_id, reference) WHERE reference IS NOT NULL DO NOTHING
    RETURNING * INTO account;
    IF FOUND THEN
        PERFORM payments.record_event('account.created', account);
        RETURN NEXT account;
    END IF;
END $$;

COMMENT ON FUNCTION payments.create_account IS
    'Opens an empty account and returns it, unless its reference is taken. A grant of INSERT on only these columns would not '
    'do: Citus names every column that has a default, the balance too.';

CREATE OR REPLACE FUNCTION payments.create_order(
    tenant text, id uuid, currency text, items jsonb,
    reference text DEFAULT NULL, metadata jsonb DEFAULT NULL, key_hash bytea DEFAULT NULL, created_at timestamptz DEFAULT NULL
) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    total numeric := payments.sum_items(items);
    refusal jsonb := payments.check_order(id, jsonb_array_length(items), total);
    o payments.orders;
BEGIN
    PERFORM payments.check_currency(currency);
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
END $$;

COMMENT ON FUNCTION payments.create_order IS
    'Creates an open order.';

CREATE OR REPLACE FUNCTION payments.create_orders(tenant text, orders jsonb) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    o payments.orders;
    refusal jsonb;
    refusals jsonb;
BEGIN
    orders := payments.check_members(orders, '{tenant_id, id, currency, items, reference, metadata, key_hash, created_at}');
    FOR place IN 0 .. jsonb_array_length(orders) - 1 LOOP
        o := jsonb_populate_record(NULL::payments.orders, orders -> place);
        refusal := payments.create_order(coalesce(o.tenant_id, tenant), o.id, o.currency, orders -> place -> 'items', o.reference, o.metadata, o.key_hash, o.created_at);
        IF refusal IS NOT NULL THEN
            refusals := payments.refuse(refusals, place, refusal);
        END IF;
    END LOOP;
    RETURN refusals;
END $$;

COMMENT ON FUNCTION payments.create_orders IS
    'Is create_order for each of a list. Their members are named as its arguments are.';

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

CREATE OR REPLACE FUNCTION payments.create_webhook_endpoint(tenant text, id uuid, url text, event_types text[], secret text, reference text, metadata jsonb)
RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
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
END $$;

COMMENT ON FUNCTION payments.create_webhook_endpoint IS
    'Adds one of a tenant''s 16 endpoints.';

CREATE OR REPLACE FUNCTION payments.update_debts(tenant text, debt_currency text, shortfall_balance bigint, account_ids uuid[], changes bigint[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    -- The accounts owed what the shortfall account lacked before, and must come to owe what it lacks now.
    balance_before numeric := shortfall_balance + (SELECT sum(change) FROM unnest(changes) AS change);
    excess numeric := greatest(0, -balance_before) - greatest(0, -shortfall_balance);
    was_owed bigint;
    debtors uuid[];
    debts bigint[];
    share record;
BEGIN
    FOR i IN 1 .. cardinality(account_ids) LOOP
        SELECT owed INTO STRICT was_owed FROM payments.accounts WHERE tenant_id = tenant AND id = account_ids[i] FOR NO KEY UPDATE;
        UPDATE payments.accounts SET owed = greatest(0, was_owed + changes[i]) WHERE tenant_id = tenant AND id = account_ids[i];
        excess := excess + greatest(-was_owed, changes[i]);
    END LOOP;
    IF excess <= 0 THEN
        RETURN;
    END IF;
    SELECT array_agg(id), array_agg(owed) INTO debtors, debts FROM payments.accounts WHERE tenant_id = tenant AND currency = debt_currency AND owed > 0;
    FOR share IN SELECT * FROM payments.apportion(excess::bigint, debtors, debts, payments.smallest_payable(debt_currency)) ORDER BY account_id LOOP
        UPDATE payments.accounts SET owed = greatest(0, owed - share.amount) WHERE tenant_id = tenant AND id = share.account_id;
    END LOOP;
END $$;

COMMENT ON FUNCTION payments.update_debts IS
    'Is the only writer of accounts.owed. The caller has locked the shortfall account, and has posted one entry that left it with '
    'a balance. Each change is what that entry paid for an account, or is negative for what it got from one. What it got beyond '
    'an account''s debt lowers the others'' in proportion, and what it had to spare makes a new debt smaller.';

CREATE OR REPLACE FUNCTION payments.lock_debtors(movements payments.movement[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    repayment record;
    tenants text[];
    debtors uuid[];
    wanted record;
BEGIN
    FOR repayment IN
        SELECT tenant_id, currency, from_account_id, sum(amount) AS amount FROM unnest(movements)
        WHERE action = 'post' AND to_account_id = payments.shortfall_id(currency) GROUP BY 1, 2, 3
    LOOP
        CONTINUE WHEN repayment.amount <= (SELECT owed FROM payments.accounts WHERE tenant_id = repayment.tenant_id AND id = repayment.from_account_id);
        SELECT tenants || array_agg(tenant_id), debtors || array_agg(id) INTO tenants, debtors
        FROM payments.accounts WHERE tenant_id = repayment.tenant_id AND currency = repayment.currency AND owed > 0;
    END LOOP;
    IF debtors IS NULL THEN
        RETURN;
    END IF;
    FOR wanted IN
        SELECT tenant_id COLLATE "C", unnest(ARRAY[from_account_id, to_account_id]) AS id FROM unnest(movements)
        UNION SELECT * FROM unnest(tenants, debtors)
        ORDER BY 1, 2
    LOOP
        PERFORM FROM payments.accounts WHERE tenant_id = wanted.tenant_id AND id = wanted.id FOR NO KEY UPDATE;
    END LOOP;
END $$;

COMMENT ON FUNCTION payments.lock_debtors IS
    'Locks the accounts whose debts some movements will lower by paying the shortfall account more than their senders owe. It '
    'locks the movements'' own accounts with them, to keep to the order of ids.';

CREATE OR REPLACE FUNCTION payments.default_splits(p payments.payments, total bigint, OUT account_ids uuid[], OUT amounts bigint[]) LANGUAGE plpgsql AS $$
DECLARE
    unit bigint := payments.share_unit(p);
BEGIN
    WITH has AS (
        SELECT array_agg(r.account_id) AS ids, array_agg(r.amount) AS weights, least(total, coalesce(sum(r.amount), 0))::bigint AS amount
        FROM payments.refundable(p) AS r WHERE r.amount > 0
    ), got AS (
        SELECT array_agg(g.account_id) AS ids, array_agg(g.amount) AS weights
        FROM payments.parts(p.account_id, p.amount, p.split_account_ids, p.split_amounts) AS g
    ), gives AS (
        SELECT share.* FROM has, payments.apportion(has.amount, has.ids, has.weights, unit) AS share
        UNION ALL
        SELECT share.* FROM has, got, payments.apportion(total - has.amount, got.ids, got.weights, unit) AS share
    )
    SELECT coalesce(array_agg(account_id ORDER BY account_id), '{}'), coalesce(array_agg(amount ORDER BY account_id), '{}') INTO account_ids, amounts
    FROM (SELECT account_id, sum(amount)::bigint AS amount FROM gives WHERE account_id <> p.account_id GROUP BY account_id) AS split;
END $$;

COMMENT ON FUNCTION payments.default_splits IS
    'Returns the splits with which a total comes back out of the payment p. Each account gives in proportion to what it still '
    'has. If the provider has taken more than that, each gives the rest in proportion to what it got.';

CREATE OR REPLACE FUNCTION payments.delete_webhook_endpoint(tenant text, endpoint uuid) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    w payments.webhook_endpoints;
BEGIN
    DELETE FROM payments.webhook_endpoints WHERE tenant_id = tenant AND id = endpoint RETURNING * INTO w;
    IF NOT FOUND THEN
        RETURN jsonb_build_object('code', 'NOT_FOUND', 'resource', 'webhook_endpoint', 'id', endpoint);
    END IF;
    PERFORM payments.record_event('webhook_endpoint.deleted', w);
    RETURN NULL;
END $$;

COMMENT ON FUNCTION payments.delete_webhook_endpoint IS
    'Deletes an endpoint. Its waiting deliveries may be many, so the service cancels them afterwards, in batches.';

CREATE OR REPLACE FUNCTION payments.end_holds(tenant text, endings jsonb) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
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
    endings := payments.check_members(endings, '{tenant_id, id, capture, amount, split_account_ids, split_amounts}');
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
END $$;

COMMENT ON FUNCTION payments.end_holds IS
    'Ends open holds. Each request has the members of hold_ending. With capture it moves the amount, by default all, and '
    'releases the rest. Without, it voids the hold.';

CREATE OR REPLACE FUNCTION payments.expire_holds(tenant text, hold_ids uuid[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
SET lock_timeout = '250ms'
AS $$
DECLARE
    checked_at timestamptz := clock_timestamp();
    h payments.holds;
    expired payments.holds[] := '{}';
    movements payments.movement[];
BEGIN
    IF current_setting('citus.version', true) IS NOT NULL THEN -- the workers hear only of SET LOCAL
        SET LOCAL citus.propagate_set_commands = 'local';
        SET LOCAL lock_timeout = '250ms';
    END IF;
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
END $$;

COMMENT ON FUNCTION payments.expire_holds IS
    'Releases those of the holds that are open and past their time. It passes over one that is being ended, and waits only '
    'briefly for an account.';

CREATE OR REPLACE FUNCTION payments.find_transaction(tenant text, reference text, is_reversal boolean, OUT holder payments.transactions) LANGUAGE plpgsql STRICT AS $$
BEGIN
    SELECT * INTO holder FROM payments.transactions h
    WHERE h.tenant_id = tenant AND h.reference = find_transaction.reference AND h.is_reversal IS NOT DISTINCT FROM find_transaction.is_reversal;
END $$;

COMMENT ON FUNCTION payments.find_transaction IS
    'Returns the transaction, or the reversal, that has a reference. No index serves IS NOT DISTINCT FROM, so the one on '
    'references is chosen even while the table is empty.';

CREATE OR REPLACE FUNCTION payments.find_transfer(tenant text, reference text, OUT holder payments.movement) LANGUAGE plpgsql AS $$
BEGIN
    SELECT t.id, t.from_account_id, t.to_account_id, t.amount, t.currency
    INTO holder.id, holder.from_account_id, holder.to_account_id, holder.amount, holder.currency
    FROM payments.transfers t WHERE t.tenant_id = tenant AND t.reference = find_transfer.reference;
END $$;

COMMENT ON FUNCTION payments.find_transfer IS
    'Returns the transfer that has a reference. It is called after the accounts are locked, so it sees a duplicate that those '
    'locks waited for. transfers_use_a_reference_once stops one that is between other accounts.';

CREATE OR REPLACE FUNCTION payments.insert_transactions(VARIADIC transactions payments.transactions[]) RETURNS void LANGUAGE plpgsql AS $$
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
END $$;

COMMENT ON FUNCTION payments.insert_transactions IS
    'Records transactions whose transfers have been posted.';

CREATE OR REPLACE FUNCTION payments.liable_share(
    p payments.payments, total bigint, split_account_ids uuid[], split_amounts bigint[], OUT amount bigint, OUT busy_id uuid
) LANGUAGE plpgsql AS $$
DECLARE
    locked payments.account_state[];
    own payments.account_state;
BEGIN
    amount := 0;
    IF p.liable_account_id IS NULL THEN
        RETURN;
    END IF;
    locked := payments.lock_accounts(ARRAY(
        SELECT payments.new_movement(p.tenant_id, 0, 'post', 'transfer', p.id, p.account_id, other, total, p.currency)
        FROM unnest(p.liable_account_id || split_account_ids) AS other));
    own := locked[payments.place_of(payments.places_of(locked), p.tenant_id, p.account_id)];
    IF own.id IS NULL THEN
        busy_id := p.account_id;
        RETURN;
    END IF;
    -- The own account's part is what the splits leave. A split may name that account too, and takes from it first.
    SELECT greatest(0, total - coalesce(sum(split.amount), 0)
        - greatest(0, own.balance - own.reserved - coalesce(sum(split.amount) FILTER (WHERE split.account_id = own.id), 0)))
    INTO amount FROM unnest(split_account_ids, split_amounts) AS split (account_id, amount);
END $$;

COMMENT ON FUNCTION payments.liable_share IS
    'Returns how much the liable account gives when a total with these splits comes back out of the payment p. That is what the '
    'payment''s own account cannot give of its part without going below zero. It locks the accounts, so that this stays true. If '
    'lock_accounts skips the own account, it returns that one''s id instead.';

CREATE OR REPLACE FUNCTION payments.lock_accounts(movements payments.movement[]) RETURNS payments.account_state[] LANGUAGE plpgsql AS $$
DECLARE
    only_tenant text; -- is set on Citus, which needs it to find the shard
    m payments.movement;
BEGIN
    IF current_setting('citus.version', true) IS NOT NULL THEN
        SELECT DISTINCT tenant_id INTO STRICT only_tenant FROM unnest(movements);
        PERFORM payments.pin_shard(only_tenant);
    END IF;
    FOREACH m IN ARRAY movements LOOP
        -- Sekali's own accounts have the last ids, and a transfer can reach none of them but shortfall.
        IF m.to_account_id > 'ffffffff-ffff-ffff-ffff-ffffff000000' AND m.source = 'transfer' THEN
            PERFORM payments.lock_debtors(movements);
            EXIT;
        END IF;
    END LOOP;

    -- The two queries differ only in SKIP LOCKED.
    IF current_setting('sekali.skip_locked', true) = 'on' THEN
        RETURN ARRAY(
            SELECT account
            FROM (SELECT DISTINCT tenant_id COLLATE "C", unnest(ARRAY[from_account_id, to_account_id]) AS id FROM unnest(movements) ORDER BY 1, 2) AS wanted, LATERAL (
                SELECT (tenant_id, id, currency, allow_negative, clearing, frozen, balance, reserved, incoming, owed, entry_count, last_entry_at)::payments.account_state AS account
                FROM payments.accounts WHERE tenant_id = coalesce(only_tenant, wanted.tenant_id) AND id = wanted.id FOR NO KEY UPDATE SKIP LOCKED
            ) AS locked);
    END IF;
    RETURN ARRAY(
        SELECT account
        FROM (SELECT DISTINCT tenant_id COLLATE "C", unnest(ARRAY[from_account_id, to_account_id]) AS id FROM unnest(movements) ORDER BY 1, 2) AS wanted, LATERAL (
            SELECT (tenant_id, id, currency, allow_negative, clearing, frozen, balance, reserved, incoming, owed, entry_count, last_entry_at)::payments.account_state AS account
            FROM payments.accounts WHERE tenant_id = coalesce(only_tenant, wanted.tenant_id) AND id = wanted.id FOR NO KEY UPDATE
        ) AS locked);
END $$;

COMMENT ON FUNCTION payments.lock_accounts IS
    'Locks the accounts of some movements, in the order of their tenants and ids, and returns them. After SET LOCAL '
    'sekali.skip_locked = on, it leaves out those that another transaction has locked, and does not wait.';

CREATE OR REPLACE FUNCTION payments.places_of(accounts payments.account_state[]) RETURNS jsonb LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    names text[] := '{}';
    places text[] := '{}';
BEGIN
    FOR place IN 1 .. cardinality(accounts) LOOP
        names[place] := accounts[place].id::text || accounts[place].tenant_id;
        places[place] := place;
    END LOOP;
    RETURN jsonb_object(names, places);
END $$;

COMMENT ON FUNCTION payments.places_of IS
    'Returns the index in which place_of looks accounts up.';

CREATE OR REPLACE FUNCTION payments.place_of(places jsonb, tenant text, id uuid) RETURNS integer LANGUAGE sql IMMUTABLE AS $$
    SELECT (places ->> (id::text || tenant))::integer
$$;

COMMENT ON FUNCTION payments.place_of IS
    'Returns the place of an account in the array that places_of was given, or NULL if it was not there.';

CREATE OR REPLACE FUNCTION payments.lock_reference(tenant text, resource text, reference text) RETURNS void LANGUAGE sql STRICT AS $$
    SELECT pg_advisory_xact_lock(hashtextextended(concat_ws(' ', 'sekali', tenant, resource, reference), 0))
$$;

COMMENT ON FUNCTION payments.lock_reference IS
    'Makes requests with one reference take turns, so that the second finds the first before it moves anything.';

CREATE OR REPLACE FUNCTION payments.move_money(movements payments.movement[], INOUT refusals jsonb DEFAULT NULL) LANGUAGE plpgsql AS $$
DECLARE
    locked payments.account_state[];
    places jsonb; -- of the accounts in their array
    posted_at timestamptz;

    -- What has been decided so far.
    accounts payments.account_state[];
    entries payments.posting[] := '{}';
    transfers payments.movement[] := '{}';
    used_references text[] := '{}'; -- one for each transfer

    -- What a refusal goes back to, since a request's movements are made all or none.
    request integer;
    accounts_before payments.account_state[];
    entries_before integer;
    transfers_before integer;

    m payments.movement;
    debited payments.account_state;
    credited payments.account_state;
    debited_place integer;
    credited_place integer;
    holder payments.movement;
    refusal jsonb;
BEGIN
    IF coalesce(cardinality(movements), 0) = 0 THEN
        RETURN;
    END IF;

    -- Lock. No other transaction can change these balances until this one ends.
    locked := payments.lock_accounts(movements);
    posted_at := clock_timestamp();

    -- Decide. Each movement finds the accounts as the earlier ones have left them.
    accounts := locked;
    places := payments.places_of(locked);
    FOREACH m IN ARRAY movements LOOP
        CONTINUE WHEN refusals ? m.request::text;
        IF m.request IS DISTINCT FROM request THEN
            request := m.request;
            accounts_before := '{}';
            entries_before := cardinality(entries);
            transfers_before := cardinality(transfers);
        END IF;
        debited_place := payments.place_of(places, m.tenant_id, m.from_account_id);
        credited_place := payments.place_of(places, m.tenant_id, m.to_account_id);
        debited := accounts[debited_place];
        credited := accounts[credited_place];
        holder := NULL;
        IF m.reference IS NOT NULL THEN -- an earlier transfer of this call may have it, or else a stored one
            holder := coalesce(transfers[array_position(used_references, ARRAY[m.tenant_id, m.reference]::text)], payments.find_transfer(m.tenant_id, m.reference));
        END IF;

        refusal := payments.check_movement(m, debited, credited, holder);
        IF refusal IS NOT NULL THEN
            refusals := payments.refuse(refusals, request, refusal || jsonb_strip_nulls(jsonb_build_object('index', m.index)));
            FOR i IN REVERSE cardinality(accounts_before) .. 1 LOOP
                accounts[payments.place_of(places, m.tenant_id, accounts_before[i].id)] := accounts_before[i];
            END LOOP;
            entries := entries[:entries_before];
            transfers := transfers[:transfers_before];
            used_references := used_references[:transfers_before];
            CONTINUE;
        END IF;

        accounts_before := accounts_before || debited;
        accounts_before := accounts_before || credited;
        CASE m.action
        WHEN 'post' THEN
            debited.balance := debited.balance - m.amount;
            debited.entry_count := debited.entry_count + 1;
            debited.last_entry_at := greatest(debited.last_entry_at, posted_at);
            entries := entries || (m.tenant_id, debited.id, debited.entry_count, -m.amount, debited.balance, m.source, m.id, debited.last_entry_at)::payments.posting;
            credited.balance := credited.balance + m.amount;
            credited.entry_count := credited.entry_count + 1;
            credited.last_entry_at := greatest(credited.last_entry_at, posted_at);
            entries := entries || (m.tenant_id, credited.id, credited.entry_count, m.amount, credited.balance, m.source, m.id, credited.last_entry_at)::payments.posting;
            IF m.source = 'transfer' THEN
                m.created_at := coalesce(m.created_at, posted_at);
                transfers := transfers || m;
                used_references := used_references || ARRAY[m.tenant_id, m.reference]::text;
            END IF;
        WHEN 'reserve' THEN
            debited.reserved := debited.reserved + m.amount;
            credited.incoming := credited.incoming + m.amount;
        WHEN 'release' THEN
            debited.reserved := debited.reserved - m.amount;
            credited.incoming := credited.incoming - m.amount;
        END CASE;
        accounts[debited_place] := debited;
        accounts[credited_place] := credited;
    END LOOP;

    -- Write. The constraints of the tables check each row again.
    IF accounts <> locked THEN
        -- Every one of these rows exists, so only the SET counts. An upsert finds each through the primary key
        -- whatever the planner believes, where an UPDATE ... FROM may read all of the tenant's accounts.
        INSERT INTO payments.accounts (tenant_id, id, name, currency, allow_negative, balance, reserved, incoming, entry_count, last_entry_at)
        SELECT tenant_id, id, '', currency, allow_negative, balance, reserved, incoming, entry_count, last_entry_at FROM unnest(accounts)
        ON CONFLICT (tenant_id, id) DO UPDATE
        SET balance = excluded.balance, reserved = excluded.reserved, incoming = excluded.incoming,
            entry_count = excluded.entry_count, last_entry_at = excluded.last_entry_at;
    END IF;
    IF cardinality(entries) > 0 THEN
        INSERT INTO payments.entries (tenant_id, account_id, number, amount, balance, source, source_id, created_at)
        SELECT tenant_id, account_id, number, amount, balance, source, source_id, created_at FROM unnest(entries);
    END IF;
    IF cardinality(transfers) > 0 THEN
        PERFORM payments.write_events(payments.write_transfers(transfers, entries));
    END IF;
END $$;

COMMENT ON FUNCTION payments.move_money IS
    'Is the one way in which money moves. It locks the accounts, decides each movement with check_movement, and writes the '
    'movements of the requests that were not refused. It returns the others'' refusals, added to those that it was given. '
    'The movements of one request must be next to each other.';

CREATE OR REPLACE FUNCTION payments.new_movement(
    tenant text, request bigint, action text, source payments.source, id uuid,
    from_account_id uuid, to_account_id uuid, amount bigint, currency text, transaction_id uuid DEFAULT NULL
) RETURNS payments.movement LANGUAGE sql IMMUTABLE AS $$
    SELECT ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, NULL, NULL, NULL, NULL)::payments.movement
$$;

COMMENT ON FUNCTION payments.new_movement IS
    'Returns a movement with none of the members that only a client''s transfer has.';

CREATE OR REPLACE FUNCTION payments.hold_movement(h payments.holds, request integer, action text) RETURNS payments.movement LANGUAGE sql IMMUTABLE AS $$
    SELECT payments.new_movement(h.tenant_id, request, action, 'transfer', h.id, h.from_account_id, h.to_account_id, h.amount, h.currency)
$$;

COMMENT ON FUNCTION payments.hold_movement IS
    'Returns an action on the amount of a hold.';

CREATE OR REPLACE FUNCTION payments.intent_movements(p payments.payments, r payments.refunds, request integer, VARIADIC actions text[])
RETURNS payments.movement[] LANGUAGE plpgsql AS $$
DECLARE
    clearing uuid := payments.clearing_id(p.currency);
    account_ids uuid[] := p.account_id || coalesce(r.split_account_ids, p.split_account_ids) || r.liable_account_id;
    amounts bigint[] := payments.part_amounts(coalesce(r.amount, p.amount), coalesce(r.split_amounts, p.split_amounts) || coalesce(r.liable_amount, 0));
    action text;
    movements payments.movement[];
BEGIN
    FOR part IN 1 .. cardinality(amounts) LOOP
        CONTINUE WHEN amounts[part] = 0;
        FOREACH action IN ARRAY actions LOOP
            IF r.id IS NULL THEN
                movements := movements || payments.new_movement(p.tenant_id, request, action, 'payment', p.id, clearing, account_ids[part], amounts[part], p.currency);
            ELSE
                movements := movements || payments.new_movement(p.tenant_id, request, action, 'refund', r.id, account_ids[part], clearing, amounts[part], p.currency);
            END IF;
        END LOOP;
    END LOOP;
    RETURN movements;
END $$;

COMMENT ON FUNCTION payments.intent_movements IS
    'Returns some actions, in order, on every part of the payment p, or of its refund r if there is one.';

CREATE OR REPLACE FUNCTION payments.payout_movements(o payments.payouts, request integer, VARIADIC actions text[])
RETURNS payments.movement[] LANGUAGE plpgsql AS $$
BEGIN
    RETURN ARRAY(
        SELECT payments.new_movement(o.tenant_id, request, action, 'payout', o.id, o.account_id, payments.payout_clearing_id(o.currency), o.amount, o.currency)
        FROM unnest(actions) AS action
    );
END $$;

COMMENT ON FUNCTION payments.payout_movements IS
    'Returns some actions, in order, on the amount of a payout.';

CREATE OR REPLACE FUNCTION payments.new_id(made_at timestamptz DEFAULT clock_timestamp()) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    micros bigint := extract(epoch FROM made_at) * 1000000;
BEGIN
    RETURN lpad(to_hex(micros / 1000), 12, '0') || '7' || lpad(to_hex(micros % 1000 * 4096 / 1000), 3, '0') || right(gen_random_uuid()::text, 17);
END $$;

COMMENT ON FUNCTION payments.new_id IS
    'Returns a UUIDv7 whose time has microseconds, so that ids made one after another sort in that order.';

CREATE OR REPLACE FUNCTION payments.number_events(tenant text, through_position bigint) RETURNS void
LANGUAGE plpgsql STRICT SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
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
END $$;

COMMENT ON FUNCTION payments.number_events IS
    'Numbers a tenant''s events, oldest first, until a position is given out or none is left. It sees only committed events, '
    'and holds its lock until its own commit. So no reader ever sees a position before all the lower ones, and a writer waits '
    'for nothing.';

CREATE OR REPLACE FUNCTION payments.sum_items(items jsonb, OUT total numeric) LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    items := payments.check_members(items, '{sku, quantity, unit_price}');
    total := CASE WHEN items <> '[]' THEN 0 END;
    FOR i IN 0 .. jsonb_array_length(items) - 1 LOOP
        total := total + (items -> i ->> 'quantity')::bigint::numeric * (items -> i ->> 'unit_price')::bigint;
    END LOOP;
END $$;

COMMENT ON FUNCTION payments.sum_items IS
    'Returns what a JSON array of items costs. The members of each are sku, quantity and unit_price. With no items, or a '
    'member missing, it returns NULL, which no order accepts as its total.';

CREATE OR REPLACE FUNCTION payments.write_items(o payments.orders, items jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO payments.order_items (tenant_id, order_id, number, sku, quantity, unit_price)
    SELECT o.tenant_id, o.id, o.item_count - jsonb_array_length(items) + item.ordinality, item.sku, item.quantity, item.unit_price
    FROM jsonb_populate_recordset(NULL::payments.order_items, items) WITH ORDINALITY AS item;
END $$;

COMMENT ON FUNCTION payments.write_items IS
    'Writes the last items of the order o, whose row counts them already.';

CREATE OR REPLACE FUNCTION payments.has_items(o payments.orders, first_number integer, items jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    last_number integer := coalesce(min(a.first_number) - 1, o.item_count)
        FROM payments.order_additions a WHERE a.tenant_id = o.tenant_id AND a.order_id = o.id AND a.first_number > has_items.first_number;
BEGIN
    RETURN items = jsonb_agg(jsonb_build_object('sku', i.sku, 'quantity', i.quantity, 'unit_price', i.unit_price) ORDER BY i.number)
    FROM payments.order_items i WHERE i.tenant_id = o.tenant_id AND i.order_id = o.id AND i.number BETWEEN first_number AND last_number;
END $$;

COMMENT ON FUNCTION payments.has_items IS
    'Reports whether the items that one request gave an order, from first_number on, are these.';

CREATE OR REPLACE FUNCTION payments.parse_transfers(tenant text, transfers jsonb, transaction_id uuid DEFAULT NULL) RETURNS payments.movement[] LANGUAGE plpgsql AS $$
DECLARE
    m payments.movement;
    movements payments.movement[] := '{}';
BEGIN
    FOR place IN 0 .. jsonb_array_length(payments.check_members(transfers, '{tenant_id, id, from_account_id, to_account_id, amount, currency, reference, metadata, created_at}')) - 1 LOOP
        m := jsonb_populate_record(payments.new_movement(tenant, place, 'post', 'transfer', NULL, NULL, NULL, NULL, NULL), transfers -> place);
        IF m.id IS NULL OR m.tenant_id IS NULL THEN
            m.id := coalesce(m.id, payments.new_id());
            m.tenant_id := coalesce(m.tenant_id, tenant);
        END IF;
        IF transaction_id IS NOT NULL THEN
            m.tenant_id := tenant;
            m.transaction_id := transaction_id;
            m.request := 0;
            m.index := place;
        END IF;
        movements := movements || m;
    END LOOP;
    RETURN movements;
END $$;

COMMENT ON FUNCTION payments.parse_transfers IS
    'Reads a JSON array of transfers, whose members are named as the columns of payments.transfers are. Each is a request of '
    'its own, unless they are a transaction''s.';

CREATE OR REPLACE FUNCTION payments.parts(account_id uuid, amount bigint, split_account_ids uuid[], split_amounts bigint[])
RETURNS TABLE (account_id uuid, amount bigint) LANGUAGE sql IMMUTABLE AS $$
    SELECT * FROM unnest($1 || $3, payments.part_amounts($2, $4)) AS part (account_id, amount) WHERE part.amount <> 0
$$;

COMMENT ON FUNCTION payments.parts IS
    'Returns who gets or gives each part of an amount: first the usual account with the rest, then the splits.';

CREATE OR REPLACE FUNCTION payments.part_amounts(amount bigint, split_amounts bigint[]) RETURNS bigint[] LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    split bigint;
BEGIN
    FOREACH split IN ARRAY coalesce(split_amounts, '{}') LOOP
        amount := amount - coalesce(split, 0);
    END LOOP;
    RETURN amount || split_amounts;
END $$;

COMMENT ON FUNCTION payments.part_amounts IS
    'Returns what the splits leave of an amount, and then the splits.';

CREATE OR REPLACE FUNCTION payments.pin_shard(tenant text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('citus.version', true) IS NOT NULL THEN
        IF has_function_privilege('public', 'payments.pin_shard(text)', 'EXECUTE') THEN
            RAISE insufficient_privilege USING MESSAGE = 'every role may call the functions on this node, so they move no money here',
                HINT = 'Run `sekali migrate distribute`.';
        END IF;
        DELETE FROM payments.accounts WHERE tenant_id = tenant AND id IS NULL; -- a write that matches no row
    END IF;
END $$;

COMMENT ON FUNCTION payments.pin_shard IS
    'Is idempotency.pin_shard for the ledger, which can be used without the engine. It comes before a row lock, because Citus '
    'waits only for writers when it moves a shard, and the lock would stay behind on the old copy. Citus also opens the functions '
    'to every role on a new worker, so this refuses to run there until they have been closed.';

CREATE OR REPLACE FUNCTION payments.place_holds(tenant text, holds jsonb) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    h payments.holds;
    holder payments.holds;
    asked payments.holds[];
    movements payments.movement[];
    refusals jsonb;
    created jsonb[];
BEGIN
    holds := payments.check_members(holds, '{tenant_id, id, from_account_id, to_account_id, amount, currency, expires_at, reference, metadata, created_at}');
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
END $$;

COMMENT ON FUNCTION payments.place_holds IS
    'Reserves the amount of each hold that it can, in order. Their members are named as the columns of payments.holds are.';

CREATE OR REPLACE FUNCTION payments.post_adjustment(tenant text, intent_id uuid, kind payments.adjustment_kind, provider_id text, amount bigint)
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    a payments.adjustments;
    p payments.payments;
    refund payments.refunds;
    payout payments.payouts;
    dispute payments.adjustments;
BEGIN
    IF kind IS NULL OR provider_id IS NULL OR (kind IN ('dispute', 'dispute_won') AND (amount BETWEEN 1 AND 1000000000000000) IS NOT TRUE) THEN
        RAISE invalid_parameter_value USING MESSAGE = 'an adjustment needs a kind and a provider_id, and a dispute 1 to 10^15 minor units';
    END IF;
    SELECT tenant, kind, provider_id, '{}', '{}', 0 INTO a.tenant_id, a.kind, a.provider_id, a.split_account_ids, a.split_amounts, a.liable_amount;
    IF kind = 'payout_returned' THEN
        SELECT o.id, o.account_id, o.amount, o.currency INTO STRICT a.payout_id, a.account_id, a.amount, a.currency
        FROM payments.payouts o WHERE o.tenant_id = tenant AND o.id = intent_id AND o.status = 'succeeded' FOR NO KEY UPDATE;
        PERFORM FROM payments.adjustments o WHERE o.tenant_id = tenant AND o.payout_id = a.payout_id;
    ELSE
        SELECT r.payment_id INTO a.payment_id FROM payments.refunds r WHERE r.tenant_id = tenant AND r.id = intent_id AND a.kind = 'refund_failed';
        SELECT * INTO STRICT p FROM payments.payments o
        WHERE o.tenant_id = tenant AND o.id = coalesce(a.payment_id, intent_id) AND o.status = 'succeeded' FOR NO KEY UPDATE;
        SELECT p.id, p.account_id, p.liable_account_id, p.currency INTO a.payment_id, a.account_id, a.liable_account_id, a.currency;
        PERFORM FROM payments.adjustments o WHERE o.tenant_id = tenant AND o.payment_id = p.id AND o.kind = a.kind AND o.provider_id = a.provider_id;
    END IF;
    IF FOUND THEN
        RETURN;
    END IF;

    IF kind IN ('dispute', 'reversal') THEN
        a.amount := -CASE kind WHEN 'dispute' THEN amount ELSE greatest(0, p.amount - p.amount_refunded + p.amount_adjusted) END;
        SELECT * INTO a.split_account_ids, a.split_amounts FROM payments.default_splits(p, -a.amount);
        a.liable_amount := (payments.liable_share(p, -a.amount, a.split_account_ids, a.split_amounts)).amount;
    ELSIF kind = 'dispute_won' THEN
        SELECT * INTO dispute FROM payments.adjustments o WHERE o.tenant_id = tenant AND o.payment_id = p.id AND o.kind = 'dispute' AND o.provider_id = a.provider_id;
        a.amount := least(amount, coalesce(-dispute.amount, 0));
        SELECT coalesce(array_agg(share.account_id ORDER BY share.account_id), '{}'), coalesce(array_agg(share.amount ORDER BY share.account_id), '{}')
        INTO a.split_account_ids, a.split_amounts
        FROM (
            SELECT array_agg(g.account_id) AS ids, array_agg(g.amount) AS weights
            FROM payments.parts(p.account_id, -dispute.amount, dispute.split_account_ids, dispute.split_amounts) AS g
        ) AS gave, payments.apportion(a.amount, gave.ids, gave.weights, payments.share_unit(p)) AS share
        WHERE share.account_id <> p.account_id;
        -- The liable account gave last, and so gets back first.
        a.liable_amount := least(dispute.liable_amount, a.amount - (SELECT coalesce(sum(split), 0) FROM unnest(a.split_amounts) AS split));
    ELSIF kind = 'refund_failed' THEN
        SELECT r.id, r.amount, r.split_account_ids, r.split_amounts, r.liable_amount INTO a.refund_id, a.amount, a.split_account_ids, a.split_amounts, a.liable_amount
        FROM payments.refunds r
        WHERE r.tenant_id = tenant AND r.payment_id = p.id AND r.provider_id = a.provider_id AND r.status = 'succeeded' AND intent_id IN (r.id, p.id);
    END IF;
    IF coalesce(a.amount, 0) = 0 THEN
        RETURN;
    END IF;

    SELECT payments.new_id(), clock_timestamp() INTO a.id, a.created_at;
    a := payments.post_with_shortfall('adjustment', a);
    INSERT INTO payments.adjustments (
        tenant_id, id, kind, payment_id, refund_id, payout_id, account_id, amount, currency,
        split_account_ids, split_amounts, liable_account_id, liable_amount, shortfall_account_ids, shortfall_amounts, provider_id, created_at
    ) VALUES (
        a.tenant_id, a.id, a.kind, a.payment_id, a.refund_id, a.payout_id, a.account_id, a.amount, a.currency,
        a.split_account_ids, a.split_amounts, a.liable_account_id, a.liable_amount, a.shortfall_account_ids, a.shortfall_amounts, a.provider_id, a.created_at
    );

    CASE kind
    WHEN 'payout_returned' THEN
        UPDATE payments.payouts o SET returned_at = a.created_at WHERE o.tenant_id = tenant AND o.id = a.payout_id RETURNING * INTO payout;
        PERFORM payments.record_event('payout.updated', payout);
    WHEN 'refund_failed' THEN
        UPDATE payments.payments o SET amount_refunded = o.amount_refunded - a.amount WHERE o.tenant_id = tenant AND o.id = p.id RETURNING * INTO p;
        UPDATE payments.refunds o SET returned_at = a.created_at WHERE o.tenant_id = tenant AND o.id = a.refund_id RETURNING * INTO refund;
        PERFORM payments.record_event('payment.updated', p), payments.record_event('refund.updated', refund);
    ELSE
        UPDATE payments.payments o
        SET amount_adjusted = o.amount_adjusted + a.amount, returned_at = coalesce(o.returned_at, CASE WHEN a.kind = 'reversal' THEN a.created_at END)
        WHERE o.tenant_id = tenant AND o.id = p.id RETURNING * INTO p;
        PERFORM payments.record_event('payment.updated', p);
    END CASE;
    PERFORM payments.record_event('adjustment.created', a);
END $$;

COMMENT ON FUNCTION payments.post_adjustment IS
    'Records an adjustment of a payment, refund or payout that has succeeded. Only a dispute and a won dispute take an '
    'amount. For refund_failed, intent_id is the refund or its payment. A won dispute or a failed refund gives back to those '
    'who gave, and so does nothing if that dispute or refund is not in the books.';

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

CREATE OR REPLACE FUNCTION payments.post_reversal(
    tenant text, transfer_id uuid DEFAULT NULL, transaction_id uuid DEFAULT NULL, id uuid DEFAULT NULL, reference text DEFAULT NULL, metadata jsonb DEFAULT NULL
) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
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
        INSERT INTO payments.reversed_transfers (tenant_id, transfer_id, reversal_id) SELECT tenant, unnest(originals), t.id;
        SELECT * INTO t FROM payments.transactions r WHERE r.tenant_id = tenant AND r.id = t.id;
        PERFORM payments.record_event('reversal.created', t);
    END IF;
    RETURN refusal;
END $$;

COMMENT ON FUNCTION payments.post_reversal IS
    'Moves a transfer, or all of a transaction, back. The new transaction has the transfers in reverse order.';

CREATE OR REPLACE FUNCTION payments.post_transaction(
    tenant text, transfers jsonb, id uuid DEFAULT NULL, reference text DEFAULT NULL, metadata jsonb DEFAULT NULL, created_at timestamptz DEFAULT NULL
) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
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
END $$;

COMMENT ON FUNCTION payments.post_transaction IS
    'Posts 1 to 1,000 transfers in order, all or none.';

CREATE OR REPLACE FUNCTION payments.post_transfers(tenant text, transfers jsonb) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
BEGIN
    RETURN payments.move_money(payments.parse_transfers(tenant, transfers));
END $$;

COMMENT ON FUNCTION payments.post_transfers IS
    'Posts each transfer that it can, in order.';

CREATE OR REPLACE FUNCTION payments.post_with_shortfall(source payments.source, INOUT a payments.adjustments) LANGUAGE plpgsql AS $$
DECLARE
    max_balance CONSTANT numeric := 9223372036854775807;
    clearing uuid := CASE WHEN a.payout_id IS NULL THEN payments.clearing_id(a.currency) ELSE payments.payout_clearing_id(a.currency) END;
    shortfall uuid := payments.shortfall_id(a.currency);
    part record;
    account payments.accounts;
    missing bigint;
    movements payments.movement[];
BEGIN
    SELECT '{}', '{}' INTO a.shortfall_account_ids, a.shortfall_amounts;
    FOR part IN
        SELECT p.account_id, sum(p.amount)::bigint AS amount
        FROM payments.parts(a.account_id, abs(a.amount), a.split_account_ids || a.liable_account_id, a.split_amounts || a.liable_amount) AS p
        GROUP BY 1 ORDER BY 1
    LOOP
        SELECT * INTO STRICT account FROM payments.accounts WHERE tenant_id = a.tenant_id AND id = part.account_id FOR NO KEY UPDATE;
        missing := least(part.amount, CASE WHEN a.amount < 0
            THEN greatest(0, part.amount - (max_balance * account.allow_negative::integer + account.balance - account.reserved))
            ELSE greatest(0, part.amount - (max_balance - account.balance - account.incoming), account.owed)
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
    IF a.shortfall_amounts <> '{}' THEN
        PERFORM payments.update_debts(a.tenant_id, a.currency, (SELECT balance FROM payments.accounts WHERE tenant_id = a.tenant_id AND id = shortfall),
            a.shortfall_account_ids, ARRAY(SELECT CASE WHEN a.amount < 0 THEN amount ELSE -amount END FROM unnest(a.shortfall_amounts) AS amount));
    END IF;
END $$;

COMMENT ON FUNCTION payments.post_with_shortfall IS
    'Posts the parts of a, between their accounts and the clearing account. The shortfall account gives what an account '
    'cannot, and the account then owes that. A part that comes back first repays what its account still owes. It returns a '
    'with what the shortfall account gave or got for each.';

CREATE OR REPLACE FUNCTION payments.read_transfers(tenant text, ids uuid[]) RETURNS SETOF payments.transfers LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY
    SELECT t.* FROM unnest(ids) WITH ORDINALITY AS wanted (id, place),
        LATERAL (SELECT * FROM payments.transfers l WHERE l.tenant_id = tenant AND l.id = wanted.id LIMIT 1) AS t
    ORDER BY wanted.place;
END $$;

COMMENT ON FUNCTION payments.read_transfers IS
    'Returns transfers in the order of their ids in the array.';

CREATE OR REPLACE FUNCTION payments.record_events(types text[], resources jsonb[]) RETURNS void LANGUAGE plpgsql STRICT AS $$
DECLARE
    private_columns CONSTANT text[] := '{payment_method, next_action, account_number, url, operator_url, secret, previous_secret,
        key_hash, key_sequence, provider_reference, digest, check_at}';
    r jsonb;
    e payments.events;
    events payments.events[] := '{}';
BEGIN
    FOR i IN 1 .. cardinality(resources) LOOP
        r := resources[i];
        e.tenant_id := r ->> 'tenant_id';
        e.type := coalesce(types[i], types[1]);
        e.resource_id := (r ->> 'id')::uuid;
        e.parent_id := coalesce(r ->> 'order_id', r ->> 'payment_id')::uuid;
        e.status := r ->> 'status';
        e.amount := coalesce(r -> 'amount', r -> 'total');
        e.currency := r ->> 'currency';
        e.reference := r ->> 'reference';
        e.data := r - private_columns;
        events := events || e;
        IF e.type LIKE '%.created' AND payments.is_skewed(e.resource_id, (r ->> 'created_at')::timestamptz) THEN
            PERFORM payments.record_skew(e.tenant_id, split_part(e.type, '.', 1), e.resource_id, (r ->> 'created_at')::timestamptz);
        END IF;
    END LOOP;
    PERFORM payments.write_events(events);
END $$;

COMMENT ON FUNCTION payments.record_events IS
    'Writes an event for each resource, which is to_jsonb of its row after the change. types has the type of each, or one for '
    'all. Every listed resource but a transfer is created by way of this function, so it also notes those that are skewed.';

CREATE OR REPLACE FUNCTION payments.record_event(type text, resource anyelement) RETURNS void LANGUAGE sql AS $$
    SELECT payments.record_events(ARRAY[type], ARRAY[to_jsonb(resource)])
$$;

COMMENT ON FUNCTION payments.record_event IS
    'Is record_events for one row.';

CREATE OR REPLACE FUNCTION payments.record_provider_refund(tenant text, payment_id uuid, provider_id text, amount bigint)
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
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
    SELECT p.liable_account_id, share.amount INTO a.liable_account_id, a.liable_amount FROM payments.liable_share(p, -a.amount, a.split_account_ids, a.split_amounts) AS share;
    a := payments.post_with_shortfall('refund', a);
    INSERT INTO payments.refunds (
        tenant_id, id, payment_id, amount, currency, split_account_ids, split_amounts, shortfall_account_ids, shortfall_amounts,
        liable_account_id, liable_amount, made_at_provider, status, succeeded_at, key_hash, key_sequence, provider, provider_reference, provider_id
    ) VALUES (
        tenant, a.id, p.id, -a.amount, p.currency, a.split_account_ids, a.split_amounts, a.shortfall_account_ids, a.shortfall_amounts,
        a.liable_account_id, a.liable_amount, true, 'succeeded', clock_timestamp(), uuid_send(a.id), 0, p.provider, a.provider_id, a.provider_id
    ) RETURNING * INTO r;
    UPDATE payments.payments o
    SET amount_refunded = o.amount_refunded + r.amount, amount_refunded_at_provider = o.amount_refunded_at_provider + r.amount
    WHERE o.tenant_id = tenant AND o.id = p.id RETURNING * INTO p;
    PERFORM payments.record_events('{payment.updated,refund.created,refund.succeeded}', ARRAY[to_jsonb(p), to_jsonb(r), to_jsonb(r)]);
END $$;

COMMENT ON FUNCTION payments.record_provider_refund IS
    'Records a refund that was made in the provider''s dashboard, of a payment that has succeeded.';

CREATE OR REPLACE FUNCTION payments.refundable(p payments.payments) RETURNS TABLE (account_id uuid, amount bigint) LANGUAGE plpgsql AS $$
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
END $$;

COMMENT ON FUNCTION payments.refundable IS
    'Returns what each account still has of a payment, after its adjustments and the refunds that have not failed. That is '
    'below zero if the provider has taken back more than was left.';

CREATE OR REPLACE FUNCTION payments.refuse(refusals jsonb, place bigint, refusal jsonb) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT coalesce(refusals, '{}') || jsonb_build_object(place, refusal)
$$;

COMMENT ON FUNCTION payments.refuse IS
    'Adds the refusal of the request at a place to those of a list.';

CREATE OR REPLACE FUNCTION payments.raise_refusal(refusal jsonb) RETURNS void LANGUAGE plpgsql STRICT AS $$
BEGIN
    RAISE SQLSTATE 'SK001' USING MESSAGE = 'refused: ' || (refusal ->> 'code'), DETAIL = refusal;
END $$;

COMMENT ON FUNCTION payments.raise_refusal IS
    'Turns a refusal into an error, for a caller that sends COMMIT without reading the result. NULL does nothing.';

CREATE OR REPLACE FUNCTION payments.refuse_duplicate_intent(resource text, holder_id uuid, returned_at timestamptz, matches boolean)
RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', resource, 'id', holder_id)
        || CASE WHEN returned_at IS NULL THEN jsonb_build_object('matches', matches) ELSE '{"matches": false, "returned": true}' END
$$;

COMMENT ON FUNCTION payments.refuse_duplicate_intent IS
    'Returns the refusal of a reference that a payment, a refund or a payout has. One whose money came back matches nothing, '
    'since what the request asks for has not been done.';

CREATE OR REPLACE FUNCTION payments.secure_functions() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    f regprocedure;
BEGIN
    REVOKE EXECUTE ON ALL FUNCTIONS IN SCHEMA payments FROM PUBLIC;
    FOR f IN
        SELECT oid FROM pg_proc
        WHERE pronamespace = 'payments'::regnamespace AND 'plan_cache_mode=force_generic_plan' = ANY (proconfig) AND to_regclass('pg_dist_partition') IS NOT NULL
    LOOP
        EXECUTE format('ALTER FUNCTION %s RESET plan_cache_mode SET citus.allow_nested_distributed_execution = on', f);
    END LOOP;
END $$;

COMMENT ON FUNCTION payments.secure_functions IS
    'Takes from PUBLIC the right to execute, which PostgreSQL gives it on each new function. On Citus it also prepares the '
    'functions to run on a tenant''s worker, which cannot route a generic plan. Every migration of functions ends by calling it.';

CREATE OR REPLACE FUNCTION payments.set_order_status(tenant text, order_id uuid, new_status payments.order_status) RETURNS void LANGUAGE plpgsql STRICT AS $$
DECLARE
    o payments.orders;
BEGIN
    UPDATE payments.orders SET status = new_status WHERE tenant_id = tenant AND id = order_id RETURNING * INTO STRICT o;
    PERFORM payments.record_event('order.' || o.status, o);
END $$;

COMMENT ON FUNCTION payments.set_order_status IS
    'Changes the status of an order, if one is named, and writes its event.';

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

CREATE OR REPLACE FUNCTION payments.check_not_final(intent_id uuid, status payments.status) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF status IN ('succeeded', 'failed') THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('%s has %s, and that is final', intent_id, status);
    END IF;
END $$;

COMMENT ON FUNCTION payments.check_not_final IS
    'Raises an error if the status of an intent is final.';

CREATE OR REPLACE FUNCTION payments.is_skewed(id uuid, created_at timestamptz) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT abs(date_part('epoch', created_at AT TIME ZONE 'UTC') * 1000 - ('x' || encode(uuid_send(id), 'hex'))::bit(48)::bigint) > 1000
$$;

COMMENT ON FUNCTION payments.is_skewed IS
    'Reports whether the time in a row''s UUIDv7 differs from its own by more than a second: after a long wait, with clocks '
    'that disagree, or when a caller chose either.';

CREATE OR REPLACE FUNCTION payments.record_skew(tenant text, resource text, id uuid, created_at timestamptz) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO payments.skewed_rows (tenant_id, resource, created_at, id) VALUES (tenant, resource, created_at, id) ON CONFLICT DO NOTHING;
END $$;

COMMENT ON FUNCTION payments.record_skew IS
    'Notes a row that a list would miss if it went by the time in the id.';

CREATE OR REPLACE FUNCTION payments.sweep_events(tenant text, first_id uuid, last_id uuid) RETURNS void
LANGUAGE plpgsql STRICT SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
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
    DELETE FROM payments.skewed_rows WHERE tenant_id = tenant AND resource = 'event' AND id BETWEEN first_id AND last_id AND id <> ALL (awaited);
    INSERT INTO payments.feeds AS f (tenant_id, last_position, swept_position) VALUES (tenant, unnumbered, unnumbered)
    ON CONFLICT (tenant_id) DO UPDATE
    SET last_position = f.last_position + unnumbered,
        swept_position = CASE WHEN unnumbered > 0 THEN f.last_position + unnumbered ELSE greatest(f.swept_position, highest) END;
END $$;

COMMENT ON FUNCTION payments.sweep_events IS
    'Deletes a range of a tenant''s events, but not those that an enabled endpoint awaits, and starts its feed after them. '
    'One that was never numbered uses up a position, so that every cursor shows that it has missed something.';

CREATE OR REPLACE FUNCTION payments.clearing_id(currency text) RETURNS uuid LANGUAGE sql IMMUTABLE AS $$
    SELECT (repeat('f', 26) || encode(currency::bytea, 'hex'))::uuid
$$;

COMMENT ON FUNCTION payments.clearing_id IS
    'The id of a tenant''s clearing account. It sorts after every other, so the account that all payments share is locked '
    'last.';

CREATE OR REPLACE FUNCTION payments.payout_clearing_id(currency text) RETURNS uuid LANGUAGE sql IMMUTABLE AS $$
    SELECT payments.clearing_id(initcap(currency COLLATE "C"))
$$;

COMMENT ON FUNCTION payments.payout_clearing_id IS
    'The id of the account that payouts go to. They may have another provider than payments, and so do not share theirs.';

CREATE OR REPLACE FUNCTION payments.shortfall_id(currency text) RETURNS uuid LANGUAGE sql IMMUTABLE AS $$
    SELECT (repeat('f', 26) || encode(lower(currency COLLATE "C")::bytea, 'hex'))::uuid
$$;

COMMENT ON FUNCTION payments.shortfall_id IS
    'The id of a tenant''s shortfall account. It is among the last ids, as the clearing account''s is.';

CREATE OR REPLACE FUNCTION payments.open_system_account(tenant text, account_id uuid, name text, currency text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM payments.accounts WHERE tenant_id = tenant AND id = account_id) THEN
        INSERT INTO payments.accounts (tenant_id, id, name, currency, allow_negative, clearing)
        VALUES (tenant, account_id, name, currency, true, true) ON CONFLICT DO NOTHING;
    END IF;
END $$;

COMMENT ON FUNCTION payments.open_system_account IS
    'Opens one of Sekali''s own accounts, unless it is open already.';

CREATE OR REPLACE FUNCTION payments.update_account(
    tenant text, account_id uuid, new_name text, new_metadata jsonb, new_allow_negative boolean, new_frozen boolean
) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    was payments.accounts;
    a payments.accounts;
BEGIN
    PERFORM payments.pin_shard(tenant);
    SELECT * INTO was FROM payments.accounts WHERE tenant_id = tenant AND id = account_id AND NOT clearing FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN jsonb_build_object('code', 'NOT_FOUND', 'resource', 'account', 'id', account_id);
    ELSIF NOT new_allow_negative AND was.balance < was.reserved THEN
        RETURN jsonb_build_object('code', 'INSUFFICIENT_FUNDS', 'resource', 'account', 'id', account_id, 'currency', was.currency, 'amount', was.balance - was.reserved);
    END IF;

    a := was;
    a.name := coalesce(new_name, a.name);
    a.metadata := payments.check_metadata(coalesce(new_metadata, a.metadata));
    a.allow_negative := coalesce(new_allow_negative, a.allow_negative);
    a.frozen := coalesce(new_frozen, a.frozen);
    IF a::text = was::text THEN
        RETURN NULL;
    END IF;
    IF a.name <> was.name THEN
        a.original_name := coalesce(was.original_name, was.name);
    END IF;
    IF a.allow_negative <> was.allow_negative THEN
        a.allow_negative_changed_after := was.entry_count;
    END IF;
    IF a.frozen <> was.frozen THEN
        a.frozen_changed_after := was.entry_count;
    END IF;
    UPDATE payments.accounts
    SET name = a.name, metadata = a.metadata, allow_negative = a.allow_negative, frozen = a.frozen,
        original_name = a.original_name, allow_negative_changed_after = a.allow_negative_changed_after, frozen_changed_after = a.frozen_changed_after
    WHERE tenant_id = tenant AND id = account_id;
    PERFORM payments.record_event('account.updated', a);
    RETURN NULL;
END $$;

COMMENT ON FUNCTION payments.update_account IS
    'Changes what is not NULL. It takes the lock that moving the account''s money takes, so a movement comes wholly before it or after.';

CREATE OR REPLACE FUNCTION payments.update_webhook_endpoint(
    tenant text, endpoint uuid, new_url text, new_event_types text[], new_metadata jsonb, new_disabled_reason text
) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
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
END $$;

COMMENT ON FUNCTION payments.update_webhook_endpoint IS
    'Changes what is not NULL. An endpoint that is enabled or gets a new URL starts again with no record of failure, and the '
    'deliveries that were backing off are due at once.';

CREATE OR REPLACE FUNCTION payments.write_events(events payments.events[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    recorded_at timestamptz := clock_timestamp();
    -- The ids count up from a new one, which is cheaper than making each and keeps their order.
    id_prefix text := left(payments.new_id(recorded_at)::text, 28);
    number integer := 0;
    e payments.events;
    written payments.events[];
    tenants text[];
BEGIN
    FOREACH e IN ARRAY events LOOP
        number := number + 1;
        e.id := id_prefix || encode(int4send(number), 'hex');
        e.created_at := recorded_at;
        IF e.type NOT LIKE '%.created' THEN -- the feed is numbered by time, so a resource's times must not go back even if the clock does
            SELECT greatest(recorded_at, max(earlier.created_at + interval '1 microsecond')) INTO e.created_at FROM payments.events earlier
            WHERE earlier.resource_id = e.resource_id AND earlier.type NOT LIKE 'transfer.%' AND earlier.tenant_id = ANY (ARRAY[e.tenant_id]);
            IF e.created_at > recorded_at THEN
                PERFORM payments.record_skew(e.tenant_id, 'event', e.id, e.created_at);
            END IF;
        END IF;
        written := written || e;
        tenants := tenants || e.tenant_id;
    END LOOP;
    INSERT INTO payments.events (tenant_id, id, type, resource_id, parent_id, status, amount, currency, reference, data, created_at)
    SELECT tenant_id, id, type, resource_id, parent_id, coalesce(status, ''), coalesce(amount, 0), coalesce(currency, ''), reference, data, created_at
    FROM unnest(written);
    -- Starting a statement costs more than running it, so this one is left out if it can be.
    IF EXISTS (SELECT FROM payments.webhook_endpoints WHERE tenant_id = ANY (tenants)) THEN
        INSERT INTO payments.deliveries (tenant_id, event_id, endpoint_id, created_at, deliver_at)
        SELECT n.tenant_id, n.id, w.id, recorded_at, recorded_at
        FROM payments.webhook_endpoints w JOIN unnest(written) AS n USING (tenant_id)
        WHERE w.tenant_id = ANY (tenants) AND w.event_types && payments.event_patterns(n.type) AND w.id <> n.resource_id;
    END IF;
END $$;

COMMENT ON FUNCTION payments.write_events IS
    'Gives events their ids and times, and writes them, with a delivery for each endpoint that takes one. The caller has each '
    'resource locked.';

CREATE OR REPLACE FUNCTION payments.event_patterns(type text) RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY[type, split_part(type, '.', 1) || '.*', '*']
$$;

COMMENT ON FUNCTION payments.event_patterns IS
    'Returns the elements of an endpoint''s event_types that would match a type.';

CREATE OR REPLACE FUNCTION payments.write_transaction(t payments.transactions, movements payments.movement[]) RETURNS jsonb LANGUAGE plpgsql AS $$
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
END $$;

COMMENT ON FUNCTION payments.write_transaction IS
    'Posts the movements of request 0, all or none, as the transaction t.';

CREATE OR REPLACE FUNCTION payments.write_transfers(transfers payments.movement[], entries payments.posting[]) RETURNS payments.events[] LANGUAGE plpgsql AS $$
DECLARE
    t payments.movement;
    debit payments.posting;
    credit payments.posting;
    event payments.events;
    events payments.events[];
BEGIN
    INSERT INTO payments.transfers (tenant_id, id, from_account_id, to_account_id, amount, currency, reference, metadata, created_at, transaction_id)
    SELECT tenant_id, id, from_account_id, to_account_id, amount, currency, reference, CASE WHEN metadata <> '{}' THEN payments.check_metadata(metadata) ELSE '{}' END, created_at, transaction_id
    FROM unnest(transfers);

    event.type := 'transfer.created'; -- a transfer never changes, so its event only names it
    FOR place IN 1 .. cardinality(transfers) LOOP
        t := transfers[place];
        debit := entries[2 * place - 1];
        credit := entries[2 * place];
        event.tenant_id := t.tenant_id;
        event.resource_id := t.id;
        event.reference := t.reference;
        events := events || event;
        -- An account's transfers are listed by way of its entries, and that list looks for them within 2 seconds of their times.
        IF payments.is_skewed(t.id, t.created_at) OR greatest(debit.created_at, credit.created_at, t.created_at)
            - least(debit.created_at, credit.created_at, t.created_at) > interval '2 seconds' THEN
            PERFORM payments.record_skew(t.tenant_id, 'transfer', t.id, t.created_at);
        END IF;
        IF t.to_account_id > 'ffffffff-ffff-ffff-ffff-ffffff000000' THEN -- of Sekali's own accounts, a transfer can reach only shortfall
            PERFORM payments.update_debts(t.tenant_id, t.currency, credit.balance, ARRAY[t.from_account_id], ARRAY[-t.amount]);
        END IF;
    END LOOP;
    RETURN events;
END $$;

COMMENT ON FUNCTION payments.write_transfers IS
    'Writes the transfers that move_money has posted, with their events, and lowers the debts that they repay. A call of '
    'move_money that has transfers posts nothing else, so the entries are two for each transfer, in order.';

SELECT payments.secure_functions();
