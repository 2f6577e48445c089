SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA idempotency;

CREATE SCHEMA payments;

CREATE TYPE payments.adjustment_kind AS ENUM (
    'dispute',
    'dispute_won',
    'reversal',
    'refund_failed',
    'payout_returned'
);

CREATE TYPE payments.hold_ending AS (
	tenant_id text,
	id uuid,
	capture boolean,
	amount bigint,
	split_account_ids uuid[],
	split_amounts bigint[]
);

CREATE TYPE payments.hold_status AS ENUM (
    'held',
    'captured',
    'voided',
    'expired'
);

CREATE TYPE payments.locked_account AS (
	tenant_id text,
	id uuid,
	currency text,
	allow_negative boolean,
	clearing boolean,
	balance bigint,
	reserved bigint,
	incoming bigint,
	entry_count bigint,
	last_entry_at timestamp with time zone
);

CREATE TYPE payments.source AS ENUM (
    'transfer',
    'payment',
    'refund',
    'payout',
    'adjustment'
);

CREATE TYPE payments.movement AS (
	tenant_id text,
	request integer,
	action text,
	source payments.source,
	id uuid,
	from_account_id uuid,
	to_account_id uuid,
	amount bigint,
	currency text,
	transaction_id uuid,
	index integer,
	reference text,
	metadata jsonb,
	created_at timestamp with time zone
);

CREATE TYPE payments.order_status AS ENUM (
    'open',
    'paying',
    'paid',
    'cancelled'
);

CREATE TYPE payments.outcome AS ENUM (
    'unknown',
    'succeeded',
    'pending',
    'declined',
    'not_done'
);

CREATE TYPE payments.status AS ENUM (
    'processing',
    'pending',
    'succeeded',
    'failed',
    'needs_review'
);

CREATE TYPE payments.settlement AS (
	tenant_id text,
	source payments.source,
	id uuid,
	status payments.status,
	reason text,
	message text,
	provider_id text,
	next_action jsonb,
	check_at timestamp with time zone,
	deadline timestamp with time zone
);

CREATE FUNCTION idempotency.pin_shard(tenant text, wait_ms bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NOT current_setting('transaction_read_only')::boolean AND has_table_privilege('idempotency.keys', 'DELETE') THEN
        PERFORM set_config('lock_timeout', wait_ms::text, true);
        DELETE FROM idempotency.keys WHERE tenant_id = tenant AND key IS NULL; -- a write that matches no row
    END IF;
END $$;

CREATE FUNCTION payments.add_order_items(tenant text, order_id uuid, items jsonb, reference text) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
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
        INSERT INTO payments.order_additions VALUES (tenant, o.id, o.item_count + 1, jsonb_array_length(items), reference);
        UPDATE payments.orders SET total = new_total, item_count = item_count + jsonb_array_length(items)
        WHERE tenant_id = tenant AND id = o.id RETURNING * INTO o;
        PERFORM payments.write_items(o, items), payments.record_event('order.updated', o);
    END IF;
    RETURN refusal;
END $$;

CREATE FUNCTION payments.apportion(total bigint, account_ids uuid[], weights bigint[]) RETURNS TABLE(account_id uuid, amount bigint)
    LANGUAGE sql IMMUTABLE
    AS $_$
    SELECT * FROM (
        SELECT id, (whole + (row_number() OVER (ORDER BY remainder DESC, id) <= $1 - sum(whole) OVER ())::integer)::bigint AS part
        FROM (SELECT id, sum(w) AS weight, sum(sum(w)) OVER () AS all_weights FROM unnest($2, $3) AS given (id, w) WHERE w > 0 GROUP BY id) AS weighed,
            div(weight * $1, all_weights) AS whole, mod(weight * $1, all_weights) AS remainder
    ) AS share WHERE part > 0
$_$;

CREATE FUNCTION payments.cancel_order(tenant text, order_id uuid) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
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

CREATE FUNCTION payments.check_account(tenant text, account_id uuid, wanted_currency text) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION payments.check_id_is_new(tenant text, intent_id uuid) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF EXISTS (SELECT FROM payments.intents WHERE tenant_id = tenant AND id = intent_id) THEN
        RAISE unique_violation USING MESSAGE = format('an intent has the id %s already', intent_id);
    END IF;
END $$;

CREATE FUNCTION payments.check_metadata(metadata jsonb) RETURNS jsonb
    LANGUAGE plpgsql IMMUTABLE
    AS $_$
BEGIN
    IF jsonb_typeof(metadata) <> 'object' OR metadata @? 'strict $.* ? (@.type() != "string")' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'metadata must be a JSON object whose values are strings';
    END IF;
    RETURN coalesce(metadata, '{}');
END $_$;

CREATE FUNCTION payments.check_not_final(intent_id uuid, status payments.status) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF status IN ('succeeded', 'failed') THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('%s has %s, and that is final', intent_id, status);
    END IF;
END $$;

CREATE FUNCTION payments.check_order(id uuid, item_count integer, total numeric) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
    SELECT CASE
        WHEN item_count > 1000 THEN jsonb_build_object('code', 'TOO_MANY_ITEMS', 'resource', 'order', 'id', id, 'amount', item_count)
        WHEN total <= 0 THEN jsonb_build_object('code', 'TOTAL_NOT_POSITIVE', 'resource', 'order', 'id', id)
        WHEN total > 1000000000000000 THEN jsonb_build_object('code', 'BALANCE_OVERFLOW', 'resource', 'order', 'id', id)
    END
$$;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE payments.payments (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    account_id uuid NOT NULL,
    order_id uuid,
    live_order_id uuid GENERATED ALWAYS AS (
CASE
    WHEN (status <> 'failed'::payments.status) THEN order_id
    ELSE NULL::uuid
END) STORED,
    amount bigint NOT NULL,
    amount_refunded bigint DEFAULT 0 NOT NULL,
    amount_refunding bigint DEFAULT 0 NOT NULL,
    currency text NOT NULL COLLATE pg_catalog."C",
    payment_method text NOT NULL,
    next_action jsonb DEFAULT '{}'::jsonb NOT NULL,
    status payments.status DEFAULT 'processing'::payments.status NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    message text DEFAULT ''::text NOT NULL,
    key_hash bytea NOT NULL,
    key_sequence bigint NOT NULL,
    provider text NOT NULL,
    provider_reference text NOT NULL COLLATE pg_catalog."C",
    provider_id text DEFAULT ''::text NOT NULL,
    check_at timestamp with time zone,
    deadline timestamp with time zone,
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    digest text DEFAULT ''::text NOT NULL,
    split_account_ids uuid[] DEFAULT '{}'::uuid[] NOT NULL,
    split_amounts bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    customer text DEFAULT ''::text NOT NULL,
    off_session boolean DEFAULT false NOT NULL,
    cancel_requested boolean DEFAULT false NOT NULL,
    amount_adjusted bigint DEFAULT 0 NOT NULL,
    amount_refunded_at_provider bigint DEFAULT 0 NOT NULL,
    CONSTRAINT payments_are_polled_while_pending CHECK (((status <> 'pending'::payments.status) OR ((check_at IS NOT NULL) AND (deadline IS NOT NULL)))),
    CONSTRAINT payments_have_a_valid_amount CHECK (((amount >= 1) AND (amount <= '1000000000000000'::bigint))),
    CONSTRAINT payments_refund_only_once_paid CHECK (((status = 'succeeded'::payments.status) OR ((amount_refunded + amount_refunding) = 0)))
)
WITH (autovacuum_vacuum_scale_factor='0.05');

CREATE FUNCTION payments.check_payment(p payments.payments) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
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
END $$;

CREATE TABLE payments.payouts (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    account_id uuid NOT NULL,
    amount bigint NOT NULL,
    currency text NOT NULL COLLATE pg_catalog."C",
    channel text NOT NULL,
    account_number text NOT NULL,
    account_number_last4 text NOT NULL,
    holder_name text NOT NULL,
    status payments.status DEFAULT 'processing'::payments.status NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    message text DEFAULT ''::text NOT NULL,
    key_hash bytea NOT NULL,
    key_sequence bigint NOT NULL,
    provider text NOT NULL,
    provider_reference text NOT NULL COLLATE pg_catalog."C",
    provider_id text DEFAULT ''::text NOT NULL,
    digest text DEFAULT ''::text NOT NULL,
    check_at timestamp with time zone,
    deadline timestamp with time zone,
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT payouts_are_polled_while_pending CHECK (((status <> 'pending'::payments.status) OR ((check_at IS NOT NULL) AND (deadline IS NOT NULL)))),
    CONSTRAINT payouts_have_a_valid_amount CHECK (((amount >= 1) AND (amount <= '1000000000000000'::bigint))),
    CONSTRAINT payouts_keep_the_number_until_final CHECK (((account_number = ''::text) = (status = ANY (ARRAY['succeeded'::payments.status, 'failed'::payments.status]))))
)
WITH (autovacuum_vacuum_scale_factor='0.05');

CREATE FUNCTION payments.check_payout(o payments.payouts) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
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
END $$;

CREATE TABLE payments.refunds (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    payment_id uuid NOT NULL,
    amount bigint NOT NULL,
    currency text NOT NULL COLLATE pg_catalog."C",
    status payments.status DEFAULT 'processing'::payments.status NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    message text DEFAULT ''::text NOT NULL,
    key_hash bytea NOT NULL,
    key_sequence bigint NOT NULL,
    provider text NOT NULL,
    provider_reference text NOT NULL COLLATE pg_catalog."C",
    provider_id text DEFAULT ''::text NOT NULL,
    check_at timestamp with time zone,
    deadline timestamp with time zone,
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    digest text DEFAULT ''::text NOT NULL,
    asked_for_all boolean,
    split_account_ids uuid[] DEFAULT '{}'::uuid[] NOT NULL,
    split_amounts bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    made_at_provider boolean DEFAULT false NOT NULL,
    shortfall_account_ids uuid[] DEFAULT '{}'::uuid[] NOT NULL,
    shortfall_amounts bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    CONSTRAINT refunds_are_polled_while_pending CHECK (((status <> 'pending'::payments.status) OR ((check_at IS NOT NULL) AND (deadline IS NOT NULL)))),
    CONSTRAINT refunds_have_a_valid_amount CHECK (((amount >= 1) AND (amount <= '1000000000000000'::bigint)))
)
WITH (autovacuum_vacuum_scale_factor='0.05');

CREATE FUNCTION payments.check_refund(INOUT r payments.refunds, OUT p payments.payments, OUT refusal jsonb) RETURNS record
    LANGUAGE plpgsql
    AS $$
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
END $$;

CREATE FUNCTION payments.check_splits(account_ids uuid[], amounts bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF cardinality(account_ids) IS DISTINCT FROM cardinality(amounts) OR cardinality(amounts) > 100
        OR array_ndims(account_ids) > 1 OR array_ndims(amounts) > 1
        OR (cardinality(amounts) > 0 AND (1 <= ALL (amounts) AND 1000000000000000 >= ALL (amounts) AND array_position(account_ids, NULL) IS NULL) IS NOT TRUE) THEN
        RAISE invalid_parameter_value USING MESSAGE = 'splits are at most 100 accounts, each with 1 to 10^15 minor units';
    END IF;
END $$;

CREATE FUNCTION payments.clearing_id(currency text) RETURNS uuid
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT (repeat('f', 26) || encode(currency::bytea, 'hex'))::uuid
$$;

CREATE TABLE payments.holds (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    from_account_id uuid NOT NULL,
    to_account_id uuid NOT NULL,
    amount bigint NOT NULL,
    amount_captured bigint DEFAULT 0 NOT NULL,
    currency text NOT NULL COLLATE pg_catalog."C",
    status payments.hold_status DEFAULT 'held'::payments.hold_status NOT NULL,
    transaction_id uuid,
    expires_at timestamp with time zone,
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT holds_capture_at_most_their_amount CHECK (((amount_captured >= 0) AND (amount_captured <= amount))),
    CONSTRAINT holds_expire_at_a_finite_time CHECK (isfinite(expires_at)),
    CONSTRAINT holds_move_money_when_captured CHECK ((((status = 'captured'::payments.hold_status) = (amount_captured > 0)) AND ((status = 'captured'::payments.hold_status) = (transaction_id IS NOT NULL))))
)
WITH (autovacuum_vacuum_scale_factor='0.05');

CREATE FUNCTION payments.close_holds(holds payments.holds[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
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
END $$;

CREATE TABLE payments.accounts (
    id uuid NOT NULL,
    balance bigint DEFAULT 0 NOT NULL,
    reserved bigint DEFAULT 0 NOT NULL,
    incoming bigint DEFAULT 0 NOT NULL,
    entry_count bigint DEFAULT 0 NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    allow_negative boolean NOT NULL,
    clearing boolean DEFAULT false NOT NULL,
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    key_hash bytea,
    last_entry_at timestamp with time zone,
    CONSTRAINT accounts_are_not_overdrawn CHECK ((allow_negative OR (balance >= reserved))),
    CONSTRAINT accounts_have_room_for_holds CHECK (((balance >= (reserved - '9223372036854775807'::bigint)) AND (balance <= ('9223372036854775807'::bigint - incoming)))),
    CONSTRAINT accounts_hold_no_negative_amount CHECK (((reserved >= 0) AND (incoming >= 0)))
)
WITH (fillfactor='70', autovacuum_vacuum_scale_factor='0.05');

CREATE FUNCTION payments.create_account(tenant text, id uuid, name text, currency text, allow_negative boolean, reference text DEFAULT NULL::text, metadata jsonb DEFAULT '{}'::jsonb, key_hash bytea DEFAULT NULL::bytea) RETURNS SETOF payments.accounts
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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
END $$;

CREATE FUNCTION payments.create_order(tenant text, id uuid, currency text, items jsonb, reference text DEFAULT NULL::text, metadata jsonb DEFAULT NULL::jsonb, key_hash bytea DEFAULT NULL::bytea, created_at timestamp with time zone DEFAULT NULL::timestamp with time zone) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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
END $$;

CREATE FUNCTION payments.create_payments(tenant text, requests jsonb) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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
END $$;

CREATE FUNCTION payments.create_payouts(tenant text, requests jsonb) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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
END $$;

CREATE FUNCTION payments.create_refunds(tenant text, requests jsonb) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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
END $$;

CREATE FUNCTION payments.create_webhook_endpoint(tenant text, id uuid, url text, event_types text[], secret text, reference text, metadata jsonb) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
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

CREATE FUNCTION payments.default_splits(p payments.payments, total bigint, OUT account_ids uuid[], OUT amounts bigint[]) RETURNS record
    LANGUAGE plpgsql
    AS $$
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
END $$;

CREATE FUNCTION payments.delete_webhook_endpoint(tenant text, endpoint uuid) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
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

CREATE FUNCTION payments.end_holds(tenant text, endings jsonb) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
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

CREATE FUNCTION payments.event_patterns(type text) RETURNS text[]
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT ARRAY[type, split_part(type, '.', 1) || '.*', '*']
$$;

CREATE FUNCTION payments.expire_holds(tenant text, hold_ids uuid[]) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET lock_timeout TO '250ms'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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
END $$;

CREATE TABLE payments.transactions (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    transfer_ids uuid[] NOT NULL,
    reversed_transfer_id uuid,
    reversed_transaction_id uuid,
    is_reversal boolean GENERATED ALWAYS AS ((num_nonnulls(reversed_transfer_id, reversed_transaction_id) > 0)) STORED NOT NULL,
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT transactions_have_transfers CHECK (((cardinality(transfer_ids) >= 1) AND (cardinality(transfer_ids) <= 1000))),
    CONSTRAINT transactions_reverse_one_thing CHECK ((num_nonnulls(reversed_transfer_id, reversed_transaction_id) <= 1))
);

CREATE FUNCTION payments.find_transaction(tenant text, reference text, is_reversal boolean, OUT holder payments.transactions) RETURNS payments.transactions
    LANGUAGE plpgsql STRICT
    AS $$
BEGIN
    SELECT * INTO holder FROM payments.transactions h
    WHERE h.tenant_id = tenant AND h.reference = find_transaction.reference AND h.is_reversal IS NOT DISTINCT FROM find_transaction.is_reversal;
END $$;

CREATE TABLE payments.orders (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    status payments.order_status DEFAULT 'open'::payments.order_status NOT NULL,
    currency text NOT NULL COLLATE pg_catalog."C",
    total bigint NOT NULL,
    item_count integer NOT NULL,
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    key_hash bytea,
    CONSTRAINT orders_have_a_valid_total CHECK (((total >= 1) AND (total <= '1000000000000000'::bigint)))
)
WITH (fillfactor='90');

CREATE FUNCTION payments.has_items(o payments.orders, first_number integer, items jsonb) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
DECLARE
    last_number integer := coalesce(min(a.first_number) - 1, o.item_count)
        FROM payments.order_additions a WHERE a.tenant_id = o.tenant_id AND a.order_id = o.id AND a.first_number > has_items.first_number;
BEGIN
    RETURN items = jsonb_agg(jsonb_build_object('sku', i.sku, 'quantity', i.quantity, 'unit_price', i.unit_price) ORDER BY i.number)
    FROM payments.order_items i WHERE i.tenant_id = o.tenant_id AND i.order_id = o.id AND i.number BETWEEN first_number AND last_number;
END $$;

CREATE FUNCTION payments.hold_movement(h payments.holds, request integer, action text) RETURNS payments.movement
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT payments.new_movement(h.tenant_id, request, action, 'transfer', h.id, h.from_account_id, h.to_account_id, h.amount, h.currency)
$$;

CREATE FUNCTION payments.insert_transactions(VARIADIC transactions payments.transactions[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION payments.intent_movements(p payments.payments, r payments.refunds, request integer, VARIADIC actions text[]) RETURNS payments.movement[]
    LANGUAGE plpgsql
    AS $$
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
END $$;

CREATE FUNCTION payments.is_skewed(id uuid, created_at timestamp with time zone) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$
    SELECT abs(date_part('epoch', created_at AT TIME ZONE 'UTC') * 1000 - ('x' || encode(uuid_send(id), 'hex'))::bit(48)::bigint) > 1000
$$;

CREATE FUNCTION payments.lock_reference(tenant text, resource text, reference text) RETURNS void
    LANGUAGE sql STRICT
    AS $$
    SELECT pg_advisory_xact_lock(hashtextextended(concat_ws(' ', 'sekali', tenant, resource, reference), 0))
$$;

CREATE FUNCTION payments.move_money(movements payments.movement[], INOUT refusals jsonb DEFAULT NULL::jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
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
END $$;

CREATE FUNCTION payments.name_once(named text[], tenant text, id uuid) RETURNS text[]
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    IF id::text || tenant = ANY (named) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s is named by two requests of one call', id);
    END IF;
    RETURN named || (id::text || tenant);
END $$;

CREATE FUNCTION payments.new_id(made_at timestamp with time zone DEFAULT clock_timestamp()) RETURNS uuid
    LANGUAGE plpgsql
    AS $$
DECLARE
    micros bigint := extract(epoch FROM made_at) * 1000000;
BEGIN
    RETURN lpad(to_hex(micros / 1000), 12, '0') || '7' || lpad(to_hex(micros % 1000 * 4096 / 1000), 3, '0') || right(gen_random_uuid()::text, 17);
END $$;

CREATE FUNCTION payments.new_movement(tenant text, request bigint, action text, source payments.source, id uuid, from_account_id uuid, to_account_id uuid, amount bigint, currency text, transaction_id uuid DEFAULT NULL::uuid) RETURNS payments.movement
    LANGUAGE sql IMMUTABLE
    AS $_$
    SELECT ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, NULL, NULL, NULL, NULL)::payments.movement
$_$;

CREATE FUNCTION payments.number_events(tenant text, through_position bigint) RETURNS void
    LANGUAGE plpgsql STRICT SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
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

CREATE FUNCTION payments.open_system_account(tenant text, account_id uuid, name text, currency text) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM payments.accounts WHERE tenant_id = tenant AND id = account_id) THEN
        INSERT INTO payments.accounts (tenant_id, id, name, currency, allow_negative, clearing)
        VALUES (tenant, account_id, name, currency, true, true) ON CONFLICT DO NOTHING;
    END IF;
END $$;

CREATE FUNCTION payments.parse_transfers(tenant text, transfers jsonb, transaction_id uuid DEFAULT NULL::uuid) RETURNS payments.movement[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    is_transaction boolean := transaction_id IS NOT NULL;
BEGIN
    RETURN ARRAY(
        SELECT (CASE WHEN is_transaction THEN tenant ELSE coalesce(t.tenant_id, tenant) END, CASE WHEN is_transaction THEN 0 ELSE t.ordinality - 1 END,
                'post', 'transfer', coalesce(t.id, payments.new_id()), t.from_account_id, t.to_account_id, t.amount, t.currency,
                parse_transfers.transaction_id, CASE WHEN is_transaction THEN t.ordinality - 1 END, t.reference, t.metadata, t.created_at)::payments.movement
        FROM jsonb_populate_recordset(NULL::payments.transfers, transfers) WITH ORDINALITY AS t
    );
END $$;

CREATE FUNCTION payments.parts(account_id uuid, amount bigint, split_account_ids uuid[], split_amounts bigint[]) RETURNS TABLE(account_id uuid, amount bigint)
    LANGUAGE sql IMMUTABLE
    AS $_$
    SELECT * FROM unnest($1 || $3, ($2 - (SELECT coalesce(sum(split), 0) FROM unnest($4) AS split))::bigint || $4) AS part (account_id, amount)
    WHERE part.amount <> 0
$_$;

CREATE FUNCTION payments.payout_clearing_id(currency text) RETURNS uuid
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT payments.clearing_id(initcap(currency COLLATE "C"))
$$;

CREATE FUNCTION payments.payout_movements(o payments.payouts, request integer, VARIADIC actions text[]) RETURNS payments.movement[]
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN ARRAY(
        SELECT payments.new_movement(o.tenant_id, request, action, 'payout', o.id, o.account_id, payments.payout_clearing_id(o.currency), o.amount, o.currency)
        FROM unnest(actions) AS action
    );
END $$;

CREATE FUNCTION payments.pin_shard(tenant text) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF current_setting('citus.version', true) IS NOT NULL THEN
        DELETE FROM payments.accounts WHERE tenant_id = tenant AND id IS NULL; -- a write that matches no row
    END IF;
END $$;

CREATE FUNCTION payments.place_holds(tenant text, holds jsonb) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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
END $$;

CREATE FUNCTION payments.post_adjustment(tenant text, intent_id uuid, kind payments.adjustment_kind, provider_id text, amount bigint) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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
END $$;

CREATE FUNCTION payments.post_reversal(tenant text, transfer_id uuid DEFAULT NULL::uuid, transaction_id uuid DEFAULT NULL::uuid, id uuid DEFAULT NULL::uuid, reference text DEFAULT NULL::text, metadata jsonb DEFAULT NULL::jsonb) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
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
        INSERT INTO payments.reversed_transfers SELECT tenant, unnest(originals), t.id;
        SELECT * INTO t FROM payments.transactions r WHERE r.tenant_id = tenant AND r.id = t.id;
        PERFORM payments.record_event('reversal.created', t);
    END IF;
    RETURN refusal;
END $$;

CREATE FUNCTION payments.post_transaction(tenant text, transfers jsonb, id uuid DEFAULT NULL::uuid, reference text DEFAULT NULL::text, metadata jsonb DEFAULT NULL::jsonb, created_at timestamp with time zone DEFAULT NULL::timestamp with time zone) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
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

CREATE FUNCTION payments.post_transfers(tenant text, transfers jsonb) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
    RETURN payments.move_money(payments.parse_transfers(tenant, transfers));
END $$;

CREATE TABLE payments.adjustments (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    kind payments.adjustment_kind NOT NULL,
    payment_id uuid,
    refund_id uuid,
    payout_id uuid,
    account_id uuid NOT NULL,
    amount bigint NOT NULL,
    currency text NOT NULL COLLATE pg_catalog."C",
    split_account_ids uuid[] NOT NULL,
    split_amounts bigint[] NOT NULL,
    shortfall_account_ids uuid[] NOT NULL,
    shortfall_amounts bigint[] NOT NULL,
    provider_id text NOT NULL COLLATE pg_catalog."C",
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT adjustments_have_a_valid_amount CHECK ((((abs(amount) >= 1) AND (abs(amount) <= '1000000000000000'::bigint)) AND ((amount < 0) = (kind = ANY (ARRAY['dispute'::payments.adjustment_kind, 'reversal'::payments.adjustment_kind]))))),
    CONSTRAINT adjustments_name_what_they_adjust CHECK ((((payout_id IS NOT NULL) = (kind = 'payout_returned'::payments.adjustment_kind)) AND ((payment_id IS NULL) = (kind = 'payout_returned'::payments.adjustment_kind)) AND ((refund_id IS NOT NULL) = (kind = 'refund_failed'::payments.adjustment_kind))))
);

CREATE FUNCTION payments.post_with_shortfall(source payments.source, INOUT a payments.adjustments) RETURNS payments.adjustments
    LANGUAGE plpgsql
    AS $$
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
END $$;

CREATE FUNCTION payments.raise_refusal(refusal jsonb) RETURNS void
    LANGUAGE plpgsql STRICT
    AS $$
BEGIN
    RAISE SQLSTATE 'SK001' USING MESSAGE = 'refused: ' || (refusal ->> 'code'), DETAIL = refusal;
END $$;

CREATE TABLE payments.transfers (
    id uuid NOT NULL,
    from_account_id uuid NOT NULL,
    to_account_id uuid NOT NULL,
    amount bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL COLLATE pg_catalog."C",
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    transaction_id uuid,
    CONSTRAINT transfers_have_a_valid_amount CHECK (((amount >= 1) AND (amount <= '1000000000000000'::bigint))),
    CONSTRAINT transfers_join_two_accounts CHECK ((from_account_id <> to_account_id))
)
WITH (autovacuum_vacuum_insert_scale_factor='0.05');

CREATE FUNCTION payments.read_transfers(tenant text, ids uuid[]) RETURNS SETOF payments.transfers
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN QUERY
    SELECT t.* FROM unnest(ids) WITH ORDINALITY AS wanted (id, place),
        LATERAL (SELECT * FROM payments.transfers l WHERE l.tenant_id = tenant AND l.id = wanted.id LIMIT 1) AS t
    ORDER BY wanted.place;
END $$;

CREATE FUNCTION payments.record_event(type text, resource anyelement) RETURNS void
    LANGUAGE sql
    AS $$
    SELECT payments.record_events(ARRAY[type], ARRAY[to_jsonb(resource)])
$$;

CREATE FUNCTION payments.record_events(types text[], resources jsonb[]) RETURNS void
    LANGUAGE plpgsql STRICT
    AS $$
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
END $$;

CREATE FUNCTION payments.record_provider_refund(tenant text, payment_id uuid, provider_id text, amount bigint) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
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
END $$;

CREATE FUNCTION payments.refundable(p payments.payments) RETURNS TABLE(account_id uuid, amount bigint)
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION payments.refuse(refusals jsonb, place bigint, refusal jsonb) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
    SELECT coalesce(refusals, '{}') || jsonb_build_object(place, refusal)
$$;

CREATE FUNCTION payments.secure_functions() RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    f regprocedure;
BEGIN
    REVOKE EXECUTE ON ALL FUNCTIONS IN SCHEMA payments FROM PUBLIC;
    FOR f IN SELECT oid FROM pg_proc WHERE pronamespace = 'payments'::regnamespace AND prosecdef AND NOT coalesce('jit=off' = ANY (proconfig), false) LOOP
        EXECUTE format('ALTER FUNCTION %s SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET %s', f,
            CASE WHEN to_regclass('pg_dist_partition') IS NULL THEN 'plan_cache_mode = force_generic_plan' ELSE 'citus.allow_nested_distributed_execution = on' END);
    END LOOP;
END $$;

CREATE FUNCTION payments.set_order_status(tenant text, order_id uuid, new_status payments.order_status) RETURNS void
    LANGUAGE plpgsql STRICT
    AS $$
DECLARE
    o payments.orders;
BEGIN
    UPDATE payments.orders SET status = new_status WHERE tenant_id = tenant AND id = order_id RETURNING * INTO STRICT o;
    PERFORM payments.record_event('order.' || o.status, o);
END $$;

CREATE FUNCTION payments.settle_intents(tenant text, settlements jsonb) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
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
END $$;

CREATE FUNCTION payments.shortfall_id(currency text) RETURNS uuid
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT (repeat('f', 26) || encode(lower(currency COLLATE "C")::bytea, 'hex'))::uuid
$$;

CREATE FUNCTION payments.sum_items(items jsonb, OUT total numeric) RETURNS numeric
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    total := CASE WHEN items <> '[]' THEN 0 END;
    FOR i IN 0 .. jsonb_array_length(items) - 1 LOOP
        total := total + (items -> i ->> 'quantity')::bigint::numeric * (items -> i ->> 'unit_price')::bigint;
    END LOOP;
END $$;

CREATE FUNCTION payments.sweep_events(tenant text, first_id uuid, last_id uuid) RETURNS void
    LANGUAGE plpgsql STRICT SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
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
    INSERT INTO payments.feeds AS f (tenant_id, last_position, swept_position) VALUES (tenant, unnumbered, unnumbered)
    ON CONFLICT (tenant_id) DO UPDATE
    SET last_position = f.last_position + unnumbered,
        swept_position = CASE WHEN unnumbered > 0 THEN f.last_position + unnumbered ELSE greatest(f.swept_position, highest) END;
END $$;

CREATE FUNCTION payments.update_webhook_endpoint(tenant text, endpoint uuid, new_url text, new_event_types text[], new_metadata jsonb, new_disabled_reason text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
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

CREATE TABLE payments.events (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    type text NOT NULL,
    resource_id uuid NOT NULL,
    parent_id uuid,
    status text NOT NULL,
    amount bigint NOT NULL,
    currency text NOT NULL,
    reference text COLLATE pg_catalog."C",
    created_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    "position" bigint,
    data jsonb
)
WITH (autovacuum_vacuum_scale_factor='0.02', vacuum_truncate='false');

CREATE FUNCTION payments.write_events(events payments.events[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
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
END $$;

CREATE FUNCTION payments.write_items(o payments.orders, items jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO payments.order_items (tenant_id, order_id, number, sku, quantity, unit_price)
    SELECT o.tenant_id, o.id, o.item_count - jsonb_array_length(items) + item.ordinality, item.sku, item.quantity, item.unit_price
    FROM jsonb_populate_recordset(NULL::payments.order_items, items) WITH ORDINALITY AS item;
END $$;

CREATE FUNCTION payments.write_transaction(t payments.transactions, movements payments.movement[]) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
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

CREATE VIEW idempotency.compatibility AS
 SELECT (2)::bigint AS oldest_version;

CREATE TABLE idempotency.keys (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    endpoint text NOT NULL COLLATE pg_catalog."C",
    fingerprint bytea NOT NULL,
    fingerprint_version smallint NOT NULL,
    request_id text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone,
    response_status smallint,
    content_type text DEFAULT ''::text NOT NULL,
    location text DEFAULT ''::text NOT NULL,
    headers text DEFAULT ''::text NOT NULL,
    body bytea DEFAULT '\x'::bytea NOT NULL,
    intent text COLLATE pg_catalog."C",
    fence integer DEFAULT 0 NOT NULL,
    attempting boolean DEFAULT false NOT NULL,
    lease_until timestamp with time zone,
    step text DEFAULT ''::text NOT NULL,
    CONSTRAINT keys_expire_once_finished CHECK (((expires_at IS NULL) = (response_status IS NULL))),
    CONSTRAINT keys_have_a_tenant CHECK ((tenant_id <> ''::text)),
    CONSTRAINT keys_lease_unfinished_intents CHECK (((lease_until IS NULL) OR ((intent IS NOT NULL) AND (expires_at IS NULL))))
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_cost_limit='1000', vacuum_truncate='false');

CREATE TABLE payments.api_keys (
    hash bytea NOT NULL,
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    revoked_at timestamp with time zone,
    CONSTRAINT api_keys_are_hashed CHECK ((length(hash) = 32))
);

CREATE TABLE payments.attempts (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    intent_id uuid NOT NULL,
    number integer NOT NULL,
    send_by timestamp with time zone NOT NULL,
    outcome payments.outcome DEFAULT 'unknown'::payments.outcome NOT NULL,
    message text DEFAULT ''::text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    provider_account text DEFAULT ''::text NOT NULL,
    rate_limited boolean DEFAULT false NOT NULL
)
WITH (fillfactor='90');

CREATE VIEW payments.compatibility AS
 SELECT (40)::bigint AS oldest_version;

CREATE TABLE payments.currencies (
    code text NOT NULL COLLATE pg_catalog."C",
    digits smallint NOT NULL
);

CREATE TABLE payments.deliveries (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    event_id uuid NOT NULL,
    endpoint_id uuid NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    deliver_at timestamp with time zone,
    delivered_at timestamp with time zone,
    attempts integer DEFAULT 0 NOT NULL,
    last_error text DEFAULT ''::text NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.02', vacuum_truncate='false');

CREATE TABLE payments.discrepancies (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    provider_reference text NOT NULL COLLATE pg_catalog."C",
    provider_id text NOT NULL COLLATE pg_catalog."C",
    problem text NOT NULL COLLATE pg_catalog."C",
    provider text NOT NULL,
    source payments.source NOT NULL,
    intent_id uuid,
    amount bigint NOT NULL,
    currency text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    closed_at timestamp with time zone,
    closed_because text DEFAULT ''::text NOT NULL,
    digest text DEFAULT ''::text NOT NULL,
    closed_by text DEFAULT ''::text NOT NULL,
    CONSTRAINT discrepancies_close_with_a_reason CHECK (((closed_at IS NULL) = (closed_because = ''::text)))
);

CREATE TABLE payments.entries (
    account_id uuid NOT NULL,
    number bigint NOT NULL,
    amount bigint NOT NULL,
    balance bigint NOT NULL,
    created_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    source_id uuid NOT NULL,
    source payments.source NOT NULL,
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    CONSTRAINT entries_move_money CHECK ((amount <> 0))
)
WITH (autovacuum_vacuum_insert_scale_factor='0.05');

CREATE TABLE payments.feeds (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    last_position bigint NOT NULL,
    swept_position bigint DEFAULT 0 NOT NULL,
    CONSTRAINT feeds_sweep_only_what_they_had CHECK (((swept_position >= 0) AND (swept_position <= last_position)))
)
WITH (fillfactor='70');

CREATE VIEW payments.intents WITH (security_invoker='true') AS
 SELECT 'payment'::payments.source AS source,
    payments.tenant_id,
    payments.id,
    payments.amount,
    payments.currency,
    payments.status,
    payments.reason,
    payments.key_hash,
    payments.provider,
    payments.provider_reference,
    payments.provider_id,
    payments.check_at,
    payments.created_at,
    payments.key_sequence,
    payments.digest
   FROM payments.payments
UNION ALL
 SELECT 'refund'::payments.source AS source,
    refunds.tenant_id,
    refunds.id,
    refunds.amount,
    refunds.currency,
    refunds.status,
    refunds.reason,
    refunds.key_hash,
    refunds.provider,
    refunds.provider_reference,
    refunds.provider_id,
    refunds.check_at,
    refunds.created_at,
    refunds.key_sequence,
    refunds.digest
   FROM payments.refunds
UNION ALL
 SELECT 'payout'::payments.source AS source,
    payouts.tenant_id,
    payouts.id,
    payouts.amount,
    payouts.currency,
    payouts.status,
    payouts.reason,
    payouts.key_hash,
    payouts.provider,
    payouts.provider_reference,
    payouts.provider_id,
    payouts.check_at,
    payouts.created_at,
    payouts.key_sequence,
    payouts.digest
   FROM payments.payouts;

CREATE TABLE payments.notifications (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    provider_reference text NOT NULL COLLATE pg_catalog."C",
    event_id text NOT NULL COLLATE pg_catalog."C",
    outcome payments.outcome NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE payments.order_additions (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    order_id uuid NOT NULL,
    first_number integer NOT NULL,
    item_count integer NOT NULL,
    reference text COLLATE pg_catalog."C"
);

CREATE TABLE payments.order_items (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    order_id uuid NOT NULL,
    number integer NOT NULL,
    sku text NOT NULL,
    quantity bigint NOT NULL,
    unit_price bigint NOT NULL,
    CONSTRAINT order_items_have_a_quantity CHECK ((quantity > 0))
);

CREATE TABLE payments.reconciliations (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    provider text NOT NULL COLLATE pg_catalog."C",
    read_until timestamp with time zone NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    next_page text DEFAULT ''::text NOT NULL,
    fence bigint DEFAULT 0 NOT NULL,
    lease_until timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE payments.reversed_transfers (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    transfer_id uuid NOT NULL,
    reversal_id uuid NOT NULL
);

CREATE TABLE payments.reviews (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    intent_id uuid NOT NULL,
    id uuid NOT NULL,
    action text NOT NULL,
    status payments.status NOT NULL,
    reason text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    reviewer text DEFAULT ''::text NOT NULL,
    CONSTRAINT reviews_give_a_reason CHECK ((reason <> ''::text))
);

CREATE TABLE payments.tenants (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    salt bytea NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    webhook_secret text DEFAULT ''::text NOT NULL,
    CONSTRAINT tenants_have_a_name CHECK ((tenant_id <> ''::text)),
    CONSTRAINT tenants_have_a_salt CHECK ((length(salt) = 32))
);

CREATE TABLE payments.unmatched_records (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    provider_reference text NOT NULL COLLATE pg_catalog."C",
    provider_id text NOT NULL COLLATE pg_catalog."C",
    provider text NOT NULL,
    digest text NOT NULL
);

CREATE TABLE payments.webhook_endpoints (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    url text NOT NULL,
    operator_url text,
    event_types text[] NOT NULL,
    secret text NOT NULL,
    previous_secret text DEFAULT ''::text NOT NULL,
    rotated_at timestamp with time zone,
    disabled_reason text DEFAULT ''::text NOT NULL,
    paused_until timestamp with time zone,
    failing_since timestamp with time zone,
    last_error text DEFAULT ''::text NOT NULL,
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT webhook_endpoints_are_disabled_for_a_reason CHECK ((disabled_reason = ANY (ARRAY[''::text, 'requested'::text, 'gone'::text, 'failing'::text]))),
    CONSTRAINT webhook_endpoints_are_signed CHECK ((secret <> ''::text))
);

CREATE TABLE public.idempotency_migrations (
    version bigint NOT NULL,
    dirty boolean NOT NULL
);

CREATE TABLE public.payments_migrations (
    version bigint NOT NULL,
    dirty boolean NOT NULL
);

INSERT INTO idempotency.keys VALUES
	('abroad', 'us-bank', 'POST /v1/accounts', '\x303e03c43d4e3e637f0df0bfb82d113ac1eb6e060d79c15009b7f7b5b54d1371', 1, 'req_06hd12p4bz2bazj4', '2027-01-01 09:18:04.942952+00', '2027-01-02 09:18:04.965759+00', 201, 'application/json', '/v1/accounts/acct_06hd12p4hxvrs2tqqepmqqy9ac', '', '\x7b226964223a22616363745f303668643132703468787672733274717165706d717179396163222c226b696e64223a227374616e64617264222c226e616d65223a2255732d62616e6b222c2263757272656e6379223a22555344222c2262616c616e6365223a22302e3030222c22617661696c61626c65223a22302e3030222c22616c6c6f775f6e65676174697665223a747275652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30342e3934313338315a227d0a', NULL, 0, false, NULL, ''),
	('abroad', 'us-seller', 'POST /v1/accounts', '\x8d0614576a2bb20ea1c4f45c2d9f146fc969e0c16b7b734a50789febac46ad53', 1, 'req_06hd12p4mwb62hrb', '2027-01-01 09:18:04.975422+00', '2027-01-02 09:18:04.976927+00', 201, 'application/json', '/v1/accounts/acct_06hd12p4nxyyseeqy1r5q2pj68', '', '\x7b226964223a22616363745f30366864313270346e78797973656571793172357132706a3638222c226b696e64223a227374616e64617264222c226e616d65223a2255732d73656c6c6572222c2263757272656e6379223a22555344222c2262616c616e6365223a22302e3030222c22617661696c61626c65223a22302e3030222c22616c6c6f775f6e65676174697665223a66616c73652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30342e3937353138395a227d0a', NULL, 0, false, NULL, ''),
	('abroad', 'yen', 'POST /v1/accounts', '\x32ea7e5fa055fdb0bc47a4133e03a7a6a15473d59f8fc8127d69e3658f4f1e18', 1, 'req_06hd12p4p8tya0te', '2027-01-01 09:18:04.979208+00', '2027-01-02 09:18:04.980384+00', 201, 'application/json', '/v1/accounts/acct_06hd12p4pdv891cjrtrqn98y90', '', '\x7b226964223a22616363745f3036686431327034706476383931636a727472716e3938793930222c226b696e64223a227374616e64617264222c226e616d65223a2259656e222c2263757272656e6379223a224a5059222c2262616c616e6365223a2230222c22617661696c61626c65223a2230222c22616c6c6f775f6e65676174697665223a66616c73652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30342e3937393035395a227d0a', NULL, 0, false, NULL, ''),
	('abroad', 'in-yen', 'POST /v1/payments', '\x4cfe054dfcacaf9c546bc2aaf8e04dc36ecb85c119717b6a8495365e9c461ba4', 1, 'req_06hd12p4q0df88sw', '2027-01-01 09:18:04.984829+00', '2027-01-08 09:18:05.113425+00', 201, 'application/json', '/v1/payments/pay_06hd12p4q1vzk9ajzfzbq6qb2c', '', '\x7b226964223a227061795f30366864313270347131767a6b39616a7a667a62713671623263222c226163636f756e745f6964223a22616363745f3036686431327034706476383931636a727472716e3938793930222c226f726465725f6964223a6e756c6c2c22616d6f756e74223a2231323030222c22616d6f756e745f726566756e646564223a2230222c22616d6f756e745f61646a7573746564223a2230222c2263757272656e6379223a224a5059222c2273706c697473223a5b5d2c22737461747573223a22737563636565646564222c22726561736f6e223a6e756c6c2c226d657373616765223a6e756c6c2c2270726f7669646572223a2273616e64626f78222c2270726f76696465725f6964223a2273625f693467627a7432777037346366366b69627267713565667a6770222c226e6578745f616374696f6e223a6e756c6c2c22657870697265735f6174223a6e756c6c2c22637573746f6d6572223a6e756c6c2c226f66665f73657373696f6e223a66616c73652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30342e3938343635355a227d0a', 'pay_06hd12p4q1vzk9ajzfzbq6qb2c', 1, false, NULL, ''),
	('abroad', 'us-won', 'POST /v1/payments', '\xa4cd53ff8622d4a92b2960c9320754831e5cf1149a877e98ad137745bbe8116c', 1, 'req_06hd12p57qk7f4hm', '2027-01-01 09:18:05.117554+00', '2027-01-08 09:18:05.14865+00', 201, 'application/json', '/v1/payments/pay_06hd12p57nsk3349t5wbbs3xmm', '', '\x7b226964223a227061795f3036686431327035376e736b3333343974357762627333786d6d222c226163636f756e745f6964223a22616363745f30366864313270346e78797973656571793172357132706a3638222c226f726465725f6964223a6e756c6c2c22616d6f756e74223a223130302e3030222c22616d6f756e745f726566756e646564223a22302e3030222c22616d6f756e745f61646a7573746564223a22302e3030222c2263757272656e6379223a22555344222c2273706c697473223a5b5d2c22737461747573223a22737563636565646564222c22726561736f6e223a6e756c6c2c226d657373616765223a6e756c6c2c2270726f7669646572223a2273616e64626f78222c2270726f76696465725f6964223a2273625f6a68356c6b346e6a76656f7732666b74613776646f74686f7966222c226e6578745f616374696f6e223a6e756c6c2c22657870697265735f6174223a6e756c6c2c22637573746f6d6572223a6e756c6c2c226f66665f73657373696f6e223a66616c73652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30352e3131373337355a227d0a', 'pay_06hd12p57nsk3349t5wbbs3xmm', 1, false, NULL, ''),
	('abroad', 'us-spend', 'POST /v1/transfers', '\x4a4c34cf0a79bac4251dfe15f5db287203b5f855717400a705eacec200a9a279', 1, 'req_06hd12p5c33zd8df', '2027-01-01 09:18:05.153413+00', '2027-01-03 09:18:05.153413+00', 201, 'application/json', '/v1/transfers/tr_06hd12p5c1yvqc3kps6qt9sta0', '', '\x7b226964223a2274725f3036686431327035633179767163336b70733671743973746130222c2266726f6d5f6163636f756e745f6964223a22616363745f30366864313270346e78797973656571793172357132706a3638222c22746f5f6163636f756e745f6964223a22616363745f303668643132703468787672733274717165706d717179396163222c22616d6f756e74223a223130302e3030222c2263757272656e6379223a22555344222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30352e3135323930305a227d0a', NULL, 0, false, NULL, ''),
	('abroad', 'us-repay', 'POST /v1/transfers', '\xa683f67e52fd8c6a31b52c7507dca64cb397be64810ea943a92b68d62c0e9bcb', 1, 'req_06hd12p662chxzmz', '2027-01-01 09:18:05.373541+00', '2027-01-03 09:18:05.373541+00', 201, 'application/json', '/v1/transfers/tr_06hd12p661vxh3kbmrh2nv1m2c', '', '\x7b226964223a2274725f30366864313270363631767868336b626d7268326e76316d3263222c2266726f6d5f6163636f756e745f6964223a22616363745f303668643132703468787672733274717165706d717179396163222c22746f5f6163636f756e745f6964223a22616363745f7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7978626b6367222c22616d6f756e74223a223130302e3030222c2263757272656e6379223a22555344222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30352e3336303531345a227d0a', NULL, 0, false, NULL, ''),
	('abroad', 'us-take-back', 'POST /v1/transfers', '\x9076e8abb13a8170ebb3a2b413f6021dc2e3d8817c198c8bef6b1e9be6dc5ba8', 1, 'req_06hd12p77zzee4pj', '2027-01-01 09:18:05.634187+00', '2027-01-03 09:18:05.634187+00', 201, 'application/json', '/v1/transfers/tr_06hd12p77xzh95f4w7s3c8kff0', '', '\x7b226964223a2274725f303668643132703737787a68393566347737733363386b666630222c2266726f6d5f6163636f756e745f6964223a22616363745f7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7978626b6367222c22746f5f6163636f756e745f6964223a22616363745f303668643132703468787672733274717165706d717179396163222c22616d6f756e74223a2232392e3939222c2263757272656e6379223a22555344222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30352e3633313938385a227d0a', NULL, 0, false, NULL, ''),
	('abroad', 'us-lost', 'POST /v1/payments', '\xcbd1eb0701c25fde1bb46ec5c370d3742b0315420bf72f3aa64cdaea04ba8586', 1, 'req_06hd12p7awzdz38j', '2027-01-01 09:18:05.65636+00', '2027-01-08 09:18:05.726288+00', 201, 'application/json', '/v1/payments/pay_06hd12p7axz9zawc38rrt35exw', '', '\x7b226964223a227061795f303668643132703761787a397a61776333387272743335657877222c226163636f756e745f6964223a22616363745f30366864313270346e78797973656571793172357132706a3638222c226f726465725f6964223a6e756c6c2c22616d6f756e74223a2239302e3030222c22616d6f756e745f726566756e646564223a22302e3030222c22616d6f756e745f61646a7573746564223a22302e3030222c2263757272656e6379223a22555344222c2273706c697473223a5b5d2c22737461747573223a22737563636565646564222c22726561736f6e223a6e756c6c2c226d657373616765223a6e756c6c2c2270726f7669646572223a2273616e64626f78222c2270726f76696465725f6964223a2273625f6b6e696f737377376b6b34707677376f37336435337373646167222c226e6578745f616374696f6e223a6e756c6c2c22657870697265735f6174223a6e756c6c2c22637573746f6d6572223a6e756c6c2c226f66665f73657373696f6e223a66616c73652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30352e3635363135385a227d0a', 'pay_06hd12p7axz9zawc38rrt35exw', 1, false, NULL, ''),
	('abroad', 'us-spend-again', 'POST /v1/transfers', '\x8aabfa1f507827698da1c826753b7e475ec5a79e0cdf221b515fe7c3b93a5aae', 1, 'req_06hd12p7m4d105ej', '2027-01-01 09:18:05.731845+00', '2027-01-03 09:18:05.731845+00', 201, 'application/json', '/v1/transfers/tr_06hd12p7m9rahejzqk6hckzr2w', '', '\x7b226964223a2274725f30366864313270376d39726168656a7a716b3668636b7a723277222c2266726f6d5f6163636f756e745f6964223a22616363745f30366864313270346e78797973656571793172357132706a3638222c22746f5f6163636f756e745f6964223a22616363745f303668643132703468787672733274717165706d717179396163222c22616d6f756e74223a2239302e3030222c2263757272656e6379223a22555344222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30352e3733303034335a227d0a', NULL, 0, false, NULL, ''),
	('market', 'bank', 'POST /v1/accounts', '\x6dea152e23eac94d4540bcc2fe3d14fa6baad03dded80d07d10d4eae63a32669', 1, 'req_06hd12p94dzf3vhk', '2027-01-01 09:18:06.122646+00', '2027-01-02 09:18:06.137744+00', 201, 'application/json', '/v1/accounts/acct_06hd12p959z7f9134k7cw7kq98', '', '\x7b226964223a22616363745f303668643132703935397a3766393133346b376377376b713938222c226b696e64223a227374616e64617264222c226e616d65223a2242616e6b222c2263757272656e6379223a22494452222c2262616c616e6365223a22302e3030222c22617661696c61626c65223a22302e3030222c22616c6c6f775f6e65676174697665223a747275652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3132323232315a227d0a', NULL, 0, false, NULL, ''),
	('market', 'fees', 'POST /v1/accounts', '\x16cf3c03ec38ba69c637007ec2f0cf04b46c14d21f7dd8d3cdfe3e3f1774f8df', 1, 'req_06hd12p99fwrdp54', '2027-01-01 09:18:06.156696+00', '2027-01-02 09:18:06.15797+00', 201, 'application/json', '/v1/accounts/acct_06hd12p99hzkze3sk1drye08tr', '', '\x7b226964223a22616363745f303668643132703939687a6b7a6533736b316472796530387472222c226b696e64223a227374616e64617264222c226e616d65223a2246656573222c2263757272656e6379223a22494452222c2262616c616e6365223a22302e3030222c22617661696c61626c65223a22302e3030222c22616c6c6f775f6e65676174697665223a66616c73652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3135363436325a227d0a', NULL, 0, false, NULL, ''),
	('market', 'wallet', 'POST /v1/accounts', '\x0fde70e8cd95650ac25b405755816c0e2e90dbcbfa83da038cc0da184fc97b13', 1, 'req_06hd12p9afgx9fdp', '2027-01-01 09:18:06.164419+00', '2027-01-02 09:18:06.174036+00', 201, 'application/json', '/v1/accounts/acct_06hd12p9axxy71raz0xj0hayhc', '', '\x7b226964223a22616363745f303668643132703961787879373172617a30786a306861796863222c226b696e64223a227374616e64617264222c226e616d65223a22446f6d706574205c224179755c22203cc3a93e20e8b2a1e5b883222c2263757272656e6379223a22494452222c2262616c616e6365223a22302e3030222c22617661696c61626c65223a22302e3030222c22616c6c6f775f6e65676174697665223a66616c73652c227265666572656e6365223a2277616c6c6574222c226d65746164617461223a7b2274696572223a22676f6c64222c22c3a9223a22c3bc227d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3136343230345a227d0a', NULL, 0, false, NULL, ''),
	('market', 'ani', 'POST /v1/accounts', '\x8755f1461c02e4571fca558f4a3a416c155a62197efcb85bed4fd6a6a0d80df2', 1, 'req_06hd12p9eadcvkf1', '2027-01-01 09:18:06.195133+00', '2027-01-02 09:18:06.196301+00', 201, 'application/json', '/v1/accounts/acct_06hd12p9edty3accs8c6nmg97w', '', '\x7b226964223a22616363745f30366864313270396564747933616363733863366e6d67393777222c226b696e64223a227374616e64617264222c226e616d65223a22416e69222c2263757272656e6379223a22494452222c2262616c616e6365223a22302e3030222c22617661696c61626c65223a22302e3030222c22616c6c6f775f6e65676174697665223a66616c73652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3139343930365a227d0a', NULL, 0, false, NULL, ''),
	('market', 'budi', 'POST /v1/accounts', '\x7e0e0648c75fbed715659f663d8907a1b58d9692e7ba87648cc578645a3dda06', 1, 'req_06hd12p9f6h9v9ny', '2027-01-01 09:18:06.201934+00', '2027-01-02 09:18:06.20306+00', 201, 'application/json', '/v1/accounts/acct_06hd12p9f9skq5t9cmxefz72a4', '', '\x7b226964223a22616363745f30366864313270396639736b71357439636d7865667a37326134222c226b696e64223a227374616e64617264222c226e616d65223a2242756469222c2263757272656e6379223a22494452222c2262616c616e6365223a22302e3030222c22617661696c61626c65223a22302e3030222c22616c6c6f775f6e65676174697665223a66616c73652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3230313732365a227d0a', NULL, 0, false, NULL, ''),
	('market', 'payout-reply-lost', 'POST /v1/payouts', '\x74d25ef9d2cd4274a4e2099ec72bed3e8549738806289e20d5a9c8ebafac60b8', 1, 'req_06hd12s7fgn2nd05', '2027-01-01 09:18:30.275381+00', NULL, NULL, '', '', '', '\x', 'po_06hd12s7fnran0av2c0ekdy7q0', 1, true, '2027-01-01 09:18:33.324679+00', ''),
	('market', 'citra', 'POST /v1/accounts', '\x0aabb9d47cdc67962d4a1b56667ee062199ac47fcb8f364cac3537e46894c9a1', 1, 'req_06hd12p9h3s2cjk6', '2027-01-01 09:18:06.217026+00', '2027-01-02 09:18:06.219986+00', 201, 'application/json', '/v1/accounts/acct_06hd12p9h5t25cmhgxf83jyp34', '', '\x7b226964223a22616363745f30366864313270396835743235636d6867786638336a79703334222c226b696e64223a227374616e64617264222c226e616d65223a224369747261222c2263757272656e6379223a22494452222c2262616c616e6365223a22302e3030222c22617661696c61626c65223a22302e3030222c22616c6c6f775f6e65676174697665223a66616c73652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3231363739315a227d0a', NULL, 0, false, NULL, ''),
	('market', 'eka', 'POST /v1/accounts', '\x9b637860a2e45000b6440233902e6e167ee9b2d13c4218404939fd208e077678', 1, 'req_06hd12p9j2nav678', '2027-01-01 09:18:06.224814+00', '2027-01-02 09:18:06.225983+00', 201, 'application/json', '/v1/accounts/acct_06hd12p9j5rfqd84s0581yb6cc', '', '\x7b226964223a22616363745f30366864313270396a3572667164383473303538317962366363222c226b696e64223a227374616e64617264222c226e616d65223a22456b61222c2263757272656e6379223a22494452222c2262616c616e6365223a22302e3030222c22617661696c61626c65223a22302e3030222c22616c6c6f775f6e65676174697665223a66616c73652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3232343633325a227d0a', NULL, 0, false, NULL, ''),
	('market', 'fund', 'POST /v1/transfers', '\xf91b1e14c1c5e28c9688465bece27ea0e27b3e242d006d5da7257385f6b57662', 1, 'req_06hd12p9jhjn4mj2', '2027-01-01 09:18:06.228992+00', '2027-01-03 09:18:06.228992+00', 201, 'application/json', '/v1/transfers/tr_06hd12p9jhw7hcgvztgwn19rvc', '', '\x7b226964223a2274725f30366864313270396a687737686367767a7467776e3139727663222c2266726f6d5f6163636f756e745f6964223a22616363745f303668643132703935397a3766393133346b376377376b713938222c22746f5f6163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c22616d6f756e74223a22353030303030302e3030222c2263757272656e6379223a22494452222c227265666572656e6365223a2266756e64222c226d65746164617461223a7b226e6f7465223a226f70656e696e67227d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3232383535355a227d0a', NULL, 0, false, NULL, ''),
	('market', 'too-much', 'POST /v1/transfers', '\xa127c124177174f005d22402b375b50dff1ccfc07dc21773861a3583d9a84c24', 1, 'req_06hd12p9navq0xnb', '2027-01-01 09:18:06.250744+00', '2027-01-03 09:18:06.252226+00', 422, 'application/problem+json', '', '', '\x7b2274797065223a2261626f75743a626c616e6b222c227469746c65223a22556e70726f6365737361626c6520456e74697479222c22737461747573223a3432322c2264657461696c223a22616d6f756e743a206163636f756e7420616363745f303668643132703961787879373172617a30786a30686179686320686173206f6e6c7920353030303030302e30302049445220617661696c61626c652e222c22636f6465223a22494e53554646494349454e545f46554e4453222c22726574727961626c65223a66616c73657d0a', NULL, 0, false, NULL, ''),
	('market', 'fund-again', 'POST /v1/transfers', '\xe4a307f74723710b4ecc48c93413dc3391c438e6684b0bbaa3f584744fbd24a6', 1, 'req_06hd12p9p89rw9wg', '2027-01-01 09:18:06.258688+00', '2027-01-03 09:18:06.259715+00', 422, 'application/problem+json', '', '', '\x7b2274797065223a2261626f75743a626c616e6b222c227469746c65223a22556e70726f6365737361626c6520456e74697479222c22737461747573223a3432322c2264657461696c223a227265666572656e63653a2069742077617320616c7265616479207573656420666f722074725f30366864313270396a687737686367767a7467776e31397276632e205468617420726571756573742061736b656420666f72207468652073616d65207468696e672c20736f207468657265206973206e6f206e65656420746f2073656e642074686973206f6e6520616761696e2e222c22636f6465223a224455504c49434154455f5245464552454e4345222c22726574727961626c65223a66616c73652c226578697374696e675f6964223a2274725f30366864313270396a687737686367767a7467776e3139727663222c226d617463686573223a747275657d0a', NULL, 0, false, NULL, ''),
	('market', 'unknown', 'POST /v1/transfers', '\xc9377f1969de6342a8c221ebfe2df6fc6fd666355e778aa8060acc84870ec022', 1, 'req_06hd12p9q8a23wby', '2027-01-01 09:18:06.267345+00', '2027-01-03 09:18:06.270906+00', 404, 'application/problem+json', '', '', '\x7b2274797065223a2261626f75743a626c616e6b222c227469746c65223a224e6f7420466f756e64222c22737461747573223a3430342c2264657461696c223a22746f5f6163636f756e745f69643a206e6f206163636f756e74206861732074686520696420616363745f303668643132703971317764766465626e3961616a783378686d2e222c22636f6465223a224e4f545f464f554e44222c22726574727961626c65223a66616c73657d0a', NULL, 0, false, NULL, ''),
	('market', 'sale', 'POST /v1/transactions', '\x567d5b944a44f9304070d3bf6eee9d86917df87491dd5acfb5eb72537003c7e7', 1, 'req_06hd12p9s4cw7t3w', '2027-01-01 09:18:06.282941+00', '2027-01-03 09:18:06.292027+00', 201, 'application/json', '/v1/transactions/txn_06hd12p9s5tex2cecvmnsn8cgw', '', '\x7b226964223a2274786e5f3036686431327039733574657832636563766d6e736e38636777222c227472616e7366657273223a5b7b226964223a2274725f30366864313270397335746e7632616a3237746b306a72377072222c2266726f6d5f6163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c22746f5f6163636f756e745f6964223a22616363745f30366864313270396564747933616363733863366e6d67393777222c22616d6f756e74223a22313235302e3530222c2263757272656e6379223a22494452222c227472616e73616374696f6e5f6964223a2274786e5f3036686431327039733574657832636563766d6e736e38636777222c227265666572656e6365223a2273616c652d31222c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3238313332335a227d2c7b226964223a2274725f30366864313270397335747731616e647830796e6b6635336b67222c2266726f6d5f6163636f756e745f6964223a22616363745f30366864313270396564747933616363733863366e6d67393777222c22746f5f6163636f756e745f6964223a22616363745f303668643132703939687a6b7a6533736b316472796530387472222c22616d6f756e74223a22313235302e3530222c2263757272656e6379223a22494452222c227472616e73616374696f6e5f6964223a2274786e5f3036686431327039733574657832636563766d6e736e38636777222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3238313332335a227d5d2c227265766572736573223a6e756c6c2c227265666572656e6365223a2273616c65222c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3238313332335a227d0a', NULL, 0, false, NULL, ''),
	('market', 'sale-refused', 'POST /v1/transactions', '\x3d823b9e5e9f98c870d8bf12392f97a012c5c81f6ce76f4ecae50a5880cbcf80', 1, 'req_06hd12p9vbxw2n0h', '2027-01-01 09:18:06.298666+00', '2027-01-03 09:18:06.305134+00', 422, 'application/problem+json', '', '', '\x7b2274797065223a2261626f75743a626c616e6b222c227469746c65223a22556e70726f6365737361626c6520456e74697479222c22737461747573223a3432322c2264657461696c223a227472616e73666572735b315d2e616d6f756e743a206163636f756e7420616363745f30366864313270396564747933616363733863366e6d6739377720686173206f6e6c792031302e30302049445220617661696c61626c652e222c22636f6465223a22494e53554646494349454e545f46554e4453222c22726574727961626c65223a66616c73652c22696e646578223a317d0a', NULL, 0, false, NULL, ''),
	('market', 'mistake', 'POST /v1/transactions', '\x1cf45aba1100a392c114da691057549a2bc1dbd8c19d0987a803e3db29b60001', 1, 'req_06hd12p9wwwjgvg3', '2027-01-01 09:18:06.315671+00', '2027-01-03 09:18:06.318034+00', 201, 'application/json', '/v1/transactions/txn_06hd12p9x1r054jty2b9s0n5hg', '', '\x7b226964223a2274786e5f30366864313270397831723035346a747932623973306e356867222c227472616e7366657273223a5b7b226964223a2274725f3036686431327039783172367634343561713277766667336d72222c2266726f6d5f6163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c22746f5f6163636f756e745f6964223a22616363745f303668643132703939687a6b7a6533736b316472796530387472222c22616d6f756e74223a223730302e3030222c2263757272656e6379223a22494452222c227472616e73616374696f6e5f6964223a2274786e5f30366864313270397831723035346a747932623973306e356867222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3331323030315a227d2c7b226964223a2274725f3036686431327039783172627630673472726264646864367163222c2266726f6d5f6163636f756e745f6964223a22616363745f303668643132703939687a6b7a6533736b316472796530387472222c22746f5f6163636f756e745f6964223a22616363745f303668643132703935397a3766393133346b376377376b713938222c22616d6f756e74223a223330302e3030222c2263757272656e6379223a22494452222c227472616e73616374696f6e5f6964223a2274786e5f30366864313270397831723035346a747932623973306e356867222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3331323030315a227d5d2c227265766572736573223a6e756c6c2c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3331323030315a227d0a', NULL, 0, false, NULL, ''),
	('market', 'order-open', 'POST /v1/orders', '\x6712ab47161f6ef0a360b3673b56e522f1bf6f9bf4baa6737209a158cc353609', 1, 'req_06hd12pbnx6vqqmp', '2027-01-01 09:18:06.769115+00', '2027-01-02 09:18:06.769115+00', 201, 'application/json', '/v1/orders/ord_06hd12pbp1rnv4w5vswhgqe5nc', '', '\x7b226964223a226f72645f30366864313270627031726e7634773576737768677165356e63222c22737461747573223a226f70656e222c2263757272656e6379223a22494452222c22746f74616c223a2239353030302e3030222c226974656d73223a5b7b22736b75223a2241222c227175616e74697479223a322c22756e69745f7072696365223a2235303030302e3030227d2c7b22736b75223a22444953434f554e54222c227175616e74697479223a312c22756e69745f7072696365223a222d353030302e3030227d5d2c227265666572656e6365223a22636172742d31222c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3736383039305a227d0a', NULL, 0, false, NULL, ''),
	('market', 'add-items', 'PATCH /v1/orders/:id', '\xec8044ac0a19bf242e9a97587c72bed3167a0ce39199fe119d16c835a93a6ca8', 1, 'req_06hd12pbsc2czywz', '2027-01-01 09:18:06.807103+00', '2027-01-02 09:18:06.825557+00', 200, 'application/json', '', '', '\x7b226964223a226f72645f30366864313270627031726e7634773576737768677165356e63222c22737461747573223a226f70656e222c2263757272656e6379223a22494452222c22746f74616c223a223130323030302e3030222c226974656d73223a5b7b22736b75223a2241222c227175616e74697479223a322c22756e69745f7072696365223a2235303030302e3030227d2c7b22736b75223a22444953434f554e54222c227175616e74697479223a312c22756e69745f7072696365223a222d353030302e3030227d2c7b22736b75223a2242222c227175616e74697479223a312c22756e69745f7072696365223a22373030302e3030227d5d2c227265666572656e6365223a22636172742d31222c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3736383039305a227d0a', NULL, 0, false, NULL, ''),
	('market', 'order-cancelled', 'POST /v1/orders', '\xfa74153b87e66d384cd60d139c04f3001267ecff5fd2ea71a6c41c02a74b6c9d', 1, 'req_06hd12pc0g94nnqq', '2027-01-01 09:18:06.856101+00', '2027-01-02 09:18:06.856101+00', 201, 'application/json', '/v1/orders/ord_06hd12pc0hxbv252dvrdgp6jtw', '', '\x7b226964223a226f72645f30366864313270633068786276323532647672646770366a7477222c22737461747573223a226f70656e222c2263757272656e6379223a22494452222c22746f74616c223a22313030302e3030222c226974656d73223a5b7b22736b75223a2241222c227175616e74697479223a312c22756e69745f7072696365223a22313030302e3030227d5d2c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3835323730345a227d0a', NULL, 0, false, NULL, ''),
	('market', 'order-paid', 'POST /v1/orders', '\x6979657ca918469329a070ddb2c2ed8e16cac0ddf4d9fbb0afe3437da4fdfab2', 1, 'req_06hd12pc8z0e08r6', '2027-01-01 09:18:06.920334+00', '2027-01-02 09:18:06.920334+00', 201, 'application/json', '/v1/orders/ord_06hd12pc8xzfzeftbyhp2wwktg', '', '\x7b226964223a226f72645f303668643132706338787a667a656674627968703277776b7467222c22737461747573223a226f70656e222c2263757272656e6379223a22494452222c22746f74616c223a223330303730302e3030222c226974656d73223a5b7b22736b75223a2241222c227175616e74697479223a312c22756e69745f7072696365223a223330303730302e3030227d5d2c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3931393938335a227d0a', NULL, 0, false, NULL, ''),
	('market', 'declined', 'POST /v1/payments', '\x5238b68ab54432b9141f46225d1c1009472b283097ba89af359421f8c47c7115', 1, 'req_06hd12pcbcwgq8jn', '2027-01-01 09:18:06.940451+00', '2027-01-08 09:18:07.044485+00', 402, 'application/problem+json', '/v1/payments/pay_06hd12pcbhr7b3n7rn7ht0x6a8', '', '\x7b2274797065223a2261626f75743a626c616e6b222c227469746c65223a225061796d656e74205265717569726564222c22737461747573223a3430322c2264657461696c223a225468652070726f7669646572206465636c696e65642069742c20616e64206e6f206d6f6e6579206d6f7665642e20497420736179733a20546865206361726420776173206465636c696e65642e222c22636f6465223a225041594d454e545f4445434c494e4544222c22726574727961626c65223a66616c73652c227061796d656e745f6964223a227061795f30366864313270636268723762336e37726e3768743078366138227d0a', 'pay_06hd12pcbhr7b3n7rn7ht0x6a8', 1, false, NULL, ''),
	('market', 'refund-reply-lost', 'POST /v1/refunds', '\xb08b8e7b88f0865dc044216bcbcf63843ada506184f7a35dbccee1511f809d3d', 1, 'req_06hd12s7f9wyzxch', '2027-01-01 09:18:30.283829+00', NULL, NULL, '', '', '', '\x', 're_06hd12s7g9zc7d64r57tv28zsr', 1, true, '2027-01-01 09:18:33.328389+00', ''),
	('market', 'undo-mistake', 'POST /v1/reversals', '\xe32a9440d85b9020fe48c11cf258f14cbd90ba2e29666e5a4eafcb2b34620686', 1, 'req_06hd12p9yhnvw56x', '2027-01-01 09:18:06.325067+00', '2027-01-03 09:18:06.339934+00', 201, 'application/json', '/v1/transactions/txn_06hd12p9yntdq240zdsr8ygtfc', '', '\x7b226964223a2274786e5f3036686431327039796e7464713234307a647372387967746663222c227472616e7366657273223a5b7b226964223a2274725f3036686431327039797876763534347232626d33326677363334222c2266726f6d5f6163636f756e745f6964223a22616363745f303668643132703935397a3766393133346b376377376b713938222c22746f5f6163636f756e745f6964223a22616363745f303668643132703939687a6b7a6533736b316472796530387472222c22616d6f756e74223a223330302e3030222c2263757272656e6379223a22494452222c227472616e73616374696f6e5f6964223a2274786e5f3036686431327039796e7464713234307a647372387967746663222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3333343039315a227d2c7b226964223a2274725f30366864313270397978776273396e6a616a707436327a657a77222c2266726f6d5f6163636f756e745f6964223a22616363745f303668643132703939687a6b7a6533736b316472796530387472222c22746f5f6163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c22616d6f756e74223a223730302e3030222c2263757272656e6379223a22494452222c227472616e73616374696f6e5f6964223a2274786e5f3036686431327039796e7464713234307a647372387967746663222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3333343039315a227d5d2c227265766572736573223a2274786e5f30366864313270397831723035346a747932623973306e356867222c227265666572656e6365223a22756e646f222c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3332343835315a227d0a', NULL, 0, false, NULL, ''),
	('market', 'undo-again', 'POST /v1/reversals', '\x22076f71354526f9fa74c6ae0daf9f2e2c5c919adea60b439b749b960e6ea5fa', 1, 'req_06hd12pa0mfj7xqt', '2027-01-01 09:18:06.341892+00', '2027-01-03 09:18:06.347705+00', 422, 'application/problem+json', '', '', '\x7b2274797065223a2261626f75743a626c616e6b222c227469746c65223a22556e70726f6365737361626c6520456e74697479222c22737461747573223a3432322c2264657461696c223a2249742c206f72206f6e65206f6620697473207472616e73666572732c2077617320616c7265616479207265766572736564206279207472616e73616374696f6e2074786e5f3036686431327039796e7464713234307a6473723879677466632e222c22636f6465223a22414c52454144595f5245564552534544222c22726574727961626c65223a66616c73652c226578697374696e675f6964223a2274786e5f3036686431327039796e7464713234307a647372387967746663227d0a', NULL, 0, false, NULL, ''),
	('market', 'tip', 'POST /v1/transfers', '\x31409271499e362a28420988845b96c1578683ef8984f7adec49a350a21f0599', 1, 'req_06hd12pa2x3k2ft3', '2027-01-01 09:18:06.368118+00', '2027-01-03 09:18:06.368118+00', 201, 'application/json', '/v1/transfers/tr_06hd12pa2xrzsa5cg5vg4ksch4', '', '\x7b226964223a2274725f30366864313270613278727a7361356367357667346b73636834222c2266726f6d5f6163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c22746f5f6163636f756e745f6964223a22616363745f303668643132703939687a6b7a6533736b316472796530387472222c22616d6f756e74223a223530302e3030222c2263757272656e6379223a22494452222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3335393133305a227d0a', NULL, 0, false, NULL, ''),
	('market', 'undo-tip', 'POST /v1/reversals', '\x6e13ff370de0f1713dd281289b6becedc698ef518898ef2f3aa13b22a24d8a70', 1, 'req_06hd12pa5r4kbtps', '2027-01-01 09:18:06.386802+00', '2027-01-03 09:18:06.481103+00', 201, 'application/json', '/v1/transactions/txn_06hd12pa6dskxaa2b0w83dvmew', '', '\x7b226964223a2274786e5f30366864313270613664736b78616132623077383364766d6577222c227472616e7366657273223a5b7b226964223a2274725f3036686431327061396873776e636363346d3963653563626b30222c2266726f6d5f6163636f756e745f6964223a22616363745f303668643132703939687a6b7a6533736b316472796530387472222c22746f5f6163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c22616d6f756e74223a223530302e3030222c2263757272656e6379223a22494452222c227472616e73616374696f6e5f6964223a2274786e5f30366864313270613664736b78616132623077383364766d6577222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3431353132315a227d5d2c227265766572736573223a2274725f30366864313270613278727a7361356367357667346b73636834222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3338353133345a227d0a', NULL, 0, false, NULL, ''),
	('market', 'hold-open', 'POST /v1/holds', '\xad8b600982871aedecea03b94291b881065b3630082066ed8937ce5c898b936d', 1, 'req_06hd12pan23dqdf6', '2027-01-01 09:18:06.508023+00', '2027-01-03 09:18:06.508023+00', 201, 'application/json', '/v1/holds/hold_06hd12pan1ys9an067ad9gzsvr', '', '\x7b226964223a22686f6c645f30366864313270616e31797339616e303637616439677a737672222c22737461747573223a2268656c64222c2266726f6d5f6163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c22746f5f6163636f756e745f6964223a22616363745f303668643132703935397a3766393133346b376377376b713938222c22616d6f756e74223a2234303030302e3030222c22616d6f756e745f6361707475726564223a22302e3030222c2263757272656e6379223a22494452222c227472616e73616374696f6e5f6964223a6e756c6c2c22657870697265735f6174223a6e756c6c2c227265666572656e6365223a226465706f736974222c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3530343839305a227d0a', NULL, 0, false, NULL, ''),
	('market', 'hold-for-a-week', 'POST /v1/holds', '\x97f49cb888350b798402952e09ddfb210b40d3883b84aae35ae20cdc4b0fcfb2', 1, 'req_06hd12pas3dtkq5t', '2027-01-01 09:18:06.536966+00', '2027-01-03 09:18:06.536966+00', 201, 'application/json', '/v1/holds/hold_06hd12pas1vzvbq6ptttvdchrw', '', '\x7b226964223a22686f6c645f30366864313270617331767a7662713670747474766463687277222c22737461747573223a2268656c64222c2266726f6d5f6163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c22746f5f6163636f756e745f6964223a22616363745f303668643132703935397a3766393133346b376377376b713938222c22616d6f756e74223a2233303030302e3030222c22616d6f756e745f6361707475726564223a22302e3030222c2263757272656e6379223a22494452222c227472616e73616374696f6e5f6964223a6e756c6c2c22657870697265735f6174223a22323032372d30312d30385430393a31383a30362e3533353939375a222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3533363532335a227d0a', NULL, 0, false, NULL, ''),
	('market', 'hold-captured', 'POST /v1/holds', '\x39ec12e555ab15c6e1580f16cbefcc320479ab46ca5c1fd8d28ba89f60ad4f0d', 1, 'req_06hd12pavemwvgzf', '2027-01-01 09:18:06.559938+00', '2027-01-03 09:18:06.559938+00', 201, 'application/json', '/v1/holds/hold_06hd12pavdzdvahaxe9mh3g9nc', '', '\x7b226964223a22686f6c645f303668643132706176647a64766168617865396d683367396e63222c22737461747573223a2268656c64222c2266726f6d5f6163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c22746f5f6163636f756e745f6964223a22616363745f303668643132703935397a3766393133346b376377376b713938222c22616d6f756e74223a2232303030302e3030222c22616d6f756e745f6361707475726564223a22302e3030222c2263757272656e6379223a22494452222c227472616e73616374696f6e5f6964223a6e756c6c2c22657870697265735f6174223a6e756c6c2c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3535353937345a227d0a', NULL, 0, false, NULL, ''),
	('market', 'capture', 'POST /v1/holds/:id/capture', '\x0fecfd29d3d280b4fd38ce7b5fb5c25918053df00b1186d61b1c4230bf1ba613', 1, 'req_06hd12pb01va9rj1', '2027-01-01 09:18:06.60843+00', '2027-01-03 09:18:06.639368+00', 200, 'application/json', '', '', '\x7b226964223a22686f6c645f303668643132706176647a64766168617865396d683367396e63222c22737461747573223a226361707475726564222c2266726f6d5f6163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c22746f5f6163636f756e745f6964223a22616363745f303668643132703935397a3766393133346b376377376b713938222c22616d6f756e74223a2232303030302e3030222c22616d6f756e745f6361707475726564223a2231353030302e3030222c2263757272656e6379223a22494452222c227472616e73616374696f6e5f6964223a2274786e5f30366864313270623239796a7a3064366335646870316b6b6467222c22657870697265735f6174223a6e756c6c2c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3535353937345a227d0a', NULL, 0, false, NULL, ''),
	('market', 'void-too-late', 'POST /v1/holds/:id/void', '\xf21027c3526e7843f293e843e56647235c39ca48a9b7dab4f9927a389604943a', 1, 'req_06hd12pb82jvcg39', '2027-01-01 09:18:06.657264+00', '2027-01-03 09:18:06.663597+00', 422, 'application/problem+json', '', '', '\x7b2274797065223a2261626f75743a626c616e6b222c227469746c65223a22556e70726f6365737361626c6520456e74697479222c22737461747573223a3432322c2264657461696c223a2269643a20686f6c6420686f6c645f303668643132706176647a64766168617865396d683367396e632069732063617074757265642c20616e64206120686f6c6420656e6473206f6e6c79206f6e63652e222c22636f6465223a22484f4c445f4e4f545f4f50454e222c22726574727961626c65223a66616c73657d0a', NULL, 0, false, NULL, ''),
	('market', 'hold-voided', 'POST /v1/holds', '\x248e9f33ffd4d178a478216a731df86180107c18c1c711d95e88a8bc987bd80a', 1, 'req_06hd12pb9tz86jyx', '2027-01-01 09:18:06.671485+00', '2027-01-03 09:18:06.671485+00', 201, 'application/json', '/v1/holds/hold_06hd12pb9xrcsekhdwcrst368w', '', '\x7b226964223a22686f6c645f30366864313270623978726373656b6864776372737433363877222c22737461747573223a2268656c64222c2266726f6d5f6163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c22746f5f6163636f756e745f6964223a22616363745f303668643132703935397a3766393133346b376377376b713938222c22616d6f756e74223a2231303030302e3030222c22616d6f756e745f6361707475726564223a22302e3030222c2263757272656e6379223a22494452222c227472616e73616374696f6e5f6964223a6e756c6c2c22657870697265735f6174223a6e756c6c2c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3637313035325a227d0a', NULL, 0, false, NULL, ''),
	('market', 'void', 'POST /v1/holds/:id/void', '\x9803da0082d59ffb7c6421151b8a507fd599379837f99327bb291e2ceb1e352d', 1, 'req_06hd12pbc72j7v7p', '2027-01-01 09:18:06.69053+00', '2027-01-03 09:18:06.696257+00', 200, 'application/json', '', '', '\x7b226964223a22686f6c645f30366864313270623978726373656b6864776372737433363877222c22737461747573223a22766f69646564222c2266726f6d5f6163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c22746f5f6163636f756e745f6964223a22616363745f303668643132703935397a3766393133346b376377376b713938222c22616d6f756e74223a2231303030302e3030222c22616d6f756e745f6361707475726564223a22302e3030222c2263757272656e6379223a22494452222c227472616e73616374696f6e5f6964223a6e756c6c2c22657870697265735f6174223a6e756c6c2c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3637313035325a227d0a', NULL, 0, false, NULL, ''),
	('market', 'hold-expired', 'POST /v1/holds', '\xc4d12d5c1cae3f756d54d99a756d6b5f9abf5f36fa53c3636dd13d9ba4513f60', 1, 'req_06hd12pbjfa5kb41', '2027-01-01 09:18:06.74392+00', '2027-01-03 09:18:06.74392+00', 201, 'application/json', '/v1/holds/hold_06hd12pbjhraqftp84hmcavyqm', '', '\x7b226964223a22686f6c645f30366864313270626a687261716674703834686d63617679716d222c22737461747573223a2268656c64222c2266726f6d5f6163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c22746f5f6163636f756e745f6964223a22616363745f303668643132703935397a3766393133346b376377376b713938222c22616d6f756e74223a22353030302e3030222c22616d6f756e745f6361707475726564223a22302e3030222c2263757272656e6379223a22494452222c227472616e73616374696f6e5f6964223a6e756c6c2c22657870697265735f6174223a22323032372d30312d30315430393a31383a30372e3733323131395a222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30362e3734303034345a227d0a', NULL, 0, false, NULL, ''),
	('market', 'split', 'POST /v1/payments', '\x927a806577fe577dfd2b814b20b651ae3f1bccfe6d182654bdee3e8db9b58442', 1, 'req_06hd12pct0pz8qa4', '2027-01-01 09:18:07.067917+00', '2027-01-08 09:18:07.181015+00', 201, 'application/json', '/v1/payments/pay_06hd12pct1sq505as12kjctghm', '', '\x7b226964223a227061795f303668643132706374317371353035617331326b6a637467686d222c226163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c226f726465725f6964223a226f72645f303668643132706338787a667a656674627968703277776b7467222c22616d6f756e74223a223330303730302e3030222c22616d6f756e745f726566756e646564223a22302e3030222c22616d6f756e745f61646a7573746564223a22302e3030222c2263757272656e6379223a22494452222c2273706c697473223a5b7b226163636f756e745f6964223a22616363745f303668643132703939687a6b7a6533736b316472796530387472222c22616d6f756e74223a2231393534362e3030227d5d2c22737461747573223a22737563636565646564222c22726561736f6e223a6e756c6c2c226d657373616765223a6e756c6c2c2270726f7669646572223a2273616e64626f78222c2270726f76696465725f6964223a2273625f6a32706d716b666f73656d326d6f7033736f6a736f64796f6162222c226e6578745f616374696f6e223a6e756c6c2c22657870697265735f6174223a6e756c6c2c22637573746f6d6572223a226375735f37222c226f66665f73657373696f6e223a747275652c227265666572656e6365223a22696e766f6963652d31222c226d65746164617461223a7b2263617274223a2232227d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30372e3036373637345a227d0a', 'pay_06hd12pct1sq505as12kjctghm', 1, false, NULL, ''),
	('market', 'refund-with-cents', 'POST /v1/refunds', '\xf44adf7f22746c5f518e1e6f9adb54a743e3901e1fac5ad2119a4aba784f066b', 1, 'req_06hd12pdaxrt6y89', '2027-01-01 09:18:07.207419+00', '2027-01-08 09:18:07.320765+00', 201, 'application/json', '/v1/refunds/re_06hd12pdcswrscm7y4ctb0x80c', '', '\x7b226964223a2272655f30366864313270646373777273636d3779346374623078383063222c227061796d656e745f6964223a227061795f303668643132706374317371353035617331326b6a637467686d222c22616d6f756e74223a2239393930302e3030222c2263757272656e6379223a22494452222c2273706c697473223a5b7b226163636f756e745f6964223a22616363745f303668643132703939687a6b7a6533736b316472796530387472222c22616d6f756e74223a22363439332e3637227d5d2c2273686f727466616c6c73223a5b5d2c226f726967696e223a22617069222c22737461747573223a22737563636565646564222c22726561736f6e223a6e756c6c2c226d657373616765223a6e756c6c2c2270726f7669646572223a2273616e64626f78222c2270726f76696465725f6964223a2273625f79783534776a6b6678787a6c793432756377727877663762736c222c227265666572656e6365223a2272657475726e2d31222c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30372e3230373234325a227d0a', 're_06hd12pdcswrscm7y4ctb0x80c', 1, false, NULL, ''),
	('market', 'refund-too-much', 'POST /v1/refunds', '\x55834f5b503fb41c66b8f0379f8cd123f4e40ec087b9609c56d4988617942292', 1, 'req_06hd12pdyd50k4sj', '2027-01-01 09:18:07.378391+00', '2027-01-08 09:18:07.396884+00', 422, 'application/problem+json', '', '', '\x7b2274797065223a2261626f75743a626c616e6b222c227469746c65223a22556e70726f6365737361626c6520456e74697479222c22737461747573223a3432322c2264657461696c223a22616d6f756e743a207061796d656e74207061795f303668643132706374317371353035617331326b6a637467686d20686173203230303830302e303020494452206c65667420746f20726566756e642e222c22636f6465223a22524546554e445f455843454544535f5041594d454e54222c22726574727961626c65223a66616c73657d0a', NULL, 0, false, NULL, ''),
	('market', 'refunded', 'POST /v1/payments', '\x3267d5602f53ea57e43b1b573a746eb60a7a39e5f7fdc84bdadb9428f71f3ee5', 1, 'req_06hd12pe5xpht6ma', '2027-01-01 09:18:07.408454+00', '2027-01-08 09:18:07.433573+00', 201, 'application/json', '/v1/payments/pay_06hd12pe61r5b2v63s3n9x788g', '', '\x7b226964223a227061795f303668643132706536317235623276363373336e397837383867222c226163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c226f726465725f6964223a6e756c6c2c22616d6f756e74223a2232353030302e3030222c22616d6f756e745f726566756e646564223a22302e3030222c22616d6f756e745f61646a7573746564223a22302e3030222c2263757272656e6379223a22494452222c2273706c697473223a5b5d2c22737461747573223a22737563636565646564222c22726561736f6e223a6e756c6c2c226d657373616765223a6e756c6c2c2270726f7669646572223a2273616e64626f78222c2270726f76696465725f6964223a2273625f77767737326f366d7863326d6933716f756b6e6b78726e36746d222c226e6578745f616374696f6e223a6e756c6c2c22657870697265735f6174223a6e756c6c2c22637573746f6d6572223a6e756c6c2c226f66665f73657373696f6e223a66616c73652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30372e3430383232335a227d0a', 'pay_06hd12pe61r5b2v63s3n9x788g', 1, false, NULL, ''),
	('market', 'refund-returned', 'POST /v1/refunds', '\x438e70a6fd5024e4421f6b2d931169f6575e03d95b0c67ddf52994074dcb22c1', 1, 'req_06hd12pea9f0tkdp', '2027-01-01 09:18:07.475426+00', '2027-01-08 09:18:07.545962+00', 201, 'application/json', '/v1/refunds/re_06hd12peedrgv30a48bp2haay8', '', '\x7b226964223a2272655f3036686431327065656472677633306134386270326861617938222c227061796d656e745f6964223a227061795f303668643132706536317235623276363373336e397837383867222c22616d6f756e74223a2232353030302e3030222c2263757272656e6379223a22494452222c2273706c697473223a5b5d2c2273686f727466616c6c73223a5b5d2c226f726967696e223a22617069222c22737461747573223a22737563636565646564222c22726561736f6e223a6e756c6c2c226d657373616765223a6e756c6c2c2270726f7669646572223a2273616e64626f78222c2270726f76696465725f6964223a2273625f6c64676e377a6e666763706563327537757974666e766f676d72222c227265666572656e6365223a2272657475726e2d32222c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30372e3437353238335a227d0a', 're_06hd12peedrgv30a48bp2haay8', 1, false, NULL, ''),
	('market', 'cancelled', 'POST /v1/payments', '\x4f693b455bb5c6f0bd245e0da79ecda129459a4b6e690175a0f12e2117f97916', 1, 'req_06hd12pfeg33nwwb', '2027-01-01 09:18:07.732852+00', '2027-01-08 09:18:07.820148+00', 201, 'application/json', '/v1/payments/pay_06hd12pfehvyz7d6azeprw2wvw', '', '\x7b226964223a227061795f3036686431327066656876797a376436617a6570727732777677222c226163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c226f726465725f6964223a6e756c6c2c22616d6f756e74223a2231313030302e3030222c22616d6f756e745f726566756e646564223a22302e3030222c22616d6f756e745f61646a7573746564223a22302e3030222c2263757272656e6379223a22494452222c2273706c697473223a5b5d2c22737461747573223a2270656e64696e67222c22726561736f6e223a6e756c6c2c226d657373616765223a6e756c6c2c2270726f7669646572223a2273616e64626f78222c2270726f76696465725f6964223a2273625f776e717a6e70656472766563693665636e69346e376b6f766d35222c226e6578745f616374696f6e223a7b2274797065223a2277616974227d2c22657870697265735f6174223a22323032372d30312d30325430393a31383a30372e3831313734385a222c22637573746f6d6572223a6e756c6c2c226f66665f73657373696f6e223a66616c73652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30372e3733323636395a227d0a', 'pay_06hd12pfehvyz7d6azeprw2wvw', 1, false, NULL, ''),
	('market', 'cancel', 'POST /v1/payments/:id/cancel', '\x58c1b92de2f6334ac350fdab6a17f66ba577122eab7590e0c175d9ea3d2a868b', 1, 'req_06hd12pftjh3wbkx', '2027-01-01 09:18:07.82891+00', '2027-01-08 09:18:07.929716+00', 200, 'application/json', '', '', '\x7b226964223a227061795f3036686431327066656876797a376436617a6570727732777677222c226163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c226f726465725f6964223a6e756c6c2c22616d6f756e74223a2231313030302e3030222c22616d6f756e745f726566756e646564223a22302e3030222c22616d6f756e745f61646a7573746564223a22302e3030222c2263757272656e6379223a22494452222c2273706c697473223a5b5d2c22737461747573223a226661696c6564222c22726561736f6e223a2263616e63656c6c6564222c226d657373616765223a6e756c6c2c2270726f7669646572223a2273616e64626f78222c2270726f76696465725f6964223a2273625f776e717a6e70656472766563693665636e69346e376b6f766d35222c226e6578745f616374696f6e223a6e756c6c2c22657870697265735f6174223a6e756c6c2c22637573746f6d6572223a6e756c6c2c226f66665f73657373696f6e223a66616c73652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30372e3733323636395a227d0a', 'pay_06hd12pfehvyz7d6azeprw2wvw/01a2d08a-cfd5-76f9-ba78-3659cbd44f99', 1, false, NULL, ''),
	('market', 'payout-declined', 'POST /v1/payouts', '\x8e17209691b76aecf4d1c1d1f47ad937dbef3ca5f2cf5d6764312e2a92b778a3', 1, 'req_06hd12pg9d6qgwpj', '2027-01-01 09:18:07.949789+00', '2027-01-08 09:18:08.017552+00', 402, 'application/problem+json', '/v1/payouts/po_06hd12pg9hrtb4shpe77nxq1x4', '', '\x7b2274797065223a2261626f75743a626c616e6b222c227469746c65223a225061796d656e74205265717569726564222c22737461747573223a3430322c2264657461696c223a225468652070726f7669646572206465636c696e65642069742c20616e64206e6f206d6f6e6579206d6f7665642e20497420736179733a205468652062616e6b20686173206e6f2073756368206163636f756e742e222c22636f6465223a225041594f55545f4445434c494e4544222c22726574727961626c65223a66616c73652c227061796f75745f6964223a22706f5f30366864313270673968727462347368706537376e7871317834227d0a', 'po_06hd12pg9hrtb4shpe77nxq1x4', 1, false, NULL, ''),
	('market', 'payout-returned', 'POST /v1/payouts', '\x9e9685ba399b1753a77d70794bbf42110c785ea1124b2502cb745aaba50c3e0e', 1, 'req_06hd12pgkvdr2c7k', '2027-01-01 09:18:08.031844+00', '2027-01-08 09:18:08.077697+00', 201, 'application/json', '/v1/payouts/po_06hd12pgkstgqbht6swzdrc0sc', '', '\x7b226964223a22706f5f30366864313270676b737467716268743673777a647263307363222c226163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c22616d6f756e74223a2237353030302e3030222c2263757272656e6379223a22494452222c2264657374696e6174696f6e223a7b226368616e6e656c223a2249445f424341222c226163636f756e745f6e756d6265725f6c61737434223a226d5f6f6b222c22686f6c6465725f6e616d65223a225369746920526168617975227d2c22737461747573223a22737563636565646564222c22726561736f6e223a6e756c6c2c226d657373616765223a6e756c6c2c2270726f7669646572223a2273616e64626f78222c2270726f76696465725f6964223a2273625f7a747a3362646c706667796976616b37637676756132336a7733222c227265666572656e6365223a2273616c6172792d31222c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30382e3033313636345a227d0a', 'po_06hd12pgkstgqbht6swzdrc0sc', 1, false, NULL, ''),
	('market', 'payout-returned-again', 'POST /v1/payouts', '\x9e9685ba399b1753a77d70794bbf42110c785ea1124b2502cb745aaba50c3e0e', 1, 'req_06hd12phpxep77py', '2027-01-01 09:18:08.314024+00', '2027-01-08 09:18:08.331767+00', 422, 'application/problem+json', '', '', '\x7b2274797065223a2261626f75743a626c616e6b222c227469746c65223a22556e70726f6365737361626c6520456e74697479222c22737461747573223a3432322c2264657461696c223a227265666572656e63653a2069742077617320616c7265616479207573656420666f7220706f5f30366864313270676b737467716268743673777a6472633073632e205468617420726571756573742061736b656420666f72207468652073616d65207468696e672c20736f207468657265206973206e6f206e65656420746f2073656e642074686973206f6e6520616761696e2e222c22636f6465223a224455504c49434154455f5245464552454e4345222c22726574727961626c65223a66616c73652c226578697374696e675f6964223a22706f5f30366864313270676b737467716268743673777a647263307363222c226d617463686573223a747275657d0a', NULL, 0, false, NULL, ''),
	('market', 'ani-disputed', 'POST /v1/payments', '\x14f9594cc6f07932555121dfe4ea42dc71cfd9d0a8f30f8e0bc644ecc238797b', 1, 'req_06hd12phwa36qby1', '2027-01-01 09:18:08.354693+00', '2027-01-08 09:18:08.379273+00', 201, 'application/json', '/v1/payments/pay_06hd12phw9sr37yevs9rd2xwdc', '', '\x7b226964223a227061795f3036686431327068773973723337796576733972643278776463222c226163636f756e745f6964223a22616363745f30366864313270396564747933616363733863366e6d67393777222c226f726465725f6964223a6e756c6c2c22616d6f756e74223a22313030303030302e3030222c22616d6f756e745f726566756e646564223a22302e3030222c22616d6f756e745f61646a7573746564223a22302e3030222c2263757272656e6379223a22494452222c2273706c697473223a5b5d2c22737461747573223a22737563636565646564222c22726561736f6e223a6e756c6c2c226d657373616765223a6e756c6c2c2270726f7669646572223a2273616e64626f78222c2270726f76696465725f6964223a2273625f75626e666e6d6876357264616777327764327a76787a6c677575222c226e6578745f616374696f6e223a6e756c6c2c22657870697265735f6174223a6e756c6c2c22637573746f6d6572223a6e756c6c2c226f66665f73657373696f6e223a66616c73652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30382e3335343435375a227d0a', 'pay_06hd12phw9sr37yevs9rd2xwdc', 1, false, NULL, ''),
	('market', 'ani-repays', 'POST /v1/transfers', '\x4fb2ab6172993c595ff13253bea206f5dcf6685e24c24812c410bf1d35b820f4', 1, 'req_06hd12pms00yx948', '2027-01-01 09:18:09.097323+00', '2027-01-03 09:18:09.097323+00', 201, 'application/json', '/v1/transfers/tr_06hd12pms1y5x2tyffcas0c5hw', '', '\x7b226964223a2274725f303668643132706d733179357832747966666361733063356877222c2266726f6d5f6163636f756e745f6964223a22616363745f30366864313270396564747933616363733863366e6d67393777222c22746f5f6163636f756e745f6964223a22616363745f7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a797462346538222c22616d6f756e74223a22313030303030302e3030222c2263757272656e6379223a22494452222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30392e3039363831315a227d0a', NULL, 0, false, NULL, ''),
	('market', 'ani-withdraws', 'POST /v1/payouts', '\xf96e875d5a1246732741ecbbae49b23c643df62f9602eee5cecb8e8c9fbd5129', 1, 'req_06hd12phztat33gk', '2027-01-01 09:18:08.382537+00', '2027-01-08 09:18:08.401502+00', 201, 'application/json', '/v1/payouts/po_06hd12phzst7zc066mr59nyqsm', '', '\x7b226964223a22706f5f30366864313270687a7374377a633036366d7235396e7971736d222c226163636f756e745f6964223a22616363745f30366864313270396564747933616363733863366e6d67393777222c22616d6f756e74223a22313030303030302e3030222c2263757272656e6379223a22494452222c2264657374696e6174696f6e223a7b226368616e6e656c223a2249445f424341222c226163636f756e745f6e756d6265725f6c61737434223a226d5f6f6b222c22686f6c6465725f6e616d65223a225369746920526168617975227d2c22737461747573223a22737563636565646564222c22726561736f6e223a6e756c6c2c226d657373616765223a6e756c6c2c2270726f7669646572223a2273616e64626f78222c2270726f76696465725f6964223a2273625f787735726273326a707535686d63656d33776262796567706f67222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30382e3338323431315a227d0a', 'po_06hd12phzst7zc066mr59nyqsm', 1, false, NULL, ''),
	('market', 'budi-disputed', 'POST /v1/payments', '\x962aea56690aec0d983ef16841ef4a42099c48d437341e01540ee49e5f0eb6ce', 1, 'req_06hd12pjmk1947m7', '2027-01-01 09:18:08.551964+00', '2027-01-08 09:18:08.570471+00', 201, 'application/json', '/v1/payments/pay_06hd12pjmhy8d49sdz0tv24gsr', '', '\x7b226964223a227061795f303668643132706a6d68793864343973647a3074763234677372222c226163636f756e745f6964223a22616363745f30366864313270396639736b71357439636d7865667a37326134222c226f726465725f6964223a6e756c6c2c22616d6f756e74223a22323030303030302e3030222c22616d6f756e745f726566756e646564223a22302e3030222c22616d6f756e745f61646a7573746564223a22302e3030222c2263757272656e6379223a22494452222c2273706c697473223a5b7b226163636f756e745f6964223a22616363745f303668643132703939687a6b7a6533736b316472796530387472222c22616d6f756e74223a223130303030302e3030227d5d2c22737461747573223a22737563636565646564222c22726561736f6e223a6e756c6c2c226d657373616765223a6e756c6c2c2270726f7669646572223a2273616e64626f78222c2270726f76696465725f6964223a2273625f346e69616b373377357671326277687569637579713673327067222c226e6578745f616374696f6e223a6e756c6c2c22657870697265735f6174223a6e756c6c2c22637573746f6d6572223a6e756c6c2c226f66665f73657373696f6e223a66616c73652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30382e3535313731365a227d0a', 'pay_06hd12pjmhy8d49sdz0tv24gsr', 1, false, NULL, ''),
	('market', 'budi-spends', 'POST /v1/transfers', '\x3f5d1ef2abe09e1126979f311efabdd76d6133d795bab203b83daf22c5341ef9', 1, 'req_06hd12pjqwgdw674', '2027-01-01 09:18:08.579861+00', '2027-01-03 09:18:08.579861+00', 201, 'application/json', '/v1/transfers/tr_06hd12pjr5v0d9rx6y9dt7xcw8', '', '\x7b226964223a2274725f303668643132706a723576306439727836793964743778637738222c2266726f6d5f6163636f756e745f6964223a22616363745f30366864313270396639736b71357439636d7865667a37326134222c22746f5f6163636f756e745f6964223a22616363745f303668643132703935397a3766393133346b376377376b713938222c22616d6f756e74223a22313530303030302e3030222c2263757272656e6379223a22494452222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30382e3537373339355a227d0a', NULL, 0, false, NULL, ''),
	('market', 'citra-refunded', 'POST /v1/payments', '\x08193898892b83cb5ed1b8b5a78f4ae25bb41a195bd1e84cc9bb74e29c3bfca9', 1, 'req_06hd12pkgez0bnxq', '2027-01-01 09:18:08.772525+00', '2027-01-08 09:18:08.869623+00', 201, 'application/json', '/v1/payments/pay_06hd12pkghs1f34pd0z35pgg64', '', '\x7b226964223a227061795f303668643132706b676873316633347064307a33357067673634222c226163636f756e745f6964223a22616363745f30366864313270396835743235636d6867786638336a79703334222c226f726465725f6964223a6e756c6c2c22616d6f756e74223a223630303030302e3030222c22616d6f756e745f726566756e646564223a22302e3030222c22616d6f756e745f61646a7573746564223a22302e3030222c2263757272656e6379223a22494452222c2273706c697473223a5b5d2c22737461747573223a22737563636565646564222c22726561736f6e223a6e756c6c2c226d657373616765223a6e756c6c2c2270726f7669646572223a2273616e64626f78222c2270726f76696465725f6964223a2273625f6a327737376b68636d357a6361616e75776e616974356a36366e222c226e6578745f616374696f6e223a6e756c6c2c22657870697265735f6174223a6e756c6c2c22637573746f6d6572223a6e756c6c2c226f66665f73657373696f6e223a66616c73652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30382e3737323332375a227d0a', 'pay_06hd12pkghs1f34pd0z35pgg64', 1, false, NULL, ''),
	('market', 'citra-spends', 'POST /v1/transfers', '\x644c1154f180391be6019387e17bd71a0390c652665bf979683c0a11f5b1ac1a', 1, 'req_06hd12pkx7k3vrac', '2027-01-01 09:18:08.877054+00', '2027-01-03 09:18:08.877054+00', 201, 'application/json', '/v1/transfers/tr_06hd12pkx5t47chkbwckgan73m', '', '\x7b226964223a2274725f303668643132706b783574343763686b6277636b67616e37336d222c2266726f6d5f6163636f756e745f6964223a22616363745f30366864313270396835743235636d6867786638336a79703334222c22746f5f6163636f756e745f6964223a22616363745f303668643132703935397a3766393133346b376377376b713938222c22616d6f756e74223a223630303030302e3030222c2263757272656e6379223a22494452222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30382e3837333237395a227d0a', NULL, 0, false, NULL, ''),
	('market', 'citra-repays-some', 'POST /v1/transactions', '\x9a5e5312bc5a2d47fb620345fcfd9856af98b9d10a0d56d9af24ae14ab958cfa', 1, 'req_06hd12pmen185qn4', '2027-01-01 09:18:09.01952+00', '2027-01-03 09:18:09.034784+00', 201, 'application/json', '/v1/transactions/txn_06hd12pmesrjbczhve8hezzr38', '', '\x7b226964223a2274786e5f303668643132706d6573726a62637a6876653868657a7a723338222c227472616e7366657273223a5b7b226964223a2274725f303668643132706d65737271683272666d6b6b73383961773863222c2266726f6d5f6163636f756e745f6964223a22616363745f303668643132703935397a3766393133346b376377376b713938222c22746f5f6163636f756e745f6964223a22616363745f30366864313270396835743235636d6867786638336a79703334222c22616d6f756e74223a223130303030302e3030222c2263757272656e6379223a22494452222c227472616e73616374696f6e5f6964223a2274786e5f303668643132706d6573726a62637a6876653868657a7a723338222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30392e3031343037355a227d2c7b226964223a2274725f303668643132706d65737277626638663573706679337038316d222c2266726f6d5f6163636f756e745f6964223a22616363745f30366864313270396835743235636d6867786638336a79703334222c22746f5f6163636f756e745f6964223a22616363745f7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a797462346538222c22616d6f756e74223a223130303030302e3030222c2263757272656e6379223a22494452222c227472616e73616374696f6e5f6964223a2274786e5f303668643132706d6573726a62637a6876653868657a7a723338222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30392e3031343037355a227d5d2c227265766572736573223a6e756c6c2c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30392e3031343037355a227d0a', NULL, 0, false, NULL, ''),
	('market', 'ani-earns', 'POST /v1/transfers', '\xafb962049e2b10a61ccb6f15897a99cf1eddb0407fa09efcdab1468e191ae73c', 1, 'req_06hd12pmjh2xxezy', '2027-01-01 09:18:09.04659+00', '2027-01-03 09:18:09.04659+00', 201, 'application/json', '/v1/transfers/tr_06hd12pmjhstzaf673msrz6k94', '', '\x7b226964223a2274725f303668643132706d6a6873747a61663637336d73727a366b3934222c2266726f6d5f6163636f756e745f6964223a22616363745f303668643132703935397a3766393133346b376377376b713938222c22746f5f6163636f756e745f6964223a22616363745f30366864313270396564747933616363733863366e6d67393777222c22616d6f756e74223a22313030303030302e3030222c2263757272656e6379223a22494452222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30392e3034343234315a227d0a', NULL, 0, false, NULL, ''),
	('market', 'payout-needs-review', 'POST /v1/payouts', '\x78adc575ad5147271c78d0ac577cc9ef52aa9ef7acc62c549482f83e9ca6b7d7', 1, 'req_06hd12q8meqem9v3', '2027-01-01 09:18:14.180682+00', NULL, NULL, '', '', '', '\x', 'po_06hd12q8mhs4k6s6vp18deng60', 5, false, NULL, ''),
	('market', 'resolved', 'POST /v1/payments', '\x069b44e88a5f9c9b9b8f96743a430b7edff711e103bf09677bb2030115350463', 1, 'req_06hd12q9v0p83qj3', '2027-01-01 09:18:14.488681+00', '2027-01-08 09:18:23.855382+00', 402, 'application/problem+json', '/v1/payments/pay_06hd12q9v1t37dk9kd8v25b6p4', '', '\x7b2274797065223a2261626f75743a626c616e6b222c227469746c65223a225061796d656e74205265717569726564222c22737461747573223a3430322c2264657461696c223a22416e206f70657261746f7220666f756e642074686174206974206d6f766564206e6f206d6f6e65792e222c22636f6465223a225041594d454e545f4445434c494e4544222c22726574727961626c65223a66616c73652c227061796d656e745f6964223a227061795f30366864313271397631743337646b396b643876323562367034227d0a', 'pay_06hd12q9v1t37dk9kd8v25b6p4', 5, false, NULL, ''),
	('market', 'succeeded-and-returned', 'POST /v1/payments', '\x9b768cc6c1512ebd4616220a400dc73972a9b33ceb9f9acbc6a5f6a15795abc1', 1, 'req_06hd12q9amx4f3pe', '2027-01-01 09:18:14.358089+00', '2027-01-08 09:18:24.138385+00', 201, 'application/json', '/v1/payments/pay_06hd12q9anwgzc50686bbgkk2w', '', '\x7b226964223a227061795f3036686431327139616e77677a6335303638366262676b6b3277222c226163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c226f726465725f6964223a6e756c6c2c22616d6f756e74223a2232323030302e3030222c22616d6f756e745f726566756e646564223a22302e3030222c22616d6f756e745f61646a7573746564223a222d32323030302e3030222c2263757272656e6379223a22494452222c2273706c697473223a5b5d2c22737461747573223a22737563636565646564222c22726561736f6e223a6e756c6c2c226d657373616765223a6e756c6c2c2270726f7669646572223a2273616e64626f78222c2270726f76696465725f6964223a2273625f6d78367a663468747772766c6478786d6c367365367574786b37222c226e6578745f616374696f6e223a6e756c6c2c22657870697265735f6174223a6e756c6c2c22637573746f6d6572223a6e756c6c2c226f66665f73657373696f6e223a66616c73652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a31342e3335373834385a227d0a', 'pay_06hd12q9anwgzc50686bbgkk2w', 5, false, NULL, ''),
	('market', 'eka-reversed', 'POST /v1/payments', '\x89e952e99fa7815b4bd708b8b1c29468806745a5dd6f7307ebb2451755f66f92', 1, 'req_06hd12pnk05sk4ep', '2027-01-01 09:18:09.324281+00', '2027-01-08 09:18:09.428486+00', 201, 'application/json', '/v1/payments/pay_06hd12pnndybvagv4ph3tfxnag', '', '\x7b226964223a227061795f303668643132706e6e64796276616776347068337466786e6167222c226163636f756e745f6964223a22616363745f30366864313270396a3572667164383473303538317962366363222c226f726465725f6964223a6e756c6c2c22616d6f756e74223a2238303030302e3030222c22616d6f756e745f726566756e646564223a22302e3030222c22616d6f756e745f61646a7573746564223a22302e3030222c2263757272656e6379223a22494452222c2273706c697473223a5b5d2c22737461747573223a22737563636565646564222c22726561736f6e223a6e756c6c2c226d657373616765223a6e756c6c2c2270726f7669646572223a2273616e64626f78222c2270726f76696465725f6964223a2273625f79676b6e35376d36677376616b68693473376e726264766a6c76222c226e6578745f616374696f6e223a6e756c6c2c22657870697265735f6174223a6e756c6c2c22637573746f6d6572223a6e756c6c2c226f66665f73657373696f6e223a66616c73652c227265666572656e6365223a22696e766f6963652d34222c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30392e3332343035385a227d0a', 'pay_06hd12pnndybvagv4ph3tfxnag', 1, false, NULL, ''),
	('market', 'eka-spends', 'POST /v1/transfers', '\x2ebc9c39ecae73a100355fec40b82bf6ede340c624f866a3fa421bd1e9224630', 1, 'req_06hd12pp5wgb4e0z', '2027-01-01 09:18:09.46393+00', '2027-01-03 09:18:09.46393+00', 201, 'application/json', '/v1/transfers/tr_06hd12pp5xwgf8s5dzhgvrd3sm', '', '\x7b226964223a2274725f30366864313270703578776766387335647a686776726433736d222c2266726f6d5f6163636f756e745f6964223a22616363745f30366864313270396a3572667164383473303538317962366363222c22746f5f6163636f756e745f6964223a22616363745f303668643132703935397a3766393133346b376377376b713938222c22616d6f756e74223a2238303030302e3030222c2263757272656e6379223a22494452222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a30392e3435353539325a227d0a', NULL, 0, false, NULL, ''),
	('market', 'waited', 'POST /v1/transfers', '\x6244c571a3351b4ab2df9c0ca1db9c700318d23884454660db9f2efdf4c6a2b6', 1, 'req_06hd12pw4287qr9d', '2027-01-01 09:18:13.132654+00', '2027-01-03 09:18:13.132654+00', 201, 'application/json', '/v1/transfers/tr_06hd12pw41vcnff66hv3a5v3k0', '', '\x7b226964223a2274725f3036686431327077343176636e66663636687633613576336b30222c2266726f6d5f6163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c22746f5f6163636f756e745f6964223a22616363745f303668643132703935397a3766393133346b376377376b713938222c22616d6f756e74223a223630302e3030222c2263757272656e6379223a22494452222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a31302e3937363434355a227d0a', NULL, 0, false, NULL, ''),
	('market', 'waited-too', 'POST /v1/payments', '\x98423650973a2ee10e96bdc45d16982c0a0509137faecb8f698366b6d56e65dc', 1, 'req_06hd12pw3x55cqr3', '2027-01-01 09:18:13.374948+00', '2027-01-08 09:18:13.42947+00', 201, 'application/json', '/v1/payments/pay_06hd12pw41rw18jrhy58en4fr0', '', '\x7b226964223a227061795f30366864313270773431727731386a7268793538656e34667230222c226163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c226f726465725f6964223a6e756c6c2c22616d6f756e74223a22363030302e3030222c22616d6f756e745f726566756e646564223a22302e3030222c22616d6f756e745f61646a7573746564223a22302e3030222c2263757272656e6379223a22494452222c2273706c697473223a5b5d2c22737461747573223a22737563636565646564222c22726561736f6e223a6e756c6c2c226d657373616765223a6e756c6c2c2270726f7669646572223a2273616e64626f78222c2270726f76696465725f6964223a2273625f63696677657775646473766c73627a657977716f713263687364222c226e6578745f616374696f6e223a6e756c6c2c22657870697265735f6174223a6e756c6c2c22637573746f6d6572223a6e756c6c2c226f66665f73657373696f6e223a66616c73652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a31332e3337343831355a227d0a', 'pay_06hd12pw41rw18jrhy58en4fr0', 1, false, NULL, ''),
	('market', 'overtook', 'POST /v1/transfers', '\xbd9640d37c5ab3f7601b811bb2da5a3b265786b80b038381ae5d9ff2eb39191b', 1, 'req_06hd12q17sv308dk', '2027-01-01 09:18:12.292185+00', '2027-01-03 09:18:12.292185+00', 201, 'application/json', '/v1/transfers/tr_06hd12q17sw6dcn7ztab7ab0r4', '', '\x7b226964223a2274725f30366864313271313773773664636e377a746162376162307234222c2266726f6d5f6163636f756e745f6964223a22616363745f303668643132703935397a3766393133346b376377376b713938222c22746f5f6163636f756e745f6964223a22616363745f303668643132703939687a6b7a6533736b316472796530387472222c22616d6f756e74223a2235302e3030222c2263757272656e6379223a22494452222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a31322e3238363535305a227d0a', NULL, 0, false, NULL, ''),
	('market', 'endpoint', 'POST /v1/webhook-endpoints', '\x475dd85ab15efe8217e9d8b5ce5fc5d881af175ddf421fdbe617cba9aa0b1df0', 1, 'req_06hd12rjtgbcnrdb', '2027-01-01 09:18:25.009448+00', '2027-01-02 09:18:25.078479+00', 201, 'application/json', '/v1/webhook-endpoints/we_06hd12rjvxt890frk4c52jregm', '', '\x7b226964223a2277655f303668643132726a76787438393066726b346335326a7265676d222c2275726c223a22687474703a2f2f3132372e302e302e313a33393034372f74656e616e74222c226576656e745f7479706573223a5b227061796d656e742e2a222c227472616e736665722e63726561746564225d2c22737461747573223a22656e61626c6564222c2264697361626c65645f726561736f6e223a6e756c6c2c226661696c696e675f73696e6365223a6e756c6c2c226c6173745f6572726f72223a6e756c6c2c22736563726574223a2277687365635f4b6c7861665571715a656b3475316b554156307847367279414f6469656d665962752f7a3155526b4d6a733d222c227265666572656e6365223a22657270222c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a32352e3030373636365a227d0a', NULL, 0, false, NULL, ''),
	('market', 'delivered', 'POST /v1/transfers', '\xc4f99869d9129695076e130e880e5f8a7999ae4825e3b8aa29d820b426aa9b96', 1, 'req_06hd12rk9dbzvdd1', '2027-01-01 09:18:25.102049+00', '2027-01-03 09:18:25.102049+00', 201, 'application/json', '/v1/transfers/tr_06hd12rk9hs19ctrxn3dn1mb4g', '', '\x7b226964223a2274725f303668643132726b3968733139637472786e33646e316d623467222c2266726f6d5f6163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c22746f5f6163636f756e745f6964223a22616363745f303668643132703935397a3766393133346b376377376b713938222c22616d6f756e74223a2237302e3030222c2263757272656e6379223a22494452222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a32352e3130303133365a227d0a', NULL, 0, false, NULL, ''),
	('market', 'undelivered', 'POST /v1/transfers', '\x79551a5c315a0975966bfb21713def912b1ad6d649c8877f9bcee8d7d557038b', 1, 'req_06hd12rn308gnhz8', '2027-01-01 09:18:25.564028+00', '2027-01-03 09:18:25.564028+00', 201, 'application/json', '/v1/transfers/tr_06hd12rn31y8921hrew3by27pg', '', '\x7b226964223a2274725f303668643132726e333179383932316872657733627932377067222c2266726f6d5f6163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c22746f5f6163636f756e745f6964223a22616363745f303668643132703935397a3766393133346b376377376b713938222c22616d6f756e74223a2238302e3030222c2263757272656e6379223a22494452222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a32352e3536303832305a227d0a', NULL, 0, false, NULL, ''),
	('market', 'disable', 'PATCH /v1/webhook-endpoints/:id', '\xba037b4877fe7707ed71b19cb02316f7bcedc9834225b5586a741ee86655dd66', 1, 'req_06hd12rq6td4twdc', '2027-01-01 09:18:26.103276+00', '2027-01-02 09:18:26.128484+00', 200, 'application/json', '', '', '\x7b226964223a2277655f303668643132726a76787438393066726b346335326a7265676d222c2275726c223a22687474703a2f2f3132372e302e302e313a33393034372f74656e616e74222c226576656e745f7479706573223a5b227061796d656e742e2a222c227472616e736665722e63726561746564225d2c22737461747573223a2264697361626c6564222c2264697361626c65645f726561736f6e223a22726571756573746564222c226661696c696e675f73696e6365223a22323032372d30312d30315430393a31383a32352e3931383536375a222c226c6173745f6572726f72223a2274686520656e64706f696e7420616e73776572656420353030222c227265666572656e6365223a22657270222c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a32352e3030373636365a227d0a', NULL, 0, false, NULL, ''),
	('market', 'waits-for-payer', 'POST /v1/payments', '\x1399e8fa69e82efa7f60079dce94319b463dbce231f99ff267e08ec9a76415bf', 1, 'req_06hd12s31recvagg', '2027-01-01 09:18:29.137154+00', '2027-01-08 09:18:29.266997+00', 201, 'application/json', '/v1/payments/pay_06hd12s31xwx9dvphh79f2vg60', '', '\x7b226964223a227061795f3036686431327333317877783964767068683739663276673630222c226163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c226f726465725f6964223a6e756c6c2c22616d6f756e74223a2233313030302e3030222c22616d6f756e745f726566756e646564223a22302e3030222c22616d6f756e745f61646a7573746564223a22302e3030222c2263757272656e6379223a22494452222c2273706c697473223a5b5d2c22737461747573223a2270656e64696e67222c22726561736f6e223a6e756c6c2c226d657373616765223a6e756c6c2c2270726f7669646572223a2273616e64626f78222c2270726f76696465725f6964223a2273625f6d37776c6279336c6573367a7379726e62366367683371726367222c226e6578745f616374696f6e223a7b2262616e6b223a22626361222c226e756d626572223a223830373730303030303030303031222c2274797065223a227669727475616c5f6163636f756e74227d2c22657870697265735f6174223a22323032372d30312d30325430393a31383a32392e3235333231385a222c22637573746f6d6572223a6e756c6c2c226f66665f73657373696f6e223a66616c73652c227265666572656e6365223a22696e766f6963652d32222c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a32392e3133363935335a227d0a', 'pay_06hd12s31xwx9dvphh79f2vg60', 1, false, NULL, ''),
	('market', 'being-cancelled', 'POST /v1/payments', '\xea10116ae4790109cfefb4fb78a0494a095de425f171fa50483dfc7a7b78d666', 1, 'req_06hd12s3mnz6p0wy', '2027-01-01 09:18:29.291122+00', '2027-01-08 09:18:29.38897+00', 201, 'application/json', '/v1/payments/pay_06hd12s3mnvhz45mbvmy3wja98', '', '\x7b226964223a227061795f30366864313273336d6e76687a34356d62766d7933776a613938222c226163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c226f726465725f6964223a6e756c6c2c22616d6f756e74223a2233323030302e3030222c22616d6f756e745f726566756e646564223a22302e3030222c22616d6f756e745f61646a7573746564223a22302e3030222c2263757272656e6379223a22494452222c2273706c697473223a5b5d2c22737461747573223a2270656e64696e67222c22726561736f6e223a6e756c6c2c226d657373616765223a6e756c6c2c2270726f7669646572223a2273616e64626f78222c2270726f76696465725f6964223a2273625f6376646d666f366569706b7673626e67666b323778627536626c222c226e6578745f616374696f6e223a7b2274797065223a2277616974227d2c22657870697265735f6174223a22323032372d30312d30325430393a31383a32392e3336373839345a222c22637573746f6d6572223a6e756c6c2c226f66665f73657373696f6e223a66616c73652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a32392e3239303637365a227d0a', 'pay_06hd12s3mnvhz45mbvmy3wja98', 1, false, NULL, ''),
	('market', 'order-paying', 'POST /v1/orders', '\x486f5e9e1ef3a50f4dccfbcaf702d49e8e66ee8391ee68f2e47d005a4f134bef', 1, 'req_06hd12s41vvq87n7', '2027-01-01 09:18:29.392141+00', '2027-01-02 09:18:29.392141+00', 201, 'application/json', '/v1/orders/ord_06hd12s41sydq5wbj4z5pfkj2c', '', '\x7b226964223a226f72645f303668643132733431737964713577626a347a3570666b6a3263222c22737461747573223a226f70656e222c2263757272656e6379223a22494452222c22746f74616c223a2234313030302e3030222c226974656d73223a5b7b22736b75223a2241222c227175616e74697479223a312c22756e69745f7072696365223a2234313030302e3030227d5d2c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a32392e3339303834335a227d0a', NULL, 0, false, NULL, ''),
	('market', 'being-refunded', 'POST /v1/payments', '\x54d40ec42479c76a8b43ecec5e1bb9d55e30298089bddf4570460d1ac7963494', 1, 'req_06hd12s44jbtfdyt', '2027-01-01 09:18:29.414219+00', '2027-01-08 09:18:29.471115+00', 201, 'application/json', '/v1/payments/pay_06hd12s44htq54cea4hx7yt1zc', '', '\x7b226964223a227061795f3036686431327334346874713534636561346878377974317a63222c226163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c226f726465725f6964223a6e756c6c2c22616d6f756e74223a223230303030302e3030222c22616d6f756e745f726566756e646564223a22302e3030222c22616d6f756e745f61646a7573746564223a22302e3030222c2263757272656e6379223a22494452222c2273706c697473223a5b7b226163636f756e745f6964223a22616363745f303668643132703939687a6b7a6533736b316472796530387472222c22616d6f756e74223a2232303030302e3030227d5d2c22737461747573223a22737563636565646564222c22726561736f6e223a6e756c6c2c226d657373616765223a6e756c6c2c2270726f7669646572223a2273616e64626f78222c2270726f76696465725f6964223a2273625f7135657533786677636a70636e6a327164366477766274346b63222c226e6578745f616374696f6e223a6e756c6c2c22657870697265735f6174223a6e756c6c2c22637573746f6d6572223a6e756c6c2c226f66665f73657373696f6e223a66616c73652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a32392e3431333939335a227d0a', 'pay_06hd12s44htq54cea4hx7yt1zc', 1, false, NULL, ''),
	('warehouse', 'json', 'POST /invoices/{month}', '\x21efa2cecedf8095d89669acf75a59665c365cb8c8c21e51310102c29a8460ff', 1, '', '2027-01-01 09:18:29.681413+00', '2027-01-02 09:18:29.696137+00', 201, 'text/plain', '/invoices/1', 'Etag=%22v1%22', '\x696e766f6963652031', NULL, 0, false, NULL, ''),
	('warehouse', 'form', 'POST /invoices/{month}', '\xaac9922d779ec48885cf5fb73637a0f149ca7e01e7899895c915d05f76d1653f', 1, '', '2027-01-01 09:18:29.698638+00', '2027-01-02 09:18:29.701263+00', 201, 'text/plain', '/invoices/2', 'Etag=%22v2%22', '\x696e766f6963652032', NULL, 0, false, NULL, ''),
	('warehouse', 'multipart', 'POST /invoices/{month}', '\xd9985419c248bc233bd04c456129f31f66a5f4c1ce5892766e42a2c048126f51', 1, '', '2027-01-01 09:18:29.704356+00', '2027-01-02 09:18:29.70478+00', 201, 'text/plain', '/invoices/3', 'Etag=%22v3%22', '\x696e766f6963652033', NULL, 0, false, NULL, ''),
	('warehouse', 'text', 'POST /invoices/{month}', '\x6eb5376b96ec1392058c2cf2093acb6f79edc9d99957c3ae7f332227384547b1', 1, '', '2027-01-01 09:18:29.706177+00', '2027-01-02 09:18:29.714937+00', 201, 'text/plain', '/invoices/4', 'Etag=%22v4%22', '\x696e766f6963652034', NULL, 0, false, NULL, ''),
	('warehouse', 'refused', 'POST /invoices/{month}', '\x78e81dac5ec188903847753fac167a898731e27b8ac17492cf5183be3acff0b2', 1, '', '2027-01-01 09:18:29.725729+00', '2027-01-02 09:18:29.735872+00', 409, 'text/plain', '', 'Etag=%22v5%22', '\x746865206d6f6e746820697320636c6f736564', NULL, 0, false, NULL, ''),
	('warehouse', 'echo', 'PUT /carts/:id', '\xf4503500287f446fa55b95ee9e1514a4a0a68e0221c962e08a1b915dcabfa71d', 1, '', '2027-01-01 09:18:29.750203+00', '2027-01-02 09:18:29.76388+00', 200, 'application/json', '', '', '\x7b2263617274223a367d0a', NULL, 0, false, NULL, ''),
	('warehouse', 'echo-host', 'POST /carts', '\xf09c3592519e61e7c4f6bfe5729264ba37a66b8687a84b31ac0a4c4fbe06d052', 1, '', '2027-01-01 09:18:29.77469+00', '2027-01-02 09:18:29.782269+00', 200, 'application/json', '', '', '\x7b2263617274223a377d0a', NULL, 0, false, NULL, ''),
	('warehouse', 'message-1', 'ship-order', '\x0000000000000000000000000000000000000000000000000000000000000000', 1, '', '2027-01-01 09:18:29.786929+00', '2027-01-02 09:18:29.792062+00', 204, '', '', '', '\x', NULL, 0, false, NULL, ''),
	('warehouse', 'holiday', 'POST /trips', '\x0631777f6ebb89eb1b80d4dc1b56f2fa301003fb01d062bc8c81b6bcf20caee0', 1, '', '2027-01-01 09:18:29.792787+00', NULL, NULL, '', '', '', '\x', 'trip-1', 2, true, '2027-01-01 09:18:32.815791+00', 'hotel'),
	('late', 'late-bank', 'POST /v1/accounts', '\x31997e6657e1ab587ba66b60bb70d42f03f093ebcfe8096bffe3861d922e565d', 1, 'req_06hd12s5tfh86ysz', '2027-01-01 09:18:29.844998+00', '2027-01-02 09:18:29.857903+00', 201, 'application/json', '/v1/accounts/acct_06hd12s5tnshn8v0941r9f7fnc', '', '\x7b226964223a22616363745f3036686431327335746e73686e38763039343172396637666e63222c226b696e64223a227374616e64617264222c226e616d65223a224c6174652d62616e6b222c2263757272656e6379223a22494452222c2262616c616e6365223a22302e3030222c22617661696c61626c65223a22302e3030222c22616c6c6f775f6e65676174697665223a747275652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a32392e3834343838355a227d0a', NULL, 0, false, NULL, ''),
	('late', 'late-wallet', 'POST /v1/accounts', '\xe45e2f09b44bc88ea741874f43e5c3550bd021bb3e363195405b67fefbef834c', 1, 'req_06hd12s60j3vtjgq', '2027-01-01 09:18:29.893858+00', '2027-01-02 09:18:29.913287+00', 201, 'application/json', '/v1/accounts/acct_06hd12s60stp74wvhkz6yg15nw', '', '\x7b226964223a22616363745f30366864313273363073747037347776686b7a36796731356e77222c226b696e64223a227374616e64617264222c226e616d65223a224c6174652d77616c6c6574222c2263757272656e6379223a22494452222c2262616c616e6365223a22302e3030222c22617661696c61626c65223a22302e3030222c22616c6c6f775f6e65676174697665223a66616c73652c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a32392e3839333233355a227d0a', NULL, 0, false, NULL, ''),
	('late', 'hold-due', 'POST /v1/holds', '\x776ca2b3b80140428a00413bc760296600e8ec16fc30d9cb42a06df2232d05f4', 1, 'req_06hd12s65d5k479z', '2027-01-01 09:18:29.943803+00', '2027-01-03 09:18:29.943803+00', 201, 'application/json', '/v1/holds/hold_06hd12s65hr8f622ddxx22yhg0', '', '\x7b226964223a22686f6c645f3036686431327336356872386636323264647878323279686730222c22737461747573223a2268656c64222c2266726f6d5f6163636f756e745f6964223a22616363745f3036686431327335746e73686e38763039343172396637666e63222c22746f5f6163636f756e745f6964223a22616363745f30366864313273363073747037347776686b7a36796731356e77222c22616d6f756e74223a22313030302e3030222c22616d6f756e745f6361707475726564223a22302e3030222c2263757272656e6379223a22494452222c227472616e73616374696f6e5f6964223a6e756c6c2c22657870697265735f6174223a22323032372d30312d30315430393a31383a33312e3431363336395a222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a32392e3933323033355a227d0a', NULL, 0, false, NULL, ''),
	('market', 'payout-pending', 'POST /v1/payouts', '\x8e36db088184c49a2d5b3a4c0d0c49f6c937ba5a679f96c179c3db10b4215f14', 1, 'req_06hd12s6bm23v5hp', '2027-01-01 09:18:29.98154+00', '2027-01-08 09:18:30.144106+00', 201, 'application/json', '/v1/payouts/po_06hd12s6bns8b4131x8hcvgfaw', '', '\x7b226964223a22706f5f3036686431327336626e73386234313331783868637667666177222c226163636f756e745f6964223a22616363745f303668643132703961787879373172617a30786a306861796863222c22616d6f756e74223a2233333030302e3030222c2263757272656e6379223a22494452222c2264657374696e6174696f6e223a7b226368616e6e656c223a2249445f424341222c226163636f756e745f6e756d6265725f6c61737434223a2264696e67222c22686f6c6465725f6e616d65223a225369746920526168617975227d2c22737461747573223a2270656e64696e67222c22726561736f6e223a6e756c6c2c226d657373616765223a6e756c6c2c2270726f7669646572223a2273616e64626f78222c2270726f76696465725f6964223a2273625f6d646b7a676d683764666a6d7a78627a716875743263376d6e34222c227265666572656e6365223a6e756c6c2c226d65746164617461223a7b7d2c22637265617465645f6174223a22323032372d30312d30315430393a31383a32392e3938313330325a227d0a', 'po_06hd12s6bns8b4131x8hcvgfaw', 1, false, NULL, ''),
	('market', 'cancel-unanswered', 'POST /v1/payments/:id/cancel', '\xee68bcf1a5228857d8580bb850707ecb94d09fca1751afa73c2604764c2be8dc', 1, 'req_06hd12s718wywt1m', '2027-01-01 09:18:30.155859+00', NULL, NULL, '', '', '', '\x', 'pay_06hd12s3mnvhz45mbvmy3wja98/01a2d08b-2723-792a-a1bf-0bb6d495b0bf', 1, false, '2027-01-01 09:18:30.715254+00', ''),
	('market', 'payment-reply-lost', 'POST /v1/payments', '\x061181a6da17fc157a2aa81a8a748f6a474051b575d50d05791ead74f255b59e', 1, 'req_06hd12s7bs6tw5jh', '2027-01-01 09:18:30.238783+00', NULL, NULL, '', '', '', '\x', 'pay_06hd12s7bssj766p588vtp55y0', 1, true, '2027-01-01 09:18:33.293007+00', ''),
	('market', 'refund-never-arrived', 'POST /v1/refunds', '\x06188535c6a933c85ae09d041c409515850f69d1197aed6ce3401fef549e65bb', 1, 'req_06hd12s7fwf7y8t3', '2027-01-01 09:18:30.327739+00', NULL, NULL, '', '', '', '\x', 're_06hd12s7h1raqahk9xvd3k6184', 1, true, '2027-01-01 09:18:33.39971+00', ''),
	('market', 'payout-never-arrived', 'POST /v1/payouts', '\xc8bca857ee7d7a02cb5071c50706c7ef56b788b6acd237eee352ef474974da91', 1, 'req_06hd12s7h93c6jna', '2027-01-01 09:18:30.337966+00', NULL, NULL, '', '', '', '\x', 'po_06hd12s7h9wav9e6k113xvv21m', 1, true, '2027-01-01 09:18:33.449885+00', ''),
	('market', 'payout-to-be-declined', 'POST /v1/payouts', '\xf775c381628e60958142f5bfaa3ce6ba7cc8c6290033f590a1aa233fd99f10fc', 1, 'req_06hd12s7kt6m9abj', '2027-01-01 09:18:30.337966+00', NULL, NULL, '', '', '', '\x', 'po_06hd12s7kszav85vmxs212xwk8', 1, true, '2027-01-01 09:18:33.450157+00', ''),
	('market', 'payment-never-arrived', 'POST /v1/payments', '\x2f89e847e5ea25882140ee6dcaa6dac916c83e13c34abb7eec698d00f883c641', 1, 'req_06hd12s7fb7d4ggy', '2027-01-01 09:18:30.330236+00', NULL, NULL, '', '', '', '\x', 'pay_06hd12s7f9y3hbxtrrge68rv3w', 1, true, '2027-01-01 09:18:33.48381+00', '');

INSERT INTO payments.accounts VALUES
	('01a2d08a-c4b3-7684-8592-c6b17aa51e48', 1200, 0, 0, 1, '2027-01-01 09:18:04.979059+00', false, false, 'abroad', 'JPY', 'Yen', NULL, '{}', '\xe0ca449589b67a58abdd776d51724cef08509d69121fdb137f1d785c91bf04c3', '2027-01-01 09:18:05.106702+00'),
	('ffffffff-ffff-ffff-ffff-ffffff4a5059', -1200, 0, 0, 1, '2027-01-01 09:18:04.984655+00', true, true, 'abroad', 'JPY', 'clearing', NULL, '{}', NULL, '2027-01-01 09:18:05.106702+00'),
	('01a2d08a-c97a-733b-9749-653ae7fce251', 0, 0, 0, 3, '2027-01-01 09:18:06.201726+00', false, false, 'market', 'IDR', 'Budi', NULL, '{}', '\x24263bfaefb124c488c2f5e63d1d30b418f51d0d6f5b380aa1956ec40ea57278', '2027-01-01 09:18:08.70609+00'),
	('01a2d08a-c94c-7f3f-b879-985b8f3808d6', 3535883, 870000, 100400, 17, '2027-01-01 09:18:06.156462+00', false, false, 'market', 'IDR', 'Fees', NULL, '{}', '\x9ca93831c6f31695b1d781de37e7c35f8c6fbdd43ff8fea408728ceb05db7137', '2027-01-01 09:18:29.470374+00'),
	('01a2d08a-c991-70fb-b504-c80a80f96663', 0, 0, 0, 2, '2027-01-01 09:18:06.224632+00', false, false, 'market', 'IDR', 'Eka', NULL, '{}', '\x29f9c5480b48b280db95b4fd92b131ca488b015e8e6a31560c6bc4219a40d804', '2027-01-01 09:18:09.471797+00'),
	('ffffffff-ffff-ffff-ffff-ffffff696472', -108000000, 0, 0, 7, '2027-01-01 09:18:08.481127+00', true, true, 'market', 'IDR', 'shortfall', NULL, '{}', NULL, '2027-01-01 09:18:09.624858+00'),
	('01a2d08b-25d5-731a-a360-490384bcefab', 0, 100000, 0, 0, '2027-01-01 09:18:29.844885+00', true, false, 'late', 'IDR', 'Late-bank', NULL, '{}', '\x4a8d520d9da75df9b76bfff17e2e21bb17f261e77779f604adca333c042339cd', NULL),
	('01a2d08a-c48f-778c-8b57-bbad4bdfc953', 11999, 0, 0, 4, '2027-01-01 09:18:04.941381+00', true, false, 'abroad', 'USD', 'Us-bank', NULL, '{}', '\x96c2b07b41d723c5281e0c702742acb2da7ca419c85f189793f5111b5279f414', '2027-01-01 09:18:05.735128+00'),
	('01a2d08a-c4af-7dec-b9d7-f0705b8ad232', 0, 0, 0, 4, '2027-01-01 09:18:04.975189+00', false, false, 'abroad', 'USD', 'Us-seller', NULL, '{}', '\x76be6772b1c90074851348ec1dd8e4517318a05d49ff667ccb7d6a55db5ce1cb', '2027-01-01 09:18:05.735128+00'),
	('ffffffff-ffff-ffff-ffff-ffffff555344', -10000, 0, 0, 5, '2027-01-01 09:18:05.117375+00', true, true, 'abroad', 'USD', 'clearing', NULL, '{}', NULL, '2027-01-01 09:18:05.985513+00'),
	('ffffffff-ffff-ffff-ffff-ffffff757364', -1999, 0, 0, 5, '2027-01-01 09:18:05.284028+00', true, true, 'abroad', 'USD', 'shortfall', NULL, '{}', NULL, '2027-01-01 09:18:05.985513+00'),
	('01a2d08b-2606-7563-939b-8cfe6f4025af', 0, 0, 100000, 0, '2027-01-01 09:18:29.893235+00', false, false, 'late', 'IDR', 'Late-wallet', NULL, '{}', '\x28f5af65c68eac1f1b862a9fc63621380e33240b405bb521dc59d0ac6c434fa7', NULL),
	('01a2d08a-c989-7422-b291-875e81cbd619', 0, 0, 0, 4, '2027-01-01 09:18:06.216791+00', false, false, 'market', 'IDR', 'Citra', NULL, '{}', '\xf53d6c67549567ebeee2405a052036eb8d88d7058290b8bd544afde5c2e39d42', '2027-01-01 09:18:09.021801+00'),
	('cf881eaa-4177-4fe2-bafe-b01602afbb3c', 0, 0, 0, 0, '2027-01-01 09:18:10.610949+00', false, false, 'market', 'IDR', 'Imported', 'random-id', '{}', NULL, NULL),
	('ffffffff-ffff-ffff-ffff-ffffff496472', 100000000, 0, 19200000, 3, '2027-01-01 09:18:07.949579+00', true, true, 'market', 'IDR', 'payout_clearing', NULL, '{}', NULL, '2027-01-01 09:18:08.400907+00'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 538174117, 34030400, 14500000, 25, '2027-01-01 09:18:06.164204+00', false, false, 'market', 'IDR', 'Dompet "Ayu" <é> 財布', 'wallet', '{"é": "ü", "tier": "gold"}', '\xe8d44050873dba865aa7c170ab4cce64d90839a34dcfd6cf71d14e0205443b1b', '2027-01-01 09:18:29.470374+00'),
	('01a2d08a-c973-75e1-a98c-ca186ad2093f', 0, 0, 0, 6, '2027-01-01 09:18:06.194906+00', false, false, 'market', 'IDR', 'Ani', NULL, '{}', '\x33dcc1a09b951976fcb010636d531d9fc7689968321123729bde92d05548fb4d', '2027-01-01 09:18:09.108633+00'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', -143180000, 14600000, 8700000, 24, '2027-01-01 09:18:06.940234+00', true, true, 'market', 'IDR', 'clearing', NULL, '{}', NULL, '2027-01-01 09:18:29.470374+00'),
	('01a2d08a-c92a-7e77-a423-24cece1e774a', -390530000, 0, 7000000, 13, '2027-01-01 09:18:06.122221+00', true, false, 'market', 'IDR', 'Bank', NULL, '{}', '\x4381dc2ab14285160c808659aee005d51255add7264b318d07c7417292c7442c', '2027-01-01 09:18:25.564759+00');

INSERT INTO payments.adjustments VALUES
	('abroad', '01a2d08a-c5f1-7c9f-a6ed-46d926cbe24c', 'dispute', '01a2d08a-c53d-7331-8c89-d178b5e47da5', NULL, NULL, '01a2d08a-c4af-7dec-b9d7-f0705b8ad232', -10000, 'USD', '{}', '{}', '{01a2d08a-c4af-7dec-b9d7-f0705b8ad232}', '{10000}', 'sb_jnalrgzsizphpvkffdwdtcfhvk', '2027-01-01 09:18:05.284028+00'),
	('abroad', '01a2d08a-c6d6-7ec4-a9fd-fb58c2e04ad8', 'dispute_won', '01a2d08a-c53d-7331-8c89-d178b5e47da5', NULL, NULL, '01a2d08a-c4af-7dec-b9d7-f0705b8ad232', 10000, 'USD', '{}', '{}', '{01a2d08a-c4af-7dec-b9d7-f0705b8ad232}', '{10000}', 'sb_jnalrgzsizphpvkffdwdtcfhvk', '2027-01-01 09:18:05.480475+00'),
	('abroad', '01a2d08a-c890-7ef5-9e49-8b07a8c6017a', 'dispute', '01a2d08a-c757-7e9f-ab8c-1a318d0caeef', NULL, NULL, '01a2d08a-c4af-7dec-b9d7-f0705b8ad232', -9000, 'USD', '{}', '{}', '{01a2d08a-c4af-7dec-b9d7-f0705b8ad232}', '{9000}', 'sb_3txchk5pepzxgvvjsseuvs6ohq', '2027-01-01 09:18:05.895807+00'),
	('market', '01a2d08a-cf40-729b-a844-63798697404d', 'refund_failed', '01a2d08a-ce30-7055-8b66-1e4754f4e844', '01a2d08a-ce73-710d-8c0a-221761454af2', NULL, '01a2d08a-c957-7be3-870a-f83b20455e8b', 2500000, 'IDR', '{}', '{}', '{}', '{}', 'sb_ldgn7znfgcpec2u7uytfnvogmr', '2027-01-01 09:18:07.678641+00'),
	('market', '01a2d08a-d145-746a-b322-4cf227aec318', 'payout_returned', NULL, NULL, '01a2d08a-d09e-750b-ae3a-3679f6e180cb', '01a2d08a-c957-7be3-870a-f83b20455e8b', 7500000, 'IDR', '{}', '{}', '{}', '{}', 'sb_ztz3bdlpfgyivak7cvvua23jw3', '2027-01-01 09:18:08.196036+00'),
	('market', '01a2d08a-d26b-7112-bf3c-0e6dd004bfeb', 'dispute', '01a2d08a-d1e2-7381-9fce-de53868bbc6b', NULL, NULL, '01a2d08a-c973-75e1-a98c-ca186ad2093f', -100000000, 'IDR', '{}', '{}', '{01a2d08a-c973-75e1-a98c-ca186ad2093f}', '{100000000}', 'sb_v3brk55kzp7jrpgj3aafkxrwgb', '2027-01-01 09:18:08.481127+00'),
	('market', '01a2d08a-d341-7991-963f-3176e5f01dd3', 'dispute', '01a2d08a-d2a4-7c86-9139-6fc1ad8890ce', NULL, NULL, '01a2d08a-c97a-733b-9749-653ae7fce251', -200000000, 'IDR', '{01a2d08a-c94c-7f3f-b879-985b8f3808d6}', '{10000000}', '{01a2d08a-c97a-733b-9749-653ae7fce251}', '{150000000}', 'sb_kkctevopltpwq5pflllcumid2e', '2027-01-01 09:18:08.700493+00'),
	('market', '01a2d08a-d56e-7578-baf5-c14b86fce59c', 'dispute_won', '01a2d08a-d1e2-7381-9fce-de53868bbc6b', NULL, NULL, '01a2d08a-c973-75e1-a98c-ca186ad2093f', 100000000, 'IDR', '{}', '{}', '{01a2d08a-c973-75e1-a98c-ca186ad2093f}', '{100000000}', 'sb_v3brk55kzp7jrpgj3aafkxrwgb', '2027-01-01 09:18:09.217536+00'),
	('market', '01a2d08a-d6ce-7b9d-a126-2707a1a0b815', 'reversal', '01a2d08a-d5ab-7cbd-aa1b-25a23d3fb554', NULL, NULL, '01a2d08a-c991-70fb-b504-c80a80f96663', -8000000, 'IDR', '{}', '{}', '{01a2d08a-c991-70fb-b504-c80a80f96663}', '{8000000}', 'sb_ygkn57m6gsvakhi4s7nrbdvjlv', '2027-01-01 09:18:09.587165+00'),
	('market', '01a2d08b-0f75-7818-8064-4233c8cd8682', 'reversal', '01a2d08a-e955-790f-b0a0-320cb5c27317', NULL, NULL, '01a2d08a-c957-7be3-870a-f83b20455e8b', -2200000, 'IDR', '{}', '{}', '{}', '{}', 'sb_mx6zf4htwrvldxxml6se6utxk7', '2027-01-01 09:18:24.019831+00');

INSERT INTO payments.api_keys VALUES
	('\x2611f0ad565e780f7ad44c02a1367d8fec2ca42d91f28fc5a12c30e245a0d5d4', 'market', '2027-01-01 09:18:03.165964+00', '2027-01-01 09:18:03.551453+00'),
	('\xd24168278e84dce33afd5978d1cebf41c7b5c255b3e3cf37c0256e4424fd8339', 'market', '2027-01-01 09:18:03.551453+00', '2027-01-01 10:18:03.864321+00'),
	('\xb702220502ce989735c239757b5c12be4f076f50e3db142c4c8cc5ad1ba88114', 'market', '2027-01-01 09:18:03.864321+00', NULL),
	('\x826cd92844530f67edaec44e66f664f4ca3678870df30183ff40f86874e6efe6', 'abroad', '2027-01-01 09:18:04.13904+00', NULL),
	('\x864bcb67019fe41f4d61fb5dbbcfe6d473e68b98a43c150fd0a502c130d98347', 'late', '2027-01-01 09:18:04.467919+00', NULL);

INSERT INTO payments.attempts VALUES
	('abroad', '01a2d08a-c4b8-77f9-a552-fbfebb9aeb13', 1, '2027-01-01 09:18:07.03265+00', 'succeeded', '', '2027-01-01 09:18:04.984655+00', '', false),
	('abroad', '01a2d08a-c53d-7331-8c89-d178b5e47da5', 1, '2027-01-01 09:18:07.128021+00', 'succeeded', '', '2027-01-01 09:18:05.117375+00', '', false),
	('abroad', '01a2d08a-c757-7e9f-ab8c-1a318d0caeef', 1, '2027-01-01 09:18:07.696982+00', 'succeeded', '', '2027-01-01 09:18:05.656158+00', '', false),
	('market', '01a2d08a-cc5c-7075-8ea7-c54f1d03a652', 1, '2027-01-01 09:18:08.991975+00', 'declined', 'The card was declined.', '2027-01-01 09:18:06.940234+00', '', false),
	('market', '01a2d08a-ccd0-7372-80aa-c8453933508d', 1, '2027-01-01 09:18:09.122854+00', 'succeeded', '', '2027-01-01 09:18:07.067674+00', '', false),
	('market', '01a2d08a-cd66-798c-b287-f119a583a803', 1, '2027-01-01 09:18:09.256115+00', 'succeeded', '', '2027-01-01 09:18:07.207242+00', '', false),
	('market', '01a2d08a-ce30-7055-8b66-1e4754f4e844', 1, '2027-01-01 09:18:09.415795+00', 'succeeded', '', '2027-01-01 09:18:07.408223+00', '', false),
	('market', '01a2d08a-ce73-710d-8c0a-221761454af2', 1, '2027-01-01 09:18:09.508363+00', 'succeeded', '', '2027-01-01 09:18:07.475283+00', '', false),
	('market', '01a2d08a-cf74-77ef-9da6-57dd6c705cdf', 1, '2027-01-01 09:18:09.73527+00', 'pending', '', '2027-01-01 09:18:07.732669+00', '', false),
	('market', '01a2d08a-d04c-71a5-9331-b38e7af6e1e9', 1, '2027-01-01 09:18:09.955765+00', 'declined', 'The bank has no such account.', '2027-01-01 09:18:07.949579+00', '', false),
	('market', '01a2d08a-d09e-750b-ae3a-3679f6e180cb', 1, '2027-01-01 09:18:10.043009+00', 'succeeded', '', '2027-01-01 09:18:08.031664+00', '', false),
	('market', '01a2d08a-d1e2-7381-9fce-de53868bbc6b', 1, '2027-01-01 09:18:10.363816+00', 'succeeded', '', '2027-01-01 09:18:08.354457+00', '', false),
	('market', '01a2d08a-d1fe-747f-b006-353054d7d7cd', 1, '2027-01-01 09:18:10.38782+00', 'succeeded', '', '2027-01-01 09:18:08.382411+00', '', false),
	('market', '01a2d08a-d2a4-7c86-9139-6fc1ad8890ce', 1, '2027-01-01 09:18:10.55987+00', 'succeeded', '', '2027-01-01 09:18:08.551716+00', '', false),
	('market', '01a2d08a-d384-7217-8c96-683e32da1031', 1, '2027-01-01 09:18:10.777183+00', 'succeeded', '', '2027-01-01 09:18:08.772327+00', '', false),
	('market', '01a2d08a-d5ab-7cbd-aa1b-25a23d3fb554', 1, '2027-01-01 09:18:11.372515+00', 'succeeded', '', '2027-01-01 09:18:09.324058+00', '', false),
	('market', '01a2d08a-dc20-71c0-a258-8f8a87548fc0', 1, '2027-01-01 09:18:15.391155+00', 'succeeded', '', '2027-01-01 09:18:13.374815+00', '', false),
	('market', '01a2d08a-e8a4-7249-9b26-dd8286bab030', 1, '2027-01-01 09:18:16.195099+00', 'unknown', 'Post "http://127.0.0.1:34105/payouts": EOF', '2027-01-01 09:18:14.180477+00', '', false),
	('market', '01a2d08a-e955-790f-b0a0-320cb5c27317', 1, '2027-01-01 09:18:16.383933+00', 'unknown', 'Post "http://127.0.0.1:34105/charges": EOF', '2027-01-01 09:18:14.357848+00', '', false),
	('market', '01a2d08a-e9d8-7433-b669-9b51b11566b1', 1, '2027-01-01 09:18:16.50392+00', 'unknown', 'Post "http://127.0.0.1:34105/charges": EOF', '2027-01-01 09:18:14.48843+00', '', false),
	('market', '01a2d08a-e9d8-7433-b669-9b51b11566b1', 2, '2027-01-01 09:18:16.987882+00', 'unknown', 'Post "http://127.0.0.1:34105/charges": EOF', '2027-01-01 09:18:14.98199+00', '', false),
	('market', '01a2d08a-e955-790f-b0a0-320cb5c27317', 2, '2027-01-01 09:18:16.987597+00', 'unknown', 'Post "http://127.0.0.1:34105/charges": EOF', '2027-01-01 09:18:14.985583+00', '', false),
	('market', '01a2d08a-e8a4-7249-9b26-dd8286bab030', 2, '2027-01-01 09:18:17.096649+00', 'unknown', 'Post "http://127.0.0.1:34105/payouts": EOF', '2027-01-01 09:18:15.095678+00', '', false),
	('market', '01a2d08a-e955-790f-b0a0-320cb5c27317', 3, '2027-01-01 09:18:17.986646+00', 'unknown', 'Post "http://127.0.0.1:34105/charges": EOF', '2027-01-01 09:18:15.983154+00', '', false),
	('market', '01a2d08a-e9d8-7433-b669-9b51b11566b1', 3, '2027-01-01 09:18:18.490263+00', 'unknown', 'Post "http://127.0.0.1:34105/charges": EOF', '2027-01-01 09:18:16.489375+00', '', false),
	('market', '01a2d08a-e8a4-7249-9b26-dd8286bab030', 3, '2027-01-01 09:18:18.601185+00', 'unknown', 'Post "http://127.0.0.1:34105/payouts": EOF', '2027-01-01 09:18:16.600289+00', '', false),
	('market', '01a2d08a-e955-790f-b0a0-320cb5c27317', 4, '2027-01-01 09:18:20.014761+00', 'unknown', 'Post "http://127.0.0.1:34105/charges": EOF', '2027-01-01 09:18:18.011886+00', '', false),
	('market', '01a2d08a-e9d8-7433-b669-9b51b11566b1', 4, '2027-01-01 09:18:20.528069+00', 'unknown', 'Post "http://127.0.0.1:34105/charges": EOF', '2027-01-01 09:18:18.517231+00', '', false),
	('market', '01a2d08a-e8a4-7249-9b26-dd8286bab030', 4, '2027-01-01 09:18:20.627476+00', 'unknown', 'Post "http://127.0.0.1:34105/payouts": EOF', '2027-01-01 09:18:18.621195+00', '', false),
	('market', '01a2d08b-230f-79d4-b776-8c4e978b7030', 1, '2027-01-01 09:18:31.204088+00', 'pending', '', '2027-01-01 09:18:29.136953+00', '', false),
	('market', '01a2d08b-23a5-771f-90b4-5ee9e1f24a4a', 1, '2027-01-01 09:18:31.349905+00', 'pending', '', '2027-01-01 09:18:29.290676+00', '', false),
	('market', '01a2d08b-2424-7572-918e-5123d3fb41fb', 1, '2027-01-01 09:18:31.441592+00', 'succeeded', '', '2027-01-01 09:18:29.413993+00', '', false),
	('market', '01a2d08b-265d-7285-9023-0f51166e0f57', 1, '2027-01-01 09:18:32.035274+00', 'pending', '', '2027-01-01 09:18:29.981302+00', '', false),
	('market', '01a2d08b-275e-7323-98d6-2a11bd58a5f0', 1, '2027-01-01 09:18:32.293116+00', 'unknown', '', '2027-01-01 09:18:30.238563+00', '', false),
	('market', '01a2d08b-277d-70aa-815b-1300e9b7c7b8', 1, '2027-01-01 09:18:32.324873+00', 'unknown', '', '2027-01-01 09:18:30.2752+00', '', false),
	('market', '01a2d08b-2782-7ec3-b4c4-c14fad891fce', 1, '2027-01-01 09:18:32.328531+00', 'unknown', '', '2027-01-01 09:18:30.283655+00', '', false),
	('market', '01a2d08b-2788-70ab-aa33-4f76d1ccc141', 1, '2027-01-01 09:18:32.399845+00', 'unknown', '', '2027-01-01 09:18:30.327443+00', '', false),
	('market', '01a2d08b-278a-78ad-a5c6-98423eef620d', 1, '2027-01-01 09:18:32.450094+00', 'unknown', '', '2027-01-01 09:18:30.337071+00', '', false),
	('market', '01a2d08b-279e-7ead-a0bb-a772208bbc9a', 1, '2027-01-01 09:18:32.450209+00', 'unknown', '', '2027-01-01 09:18:30.337071+00', '', false),
	('market', '01a2d08b-277a-7c38-afba-c620e3231b1f', 1, '2027-01-01 09:18:32.483967+00', 'unknown', '', '2027-01-01 09:18:30.32806+00', '', false);

INSERT INTO payments.currencies VALUES
	('AED', 2),
	('AFN', 2),
	('ALL', 2),
	('AMD', 2),
	('AOA', 2),
	('ARS', 2),
	('AUD', 2),
	('AWG', 2),
	('AZN', 2),
	('BAM', 2),
	('BBD', 2),
	('BDT', 2),
	('BHD', 3),
	('BIF', 0),
	('BMD', 2),
	('BND', 2),
	('BOB', 2),
	('BOV', 2),
	('BRL', 2),
	('BSD', 2),
	('BTN', 2),
	('BWP', 2),
	('BYN', 2),
	('BZD', 2),
	('CAD', 2),
	('CDF', 2),
	('CHE', 2),
	('CHF', 2),
	('CHW', 2),
	('CLF', 4),
	('CLP', 0),
	('CNY', 2),
	('COP', 2),
	('COU', 2),
	('CRC', 2),
	('CUP', 2),
	('CVE', 2),
	('CZK', 2),
	('DJF', 0),
	('DKK', 2),
	('DOP', 2),
	('DZD', 2),
	('EGP', 2),
	('ERN', 2),
	('ETB', 2),
	('EUR', 2),
	('FJD', 2),
	('FKP', 2),
	('GBP', 2),
	('GEL', 2),
	('GHS', 2),
	('GIP', 2),
	('GMD', 2),
	('GNF', 0),
	('GTQ', 2),
	('GYD', 2),
	('HKD', 2),
	('HNL', 2),
	('HTG', 2),
	('HUF', 2),
	('IDR', 2),
	('ILS', 2),
	('INR', 2),
	('IQD', 3),
	('IRR', 2),
	('ISK', 0),
	('JMD', 2),
	('JOD', 3),
	('JPY', 0),
	('KES', 2),
	('KGS', 2),
	('KHR', 2),
	('KMF', 0),
	('KPW', 2),
	('KRW', 0),
	('KWD', 3),
	('KYD', 2),
	('KZT', 2),
	('LAK', 2),
	('LBP', 2),
	('LKR', 2),
	('LRD', 2),
	('LSL', 2),
	('LYD', 3),
	('MAD', 2),
	('MDL', 2),
	('MGA', 2),
	('MKD', 2),
	('MMK', 2),
	('MNT', 2),
	('MOP', 2),
	('MRU', 2),
	('MUR', 2),
	('MVR', 2),
	('MWK', 2),
	('MXN', 2),
	('MXV', 2),
	('MYR', 2),
	('MZN', 2),
	('NAD', 2),
	('NGN', 2),
	('NIO', 2),
	('NOK', 2),
	('NPR', 2),
	('NZD', 2),
	('OMR', 3),
	('PAB', 2),
	('PEN', 2),
	('PGK', 2),
	('PHP', 2),
	('PKR', 2),
	('PLN', 2),
	('PYG', 0),
	('QAR', 2),
	('RON', 2),
	('RSD', 2),
	('RUB', 2),
	('RWF', 0),
	('SAR', 2),
	('SBD', 2),
	('SCR', 2),
	('SDG', 2),
	('SEK', 2),
	('SGD', 2),
	('SHP', 2),
	('SLE', 2),
	('SOS', 2),
	('SRD', 2),
	('SSP', 2),
	('STN', 2),
	('SVC', 2),
	('SYP', 2),
	('SZL', 2),
	('THB', 2),
	('TJS', 2),
	('TMT', 2),
	('TND', 3),
	('TOP', 2),
	('TRY', 2),
	('TTD', 2),
	('TWD', 2),
	('TZS', 2),
	('UAH', 2),
	('UGX', 0),
	('USD', 2),
	('USN', 2),
	('UYI', 0),
	('UYU', 2),
	('UYW', 4),
	('UZS', 2),
	('VED', 2),
	('VES', 2),
	('VND', 0),
	('VUV', 0),
	('WST', 2),
	('XAD', 2),
	('XAF', 0),
	('XCD', 2),
	('XCG', 2),
	('XOF', 0),
	('XPF', 0),
	('YER', 2),
	('ZAR', 2),
	('ZMW', 2),
	('ZWG', 2);

INSERT INTO payments.deliveries VALUES
	('market', '01a2d08b-136b-77fb-9817-0a2a80cd2962', '01a2d08b-12df-7484-81f8-9918514b0e85', '2027-01-01 09:18:25.131499+00', NULL, '2027-01-01 09:18:25.43705+00', 1, ''),
	('market', '01a2d08b-136b-77fb-9817-0a2a80cd2962', '01a2d08b-1127-7b8d-bcc3-a3105fe6c0ca', '2027-01-01 09:18:25.131499+00', NULL, '2027-01-01 09:18:25.448363+00', 1, ''),
	('market', '01a2d08b-1308-7c18-8b25-d44b1a2b33c8', '01a2d08b-1127-7b8d-bcc3-a3105fe6c0ca', '2027-01-01 09:18:25.032756+00', NULL, '2027-01-01 09:18:25.47267+00', 1, ''),
	('market', '01a2d08b-151d-7395-bfc3-38efbd661537', '01a2d08b-12df-7484-81f8-9918514b0e85', '2027-01-01 09:18:25.565224+00', '2027-01-01 09:18:30.594075+00', NULL, 1, 'the endpoint answered 500'),
	('market', '01a2d08b-1747-721c-8378-ed67b8a5925b', '01a2d08b-1127-7b8d-bcc3-a3105fe6c0ca', '2027-01-01 09:18:26.119132+00', '2027-01-01 09:18:30.276691+00', NULL, 1, 'the endpoint answered 500'),
	('market', '01a2d08b-2348-758d-b71b-4e6a2bc8fcc6', '01a2d08b-12df-7484-81f8-9918514b0e85', '2027-01-01 09:18:29.192347+00', '2027-01-01 09:18:29.192347+00', NULL, 0, ''),
	('market', '01a2d08b-2392-7743-9d39-c2ef711a1997', '01a2d08b-12df-7484-81f8-9918514b0e85', '2027-01-01 09:18:29.266454+00', '2027-01-01 09:18:29.266454+00', NULL, 0, ''),
	('market', '01a2d08b-23d7-7476-87b1-eb5cf2a7970f', '01a2d08b-12df-7484-81f8-9918514b0e85', '2027-01-01 09:18:29.335279+00', '2027-01-01 09:18:29.335279+00', NULL, 0, ''),
	('market', '01a2d08b-240c-7770-9b42-ec2a9d8caa2d', '01a2d08b-12df-7484-81f8-9918514b0e85', '2027-01-01 09:18:29.388465+00', '2027-01-01 09:18:29.388465+00', NULL, 0, ''),
	('market', '01a2d08b-243a-7c4d-8a89-e1ba7ed5f17f', '01a2d08b-12df-7484-81f8-9918514b0e85', '2027-01-01 09:18:29.434769+00', '2027-01-01 09:18:29.434769+00', NULL, 0, ''),
	('market', '01a2d08b-245e-7c2d-bb3d-4995ecf745dc', '01a2d08b-12df-7484-81f8-9918514b0e85', '2027-01-01 09:18:29.470761+00', '2027-01-01 09:18:29.470761+00', NULL, 0, ''),
	('market', '01a2d08b-2348-758d-b71b-4e6a2bc8fcc6', '01a2d08b-1127-7b8d-bcc3-a3105fe6c0ca', '2027-01-01 09:18:29.192347+00', '2027-01-01 09:18:33.499388+00', NULL, 1, 'the endpoint answered 500'),
	('market', '01a2d08b-243a-7c4d-8a89-e1ba7ed5f17f', '01a2d08b-1127-7b8d-bcc3-a3105fe6c0ca', '2027-01-01 09:18:29.434769+00', '2027-01-01 09:18:33.965382+00', NULL, 1, 'the endpoint answered 500'),
	('market', '01a2d08b-2392-7743-9d39-c2ef711a1997', '01a2d08b-1127-7b8d-bcc3-a3105fe6c0ca', '2027-01-01 09:18:29.266454+00', '2027-01-01 09:18:34.110227+00', NULL, 1, 'the endpoint answered 500'),
	('market', '01a2d08b-23d7-7476-87b1-eb5cf2a7970f', '01a2d08b-1127-7b8d-bcc3-a3105fe6c0ca', '2027-01-01 09:18:29.335279+00', '2027-01-01 09:18:34.526646+00', NULL, 1, 'the endpoint answered 500'),
	('market', '01a2d08b-240c-7770-9b42-ec2a9d8caa2d', '01a2d08b-1127-7b8d-bcc3-a3105fe6c0ca', '2027-01-01 09:18:29.388465+00', '2027-01-01 09:18:33.330173+00', NULL, 1, 'the endpoint answered 500'),
	('market', '01a2d08b-2414-7cd4-bc35-a6bbb1a39c20', '01a2d08b-1127-7b8d-bcc3-a3105fe6c0ca', '2027-01-01 09:18:29.396802+00', '2027-01-01 09:18:33.727473+00', NULL, 1, 'the endpoint answered 500'),
	('market', '01a2d08b-245e-7c2d-bb3d-4995ecf745dc', '01a2d08b-1127-7b8d-bcc3-a3105fe6c0ca', '2027-01-01 09:18:29.470761+00', '2027-01-01 09:18:34.184488+00', NULL, 1, 'the endpoint answered 500'),
	('market', '01a2d08b-151d-7395-bfc3-38efbd661537', '01a2d08b-1127-7b8d-bcc3-a3105fe6c0ca', '2027-01-01 09:18:25.565224+00', '2027-01-01 09:18:38.949566+00', NULL, 2, 'the endpoint answered 500'),
	('market', '01a2d08b-267b-7ba5-9713-e290d7348a0a', '01a2d08b-1127-7b8d-bcc3-a3105fe6c0ca', '2027-01-01 09:18:30.011728+00', '2027-01-01 09:18:30.011728+00', NULL, 0, ''),
	('market', '01a2d08b-26fd-7106-a37a-c40f52b69011', '01a2d08b-1127-7b8d-bcc3-a3105fe6c0ca', '2027-01-01 09:18:30.141064+00', '2027-01-01 09:18:30.141064+00', NULL, 0, ''),
	('market', '01a2d08b-2790-7c76-8300-a66eb43e53d9', '01a2d08b-1127-7b8d-bcc3-a3105fe6c0ca', '2027-01-01 09:18:30.288779+00', '2027-01-01 09:18:30.288779+00', NULL, 0, ''),
	('market', '01a2d08b-2791-7439-8c98-a154f7e15921', '01a2d08b-1127-7b8d-bcc3-a3105fe6c0ca', '2027-01-01 09:18:30.289264+00', '2027-01-01 09:18:30.289264+00', NULL, 0, ''),
	('market', '01a2d08b-2791-7439-8c98-a154f7e15921', '01a2d08b-12df-7484-81f8-9918514b0e85', '2027-01-01 09:18:30.289264+00', '2027-01-01 09:18:30.289264+00', NULL, 0, ''),
	('market', '01a2d08b-27a0-7fae-adbb-03a037c58029', '01a2d08b-1127-7b8d-bcc3-a3105fe6c0ca', '2027-01-01 09:18:30.30498+00', '2027-01-01 09:18:30.30498+00', NULL, 0, ''),
	('market', '01a2d08b-27b6-7ab8-aa74-aa0ea1939a3b', '01a2d08b-1127-7b8d-bcc3-a3105fe6c0ca', '2027-01-01 09:18:30.32667+00', '2027-01-01 09:18:30.32667+00', NULL, 0, ''),
	('market', '01a2d08b-27f2-7d81-a129-fe515e35529a', '01a2d08b-1127-7b8d-bcc3-a3105fe6c0ca', '2027-01-01 09:18:30.386844+00', '2027-01-01 09:18:30.386844+00', NULL, 0, ''),
	('market', '01a2d08b-2816-7f95-a445-5fc10aea73c2', '01a2d08b-1127-7b8d-bcc3-a3105fe6c0ca', '2027-01-01 09:18:30.422974+00', '2027-01-01 09:18:30.422974+00', NULL, 0, ''),
	('market', '01a2d08b-2816-7f95-a445-5fc10aea73c1', '01a2d08b-1127-7b8d-bcc3-a3105fe6c0ca', '2027-01-01 09:18:30.422974+00', '2027-01-01 09:18:30.422974+00', NULL, 0, ''),
	('market', '01a2d08b-2844-7245-8623-e2c8a7de6a7a', '01a2d08b-1127-7b8d-bcc3-a3105fe6c0ca', '2027-01-01 09:18:30.468142+00', '2027-01-01 09:18:30.468142+00', NULL, 0, ''),
	('market', '01a2d08b-2844-7245-8623-e2c8a7de6a7a', '01a2d08b-12df-7484-81f8-9918514b0e85', '2027-01-01 09:18:30.468142+00', '2027-01-01 09:18:30.468142+00', NULL, 0, '');

INSERT INTO payments.discrepancies VALUES
	('', 'stranger-open', 'sb_stranger-open', 'unknown_reference', 'sandbox', 'payment', NULL, 500000, 'IDR', '2027-01-01 09:18:13.511648+00', NULL, '', '0000000000000000', ''),
	('', 'stranger-closed', 'sb_stranger-closed', 'unknown_reference', 'sandbox', 'payment', NULL, 500000, 'IDR', '2027-01-01 09:18:13.56817+00', '2027-01-01 09:18:14.155593+00', 'Refunded by hand', '0000000000000000', 'dewi');

INSERT INTO payments.entries VALUES
	('ffffffff-ffff-ffff-ffff-ffffff4a5059', 1, -1200, -1200, '2027-01-01 09:18:05.106702+00', '01a2d08a-c4b8-77f9-a552-fbfebb9aeb13', 'payment', 'abroad'),
	('01a2d08a-c4b3-7684-8592-c6b17aa51e48', 1, 1200, 1200, '2027-01-01 09:18:05.106702+00', '01a2d08a-c4b8-77f9-a552-fbfebb9aeb13', 'payment', 'abroad'),
	('ffffffff-ffff-ffff-ffff-ffffff555344', 1, -10000, -10000, '2027-01-01 09:18:05.148083+00', '01a2d08a-c53d-7331-8c89-d178b5e47da5', 'payment', 'abroad'),
	('01a2d08a-c4af-7dec-b9d7-f0705b8ad232', 1, 10000, 10000, '2027-01-01 09:18:05.148083+00', '01a2d08a-c53d-7331-8c89-d178b5e47da5', 'payment', 'abroad'),
	('01a2d08a-c4af-7dec-b9d7-f0705b8ad232', 2, -10000, 0, '2027-01-01 09:18:05.157166+00', '01a2d08a-c560-7dbb-b073-b64d7d273a50', 'transfer', 'abroad'),
	('01a2d08a-c48f-778c-8b57-bbad4bdfc953', 1, 10000, 10000, '2027-01-01 09:18:05.157166+00', '01a2d08a-c560-7dbb-b073-b64d7d273a50', 'transfer', 'abroad'),
	('ffffffff-ffff-ffff-ffff-ffffff757364', 1, -10000, -10000, '2027-01-01 09:18:05.306425+00', '01a2d08a-c5f1-7c9f-a6ed-46d926cbe24c', 'adjustment', 'abroad'),
	('ffffffff-ffff-ffff-ffff-ffffff555344', 2, 10000, 0, '2027-01-01 09:18:05.306425+00', '01a2d08a-c5f1-7c9f-a6ed-46d926cbe24c', 'adjustment', 'abroad'),
	('01a2d08a-c48f-778c-8b57-bbad4bdfc953', 2, -10000, 0, '2027-01-01 09:18:05.387188+00', '01a2d08a-c630-77d8-8e6b-a6222aec3413', 'transfer', 'abroad'),
	('ffffffff-ffff-ffff-ffff-ffffff757364', 2, 10000, 0, '2027-01-01 09:18:05.387188+00', '01a2d08a-c630-77d8-8e6b-a6222aec3413', 'transfer', 'abroad'),
	('ffffffff-ffff-ffff-ffff-ffffff555344', 3, -10000, -10000, '2027-01-01 09:18:05.539122+00', '01a2d08a-c6d6-7ec4-a9fd-fb58c2e04ad8', 'adjustment', 'abroad'),
	('ffffffff-ffff-ffff-ffff-ffffff757364', 3, 10000, 10000, '2027-01-01 09:18:05.539122+00', '01a2d08a-c6d6-7ec4-a9fd-fb58c2e04ad8', 'adjustment', 'abroad'),
	('ffffffff-ffff-ffff-ffff-ffffff757364', 4, -2999, 7001, '2027-01-01 09:18:05.650716+00', '01a2d08a-c73f-7f14-95e4-e1f236226f78', 'transfer', 'abroad'),
	('01a2d08a-c48f-778c-8b57-bbad4bdfc953', 3, 2999, 2999, '2027-01-01 09:18:05.650716+00', '01a2d08a-c73f-7f14-95e4-e1f236226f78', 'transfer', 'abroad'),
	('ffffffff-ffff-ffff-ffff-ffffff555344', 4, -9000, -19000, '2027-01-01 09:18:05.722825+00', '01a2d08a-c757-7e9f-ab8c-1a318d0caeef', 'payment', 'abroad'),
	('01a2d08a-c4af-7dec-b9d7-f0705b8ad232', 3, 9000, 9000, '2027-01-01 09:18:05.722825+00', '01a2d08a-c757-7e9f-ab8c-1a318d0caeef', 'payment', 'abroad'),
	('01a2d08a-c4af-7dec-b9d7-f0705b8ad232', 4, -9000, 0, '2027-01-01 09:18:05.735128+00', '01a2d08a-c7a2-70a8-ba5f-bccd164ff817', 'transfer', 'abroad'),
	('01a2d08a-c48f-778c-8b57-bbad4bdfc953', 4, 9000, 11999, '2027-01-01 09:18:05.735128+00', '01a2d08a-c7a2-70a8-ba5f-bccd164ff817', 'transfer', 'abroad'),
	('ffffffff-ffff-ffff-ffff-ffffff757364', 5, -9000, -1999, '2027-01-01 09:18:05.985513+00', '01a2d08a-c890-7ef5-9e49-8b07a8c6017a', 'adjustment', 'abroad'),
	('ffffffff-ffff-ffff-ffff-ffffff555344', 5, 9000, -10000, '2027-01-01 09:18:05.985513+00', '01a2d08a-c890-7ef5-9e49-8b07a8c6017a', 'adjustment', 'abroad'),
	('01a2d08a-c92a-7e77-a423-24cece1e774a', 1, -500000000, -500000000, '2027-01-01 09:18:06.237289+00', '01a2d08a-c994-7878-b21b-fea1ca8538db', 'transfer', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 1, 500000000, 500000000, '2027-01-01 09:18:06.237289+00', '01a2d08a-c994-7878-b21b-fea1ca8538db', 'transfer', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 2, -125050, 499874950, '2027-01-01 09:18:06.287338+00', '01a2d08a-c9c9-755d-8952-11f5304b07b6', 'transfer', 'market'),
	('01a2d08a-c973-75e1-a98c-ca186ad2093f', 1, 125050, 125050, '2027-01-01 09:18:06.287338+00', '01a2d08a-c9c9-755d-8952-11f5304b07b6', 'transfer', 'market'),
	('01a2d08a-c973-75e1-a98c-ca186ad2093f', 2, -125050, 0, '2027-01-01 09:18:06.287338+00', '01a2d08a-c9c9-75c0-aaad-e83d59bca39c', 'transfer', 'market'),
	('01a2d08a-c94c-7f3f-b879-985b8f3808d6', 1, 125050, 125050, '2027-01-01 09:18:06.287338+00', '01a2d08a-c9c9-75c0-aaad-e83d59bca39c', 'transfer', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 3, -70000, 499804950, '2027-01-01 09:18:06.316634+00', '01a2d08a-c9e8-706d-9085-55c5cdbe03a6', 'transfer', 'market'),
	('01a2d08a-c94c-7f3f-b879-985b8f3808d6', 2, 70000, 195050, '2027-01-01 09:18:06.316634+00', '01a2d08a-c9e8-706d-9085-55c5cdbe03a6', 'transfer', 'market'),
	('01a2d08a-c94c-7f3f-b879-985b8f3808d6', 3, -30000, 165050, '2027-01-01 09:18:06.316634+00', '01a2d08a-c9e8-70bd-8204-c616d6c5a6bb', 'transfer', 'market'),
	('01a2d08a-c92a-7e77-a423-24cece1e774a', 2, 30000, -499970000, '2027-01-01 09:18:06.316634+00', '01a2d08a-c9e8-70bd-8204-c616d6c5a6bb', 'transfer', 'market'),
	('01a2d08a-c92a-7e77-a423-24cece1e774a', 3, -30000, -500000000, '2027-01-01 09:18:06.334091+00', '01a2d08a-c9f7-77b2-9098-12e8313f8619', 'transfer', 'market'),
	('01a2d08a-c94c-7f3f-b879-985b8f3808d6', 4, 30000, 195050, '2027-01-01 09:18:06.334091+00', '01a2d08a-c9f7-77b2-9098-12e8313f8619', 'transfer', 'market'),
	('01a2d08a-c94c-7f3f-b879-985b8f3808d6', 5, -70000, 125050, '2027-01-01 09:18:06.334091+00', '01a2d08a-c9f7-78bc-a6b2-54ada30beeff', 'transfer', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 4, 70000, 499874950, '2027-01-01 09:18:06.334091+00', '01a2d08a-c9f7-78bc-a6b2-54ada30beeff', 'transfer', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 5, -50000, 499824950, '2027-01-01 09:18:06.371122+00', '01a2d08a-ca17-71fc-a8ac-8177024f2c89', 'transfer', 'market'),
	('01a2d08a-c94c-7f3f-b879-985b8f3808d6', 6, 50000, 175050, '2027-01-01 09:18:06.371122+00', '01a2d08a-ca17-71fc-a8ac-8177024f2c89', 'transfer', 'market'),
	('01a2d08a-c94c-7f3f-b879-985b8f3808d6', 7, -50000, 125050, '2027-01-01 09:18:06.415121+00', '01a2d08a-ca4c-73ca-b18c-2512c7158b98', 'transfer', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 6, 50000, 499874950, '2027-01-01 09:18:06.415121+00', '01a2d08a-ca4c-73ca-b18c-2512c7158b98', 'transfer', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 7, -1400000, 498474950, '2027-01-01 09:18:06.611851+00', '01a2d08a-cb13-7733-804d-c631cefecb61', 'transfer', 'market'),
	('01a2d08a-c92a-7e77-a423-24cece1e774a', 4, 1400000, -498600000, '2027-01-01 09:18:06.611851+00', '01a2d08a-cb13-7733-804d-c631cefecb61', 'transfer', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 8, -100000, 498374950, '2027-01-01 09:18:06.611851+00', '01a2d08a-cb13-77ba-9c37-3913dc4b0a04', 'transfer', 'market'),
	('01a2d08a-c94c-7f3f-b879-985b8f3808d6', 8, 100000, 225050, '2027-01-01 09:18:06.611851+00', '01a2d08a-cb13-77ba-9c37-3913dc4b0a04', 'transfer', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 1, -28115400, -28115400, '2027-01-01 09:18:07.167468+00', '01a2d08a-ccd0-7372-80aa-c8453933508d', 'payment', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 9, 28115400, 526490350, '2027-01-01 09:18:07.167468+00', '01a2d08a-ccd0-7372-80aa-c8453933508d', 'payment', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 2, -1954600, -30070000, '2027-01-01 09:18:07.167468+00', '01a2d08a-ccd0-7372-80aa-c8453933508d', 'payment', 'market'),
	('01a2d08a-c94c-7f3f-b879-985b8f3808d6', 9, 1954600, 2179650, '2027-01-01 09:18:07.167468+00', '01a2d08a-ccd0-7372-80aa-c8453933508d', 'payment', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 10, -9340633, 517149717, '2027-01-01 09:18:07.320061+00', '01a2d08a-cd66-798c-b287-f119a583a803', 'refund', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 3, 9340633, -20729367, '2027-01-01 09:18:07.320061+00', '01a2d08a-cd66-798c-b287-f119a583a803', 'refund', 'market'),
	('01a2d08a-c94c-7f3f-b879-985b8f3808d6', 10, -649367, 1530283, '2027-01-01 09:18:07.320061+00', '01a2d08a-cd66-798c-b287-f119a583a803', 'refund', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 4, 649367, -20080000, '2027-01-01 09:18:07.320061+00', '01a2d08a-cd66-798c-b287-f119a583a803', 'refund', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 5, -2500000, -22580000, '2027-01-01 09:18:07.43303+00', '01a2d08a-ce30-7055-8b66-1e4754f4e844', 'payment', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 11, 2500000, 519649717, '2027-01-01 09:18:07.43303+00', '01a2d08a-ce30-7055-8b66-1e4754f4e844', 'payment', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 12, -2500000, 517149717, '2027-01-01 09:18:07.545382+00', '01a2d08a-ce73-710d-8c0a-221761454af2', 'refund', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 6, 2500000, -20080000, '2027-01-01 09:18:07.545382+00', '01a2d08a-ce73-710d-8c0a-221761454af2', 'refund', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 7, -2500000, -22580000, '2027-01-01 09:18:07.681542+00', '01a2d08a-cf40-729b-a844-63798697404d', 'adjustment', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 13, 2500000, 519649717, '2027-01-01 09:18:07.681542+00', '01a2d08a-cf40-729b-a844-63798697404d', 'adjustment', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 14, -7500000, 512149717, '2027-01-01 09:18:08.077095+00', '01a2d08a-d09e-750b-ae3a-3679f6e180cb', 'payout', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff496472', 1, 7500000, 7500000, '2027-01-01 09:18:08.077095+00', '01a2d08a-d09e-750b-ae3a-3679f6e180cb', 'payout', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff496472', 2, -7500000, 0, '2027-01-01 09:18:08.19767+00', '01a2d08a-d145-746a-b322-4cf227aec318', 'adjustment', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 15, 7500000, 519649717, '2027-01-01 09:18:08.19767+00', '01a2d08a-d145-746a-b322-4cf227aec318', 'adjustment', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 8, -100000000, -122580000, '2027-01-01 09:18:08.378704+00', '01a2d08a-d1e2-7381-9fce-de53868bbc6b', 'payment', 'market'),
	('01a2d08a-c973-75e1-a98c-ca186ad2093f', 3, 100000000, 100000000, '2027-01-01 09:18:08.378704+00', '01a2d08a-d1e2-7381-9fce-de53868bbc6b', 'payment', 'market'),
	('01a2d08a-c973-75e1-a98c-ca186ad2093f', 4, -100000000, 0, '2027-01-01 09:18:08.400907+00', '01a2d08a-d1fe-747f-b006-353054d7d7cd', 'payout', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff496472', 3, 100000000, 100000000, '2027-01-01 09:18:08.400907+00', '01a2d08a-d1fe-747f-b006-353054d7d7cd', 'payout', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff696472', 1, -100000000, -100000000, '2027-01-01 09:18:08.497359+00', '01a2d08a-d26b-7112-bf3c-0e6dd004bfeb', 'adjustment', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 9, 100000000, -22580000, '2027-01-01 09:18:08.497359+00', '01a2d08a-d26b-7112-bf3c-0e6dd004bfeb', 'adjustment', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 10, -190000000, -212580000, '2027-01-01 09:18:08.56993+00', '01a2d08a-d2a4-7c86-9139-6fc1ad8890ce', 'payment', 'market'),
	('01a2d08a-c97a-733b-9749-653ae7fce251', 1, 190000000, 190000000, '2027-01-01 09:18:08.56993+00', '01a2d08a-d2a4-7c86-9139-6fc1ad8890ce', 'payment', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 11, -10000000, -222580000, '2027-01-01 09:18:08.56993+00', '01a2d08a-d2a4-7c86-9139-6fc1ad8890ce', 'payment', 'market'),
	('01a2d08a-c94c-7f3f-b879-985b8f3808d6', 11, 10000000, 11530283, '2027-01-01 09:18:08.56993+00', '01a2d08a-d2a4-7c86-9139-6fc1ad8890ce', 'payment', 'market'),
	('01a2d08a-c97a-733b-9749-653ae7fce251', 2, -150000000, 40000000, '2027-01-01 09:18:08.584145+00', '01a2d08a-d2c1-7606-a71d-3792dd1face2', 'transfer', 'market'),
	('01a2d08a-c92a-7e77-a423-24cece1e774a', 5, 150000000, -348600000, '2027-01-01 09:18:08.584145+00', '01a2d08a-d2c1-7606-a71d-3792dd1face2', 'transfer', 'market'),
	('01a2d08a-c94c-7f3f-b879-985b8f3808d6', 12, -10000000, 1530283, '2027-01-01 09:18:08.70609+00', '01a2d08a-d341-7991-963f-3176e5f01dd3', 'adjustment', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 12, 10000000, -212580000, '2027-01-01 09:18:08.70609+00', '01a2d08a-d341-7991-963f-3176e5f01dd3', 'adjustment', 'market'),
	('01a2d08a-c97a-733b-9749-653ae7fce251', 3, -40000000, 0, '2027-01-01 09:18:08.70609+00', '01a2d08a-d341-7991-963f-3176e5f01dd3', 'adjustment', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 13, 40000000, -172580000, '2027-01-01 09:18:08.70609+00', '01a2d08a-d341-7991-963f-3176e5f01dd3', 'adjustment', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff696472', 2, -150000000, -250000000, '2027-01-01 09:18:08.70609+00', '01a2d08a-d341-7991-963f-3176e5f01dd3', 'adjustment', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 14, 150000000, -22580000, '2027-01-01 09:18:08.70609+00', '01a2d08a-d341-7991-963f-3176e5f01dd3', 'adjustment', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 15, -60000000, -82580000, '2027-01-01 09:18:08.86908+00', '01a2d08a-d384-7217-8c96-683e32da1031', 'payment', 'market'),
	('01a2d08a-c989-7422-b291-875e81cbd619', 1, 60000000, 60000000, '2027-01-01 09:18:08.86908+00', '01a2d08a-d384-7217-8c96-683e32da1031', 'payment', 'market'),
	('01a2d08a-c989-7422-b291-875e81cbd619', 2, -60000000, 0, '2027-01-01 09:18:08.877845+00', '01a2d08a-d3e9-7443-b233-5f19382aa71d', 'transfer', 'market'),
	('01a2d08a-c92a-7e77-a423-24cece1e774a', 6, 60000000, -288600000, '2027-01-01 09:18:08.877845+00', '01a2d08a-d3e9-7443-b233-5f19382aa71d', 'transfer', 'market'),
	('01a2d08a-c92a-7e77-a423-24cece1e774a', 7, -10000000, -298600000, '2027-01-01 09:18:09.021801+00', '01a2d08a-d476-7178-8b0f-a4e794255c43', 'transfer', 'market'),
	('01a2d08a-c989-7422-b291-875e81cbd619', 3, 10000000, 10000000, '2027-01-01 09:18:09.021801+00', '01a2d08a-d476-7178-8b0f-a4e794255c43', 'transfer', 'market'),
	('01a2d08a-c989-7422-b291-875e81cbd619', 4, -10000000, 0, '2027-01-01 09:18:09.021801+00', '01a2d08a-d476-71c5-bd0f-2e6cff0ec80d', 'transfer', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff696472', 4, 10000000, -300000000, '2027-01-01 09:18:09.021801+00', '01a2d08a-d476-71c5-bd0f-2e6cff0ec80d', 'transfer', 'market'),
	('01a2d08a-c92a-7e77-a423-24cece1e774a', 8, -100000000, -398600000, '2027-01-01 09:18:09.054234+00', '01a2d08a-d494-73af-a9e6-38e99c7cd349', 'transfer', 'market'),
	('01a2d08a-c973-75e1-a98c-ca186ad2093f', 5, 100000000, 100000000, '2027-01-01 09:18:09.054234+00', '01a2d08a-d494-73af-a9e6-38e99c7cd349', 'transfer', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff696472', 3, -60000000, -310000000, '2027-01-01 09:18:08.952056+00', '01a2d08a-d436-7cc4-939a-91ce4599df0e', 'refund', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 16, 60000000, -22580000, '2027-01-01 09:18:08.952056+00', '01a2d08a-d436-7cc4-939a-91ce4599df0e', 'refund', 'market'),
	('01a2d08a-c973-75e1-a98c-ca186ad2093f', 6, -100000000, 0, '2027-01-01 09:18:09.108633+00', '01a2d08a-d4c8-7c5e-8b5e-7bd8ac81858f', 'transfer', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff696472', 5, 100000000, -200000000, '2027-01-01 09:18:09.108633+00', '01a2d08a-d4c8-7c5e-8b5e-7bd8ac81858f', 'transfer', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 17, -100000000, -122580000, '2027-01-01 09:18:09.262786+00', '01a2d08a-d56e-7578-baf5-c14b86fce59c', 'adjustment', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff696472', 6, 100000000, -100000000, '2027-01-01 09:18:09.262786+00', '01a2d08a-d56e-7578-baf5-c14b86fce59c', 'adjustment', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 19, -60000, 519589117, '2027-01-01 09:18:13.145082+00', '01a2d08a-dc20-76ca-bde6-347635176398', 'transfer', 'market'),
	('01a2d08a-c92a-7e77-a423-24cece1e774a', 11, 60000, -390545000, '2027-01-01 09:18:13.145082+00', '01a2d08a-dc20-76ca-bde6-347635176398', 'transfer', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 20, -600000, -123180000, '2027-01-01 09:18:13.428886+00', '01a2d08a-dc20-71c0-a258-8f8a87548fc0', 'payment', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 20, 600000, 520189117, '2027-01-01 09:18:13.428886+00', '01a2d08a-dc20-71c0-a258-8f8a87548fc0', 'payment', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 18, -8000000, -130580000, '2027-01-01 09:18:09.422681+00', '01a2d08a-d5ab-7cbd-aa1b-25a23d3fb554', 'payment', 'market'),
	('01a2d08a-c991-70fb-b504-c80a80f96663', 1, 8000000, 8000000, '2027-01-01 09:18:09.422681+00', '01a2d08a-d5ab-7cbd-aa1b-25a23d3fb554', 'payment', 'market'),
	('01a2d08a-c991-70fb-b504-c80a80f96663', 2, -8000000, 0, '2027-01-01 09:18:09.471797+00', '01a2d08a-d62f-7907-a325-6fe30de1a3cd', 'transfer', 'market'),
	('01a2d08a-c92a-7e77-a423-24cece1e774a', 9, 8000000, -390600000, '2027-01-01 09:18:09.471797+00', '01a2d08a-d62f-7907-a325-6fe30de1a3cd', 'transfer', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff696472', 7, -8000000, -108000000, '2027-01-01 09:18:09.624858+00', '01a2d08a-d6ce-7b9d-a126-2707a1a0b815', 'adjustment', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 19, 8000000, -122580000, '2027-01-01 09:18:09.624858+00', '01a2d08a-d6ce-7b9d-a126-2707a1a0b815', 'adjustment', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 16, -100, 519649617, '2027-01-01 09:18:09.85211+00', '01a2d08a-d79a-7c45-9dd8-4bfcc747d0fa', 'transfer', 'market'),
	('01a2d08a-c94c-7f3f-b879-985b8f3808d6', 13, 100, 1530383, '2027-01-01 09:18:09.85211+00', '01a2d08a-d79a-7c45-9dd8-4bfcc747d0fa', 'transfer', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 17, -200, 519649417, '2027-01-01 09:18:10.053701+00', '01a2028c-7702-72ad-9066-8f9efb99684a', 'transfer', 'market'),
	('01a2d08a-c94c-7f3f-b879-985b8f3808d6', 14, 200, 1530583, '2027-01-01 09:18:10.053701+00', '01a2028c-7702-72ad-9066-8f9efb99684a', 'transfer', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 18, -300, 519649117, '2027-01-01 09:18:10.150842+00', '6b9f55e9-cb66-4e3b-a7cf-2de5283b4066', 'transfer', 'market'),
	('01a2d08a-c94c-7f3f-b879-985b8f3808d6', 15, 300, 1530883, '2027-01-01 09:18:10.150842+00', '6b9f55e9-cb66-4e3b-a7cf-2de5283b4066', 'transfer', 'market'),
	('01a2d08a-c92a-7e77-a423-24cece1e774a', 10, -5000, -390605000, '2027-01-01 09:18:12.302588+00', '01a2d08a-e13e-7866-b2a7-fe94b3a960c1', 'transfer', 'market'),
	('01a2d08a-c94c-7f3f-b879-985b8f3808d6', 16, 5000, 1535883, '2027-01-01 09:18:12.302588+00', '01a2d08a-e13e-7866-b2a7-fe94b3a960c1', 'transfer', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 21, -2200000, -125380000, '2027-01-01 09:18:24.076716+00', '01a2d08a-e955-790f-b0a0-320cb5c27317', 'payment', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 21, 2200000, 522389117, '2027-01-01 09:18:24.076716+00', '01a2d08a-e955-790f-b0a0-320cb5c27317', 'payment', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 22, -2200000, 520189117, '2027-01-01 09:18:24.12538+00', '01a2d08b-0f75-7818-8064-4233c8cd8682', 'adjustment', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 22, 2200000, -123180000, '2027-01-01 09:18:24.12538+00', '01a2d08b-0f75-7818-8064-4233c8cd8682', 'adjustment', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 23, -7000, 520182117, '2027-01-01 09:18:25.12169+00', '01a2d08b-134c-7214-b358-ed46da868b24', 'transfer', 'market'),
	('01a2d08a-c92a-7e77-a423-24cece1e774a', 12, 7000, -390538000, '2027-01-01 09:18:25.12169+00', '01a2d08b-134c-7214-b358-ed46da868b24', 'transfer', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 24, -8000, 520174117, '2027-01-01 09:18:25.564759+00', '01a2d08b-1518-7c84-8831-c3b835f847b4', 'transfer', 'market'),
	('01a2d08a-c92a-7e77-a423-24cece1e774a', 13, 8000, -390530000, '2027-01-01 09:18:25.564759+00', '01a2d08b-1518-7c84-8831-c3b835f847b4', 'transfer', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 23, -18000000, -141180000, '2027-01-01 09:18:29.470374+00', '01a2d08b-2424-7572-918e-5123d3fb41fb', 'payment', 'market'),
	('01a2d08a-c957-7be3-870a-f83b20455e8b', 25, 18000000, 538174117, '2027-01-01 09:18:29.470374+00', '01a2d08b-2424-7572-918e-5123d3fb41fb', 'payment', 'market'),
	('ffffffff-ffff-ffff-ffff-ffffff494452', 24, -2000000, -143180000, '2027-01-01 09:18:29.470374+00', '01a2d08b-2424-7572-918e-5123d3fb41fb', 'payment', 'market'),
	('01a2d08a-c94c-7f3f-b879-985b8f3808d6', 17, 2000000, 3535883, '2027-01-01 09:18:29.470374+00', '01a2d08b-2424-7572-918e-5123d3fb41fb', 'payment', 'market');

INSERT INTO payments.events VALUES
	('abroad', '01a2d08a-c49b-70f1-bc77-bac5027b725e', 'account.created', '01a2d08a-c48f-778c-8b57-bbad4bdfc953', NULL, '', 0, 'USD', NULL, '2027-01-01 09:18:04.955059+00', NULL, '{"id": "01a2d08a-c48f-778c-8b57-bbad4bdfc953", "name": "Us-bank", "balance": 0, "clearing": false, "currency": "USD", "incoming": 0, "metadata": {}, "reserved": 0, "reference": null, "tenant_id": "abroad", "created_at": "2027-01-01T09:18:04.941381+00:00", "entry_count": 0, "last_entry_at": null, "allow_negative": true}'),
	('abroad', '01a2d08a-c4b0-75e7-acf4-0718c1ac92ae', 'account.created', '01a2d08a-c4af-7dec-b9d7-f0705b8ad232', NULL, '', 0, 'USD', NULL, '2027-01-01 09:18:04.976369+00', NULL, '{"id": "01a2d08a-c4af-7dec-b9d7-f0705b8ad232", "name": "Us-seller", "balance": 0, "clearing": false, "currency": "USD", "incoming": 0, "metadata": {}, "reserved": 0, "reference": null, "tenant_id": "abroad", "created_at": "2027-01-01T09:18:04.975189+00:00", "entry_count": 0, "last_entry_at": null, "allow_negative": false}'),
	('abroad', '01a2d08a-c4b3-7f22-b547-43fe99e03732', 'account.created', '01a2d08a-c4b3-7684-8592-c6b17aa51e48', NULL, '', 0, 'JPY', NULL, '2027-01-01 09:18:04.979946+00', NULL, '{"id": "01a2d08a-c4b3-7684-8592-c6b17aa51e48", "name": "Yen", "balance": 0, "clearing": false, "currency": "JPY", "incoming": 0, "metadata": {}, "reserved": 0, "reference": null, "tenant_id": "abroad", "created_at": "2027-01-01T09:18:04.979059+00:00", "entry_count": 0, "last_entry_at": null, "allow_negative": false}'),
	('abroad', '01a2d08a-c4e2-7d4f-89f9-ad096fb8a9e4', 'payment.created', '01a2d08a-c4b8-77f9-a552-fbfebb9aeb13', NULL, 'processing', 1200, 'JPY', NULL, '2027-01-01 09:18:05.026832+00', NULL, '{"id": "01a2d08a-c4b8-77f9-a552-fbfebb9aeb13", "amount": 1200, "reason": "", "status": "processing", "message": "", "currency": "JPY", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "abroad", "account_id": "01a2d08a-c4b3-7684-8592-c6b17aa51e48", "created_at": "2027-01-01T09:18:04.984655+00:00", "off_session": false, "provider_id": "", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('abroad', '01a2d08a-c538-7a72-a327-81c4496eaf04', 'payment.succeeded', '01a2d08a-c4b8-77f9-a552-fbfebb9aeb13', NULL, 'succeeded', 1200, 'JPY', NULL, '2027-01-01 09:18:05.112653+00', NULL, '{"id": "01a2d08a-c4b8-77f9-a552-fbfebb9aeb13", "amount": 1200, "reason": "", "status": "succeeded", "message": "", "currency": "JPY", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "abroad", "account_id": "01a2d08a-c4b3-7684-8592-c6b17aa51e48", "created_at": "2027-01-01T09:18:04.984655+00:00", "off_session": false, "provider_id": "sb_i4gbzt2wp74cf6kibrgq5efzgp", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('abroad', '01a2d08a-c545-7cd4-95f1-b2fa66234082', 'payment.created', '01a2d08a-c53d-7331-8c89-d178b5e47da5', NULL, 'processing', 10000, 'USD', NULL, '2027-01-01 09:18:05.125802+00', NULL, '{"id": "01a2d08a-c53d-7331-8c89-d178b5e47da5", "amount": 10000, "reason": "", "status": "processing", "message": "", "currency": "USD", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "abroad", "account_id": "01a2d08a-c4af-7dec-b9d7-f0705b8ad232", "created_at": "2027-01-01T09:18:05.117375+00:00", "off_session": false, "provider_id": "", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('abroad', '01a2d08a-c55c-7662-92c0-98de61707a5a', 'payment.succeeded', '01a2d08a-c53d-7331-8c89-d178b5e47da5', NULL, 'succeeded', 10000, 'USD', NULL, '2027-01-01 09:18:05.148399+00', NULL, '{"id": "01a2d08a-c53d-7331-8c89-d178b5e47da5", "amount": 10000, "reason": "", "status": "succeeded", "message": "", "currency": "USD", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "abroad", "account_id": "01a2d08a-c4af-7dec-b9d7-f0705b8ad232", "created_at": "2027-01-01T09:18:05.117375+00:00", "off_session": false, "provider_id": "sb_jh5lk4njveow2fkta7vdothoyf", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('abroad', '01a2d08a-c566-7578-8788-305901c25f0d', 'transfer.created', '01a2d08a-c560-7dbb-b073-b64d7d273a50', NULL, '', 0, '', NULL, '2027-01-01 09:18:05.158342+00', NULL, NULL),
	('abroad', '01a2d08a-c5fc-7564-ae67-8c7caf469c82', 'adjustment.created', '01a2d08a-c5f1-7c9f-a6ed-46d926cbe24c', '01a2d08a-c53d-7331-8c89-d178b5e47da5', '', -10000, 'USD', NULL, '2027-01-01 09:18:05.308337+00', NULL, '{"id": "01a2d08a-c5f1-7c9f-a6ed-46d926cbe24c", "kind": "dispute", "amount": -10000, "currency": "USD", "payout_id": null, "refund_id": null, "tenant_id": "abroad", "account_id": "01a2d08a-c4af-7dec-b9d7-f0705b8ad232", "created_at": "2027-01-01T09:18:05.284028+00:00", "payment_id": "01a2d08a-c53d-7331-8c89-d178b5e47da5", "provider_id": "sb_jnalrgzsizphpvkffdwdtcfhvk", "split_amounts": [], "shortfall_amounts": [10000], "split_account_ids": [], "shortfall_account_ids": ["01a2d08a-c4af-7dec-b9d7-f0705b8ad232"]}'),
	('abroad', '01a2d08a-c65a-7cf1-809d-25f20c8a52ef', 'transfer.created', '01a2d08a-c630-77d8-8e6b-a6222aec3413', NULL, '', 0, '', NULL, '2027-01-01 09:18:05.402809+00', NULL, NULL),
	('abroad', '01a2d08a-c6f5-73a5-a8b9-f7271f4ff6c8', 'adjustment.created', '01a2d08a-c6d6-7ec4-a9fd-fb58c2e04ad8', '01a2d08a-c53d-7331-8c89-d178b5e47da5', '', 10000, 'USD', NULL, '2027-01-01 09:18:05.557228+00', NULL, '{"id": "01a2d08a-c6d6-7ec4-a9fd-fb58c2e04ad8", "kind": "dispute_won", "amount": 10000, "currency": "USD", "payout_id": null, "refund_id": null, "tenant_id": "abroad", "account_id": "01a2d08a-c4af-7dec-b9d7-f0705b8ad232", "created_at": "2027-01-01T09:18:05.480475+00:00", "payment_id": "01a2d08a-c53d-7331-8c89-d178b5e47da5", "provider_id": "sb_jnalrgzsizphpvkffdwdtcfhvk", "split_amounts": [], "shortfall_amounts": [10000], "split_account_ids": [], "shortfall_account_ids": ["01a2d08a-c4af-7dec-b9d7-f0705b8ad232"]}'),
	('abroad', '01a2d08a-c754-741c-b5cd-3dbaf0cc77cf', 'transfer.created', '01a2d08a-c73f-7f14-95e4-e1f236226f78', NULL, '', 0, '', NULL, '2027-01-01 09:18:05.652257+00', NULL, NULL),
	('abroad', '01a2d08a-c77f-7bb6-9cc0-3acefdab4d3d', 'payment.created', '01a2d08a-c757-7e9f-ab8c-1a318d0caeef', NULL, 'processing', 9000, 'USD', NULL, '2027-01-01 09:18:05.695732+00', NULL, '{"id": "01a2d08a-c757-7e9f-ab8c-1a318d0caeef", "amount": 9000, "reason": "", "status": "processing", "message": "", "currency": "USD", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "abroad", "account_id": "01a2d08a-c4af-7dec-b9d7-f0705b8ad232", "created_at": "2027-01-01T09:18:05.656158+00:00", "off_session": false, "provider_id": "", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('abroad', '01a2d08a-c79d-779d-9f67-1009574903b9', 'payment.succeeded', '01a2d08a-c757-7e9f-ab8c-1a318d0caeef', NULL, 'succeeded', 9000, 'USD', NULL, '2027-01-01 09:18:05.725476+00', NULL, '{"id": "01a2d08a-c757-7e9f-ab8c-1a318d0caeef", "amount": 9000, "reason": "", "status": "succeeded", "message": "", "currency": "USD", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "abroad", "account_id": "01a2d08a-c4af-7dec-b9d7-f0705b8ad232", "created_at": "2027-01-01T09:18:05.656158+00:00", "off_session": false, "provider_id": "sb_kniossw7kk4pvw7o73d53ssdag", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('abroad', '01a2d08a-c7a7-7876-b68f-f2d252ca9f7d', 'transfer.created', '01a2d08a-c7a2-70a8-ba5f-bccd164ff817', NULL, '', 0, '', NULL, '2027-01-01 09:18:05.735529+00', NULL, NULL),
	('abroad', '01a2d08a-c8ae-79ef-98c3-da78b0e8488e', 'adjustment.created', '01a2d08a-c890-7ef5-9e49-8b07a8c6017a', '01a2d08a-c757-7e9f-ab8c-1a318d0caeef', '', -9000, 'USD', NULL, '2027-01-01 09:18:05.998621+00', NULL, '{"id": "01a2d08a-c890-7ef5-9e49-8b07a8c6017a", "kind": "dispute", "amount": -9000, "currency": "USD", "payout_id": null, "refund_id": null, "tenant_id": "abroad", "account_id": "01a2d08a-c4af-7dec-b9d7-f0705b8ad232", "created_at": "2027-01-01T09:18:05.895807+00:00", "payment_id": "01a2d08a-c757-7e9f-ab8c-1a318d0caeef", "provider_id": "sb_3txchk5pepzxgvvjsseuvs6ohq", "split_amounts": [], "shortfall_amounts": [9000], "split_account_ids": [], "shortfall_account_ids": ["01a2d08a-c4af-7dec-b9d7-f0705b8ad232"]}'),
	('market', '01a2d08a-cb14-77f7-b3e0-216aefaeccf7', 'transfer.created', '01a2d08a-cb13-7733-804d-c631cefecb61', NULL, '', 0, '', NULL, '2027-01-01 09:18:06.612498+00', 26, NULL),
	('market', '01a2d08a-cb14-77f7-b3e0-216aefaeccf8', 'transfer.created', '01a2d08a-cb13-77ba-9c37-3913dc4b0a04', NULL, '', 0, '', NULL, '2027-01-01 09:18:06.612498+00', 27, NULL),
	('market', '01a2d08a-d272-7702-8f14-b6334d0f61a5', 'adjustment.created', '01a2d08a-d26b-7112-bf3c-0e6dd004bfeb', '01a2d08a-d1e2-7381-9fce-de53868bbc6b', '', -100000000, 'IDR', NULL, '2027-01-01 09:18:08.498438+00', NULL, '{"id": "01a2d08a-d26b-7112-bf3c-0e6dd004bfeb", "kind": "dispute", "amount": -100000000, "currency": "IDR", "payout_id": null, "refund_id": null, "tenant_id": "market", "account_id": "01a2d08a-c973-75e1-a98c-ca186ad2093f", "created_at": "2027-01-01T09:18:08.481127+00:00", "payment_id": "01a2d08a-d1e2-7381-9fce-de53868bbc6b", "provider_id": "sb_v3brk55kzp7jrpgj3aafkxrwgb", "split_amounts": [], "shortfall_amounts": [100000000], "split_account_ids": [], "shortfall_account_ids": ["01a2d08a-c973-75e1-a98c-ca186ad2093f"]}'),
	('market', '01a2d08a-d439-74dd-9158-0c49abb69142', 'refund.created', '01a2d08a-d436-7cc4-939a-91ce4599df0e', '01a2d08a-d384-7217-8c96-683e32da1031', 'succeeded', 60000000, 'IDR', NULL, '2027-01-01 09:18:08.953304+00', NULL, '{"id": "01a2d08a-d436-7cc4-939a-91ce4599df0e", "amount": 60000000, "reason": "", "status": "succeeded", "message": "", "currency": "IDR", "deadline": null, "metadata": {}, "provider": "sandbox", "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:08.93931+00:00", "payment_id": "01a2d08a-d384-7217-8c96-683e32da1031", "provider_id": "sb_obzque7htvbkz3hnili5kmhmll", "asked_for_all": null, "split_amounts": [], "made_at_provider": true, "shortfall_amounts": [60000000], "split_account_ids": [], "shortfall_account_ids": ["01a2d08a-c989-7422-b291-875e81cbd619"]}'),
	('market', '01a2d08a-d439-74dd-9158-0c49abb69143', 'refund.succeeded', '01a2d08a-d436-7cc4-939a-91ce4599df0e', '01a2d08a-d384-7217-8c96-683e32da1031', 'succeeded', 60000000, 'IDR', NULL, '2027-01-01 09:18:08.953304+00', NULL, '{"id": "01a2d08a-d436-7cc4-939a-91ce4599df0e", "amount": 60000000, "reason": "", "status": "succeeded", "message": "", "currency": "IDR", "deadline": null, "metadata": {}, "provider": "sandbox", "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:08.93931+00:00", "payment_id": "01a2d08a-d384-7217-8c96-683e32da1031", "provider_id": "sb_obzque7htvbkz3hnili5kmhmll", "asked_for_all": null, "split_amounts": [], "made_at_provider": true, "shortfall_amounts": [60000000], "split_account_ids": [], "shortfall_account_ids": ["01a2d08a-c989-7422-b291-875e81cbd619"]}'),
	('market', '01a2d08a-d4d5-70e1-b8a8-ae32f5e75610', 'transfer.created', '01a2d08a-d4c8-7c5e-8b5e-7bd8ac81858f', NULL, '', 0, '', NULL, '2027-01-01 09:18:09.109055+00', NULL, NULL),
	('market', '01a2d08a-d56f-7726-86a9-d50de2f6759e', 'adjustment.created', '01a2d08a-d56e-7578-baf5-c14b86fce59c', '01a2d08a-d1e2-7381-9fce-de53868bbc6b', '', 100000000, 'IDR', NULL, '2027-01-01 09:18:09.263447+00', NULL, '{"id": "01a2d08a-d56e-7578-baf5-c14b86fce59c", "kind": "dispute_won", "amount": 100000000, "currency": "IDR", "payout_id": null, "refund_id": null, "tenant_id": "market", "account_id": "01a2d08a-c973-75e1-a98c-ca186ad2093f", "created_at": "2027-01-01T09:18:09.217536+00:00", "payment_id": "01a2d08a-d1e2-7381-9fce-de53868bbc6b", "provider_id": "sb_v3brk55kzp7jrpgj3aafkxrwgb", "split_amounts": [], "shortfall_amounts": [100000000], "split_account_ids": [], "shortfall_account_ids": ["01a2d08a-c973-75e1-a98c-ca186ad2093f"]}'),
	('market', '01a2d08a-e499-77db-a91d-b399f085ca42', 'transfer.created', '01a2d08a-dc20-76ca-bde6-347635176398', NULL, '', 0, '', NULL, '2027-01-01 09:18:13.145491+00', NULL, NULL),
	('market', '01a2d08a-e581-760c-8755-19f3589d22c0', 'payment.created', '01a2d08a-dc20-71c0-a258-8f8a87548fc0', NULL, 'processing', 600000, 'IDR', NULL, '2027-01-01 09:18:13.377378+00', NULL, '{"id": "01a2d08a-dc20-71c0-a258-8f8a87548fc0", "amount": 600000, "reason": "", "status": "processing", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:13.374815+00:00", "off_session": false, "provider_id": "", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08a-e5b5-7337-8190-178cd276816c', 'payment.succeeded', '01a2d08a-dc20-71c0-a258-8f8a87548fc0', NULL, 'succeeded', 600000, 'IDR', NULL, '2027-01-01 09:18:13.429201+00', NULL, '{"id": "01a2d08a-dc20-71c0-a258-8f8a87548fc0", "amount": 600000, "reason": "", "status": "succeeded", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:13.374815+00:00", "off_session": false, "provider_id": "sb_cifwewuddsvlsbzeywqoq2chsd", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08a-c92d-75d7-95b3-d45162dd83f6', 'account.created', '01a2d08a-c92a-7e77-a423-24cece1e774a', NULL, '', 0, 'IDR', NULL, '2027-01-01 09:18:06.125365+00', 1, '{"id": "01a2d08a-c92a-7e77-a423-24cece1e774a", "name": "Bank", "balance": 0, "clearing": false, "currency": "IDR", "incoming": 0, "metadata": {}, "reserved": 0, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.122221+00:00", "entry_count": 0, "last_entry_at": null, "allow_negative": true}'),
	('market', '01a2d08a-c94d-7666-a726-dc9236c06867', 'account.created', '01a2d08a-c94c-7f3f-b879-985b8f3808d6', NULL, '', 0, 'IDR', NULL, '2027-01-01 09:18:06.1574+00', 2, '{"id": "01a2d08a-c94c-7f3f-b879-985b8f3808d6", "name": "Fees", "balance": 0, "clearing": false, "currency": "IDR", "incoming": 0, "metadata": {}, "reserved": 0, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.156462+00:00", "entry_count": 0, "last_entry_at": null, "allow_negative": false}'),
	('market', '01a2d08a-c95a-754f-8311-b04859bd820a', 'account.created', '01a2d08a-c957-7be3-870a-f83b20455e8b', NULL, '', 0, 'IDR', 'wallet', '2027-01-01 09:18:06.170332+00', 3, '{"id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "name": "Dompet \"Ayu\" <é> 財布", "balance": 0, "clearing": false, "currency": "IDR", "incoming": 0, "metadata": {"é": "ü", "tier": "gold"}, "reserved": 0, "reference": "wallet", "tenant_id": "market", "created_at": "2027-01-01T09:18:06.164204+00:00", "entry_count": 0, "last_entry_at": null, "allow_negative": false}'),
	('market', '01a2d08a-c973-7d4b-b6ec-a50a9e9fdb92', 'account.created', '01a2d08a-c973-75e1-a98c-ca186ad2093f', NULL, '', 0, 'IDR', NULL, '2027-01-01 09:18:06.195831+00', 4, '{"id": "01a2d08a-c973-75e1-a98c-ca186ad2093f", "name": "Ani", "balance": 0, "clearing": false, "currency": "IDR", "incoming": 0, "metadata": {}, "reserved": 0, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.194906+00:00", "entry_count": 0, "last_entry_at": null, "allow_negative": false}'),
	('market', '01a2d08a-cd0d-7d16-b40c-7aeee94d8701', 'order.paying', '01a2d08a-cc47-7eff-b9fa-5fa3617393d4', NULL, 'paying', 30070000, 'IDR', NULL, '2027-01-01 09:18:07.117818+00', 42, '{"id": "01a2d08a-cc47-7eff-b9fa-5fa3617393d4", "total": 30070000, "status": "paying", "currency": "IDR", "metadata": {}, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.919983+00:00", "item_count": 1}'),
	('market', '01a2d08a-cd0e-7af9-b177-388b0e185279', 'payment.created', '01a2d08a-ccd0-7372-80aa-c8453933508d', '01a2d08a-cc47-7eff-b9fa-5fa3617393d4', 'processing', 30070000, 'IDR', 'invoice-1', '2027-01-01 09:18:07.118686+00', 43, '{"id": "01a2d08a-ccd0-7372-80aa-c8453933508d", "amount": 30070000, "reason": "", "status": "processing", "message": "", "currency": "IDR", "customer": "cus_7", "deadline": null, "metadata": {"cart": "2"}, "order_id": "01a2d08a-cc47-7eff-b9fa-5fa3617393d4", "provider": "sandbox", "reference": "invoice-1", "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:07.067674+00:00", "off_session": true, "provider_id": "", "live_order_id": "01a2d08a-cc47-7eff-b9fa-5fa3617393d4", "split_amounts": [1954600], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": ["01a2d08a-c94c-7f3f-b879-985b8f3808d6"], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08a-d211-740c-95d6-cfeed503d156', 'payout.succeeded', '01a2d08a-d1fe-747f-b006-353054d7d7cd', NULL, 'succeeded', 100000000, 'IDR', NULL, '2027-01-01 09:18:08.401253+00', NULL, '{"id": "01a2d08a-d1fe-747f-b006-353054d7d7cd", "amount": 100000000, "reason": "", "status": "succeeded", "channel": "ID_BCA", "message": "", "currency": "IDR", "deadline": null, "metadata": {}, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c973-75e1-a98c-ca186ad2093f", "created_at": "2027-01-01T09:18:08.382411+00:00", "holder_name": "Siti Rahayu", "provider_id": "sb_xw5rbs2jpu5hmcem3wbbyegpog", "account_number_last4": "m_ok"}'),
	('market', '01a2d08a-d147-7a83-af0e-4fc5db4e1158', 'adjustment.created', '01a2d08a-d145-746a-b322-4cf227aec318', NULL, '', 7500000, 'IDR', NULL, '2027-01-01 09:18:08.199657+00', NULL, '{"id": "01a2d08a-d145-746a-b322-4cf227aec318", "kind": "payout_returned", "amount": 7500000, "currency": "IDR", "payout_id": "01a2d08a-d09e-750b-ae3a-3679f6e180cb", "refund_id": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:08.196036+00:00", "payment_id": null, "provider_id": "sb_ztz3bdlpfgyivak7cvvua23jw3", "split_amounts": [], "shortfall_amounts": [], "split_account_ids": [], "shortfall_account_ids": []}'),
	('market', '01a2d08a-d1e9-7049-a28a-f96c379a9260', 'payment.created', '01a2d08a-d1e2-7381-9fce-de53868bbc6b', NULL, 'processing', 100000000, 'IDR', NULL, '2027-01-01 09:18:08.361018+00', NULL, '{"id": "01a2d08a-d1e2-7381-9fce-de53868bbc6b", "amount": 100000000, "reason": "", "status": "processing", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c973-75e1-a98c-ca186ad2093f", "created_at": "2027-01-01T09:18:08.354457+00:00", "off_session": false, "provider_id": "", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08a-d1fb-7097-99ef-da89ee3de427', 'payment.succeeded', '01a2d08a-d1e2-7381-9fce-de53868bbc6b', NULL, 'succeeded', 100000000, 'IDR', NULL, '2027-01-01 09:18:08.379037+00', NULL, '{"id": "01a2d08a-d1e2-7381-9fce-de53868bbc6b", "amount": 100000000, "reason": "", "status": "succeeded", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c973-75e1-a98c-ca186ad2093f", "created_at": "2027-01-01T09:18:08.354457+00:00", "off_session": false, "provider_id": "sb_ubnfnmhv5rdagw2wd2zvxzlguu", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08a-d201-7497-9e06-f4745958bb65', 'payout.created', '01a2d08a-d1fe-747f-b006-353054d7d7cd', NULL, 'processing', 100000000, 'IDR', NULL, '2027-01-01 09:18:08.385287+00', NULL, '{"id": "01a2d08a-d1fe-747f-b006-353054d7d7cd", "amount": 100000000, "reason": "", "status": "processing", "channel": "ID_BCA", "message": "", "currency": "IDR", "deadline": null, "metadata": {}, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c973-75e1-a98c-ca186ad2093f", "created_at": "2027-01-01T09:18:08.382411+00:00", "holder_name": "Siti Rahayu", "provider_id": "", "account_number_last4": "m_ok"}'),
	('market', '01a2d08a-e14f-7445-abdc-b4259a891a58', 'transfer.created', '01a2d08a-e13e-7866-b2a7-fe94b3a960c1', NULL, '', 0, '', NULL, '2027-01-01 09:18:12.303267+00', NULL, NULL),
	('market', '01a2d08a-d2aa-7810-911b-678e285da47f', 'payment.created', '01a2d08a-d2a4-7c86-9139-6fc1ad8890ce', NULL, 'processing', 200000000, 'IDR', NULL, '2027-01-01 09:18:08.554504+00', NULL, '{"id": "01a2d08a-d2a4-7c86-9139-6fc1ad8890ce", "amount": 200000000, "reason": "", "status": "processing", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c97a-733b-9749-653ae7fce251", "created_at": "2027-01-01T09:18:08.551716+00:00", "off_session": false, "provider_id": "", "live_order_id": null, "split_amounts": [10000000], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": ["01a2d08a-c94c-7f3f-b879-985b8f3808d6"], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08a-d2ba-7418-894c-12c021f2c66a', 'payment.succeeded', '01a2d08a-d2a4-7c86-9139-6fc1ad8890ce', NULL, 'succeeded', 200000000, 'IDR', NULL, '2027-01-01 09:18:08.570256+00', NULL, '{"id": "01a2d08a-d2a4-7c86-9139-6fc1ad8890ce", "amount": 200000000, "reason": "", "status": "succeeded", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c97a-733b-9749-653ae7fce251", "created_at": "2027-01-01T09:18:08.551716+00:00", "off_session": false, "provider_id": "sb_4niak73w5vq2bwhuicuyq6s2pg", "live_order_id": null, "split_amounts": [10000000], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": ["01a2d08a-c94c-7f3f-b879-985b8f3808d6"], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08a-d2c8-78b8-a016-9cbbb8eb3ecf', 'transfer.created', '01a2d08a-d2c1-7606-a71d-3792dd1face2', NULL, '', 0, '', NULL, '2027-01-01 09:18:08.584545+00', NULL, NULL),
	('market', '01a2d08a-d343-7008-adec-8b5b147b0642', 'adjustment.created', '01a2d08a-d341-7991-963f-3176e5f01dd3', '01a2d08a-d2a4-7c86-9139-6fc1ad8890ce', '', -200000000, 'IDR', NULL, '2027-01-01 09:18:08.707002+00', NULL, '{"id": "01a2d08a-d341-7991-963f-3176e5f01dd3", "kind": "dispute", "amount": -200000000, "currency": "IDR", "payout_id": null, "refund_id": null, "tenant_id": "market", "account_id": "01a2d08a-c97a-733b-9749-653ae7fce251", "created_at": "2027-01-01T09:18:08.700493+00:00", "payment_id": "01a2d08a-d2a4-7c86-9139-6fc1ad8890ce", "provider_id": "sb_kkctevopltpwq5pflllcumid2e", "split_amounts": [10000000], "shortfall_amounts": [150000000], "split_account_ids": ["01a2d08a-c94c-7f3f-b879-985b8f3808d6"], "shortfall_account_ids": ["01a2d08a-c97a-733b-9749-653ae7fce251"]}'),
	('market', '01a2d08a-d387-7389-8d91-2915cccc1314', 'payment.created', '01a2d08a-d384-7217-8c96-683e32da1031', NULL, 'processing', 60000000, 'IDR', NULL, '2027-01-01 09:18:08.775221+00', NULL, '{"id": "01a2d08a-d384-7217-8c96-683e32da1031", "amount": 60000000, "reason": "", "status": "processing", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c989-7422-b291-875e81cbd619", "created_at": "2027-01-01T09:18:08.772327+00:00", "off_session": false, "provider_id": "", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08a-d3e5-7656-a839-fe5f7e480b74', 'payment.succeeded', '01a2d08a-d384-7217-8c96-683e32da1031', NULL, 'succeeded', 60000000, 'IDR', NULL, '2027-01-01 09:18:08.869396+00', NULL, '{"id": "01a2d08a-d384-7217-8c96-683e32da1031", "amount": 60000000, "reason": "", "status": "succeeded", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c989-7422-b291-875e81cbd619", "created_at": "2027-01-01T09:18:08.772327+00:00", "off_session": false, "provider_id": "sb_j2w77khcm5zcaanuwnait5j66n", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08a-d3ee-73b2-aa70-222431a94310', 'transfer.created', '01a2d08a-d3e9-7443-b233-5f19382aa71d', NULL, '', 0, '', NULL, '2027-01-01 09:18:08.878231+00', NULL, NULL),
	('market', '01a2d08a-d47f-7c76-b43e-1d9eb8490d55', 'transfer.created', '01a2d08a-d476-7178-8b0f-a4e794255c43', NULL, '', 0, '', NULL, '2027-01-01 09:18:09.023779+00', NULL, NULL),
	('market', '01a2d08a-d47f-7c76-b43e-1d9eb8490d56', 'transfer.created', '01a2d08a-d476-71c5-bd0f-2e6cff0ec80d', NULL, '', 0, '', NULL, '2027-01-01 09:18:09.023779+00', NULL, NULL),
	('market', '01a2d08a-d481-7a45-a03a-5c43d8c63f7a', 'transaction.created', '01a2d08a-d476-7125-b3f1-db91177ff81a', NULL, '', 0, '', NULL, '2027-01-01 09:18:09.025642+00', NULL, '{"id": "01a2d08a-d476-7125-b3f1-db91177ff81a", "metadata": {}, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:09.014075+00:00", "is_reversal": false, "transfer_ids": ["01a2d08a-d476-7178-8b0f-a4e794255c43", "01a2d08a-d476-71c5-bd0f-2e6cff0ec80d"], "reversed_transfer_id": null, "reversed_transaction_id": null}'),
	('market', '01a2d08a-d49e-7a45-8fc0-a5b004246a1e', 'transfer.created', '01a2d08a-d494-73af-a9e6-38e99c7cd349', NULL, '', 0, '', NULL, '2027-01-01 09:18:09.054642+00', NULL, NULL),
	('market', '01a2d08a-e8b2-7831-9f9e-8a5912e28fc7', 'payout.created', '01a2d08a-e8a4-7249-9b26-dd8286bab030', NULL, 'processing', 2100000, 'IDR', NULL, '2027-01-01 09:18:14.194512+00', NULL, '{"id": "01a2d08a-e8a4-7249-9b26-dd8286bab030", "amount": 2100000, "reason": "", "status": "processing", "channel": "ID_BCA", "message": "", "currency": "IDR", "deadline": null, "metadata": {}, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:14.180477+00:00", "holder_name": "Siti Rahayu", "provider_id": "", "account_number_last4": "m_ok"}'),
	('market', '01a2d08a-e967-7702-8ca3-61a2de27726b', 'payment.created', '01a2d08a-e955-790f-b0a0-320cb5c27317', NULL, 'processing', 2200000, 'IDR', NULL, '2027-01-01 09:18:14.375438+00', NULL, '{"id": "01a2d08a-e955-790f-b0a0-320cb5c27317", "amount": 2200000, "reason": "", "status": "processing", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:14.357848+00:00", "off_session": false, "provider_id": "", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08a-e9e4-7be3-bbbe-a11f455554a5', 'payment.created', '01a2d08a-e9d8-7433-b669-9b51b11566b1', NULL, 'processing', 2300000, 'IDR', NULL, '2027-01-01 09:18:14.500743+00', NULL, '{"id": "01a2d08a-e9d8-7433-b669-9b51b11566b1", "amount": 2300000, "reason": "", "status": "processing", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:14.48843+00:00", "off_session": false, "provider_id": "", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08b-27a0-7fae-adbb-03a037c58029', 'payout.created', '01a2d08b-277d-70aa-815b-1300e9b7c7b8', NULL, 'processing', 4500000, 'IDR', NULL, '2027-01-01 09:18:30.30498+00', NULL, '{"id": "01a2d08b-277d-70aa-815b-1300e9b7c7b8", "amount": 4500000, "reason": "", "status": "processing", "channel": "ID_BCA", "message": "", "currency": "IDR", "deadline": null, "metadata": {}, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:30.2752+00:00", "holder_name": "Siti Rahayu", "provider_id": "", "account_number_last4": "m_ok"}'),
	('market', '01a2d08a-d5d2-7ce1-81c2-e687d300e168', 'payment.created', '01a2d08a-d5ab-7cbd-aa1b-25a23d3fb554', NULL, 'processing', 8000000, 'IDR', 'invoice-4', '2027-01-01 09:18:09.362805+00', NULL, '{"id": "01a2d08a-d5ab-7cbd-aa1b-25a23d3fb554", "amount": 8000000, "reason": "", "status": "processing", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": "invoice-4", "tenant_id": "market", "account_id": "01a2d08a-c991-70fb-b504-c80a80f96663", "created_at": "2027-01-01T09:18:09.324058+00:00", "off_session": false, "provider_id": "", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08a-d60f-7795-9b6d-56aa1f4fd6a5', 'payment.succeeded', '01a2d08a-d5ab-7cbd-aa1b-25a23d3fb554', NULL, 'succeeded', 8000000, 'IDR', 'invoice-4', '2027-01-01 09:18:09.423474+00', NULL, '{"id": "01a2d08a-d5ab-7cbd-aa1b-25a23d3fb554", "amount": 8000000, "reason": "", "status": "succeeded", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": "invoice-4", "tenant_id": "market", "account_id": "01a2d08a-c991-70fb-b504-c80a80f96663", "created_at": "2027-01-01T09:18:09.324058+00:00", "off_session": false, "provider_id": "sb_ygkn57m6gsvakhi4s7nrbdvjlv", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08a-d640-7360-b1a2-643a794f1e10', 'transfer.created', '01a2d08a-d62f-7907-a325-6fe30de1a3cd', NULL, '', 0, '', NULL, '2027-01-01 09:18:09.472211+00', NULL, NULL),
	('market', '01a2d08a-d6da-7018-aee5-72e210ba1161', 'adjustment.created', '01a2d08a-d6ce-7b9d-a126-2707a1a0b815', '01a2d08a-d5ab-7cbd-aa1b-25a23d3fb554', '', -8000000, 'IDR', NULL, '2027-01-01 09:18:09.626006+00', NULL, '{"id": "01a2d08a-d6ce-7b9d-a126-2707a1a0b815", "kind": "reversal", "amount": -8000000, "currency": "IDR", "payout_id": null, "refund_id": null, "tenant_id": "market", "account_id": "01a2d08a-c991-70fb-b504-c80a80f96663", "created_at": "2027-01-01T09:18:09.587165+00:00", "payment_id": "01a2d08a-d5ab-7cbd-aa1b-25a23d3fb554", "provider_id": "sb_ygkn57m6gsvakhi4s7nrbdvjlv", "split_amounts": [], "shortfall_amounts": [8000000], "split_account_ids": [], "shortfall_account_ids": ["01a2d08a-c991-70fb-b504-c80a80f96663"]}'),
	('market', '01a2d08a-d7e0-7506-9096-3c2bd681eb51', 'transfer.created', '01a2d08a-d79a-7c45-9dd8-4bfcc747d0fa', NULL, '', 0, '', NULL, '2027-01-01 09:18:09.888314+00', NULL, NULL),
	('market', '01a2d08a-d7e5-7be7-8816-3c9d259de3b0', 'transaction.created', '01a2d08a-d799-7364-a278-41383c1e4aae', NULL, '', 0, '', 'backdated', '2027-01-01 09:18:09.893744+00', NULL, '{"id": "01a2d08a-d799-7364-a278-41383c1e4aae", "metadata": {}, "reference": "backdated", "tenant_id": "market", "created_at": "2026-12-29T09:18:09.666298+00:00", "is_reversal": false, "transfer_ids": ["01a2d08a-d79a-7c45-9dd8-4bfcc747d0fa"], "reversed_transfer_id": null, "reversed_transaction_id": null}'),
	('market', '01a2d08a-d892-7ec8-9904-36b0d7114c97', 'transfer.created', '01a2028c-7702-72ad-9066-8f9efb99684a', NULL, '', 0, '', NULL, '2027-01-01 09:18:10.066924+00', NULL, NULL),
	('market', '01a2d08a-d899-7b3b-8881-cddacc239d33', 'transaction.created', '01a2028c-7703-718f-be94-c6336fa029de', NULL, '', 0, '', 'old-id', '2027-01-01 09:18:10.073702+00', NULL, '{"id": "01a2028c-7703-718f-be94-c6336fa029de", "metadata": {}, "reference": "old-id", "tenant_id": "market", "created_at": "2027-01-01T09:18:10.035538+00:00", "is_reversal": false, "transfer_ids": ["01a2028c-7702-72ad-9066-8f9efb99684a"], "reversed_transfer_id": null, "reversed_transaction_id": null}'),
	('market', '01a2d08a-d8f3-7758-ae09-5e8cdb32469f', 'transfer.created', '6b9f55e9-cb66-4e3b-a7cf-2de5283b4066', NULL, '', 0, '', 'random-id', '2027-01-01 09:18:10.163459+00', NULL, NULL),
	('market', '01a2d08a-d985-78a7-949b-2647043e4d74', 'hold.created', '95c95acd-4ee7-4f26-a77a-055be5c626ad', NULL, 'held', 400, 'IDR', 'random-id', '2027-01-01 09:18:10.309541+00', NULL, '{"id": "95c95acd-4ee7-4f26-a77a-055be5c626ad", "amount": 400, "status": "held", "currency": "IDR", "metadata": {}, "reference": "random-id", "tenant_id": "market", "created_at": "2027-01-01T09:18:10.271789+00:00", "expires_at": null, "to_account_id": "01a2d08a-c94c-7f3f-b879-985b8f3808d6", "transaction_id": null, "amount_captured": 0, "from_account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b"}'),
	('market', '01a2d08a-da40-7fa9-91ef-292c6624c221', 'order.created', '01a2d08a-d703-7cd1-ba34-3298ad493f36', NULL, 'open', 100, 'IDR', 'backdated', '2027-01-01 09:18:10.496979+00', NULL, '{"id": "01a2d08a-d703-7cd1-ba34-3298ad493f36", "total": 100, "status": "open", "currency": "IDR", "metadata": {}, "reference": "backdated", "tenant_id": "market", "created_at": "2026-12-29T09:18:09.666298+00:00", "item_count": 1}'),
	('market', '01a2d08a-dac4-7160-af0f-3b05a2914068', 'account.created', 'cf881eaa-4177-4fe2-bafe-b01602afbb3c', NULL, '', 0, 'IDR', 'random-id', '2027-01-01 09:18:10.628086+00', NULL, '{"id": "cf881eaa-4177-4fe2-bafe-b01602afbb3c", "name": "Imported", "balance": 0, "clearing": false, "currency": "IDR", "incoming": 0, "metadata": {}, "reserved": 0, "reference": "random-id", "tenant_id": "market", "created_at": "2027-01-01T09:18:10.610949+00:00", "entry_count": 0, "last_entry_at": null, "allow_negative": false}'),
	('market', '01a2d08a-c97a-79ca-bd85-e89c263fea9c', 'account.created', '01a2d08a-c97a-733b-9749-653ae7fce251', NULL, '', 0, 'IDR', NULL, '2027-01-01 09:18:06.202612+00', 5, '{"id": "01a2d08a-c97a-733b-9749-653ae7fce251", "name": "Budi", "balance": 0, "clearing": false, "currency": "IDR", "incoming": 0, "metadata": {}, "reserved": 0, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.201726+00:00", "entry_count": 0, "last_entry_at": null, "allow_negative": false}'),
	('market', '01a2d08a-c989-7ab4-ad70-88f379971fe3', 'account.created', '01a2d08a-c989-7422-b291-875e81cbd619', NULL, '', 0, 'IDR', NULL, '2027-01-01 09:18:06.217669+00', 6, '{"id": "01a2d08a-c989-7422-b291-875e81cbd619", "name": "Citra", "balance": 0, "clearing": false, "currency": "IDR", "incoming": 0, "metadata": {}, "reserved": 0, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.216791+00:00", "entry_count": 0, "last_entry_at": null, "allow_negative": false}'),
	('market', '01a2d08a-c991-776c-8e1a-7c647edd3d91', 'account.created', '01a2d08a-c991-70fb-b504-c80a80f96663', NULL, '', 0, 'IDR', NULL, '2027-01-01 09:18:06.225464+00', 7, '{"id": "01a2d08a-c991-70fb-b504-c80a80f96663", "name": "Eka", "balance": 0, "clearing": false, "currency": "IDR", "incoming": 0, "metadata": {}, "reserved": 0, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.224632+00:00", "entry_count": 0, "last_entry_at": null, "allow_negative": false}'),
	('market', '01a2d08a-c9a5-768f-b1ba-25212ee66f5e', 'transfer.created', '01a2d08a-c994-7878-b21b-fea1ca8538db', NULL, '', 0, '', 'fund', '2027-01-01 09:18:06.24541+00', 8, NULL),
	('market', '01a2d08a-c9d1-7a0c-8b86-46103a4a1766', 'transfer.created', '01a2d08a-c9c9-755d-8952-11f5304b07b6', NULL, '', 0, '', 'sale-1', '2027-01-01 09:18:06.289628+00', 9, NULL),
	('market', '01a2d08a-c9d1-7a0c-8b86-46103a4a1767', 'transfer.created', '01a2d08a-c9c9-75c0-aaad-e83d59bca39c', NULL, '', 0, '', NULL, '2027-01-01 09:18:06.289628+00', 10, NULL),
	('market', '01a2d08a-c9d2-7c2d-b1f8-a11d0f90a894', 'transaction.created', '01a2d08a-c9c9-74ee-898e-66e95cd50c87', NULL, '', 0, '', 'sale', '2027-01-01 09:18:06.290761+00', 11, '{"id": "01a2d08a-c9c9-74ee-898e-66e95cd50c87", "metadata": {}, "reference": "sale", "tenant_id": "market", "created_at": "2027-01-01T09:18:06.281323+00:00", "is_reversal": false, "transfer_ids": ["01a2d08a-c9c9-755d-8952-11f5304b07b6", "01a2d08a-c9c9-75c0-aaad-e83d59bca39c"], "reversed_transfer_id": null, "reversed_transaction_id": null}'),
	('market', '01a2d08a-c9ed-71db-a5c0-231ee98ece48', 'transfer.created', '01a2d08a-c9e8-706d-9085-55c5cdbe03a6', NULL, '', 0, '', NULL, '2027-01-01 09:18:06.317116+00', 12, NULL),
	('market', '01a2d08a-c9ed-71db-a5c0-231ee98ece49', 'transfer.created', '01a2d08a-c9e8-70bd-8204-c616d6c5a6bb', NULL, '', 0, '', NULL, '2027-01-01 09:18:06.317116+00', 13, NULL),
	('market', '01a2d08a-c9ed-77ce-9f74-5e1ec5d1824f', 'transaction.created', '01a2d08a-c9e8-7002-925a-f0969c82a58c', NULL, '', 0, '', NULL, '2027-01-01 09:18:06.317488+00', 14, '{"id": "01a2d08a-c9e8-7002-925a-f0969c82a58c", "metadata": {}, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.312001+00:00", "is_reversal": false, "transfer_ids": ["01a2d08a-c9e8-706d-9085-55c5cdbe03a6", "01a2d08a-c9e8-70bd-8204-c616d6c5a6bb"], "reversed_transfer_id": null, "reversed_transaction_id": null}'),
	('market', '01a2d08a-c9fe-7b81-ad19-3ff7e45322ca', 'transfer.created', '01a2d08a-c9f7-77b2-9098-12e8313f8619', NULL, '', 0, '', NULL, '2027-01-01 09:18:06.334719+00', 15, NULL),
	('market', '01a2d08a-c9fe-7b81-ad19-3ff7e45322cb', 'transfer.created', '01a2d08a-c9f7-78bc-a6b2-54ada30beeff', NULL, '', 0, '', NULL, '2027-01-01 09:18:06.334719+00', 16, NULL),
	('market', '01a2d08a-c9ff-7456-be86-77e3da413d79', 'transaction.created', '01a2d08a-c9f5-74db-8880-fb73847a1a7b', NULL, '', 0, '', 'undo', '2027-01-01 09:18:06.335271+00', 17, '{"id": "01a2d08a-c9f5-74db-8880-fb73847a1a7b", "metadata": {}, "reference": "undo", "tenant_id": "market", "created_at": "2027-01-01T09:18:06.324851+00:00", "is_reversal": true, "transfer_ids": ["01a2d08a-c9f7-77b2-9098-12e8313f8619", "01a2d08a-c9f7-78bc-a6b2-54ada30beeff"], "reversed_transfer_id": null, "reversed_transaction_id": "01a2d08a-c9e8-7002-925a-f0969c82a58c"}'),
	('market', '01a2d08a-ca00-7378-b794-3d844bdbdec0', 'reversal.created', '01a2d08a-c9f5-74db-8880-fb73847a1a7b', NULL, '', 0, '', 'undo', '2027-01-01 09:18:06.336217+00', 18, '{"id": "01a2d08a-c9f5-74db-8880-fb73847a1a7b", "metadata": {}, "reference": "undo", "tenant_id": "market", "created_at": "2027-01-01T09:18:06.324851+00:00", "is_reversal": true, "transfer_ids": ["01a2d08a-c9f7-77b2-9098-12e8313f8619", "01a2d08a-c9f7-78bc-a6b2-54ada30beeff"], "reversed_transfer_id": null, "reversed_transaction_id": "01a2d08a-c9e8-7002-925a-f0969c82a58c"}'),
	('market', '01a2d08a-ca24-770e-9fe8-41bd23eea759', 'transfer.created', '01a2d08a-ca17-71fc-a8ac-8177024f2c89', NULL, '', 0, '', NULL, '2027-01-01 09:18:06.372441+00', 19, NULL),
	('market', '01a2d08a-ca5a-7062-8bc0-88d075c8aff9', 'transfer.created', '01a2d08a-ca4c-73ca-b18c-2512c7158b98', NULL, '', 0, '', NULL, '2027-01-01 09:18:06.426024+00', 20, NULL),
	('market', '01a2d08a-ca63-73fb-9db9-6bc993eddfaa', 'transaction.created', '01a2d08a-ca33-733e-a942-583881b77477', NULL, '', 0, '', NULL, '2027-01-01 09:18:06.435249+00', 21, '{"id": "01a2d08a-ca33-733e-a942-583881b77477", "metadata": {}, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.385134+00:00", "is_reversal": true, "transfer_ids": ["01a2d08a-ca4c-73ca-b18c-2512c7158b98"], "reversed_transfer_id": "01a2d08a-ca17-71fc-a8ac-8177024f2c89", "reversed_transaction_id": null}'),
	('market', '01a2d08a-ca64-7004-9d0f-3b04c2238324', 'reversal.created', '01a2d08a-ca33-733e-a942-583881b77477', NULL, '', 0, '', NULL, '2027-01-01 09:18:06.436001+00', 22, '{"id": "01a2d08a-ca33-733e-a942-583881b77477", "metadata": {}, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.385134+00:00", "is_reversal": true, "transfer_ids": ["01a2d08a-ca4c-73ca-b18c-2512c7158b98"], "reversed_transfer_id": "01a2d08a-ca17-71fc-a8ac-8177024f2c89", "reversed_transaction_id": null}'),
	('market', '01a2d08a-cab1-786a-a8cb-9c83222e248f', 'hold.created', '01a2d08a-caa8-7d94-aaa0-31d4d4c3f9de', NULL, 'held', 4000000, 'IDR', 'deposit', '2027-01-01 09:18:06.513526+00', 23, '{"id": "01a2d08a-caa8-7d94-aaa0-31d4d4c3f9de", "amount": 4000000, "status": "held", "currency": "IDR", "metadata": {}, "reference": "deposit", "tenant_id": "market", "created_at": "2027-01-01T09:18:06.50489+00:00", "expires_at": null, "to_account_id": "01a2d08a-c92a-7e77-a423-24cece1e774a", "transaction_id": null, "amount_captured": 0, "from_account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b"}'),
	('market', '01a2d08a-cacc-7087-9fee-ef22590e1e4a', 'hold.created', '01a2d08a-cac8-77fd-aee6-b6b5adb591c7', NULL, 'held', 3000000, 'IDR', NULL, '2027-01-01 09:18:06.540033+00', 24, '{"id": "01a2d08a-cac8-77fd-aee6-b6b5adb591c7", "amount": 3000000, "status": "held", "currency": "IDR", "metadata": {}, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.536523+00:00", "expires_at": "2027-01-08T09:18:06.535997+00:00", "to_account_id": "01a2d08a-c92a-7e77-a423-24cece1e774a", "transaction_id": null, "amount_captured": 0, "from_account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b"}'),
	('market', '01a2d08a-cae8-7887-bdbd-0c431d20e73f', 'hold.created', '01a2d08a-cadb-7edd-aa2a-eb93488e09ab', NULL, 'held', 2000000, 'IDR', NULL, '2027-01-01 09:18:06.568533+00', 25, '{"id": "01a2d08a-cadb-7edd-aa2a-eb93488e09ab", "amount": 2000000, "status": "held", "currency": "IDR", "metadata": {}, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.555974+00:00", "expires_at": null, "to_account_id": "01a2d08a-c92a-7e77-a423-24cece1e774a", "transaction_id": null, "amount_captured": 0, "from_account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b"}'),
	('market', '01a2d08a-cb14-7f99-9a8e-80d0e12b0ba5', 'transaction.created', '01a2d08a-cb12-7d2f-81a6-615b1b06736c', NULL, '', 0, '', NULL, '2027-01-01 09:18:06.612975+00', 28, '{"id": "01a2d08a-cb12-7d2f-81a6-615b1b06736c", "metadata": {}, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.608213+00:00", "is_reversal": false, "transfer_ids": ["01a2d08a-cb13-7733-804d-c631cefecb61", "01a2d08a-cb13-77ba-9c37-3913dc4b0a04"], "reversed_transfer_id": null, "reversed_transaction_id": null}'),
	('market', '01a2d08a-cb16-71b2-addb-3bc815e85278', 'hold.captured', '01a2d08a-cadb-7edd-aa2a-eb93488e09ab', NULL, 'captured', 2000000, 'IDR', NULL, '2027-01-01 09:18:06.614106+00', 29, '{"id": "01a2d08a-cadb-7edd-aa2a-eb93488e09ab", "amount": 2000000, "status": "captured", "currency": "IDR", "metadata": {}, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.555974+00:00", "expires_at": null, "to_account_id": "01a2d08a-c92a-7e77-a423-24cece1e774a", "transaction_id": "01a2d08a-cb12-7d2f-81a6-615b1b06736c", "amount_captured": 1500000, "from_account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b"}'),
	('market', '01a2d08a-cb54-7849-8380-9bf8b1855330', 'hold.created', '01a2d08a-cb4f-70cc-ba71-6f198ce86647', NULL, 'held', 1000000, 'IDR', NULL, '2027-01-01 09:18:06.676518+00', 30, '{"id": "01a2d08a-cb4f-70cc-ba71-6f198ce86647", "amount": 1000000, "status": "held", "currency": "IDR", "metadata": {}, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.671052+00:00", "expires_at": null, "to_account_id": "01a2d08a-c92a-7e77-a423-24cece1e774a", "transaction_id": null, "amount_captured": 0, "from_account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b"}'),
	('market', '01a2d08a-cb63-7dfb-83a7-dc30bbcabb99', 'hold.voided', '01a2d08a-cb4f-70cc-ba71-6f198ce86647', NULL, 'voided', 1000000, 'IDR', NULL, '2027-01-01 09:18:06.691874+00', 31, '{"id": "01a2d08a-cb4f-70cc-ba71-6f198ce86647", "amount": 1000000, "status": "voided", "currency": "IDR", "metadata": {}, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.671052+00:00", "expires_at": null, "to_account_id": "01a2d08a-c92a-7e77-a423-24cece1e774a", "transaction_id": null, "amount_captured": 0, "from_account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b"}'),
	('market', '01a2d08a-cb99-7337-a928-1e17c54e48ab', 'hold.created', '01a2d08a-cb94-70ab-bf56-4123462b7ebd', NULL, 'held', 500000, 'IDR', NULL, '2027-01-01 09:18:06.745201+00', 32, '{"id": "01a2d08a-cb94-70ab-bf56-4123462b7ebd", "amount": 500000, "status": "held", "currency": "IDR", "metadata": {}, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.740044+00:00", "expires_at": "2027-01-01T09:18:07.732119+00:00", "to_account_id": "01a2d08a-c92a-7e77-a423-24cece1e774a", "transaction_id": null, "amount_captured": 0, "from_account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b"}'),
	('market', '01a2d08a-cbb5-7ef1-baf4-63a004f92c5a', 'order.created', '01a2d08a-cbb0-715d-9385-de79185dc5ab', NULL, 'open', 9500000, 'IDR', 'cart-1', '2027-01-01 09:18:06.773934+00', 33, '{"id": "01a2d08a-cbb0-715d-9385-de79185dc5ab", "total": 9500000, "status": "open", "currency": "IDR", "metadata": {}, "reference": "cart-1", "tenant_id": "market", "created_at": "2027-01-01T09:18:06.76809+00:00", "item_count": 2}'),
	('market', '01a2d08a-cbda-7dba-9213-036dcc3da961', 'order.updated', '01a2d08a-cbb0-715d-9385-de79185dc5ab', NULL, 'open', 10200000, 'IDR', 'cart-1', '2027-01-01 09:18:06.810858+00', 34, '{"id": "01a2d08a-cbb0-715d-9385-de79185dc5ab", "total": 10200000, "status": "open", "currency": "IDR", "metadata": {}, "reference": "cart-1", "tenant_id": "market", "created_at": "2027-01-01T09:18:06.76809+00:00", "item_count": 3}'),
	('market', '01a2d08a-cc17-7c7a-b636-7376102e534a', 'order.created', '01a2d08a-cc04-7abd-88a2-6ef0d858d2d7', NULL, 'open', 100000, 'IDR', NULL, '2027-01-01 09:18:06.87178+00', 35, '{"id": "01a2d08a-cc04-7abd-88a2-6ef0d858d2d7", "total": 100000, "status": "open", "currency": "IDR", "metadata": {}, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.852704+00:00", "item_count": 1}'),
	('market', '01a2d08a-cc38-7e83-80c9-7d3ee5018437', 'order.cancelled', '01a2d08a-cc04-7abd-88a2-6ef0d858d2d7', NULL, 'cancelled', 100000, 'IDR', NULL, '2027-01-01 09:18:06.904907+00', 36, '{"id": "01a2d08a-cc04-7abd-88a2-6ef0d858d2d7", "total": 100000, "status": "cancelled", "currency": "IDR", "metadata": {}, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.852704+00:00", "item_count": 1}'),
	('market', '01a2d08a-cc49-7ae1-bae3-3ae67add6c3e', 'order.created', '01a2d08a-cc47-7eff-b9fa-5fa3617393d4', NULL, 'open', 30070000, 'IDR', NULL, '2027-01-01 09:18:06.92168+00', 37, '{"id": "01a2d08a-cc47-7eff-b9fa-5fa3617393d4", "total": 30070000, "status": "open", "currency": "IDR", "metadata": {}, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.919983+00:00", "item_count": 1}'),
	('market', '01a2d08a-cc86-7d85-8290-2e4c272f9493', 'order.paying', '01a2d08a-cc47-7eff-b9fa-5fa3617393d4', NULL, 'paying', 30070000, 'IDR', NULL, '2027-01-01 09:18:06.982845+00', 38, '{"id": "01a2d08a-cc47-7eff-b9fa-5fa3617393d4", "total": 30070000, "status": "paying", "currency": "IDR", "metadata": {}, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.919983+00:00", "item_count": 1}'),
	('market', '01a2d08a-cc87-73eb-8374-e29e01e28520', 'payment.created', '01a2d08a-cc5c-7075-8ea7-c54f1d03a652', '01a2d08a-cc47-7eff-b9fa-5fa3617393d4', 'processing', 30070000, 'IDR', 'invoice-1', '2027-01-01 09:18:06.983245+00', 39, '{"id": "01a2d08a-cc5c-7075-8ea7-c54f1d03a652", "amount": 30070000, "reason": "", "status": "processing", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": "01a2d08a-cc47-7eff-b9fa-5fa3617393d4", "provider": "sandbox", "reference": "invoice-1", "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:06.940234+00:00", "off_session": false, "provider_id": "", "live_order_id": "01a2d08a-cc47-7eff-b9fa-5fa3617393d4", "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08a-ccc2-73ce-8125-252f30fb3df1', 'order.open', '01a2d08a-cc47-7eff-b9fa-5fa3617393d4', NULL, 'open', 30070000, 'IDR', NULL, '2027-01-01 09:18:07.042238+00', 40, '{"id": "01a2d08a-cc47-7eff-b9fa-5fa3617393d4", "total": 30070000, "status": "open", "currency": "IDR", "metadata": {}, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.919983+00:00", "item_count": 1}'),
	('market', '01a2d08a-ccc4-73ca-9256-2f84e2c8b133', 'payment.failed', '01a2d08a-cc5c-7075-8ea7-c54f1d03a652', '01a2d08a-cc47-7eff-b9fa-5fa3617393d4', 'failed', 30070000, 'IDR', 'invoice-1', '2027-01-01 09:18:07.044237+00', 41, '{"id": "01a2d08a-cc5c-7075-8ea7-c54f1d03a652", "amount": 30070000, "reason": "declined", "status": "failed", "message": "The card was declined.", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": "01a2d08a-cc47-7eff-b9fa-5fa3617393d4", "provider": "sandbox", "reference": "invoice-1", "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:06.940234+00:00", "off_session": false, "provider_id": "sb_pv3kszfjpldrrdxddth4cnel42", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08a-cd3d-786a-b2f7-26c33baf1b39', 'order.paid', '01a2d08a-cc47-7eff-b9fa-5fa3617393d4', NULL, 'paid', 30070000, 'IDR', NULL, '2027-01-01 09:18:07.165526+00', 44, '{"id": "01a2d08a-cc47-7eff-b9fa-5fa3617393d4", "total": 30070000, "status": "paid", "currency": "IDR", "metadata": {}, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.919983+00:00", "item_count": 1}'),
	('market', '01a2d08a-d014-7c2d-8d78-a7b275469895', 'hold.expired', '01a2d08a-cb94-70ab-bf56-4123462b7ebd', NULL, 'expired', 500000, 'IDR', NULL, '2027-01-01 09:18:07.892761+00', 55, '{"id": "01a2d08a-cb94-70ab-bf56-4123462b7ebd", "amount": 500000, "status": "expired", "currency": "IDR", "metadata": {}, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:06.740044+00:00", "expires_at": "2027-01-01T09:18:07.732119+00:00", "to_account_id": "01a2d08a-c92a-7e77-a423-24cece1e774a", "transaction_id": null, "amount_captured": 0, "from_account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b"}'),
	('market', '01a2d08a-cd4c-7aa7-9f9b-a7ed2c2adfbb', 'payment.succeeded', '01a2d08a-ccd0-7372-80aa-c8453933508d', '01a2d08a-cc47-7eff-b9fa-5fa3617393d4', 'succeeded', 30070000, 'IDR', 'invoice-1', '2027-01-01 09:18:07.180666+00', 45, '{"id": "01a2d08a-ccd0-7372-80aa-c8453933508d", "amount": 30070000, "reason": "", "status": "succeeded", "message": "", "currency": "IDR", "customer": "cus_7", "deadline": null, "metadata": {"cart": "2"}, "order_id": "01a2d08a-cc47-7eff-b9fa-5fa3617393d4", "provider": "sandbox", "reference": "invoice-1", "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:07.067674+00:00", "off_session": true, "provider_id": "sb_j2pmqkfosem2mop3sojsodyoab", "live_order_id": "01a2d08a-cc47-7eff-b9fa-5fa3617393d4", "split_amounts": [1954600], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": ["01a2d08a-c94c-7f3f-b879-985b8f3808d6"], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08a-cd8d-705e-a38d-2e70130bfd43', 'refund.created', '01a2d08a-cd66-798c-b287-f119a583a803', '01a2d08a-ccd0-7372-80aa-c8453933508d', 'processing', 9990000, 'IDR', 'return-1', '2027-01-01 09:18:07.245023+00', 46, '{"id": "01a2d08a-cd66-798c-b287-f119a583a803", "amount": 9990000, "reason": "", "status": "processing", "message": "", "currency": "IDR", "deadline": null, "metadata": {}, "provider": "sandbox", "reference": "return-1", "tenant_id": "market", "created_at": "2027-01-01T09:18:07.207242+00:00", "payment_id": "01a2d08a-ccd0-7372-80aa-c8453933508d", "provider_id": "", "asked_for_all": false, "split_amounts": [649367], "made_at_provider": false, "shortfall_amounts": [], "split_account_ids": ["01a2d08a-c94c-7f3f-b879-985b8f3808d6"], "shortfall_account_ids": []}'),
	('market', '01a2d08a-cdd8-77d2-8902-99cf3ac2d745', 'refund.succeeded', '01a2d08a-cd66-798c-b287-f119a583a803', '01a2d08a-ccd0-7372-80aa-c8453933508d', 'succeeded', 9990000, 'IDR', 'return-1', '2027-01-01 09:18:07.320489+00', 47, '{"id": "01a2d08a-cd66-798c-b287-f119a583a803", "amount": 9990000, "reason": "", "status": "succeeded", "message": "", "currency": "IDR", "deadline": null, "metadata": {}, "provider": "sandbox", "reference": "return-1", "tenant_id": "market", "created_at": "2027-01-01T09:18:07.207242+00:00", "payment_id": "01a2d08a-ccd0-7372-80aa-c8453933508d", "provider_id": "sb_yx54wjkfxxzly42ucwrxwf7bsl", "asked_for_all": false, "split_amounts": [649367], "made_at_provider": false, "shortfall_amounts": [], "split_account_ids": ["01a2d08a-c94c-7f3f-b879-985b8f3808d6"], "shortfall_account_ids": []}'),
	('market', '01a2d08a-ce35-728b-b601-a4ca1d71c544', 'payment.created', '01a2d08a-ce30-7055-8b66-1e4754f4e844', NULL, 'processing', 2500000, 'IDR', NULL, '2027-01-01 09:18:07.413159+00', 48, '{"id": "01a2d08a-ce30-7055-8b66-1e4754f4e844", "amount": 2500000, "reason": "", "status": "processing", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:07.408223+00:00", "off_session": false, "provider_id": "", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08a-ce49-7574-abff-e7a4362ea104', 'payment.succeeded', '01a2d08a-ce30-7055-8b66-1e4754f4e844', NULL, 'succeeded', 2500000, 'IDR', NULL, '2027-01-01 09:18:07.433341+00', 49, '{"id": "01a2d08a-ce30-7055-8b66-1e4754f4e844", "amount": 2500000, "reason": "", "status": "succeeded", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:07.408223+00:00", "off_session": false, "provider_id": "sb_wvw72o6mxc2mi3qouknkxrn6tm", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08a-ce88-7fef-b3e4-76e565e21575', 'refund.created', '01a2d08a-ce73-710d-8c0a-221761454af2', '01a2d08a-ce30-7055-8b66-1e4754f4e844', 'processing', 2500000, 'IDR', 'return-2', '2027-01-01 09:18:07.496996+00', 50, '{"id": "01a2d08a-ce73-710d-8c0a-221761454af2", "amount": 2500000, "reason": "", "status": "processing", "message": "", "currency": "IDR", "deadline": null, "metadata": {}, "provider": "sandbox", "reference": "return-2", "tenant_id": "market", "created_at": "2027-01-01T09:18:07.475283+00:00", "payment_id": "01a2d08a-ce30-7055-8b66-1e4754f4e844", "provider_id": "", "asked_for_all": true, "split_amounts": [], "made_at_provider": false, "shortfall_amounts": [], "split_account_ids": [], "shortfall_account_ids": []}'),
	('market', '01a2d08a-ceb9-7b47-89d6-5a112e303b0f', 'refund.succeeded', '01a2d08a-ce73-710d-8c0a-221761454af2', '01a2d08a-ce30-7055-8b66-1e4754f4e844', 'succeeded', 2500000, 'IDR', 'return-2', '2027-01-01 09:18:07.545705+00', 51, '{"id": "01a2d08a-ce73-710d-8c0a-221761454af2", "amount": 2500000, "reason": "", "status": "succeeded", "message": "", "currency": "IDR", "deadline": null, "metadata": {}, "provider": "sandbox", "reference": "return-2", "tenant_id": "market", "created_at": "2027-01-01T09:18:07.475283+00:00", "payment_id": "01a2d08a-ce30-7055-8b66-1e4754f4e844", "provider_id": "sb_ldgn7znfgcpec2u7uytfnvogmr", "asked_for_all": true, "split_amounts": [], "made_at_provider": false, "shortfall_amounts": [], "split_account_ids": [], "shortfall_account_ids": []}'),
	('market', '01a2d08a-cf42-7a3d-8dd0-504ea970f628', 'adjustment.created', '01a2d08a-cf40-729b-a844-63798697404d', '01a2d08a-ce30-7055-8b66-1e4754f4e844', '', 2500000, 'IDR', NULL, '2027-01-01 09:18:07.68264+00', 52, '{"id": "01a2d08a-cf40-729b-a844-63798697404d", "kind": "refund_failed", "amount": 2500000, "currency": "IDR", "payout_id": null, "refund_id": "01a2d08a-ce73-710d-8c0a-221761454af2", "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:07.678641+00:00", "payment_id": "01a2d08a-ce30-7055-8b66-1e4754f4e844", "provider_id": "sb_ldgn7znfgcpec2u7uytfnvogmr", "split_amounts": [], "shortfall_amounts": [], "split_account_ids": [], "shortfall_account_ids": []}'),
	('market', '01a2d08a-cf76-7bd7-a961-44e2c4e8c379', 'payment.created', '01a2d08a-cf74-77ef-9da6-57dd6c705cdf', NULL, 'processing', 1100000, 'IDR', NULL, '2027-01-01 09:18:07.73474+00', 53, '{"id": "01a2d08a-cf74-77ef-9da6-57dd6c705cdf", "amount": 1100000, "reason": "", "status": "processing", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:07.732669+00:00", "off_session": false, "provider_id": "", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08a-cfcb-7d12-b469-81676bf06515', 'payment.pending', '01a2d08a-cf74-77ef-9da6-57dd6c705cdf', NULL, 'pending', 1100000, 'IDR', NULL, '2027-01-01 09:18:07.819817+00', 54, '{"id": "01a2d08a-cf74-77ef-9da6-57dd6c705cdf", "amount": 1100000, "reason": "", "status": "pending", "message": "", "currency": "IDR", "customer": "", "deadline": "2027-01-02T09:18:07.811748+00:00", "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:07.732669+00:00", "off_session": false, "provider_id": "sb_wnqznpedrveci6ecni4n7kovm5", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08a-d038-7cf1-9bbd-ac7694cab189', 'payment.failed', '01a2d08a-cf74-77ef-9da6-57dd6c705cdf', NULL, 'failed', 1100000, 'IDR', NULL, '2027-01-01 09:18:07.928809+00', 56, '{"id": "01a2d08a-cf74-77ef-9da6-57dd6c705cdf", "amount": 1100000, "reason": "cancelled", "status": "failed", "message": "", "currency": "IDR", "customer": "", "deadline": "2027-01-02T09:18:07.811748+00:00", "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:07.732669+00:00", "off_session": false, "provider_id": "sb_wnqznpedrveci6ecni4n7kovm5", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": true, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08a-d052-76bc-9d68-1cb6361d9df6', 'payout.created', '01a2d08a-d04c-71a5-9331-b38e7af6e1e9', NULL, 'processing', 900000, 'IDR', NULL, '2027-01-01 09:18:07.954421+00', 57, '{"id": "01a2d08a-d04c-71a5-9331-b38e7af6e1e9", "amount": 900000, "reason": "", "status": "processing", "channel": "ID_BCA", "message": "", "currency": "IDR", "deadline": null, "metadata": {}, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:07.949579+00:00", "holder_name": "Siti Rahayu", "provider_id": "", "account_number_last4": "ined"}'),
	('market', '01a2d08a-d091-7439-89dc-7da21c35f6a6', 'payout.failed', '01a2d08a-d04c-71a5-9331-b38e7af6e1e9', NULL, 'failed', 900000, 'IDR', NULL, '2027-01-01 09:18:08.017264+00', 58, '{"id": "01a2d08a-d04c-71a5-9331-b38e7af6e1e9", "amount": 900000, "reason": "declined", "status": "failed", "channel": "ID_BCA", "message": "The bank has no such account.", "currency": "IDR", "deadline": null, "metadata": {}, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:07.949579+00:00", "holder_name": "Siti Rahayu", "provider_id": "sb_hzljruh6y2no64d374m4zieqk6", "account_number_last4": "ined"}'),
	('market', '01a2d08a-d0aa-75a9-abce-7aaf8150e621', 'payout.created', '01a2d08a-d09e-750b-ae3a-3679f6e180cb', NULL, 'processing', 7500000, 'IDR', 'salary-1', '2027-01-01 09:18:08.042354+00', 59, '{"id": "01a2d08a-d09e-750b-ae3a-3679f6e180cb", "amount": 7500000, "reason": "", "status": "processing", "channel": "ID_BCA", "message": "", "currency": "IDR", "deadline": null, "metadata": {}, "provider": "sandbox", "reference": "salary-1", "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:08.031664+00:00", "holder_name": "Siti Rahayu", "provider_id": "", "account_number_last4": "m_ok"}'),
	('market', '01a2d08a-d0cd-774b-9185-6c93a33491d1', 'payout.succeeded', '01a2d08a-d09e-750b-ae3a-3679f6e180cb', NULL, 'succeeded', 7500000, 'IDR', 'salary-1', '2027-01-01 09:18:08.077456+00', 60, '{"id": "01a2d08a-d09e-750b-ae3a-3679f6e180cb", "amount": 7500000, "reason": "", "status": "succeeded", "channel": "ID_BCA", "message": "", "currency": "IDR", "deadline": null, "metadata": {}, "provider": "sandbox", "reference": "salary-1", "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:08.031664+00:00", "holder_name": "Siti Rahayu", "provider_id": "sb_ztz3bdlpfgyivak7cvvua23jw3", "account_number_last4": "m_ok"}'),
	('market', '01a2d08b-077e-7b33-bf78-9c43790023fe', 'payment.needs_review', '01a2d08a-e9d8-7433-b669-9b51b11566b1', NULL, 'needs_review', 2300000, 'IDR', NULL, '2027-01-01 09:18:22.0787+00', NULL, '{"id": "01a2d08a-e9d8-7433-b669-9b51b11566b1", "amount": 2300000, "reason": "outcome_unknown", "status": "needs_review", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:14.48843+00:00", "off_session": false, "provider_id": "", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08b-07d2-7bd2-a7ab-6ab56960285d', 'payout.needs_review', '01a2d08a-e8a4-7249-9b26-dd8286bab030', NULL, 'needs_review', 2100000, 'IDR', NULL, '2027-01-01 09:18:22.162739+00', NULL, '{"id": "01a2d08a-e8a4-7249-9b26-dd8286bab030", "amount": 2100000, "reason": "outcome_unknown", "status": "needs_review", "channel": "ID_BCA", "message": "", "currency": "IDR", "deadline": null, "metadata": {}, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:14.180477+00:00", "holder_name": "Siti Rahayu", "provider_id": "", "account_number_last4": "m_ok"}'),
	('market', '01a2d08b-075c-749b-a283-6038d1268638', 'payment.needs_review', '01a2d08a-e955-790f-b0a0-320cb5c27317', NULL, 'needs_review', 2200000, 'IDR', NULL, '2027-01-01 09:18:22.044288+00', NULL, '{"id": "01a2d08a-e955-790f-b0a0-320cb5c27317", "amount": 2200000, "reason": "outcome_unknown", "status": "needs_review", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:14.357848+00:00", "off_session": false, "provider_id": "", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08b-0e64-722d-beae-7494e16451de', 'payment.failed', '01a2d08a-e9d8-7433-b669-9b51b11566b1', NULL, 'failed', 2300000, 'IDR', NULL, '2027-01-01 09:18:23.844136+00', NULL, '{"id": "01a2d08a-e9d8-7433-b669-9b51b11566b1", "amount": 2300000, "reason": "resolved_by_operator", "status": "failed", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:14.48843+00:00", "off_session": false, "provider_id": "", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08b-0f55-7e9f-a371-06c5ec276448', 'payment.succeeded', '01a2d08a-e955-790f-b0a0-320cb5c27317', NULL, 'succeeded', 2200000, 'IDR', NULL, '2027-01-01 09:18:24.085914+00', NULL, '{"id": "01a2d08a-e955-790f-b0a0-320cb5c27317", "amount": 2200000, "reason": "", "status": "succeeded", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:14.357848+00:00", "off_session": false, "provider_id": "sb_mx6zf4htwrvldxxml6se6utxk7", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08b-0f7e-7cc8-9ca6-0644eb04feda', 'adjustment.created', '01a2d08b-0f75-7818-8064-4233c8cd8682', '01a2d08a-e955-790f-b0a0-320cb5c27317', '', -2200000, 'IDR', NULL, '2027-01-01 09:18:24.126799+00', NULL, '{"id": "01a2d08b-0f75-7818-8064-4233c8cd8682", "kind": "reversal", "amount": -2200000, "currency": "IDR", "payout_id": null, "refund_id": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:24.019831+00:00", "payment_id": "01a2d08a-e955-790f-b0a0-320cb5c27317", "provider_id": "sb_mx6zf4htwrvldxxml6se6utxk7", "split_amounts": [], "shortfall_amounts": [], "split_account_ids": [], "shortfall_account_ids": []}'),
	('market', '01a2d08b-1308-7c18-8b25-d44b1a2b33c8', 'webhook_endpoint.created', '01a2d08b-12df-7484-81f8-9918514b0e85', NULL, '', 0, '', 'erp', '2027-01-01 09:18:25.032756+00', NULL, '{"id": "01a2d08b-12df-7484-81f8-9918514b0e85", "metadata": {}, "reference": "erp", "tenant_id": "market", "created_at": "2027-01-01T09:18:25.007666+00:00", "last_error": "", "rotated_at": null, "event_types": ["payment.*", "transfer.created"], "paused_until": null, "failing_since": null, "disabled_reason": ""}'),
	('market', '01a2d08b-136b-77fb-9817-0a2a80cd2962', 'transfer.created', '01a2d08b-134c-7214-b358-ed46da868b24', NULL, '', 0, '', NULL, '2027-01-01 09:18:25.131499+00', NULL, NULL),
	('market', '01a2d08b-151d-7395-bfc3-38efbd661537', 'transfer.created', '01a2d08b-1518-7c84-8831-c3b835f847b4', NULL, '', 0, '', NULL, '2027-01-01 09:18:25.565224+00', NULL, NULL),
	('market', '01a2d08b-1747-721c-8378-ed67b8a5925b', 'webhook_endpoint.disabled', '01a2d08b-12df-7484-81f8-9918514b0e85', NULL, '', 0, '', 'erp', '2027-01-01 09:18:26.119132+00', NULL, '{"id": "01a2d08b-12df-7484-81f8-9918514b0e85", "metadata": {}, "reference": "erp", "tenant_id": "market", "created_at": "2027-01-01T09:18:25.007666+00:00", "last_error": "the endpoint answered 500", "rotated_at": null, "event_types": ["payment.*", "transfer.created"], "paused_until": null, "failing_since": "2027-01-01T09:18:25.918567+00:00", "disabled_reason": "requested"}'),
	('market', '01a2d08b-2348-758d-b71b-4e6a2bc8fcc6', 'payment.created', '01a2d08b-230f-79d4-b776-8c4e978b7030', NULL, 'processing', 3100000, 'IDR', 'invoice-2', '2027-01-01 09:18:29.192347+00', NULL, '{"id": "01a2d08b-230f-79d4-b776-8c4e978b7030", "amount": 3100000, "reason": "", "status": "processing", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": "invoice-2", "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:29.136953+00:00", "off_session": false, "provider_id": "", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08b-2392-7743-9d39-c2ef711a1997', 'payment.pending', '01a2d08b-230f-79d4-b776-8c4e978b7030', NULL, 'pending', 3100000, 'IDR', 'invoice-2', '2027-01-01 09:18:29.266454+00', NULL, '{"id": "01a2d08b-230f-79d4-b776-8c4e978b7030", "amount": 3100000, "reason": "", "status": "pending", "message": "", "currency": "IDR", "customer": "", "deadline": "2027-01-02T09:18:29.253218+00:00", "metadata": {}, "order_id": null, "provider": "sandbox", "reference": "invoice-2", "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:29.136953+00:00", "off_session": false, "provider_id": "sb_m7wlby3les6zsyrnb6cgh3qrcg", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08b-23d7-7476-87b1-eb5cf2a7970f', 'payment.created', '01a2d08b-23a5-771f-90b4-5ee9e1f24a4a', NULL, 'processing', 3200000, 'IDR', NULL, '2027-01-01 09:18:29.335279+00', NULL, '{"id": "01a2d08b-23a5-771f-90b4-5ee9e1f24a4a", "amount": 3200000, "reason": "", "status": "processing", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:29.290676+00:00", "off_session": false, "provider_id": "", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08b-240c-7770-9b42-ec2a9d8caa2d', 'payment.pending', '01a2d08b-23a5-771f-90b4-5ee9e1f24a4a', NULL, 'pending', 3200000, 'IDR', NULL, '2027-01-01 09:18:29.388465+00', NULL, '{"id": "01a2d08b-23a5-771f-90b4-5ee9e1f24a4a", "amount": 3200000, "reason": "", "status": "pending", "message": "", "currency": "IDR", "customer": "", "deadline": "2027-01-02T09:18:29.367894+00:00", "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:29.290676+00:00", "off_session": false, "provider_id": "sb_cvdmfo6eipkvsbngfk27xbu6bl", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08b-2414-7cd4-bc35-a6bbb1a39c20', 'order.created', '01a2d08b-240e-7cdb-978b-913e5b3e7213', NULL, 'open', 4100000, 'IDR', NULL, '2027-01-01 09:18:29.396802+00', NULL, '{"id": "01a2d08b-240e-7cdb-978b-913e5b3e7213", "total": 4100000, "status": "open", "currency": "IDR", "metadata": {}, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:29.390843+00:00", "item_count": 1}'),
	('market', '01a2d08b-243a-7c4d-8a89-e1ba7ed5f17f', 'payment.created', '01a2d08b-2424-7572-918e-5123d3fb41fb', NULL, 'processing', 20000000, 'IDR', NULL, '2027-01-01 09:18:29.434769+00', NULL, '{"id": "01a2d08b-2424-7572-918e-5123d3fb41fb", "amount": 20000000, "reason": "", "status": "processing", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:29.413993+00:00", "off_session": false, "provider_id": "", "live_order_id": null, "split_amounts": [2000000], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": ["01a2d08a-c94c-7f3f-b879-985b8f3808d6"], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08b-245e-7c2d-bb3d-4995ecf745dc', 'payment.succeeded', '01a2d08b-2424-7572-918e-5123d3fb41fb', NULL, 'succeeded', 20000000, 'IDR', NULL, '2027-01-01 09:18:29.470761+00', NULL, '{"id": "01a2d08b-2424-7572-918e-5123d3fb41fb", "amount": 20000000, "reason": "", "status": "succeeded", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:29.413993+00:00", "off_session": false, "provider_id": "sb_q5eu3xfwcjpcnj2qd6dwvbt4kc", "live_order_id": null, "split_amounts": [2000000], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": ["01a2d08a-c94c-7f3f-b879-985b8f3808d6"], "amount_refunded_at_provider": 0}'),
	('late', '01a2d08b-25d9-7af9-8b41-0b6315fc9d08', 'account.created', '01a2d08b-25d5-731a-a360-490384bcefab', NULL, '', 0, 'IDR', NULL, '2027-01-01 09:18:29.849686+00', NULL, '{"id": "01a2d08b-25d5-731a-a360-490384bcefab", "name": "Late-bank", "balance": 0, "clearing": false, "currency": "IDR", "incoming": 0, "metadata": {}, "reserved": 0, "reference": null, "tenant_id": "late", "created_at": "2027-01-01T09:18:29.844885+00:00", "entry_count": 0, "last_entry_at": null, "allow_negative": true}'),
	('late', '01a2d08b-2609-737c-b771-fe26ac4b81f8', 'account.created', '01a2d08b-2606-7563-939b-8cfe6f4025af', NULL, '', 0, 'IDR', NULL, '2027-01-01 09:18:29.897218+00', NULL, '{"id": "01a2d08b-2606-7563-939b-8cfe6f4025af", "name": "Late-wallet", "balance": 0, "clearing": false, "currency": "IDR", "incoming": 0, "metadata": {}, "reserved": 0, "reference": null, "tenant_id": "late", "created_at": "2027-01-01T09:18:29.893235+00:00", "entry_count": 0, "last_entry_at": null, "allow_negative": false}'),
	('late', '01a2d08b-2645-7b22-b74d-4da26a4e0570', 'hold.created', '01a2d08b-262c-7087-9842-6b7bd10bd180', NULL, 'held', 100000, 'IDR', NULL, '2027-01-01 09:18:29.957696+00', NULL, '{"id": "01a2d08b-262c-7087-9842-6b7bd10bd180", "amount": 100000, "status": "held", "currency": "IDR", "metadata": {}, "reference": null, "tenant_id": "late", "created_at": "2027-01-01T09:18:29.932035+00:00", "expires_at": "2027-01-01T09:18:31.416369+00:00", "to_account_id": "01a2d08b-2606-7563-939b-8cfe6f4025af", "transaction_id": null, "amount_captured": 0, "from_account_id": "01a2d08b-25d5-731a-a360-490384bcefab"}'),
	('market', '01a2d08b-267b-7ba5-9713-e290d7348a0a', 'payout.created', '01a2d08b-265d-7285-9023-0f51166e0f57', NULL, 'processing', 3300000, 'IDR', NULL, '2027-01-01 09:18:30.011728+00', NULL, '{"id": "01a2d08b-265d-7285-9023-0f51166e0f57", "amount": 3300000, "reason": "", "status": "processing", "channel": "ID_BCA", "message": "", "currency": "IDR", "deadline": null, "metadata": {}, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:29.981302+00:00", "holder_name": "Siti Rahayu", "provider_id": "", "account_number_last4": "ding"}'),
	('market', '01a2d08b-26fd-7106-a37a-c40f52b69011', 'payout.pending', '01a2d08b-265d-7285-9023-0f51166e0f57', NULL, 'pending', 3300000, 'IDR', NULL, '2027-01-01 09:18:30.141064+00', NULL, '{"id": "01a2d08b-265d-7285-9023-0f51166e0f57", "amount": 3300000, "reason": "", "status": "pending", "channel": "ID_BCA", "message": "", "currency": "IDR", "deadline": "2027-01-02T09:18:30.111938+00:00", "metadata": {}, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:29.981302+00:00", "holder_name": "Siti Rahayu", "provider_id": "sb_mdkzgmh7dfjmzxbzqhut2c7mn4", "account_number_last4": "ding"}'),
	('market', '01a2d08b-2790-7c76-8300-a66eb43e53d9', 'order.paying', '01a2d08b-240e-7cdb-978b-913e5b3e7213', NULL, 'paying', 4100000, 'IDR', NULL, '2027-01-01 09:18:30.288779+00', NULL, '{"id": "01a2d08b-240e-7cdb-978b-913e5b3e7213", "total": 4100000, "status": "paying", "currency": "IDR", "metadata": {}, "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:29.390843+00:00", "item_count": 1}'),
	('market', '01a2d08b-2791-7439-8c98-a154f7e15921', 'payment.created', '01a2d08b-275e-7323-98d6-2a11bd58a5f0', '01a2d08b-240e-7cdb-978b-913e5b3e7213', 'processing', 4100000, 'IDR', NULL, '2027-01-01 09:18:30.289264+00', NULL, '{"id": "01a2d08b-275e-7323-98d6-2a11bd58a5f0", "amount": 4100000, "reason": "", "status": "processing", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": "01a2d08b-240e-7cdb-978b-913e5b3e7213", "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:30.238563+00:00", "off_session": false, "provider_id": "", "live_order_id": "01a2d08b-240e-7cdb-978b-913e5b3e7213", "split_amounts": [100000], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": ["01a2d08a-c94c-7f3f-b879-985b8f3808d6"], "amount_refunded_at_provider": 0}'),
	('market', '01a2d08b-27b6-7ab8-aa74-aa0ea1939a3b', 'refund.created', '01a2d08b-2782-7ec3-b4c4-c14fad891fce', '01a2d08b-2424-7572-918e-5123d3fb41fb', 'processing', 4300000, 'IDR', NULL, '2027-01-01 09:18:30.32667+00', NULL, '{"id": "01a2d08b-2782-7ec3-b4c4-c14fad891fce", "amount": 4300000, "reason": "", "status": "processing", "message": "", "currency": "IDR", "deadline": null, "metadata": {}, "provider": "sandbox", "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:30.283655+00:00", "payment_id": "01a2d08b-2424-7572-918e-5123d3fb41fb", "provider_id": "", "asked_for_all": false, "split_amounts": [430000], "made_at_provider": false, "shortfall_amounts": [], "split_account_ids": ["01a2d08a-c94c-7f3f-b879-985b8f3808d6"], "shortfall_account_ids": []}'),
	('market', '01a2d08b-27f2-7d81-a129-fe515e35529a', 'refund.created', '01a2d08b-2788-70ab-aa33-4f76d1ccc141', '01a2d08b-2424-7572-918e-5123d3fb41fb', 'processing', 4400000, 'IDR', NULL, '2027-01-01 09:18:30.386844+00', NULL, '{"id": "01a2d08b-2788-70ab-aa33-4f76d1ccc141", "amount": 4400000, "reason": "", "status": "processing", "message": "", "currency": "IDR", "deadline": null, "metadata": {}, "provider": "sandbox", "reference": null, "tenant_id": "market", "created_at": "2027-01-01T09:18:30.327443+00:00", "payment_id": "01a2d08b-2424-7572-918e-5123d3fb41fb", "provider_id": "", "asked_for_all": false, "split_amounts": [440000], "made_at_provider": false, "shortfall_amounts": [], "split_account_ids": ["01a2d08a-c94c-7f3f-b879-985b8f3808d6"], "shortfall_account_ids": []}'),
	('market', '01a2d08b-2816-7f95-a445-5fc10aea73c1', 'payout.created', '01a2d08b-278a-78ad-a5c6-98423eef620d', NULL, 'processing', 4600000, 'IDR', NULL, '2027-01-01 09:18:30.422974+00', NULL, '{"id": "01a2d08b-278a-78ad-a5c6-98423eef620d", "amount": 4600000, "reason": "", "status": "processing", "channel": "ID_BCA", "message": "", "currency": "IDR", "deadline": null, "metadata": {}, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:30.337071+00:00", "holder_name": "Siti Rahayu", "provider_id": "", "account_number_last4": "m_ok"}'),
	('market', '01a2d08b-2816-7f95-a445-5fc10aea73c2', 'payout.created', '01a2d08b-279e-7ead-a0bb-a772208bbc9a', NULL, 'processing', 4700000, 'IDR', NULL, '2027-01-01 09:18:30.422974+00', NULL, '{"id": "01a2d08b-279e-7ead-a0bb-a772208bbc9a", "amount": 4700000, "reason": "", "status": "processing", "channel": "ID_BCA", "message": "", "currency": "IDR", "deadline": null, "metadata": {}, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:30.337071+00:00", "holder_name": "Siti Rahayu", "provider_id": "", "account_number_last4": "ined"}'),
	('market', '01a2d08b-2844-7245-8623-e2c8a7de6a7a', 'payment.created', '01a2d08b-277a-7c38-afba-c620e3231b1f', NULL, 'processing', 4200000, 'IDR', NULL, '2027-01-01 09:18:30.468142+00', NULL, '{"id": "01a2d08b-277a-7c38-afba-c620e3231b1f", "amount": 4200000, "reason": "", "status": "processing", "message": "", "currency": "IDR", "customer": "", "deadline": null, "metadata": {}, "order_id": null, "provider": "sandbox", "reference": null, "tenant_id": "market", "account_id": "01a2d08a-c957-7be3-870a-f83b20455e8b", "created_at": "2027-01-01T09:18:30.32806+00:00", "off_session": false, "provider_id": "", "live_order_id": null, "split_amounts": [], "amount_adjusted": 0, "amount_refunded": 0, "amount_refunding": 0, "cancel_requested": false, "split_account_ids": [], "amount_refunded_at_provider": 0}');

INSERT INTO payments.feeds VALUES
	('market', 60, 0);

INSERT INTO payments.holds VALUES
	('market', '01a2d08a-caa8-7d94-aaa0-31d4d4c3f9de', '01a2d08a-c957-7be3-870a-f83b20455e8b', '01a2d08a-c92a-7e77-a423-24cece1e774a', 4000000, 0, 'IDR', 'held', NULL, NULL, 'deposit', '{}', '2027-01-01 09:18:06.50489+00'),
	('market', '01a2d08a-cac8-77fd-aee6-b6b5adb591c7', '01a2d08a-c957-7be3-870a-f83b20455e8b', '01a2d08a-c92a-7e77-a423-24cece1e774a', 3000000, 0, 'IDR', 'held', NULL, '2027-01-08 09:18:06.535997+00', NULL, '{}', '2027-01-01 09:18:06.536523+00'),
	('market', '01a2d08a-cadb-7edd-aa2a-eb93488e09ab', '01a2d08a-c957-7be3-870a-f83b20455e8b', '01a2d08a-c92a-7e77-a423-24cece1e774a', 2000000, 1500000, 'IDR', 'captured', '01a2d08a-cb12-7d2f-81a6-615b1b06736c', NULL, NULL, '{}', '2027-01-01 09:18:06.555974+00'),
	('market', '01a2d08a-cb4f-70cc-ba71-6f198ce86647', '01a2d08a-c957-7be3-870a-f83b20455e8b', '01a2d08a-c92a-7e77-a423-24cece1e774a', 1000000, 0, 'IDR', 'voided', NULL, NULL, NULL, '{}', '2027-01-01 09:18:06.671052+00'),
	('market', '01a2d08a-cb94-70ab-bf56-4123462b7ebd', '01a2d08a-c957-7be3-870a-f83b20455e8b', '01a2d08a-c92a-7e77-a423-24cece1e774a', 500000, 0, 'IDR', 'expired', NULL, '2027-01-01 09:18:07.732119+00', NULL, '{}', '2027-01-01 09:18:06.740044+00'),
	('market', '95c95acd-4ee7-4f26-a77a-055be5c626ad', '01a2d08a-c957-7be3-870a-f83b20455e8b', '01a2d08a-c94c-7f3f-b879-985b8f3808d6', 400, 0, 'IDR', 'held', NULL, NULL, 'random-id', '{}', '2027-01-01 09:18:10.271789+00'),
	('late', '01a2d08b-262c-7087-9842-6b7bd10bd180', '01a2d08b-25d5-731a-a360-490384bcefab', '01a2d08b-2606-7563-939b-8cfe6f4025af', 100000, 0, 'IDR', 'held', NULL, '2027-01-01 09:18:31.416369+00', NULL, '{}', '2027-01-01 09:18:29.932035+00');

INSERT INTO payments.notifications VALUES
	('abroad', 'ae469f7cb362b640b0e7cd803f3da971', 'evt_bxuvalfphvnslv6e6tbzgxdfaj', 'succeeded', '2027-01-01 09:18:05.284028+00'),
	('abroad', 'ae469f7cb362b640b0e7cd803f3da971', 'evt_6ebs5aid4itzwv6sulxzccz3un', 'succeeded', '2027-01-01 09:18:05.480475+00'),
	('abroad', '8558fb2b010a6b6e069f88b9b1eabcef', 'evt_p6w5jp55bhnx4opjtahxjisdmq', 'succeeded', '2027-01-01 09:18:05.895807+00'),
	('market', '662b2ddf68bff5028040f8fcc086f521', 'evt_7l4yvbujob6uy2isj4nzzrvboo', 'succeeded', '2027-01-01 09:18:07.678641+00'),
	('market', '764c8f7677c2e87ade05c509ea1e1a51', 'evt_5corirm2sexpadm3erqsetwysh', 'succeeded', '2027-01-01 09:18:08.196036+00'),
	('market', 'da21cd561e8e335a802d373e204a9650', 'evt_p7pmpzwhfftaduy2q5mhx2jluo', 'succeeded', '2027-01-01 09:18:08.481127+00'),
	('market', 'aced0cfbbb89df81180ead7f1b23202e', 'evt_ityfxmshqs6de6hal77kkpoles', 'succeeded', '2027-01-01 09:18:08.700493+00'),
	('market', '24e1c0d8e27c193067557132f846096d', 'evt_6n7pexur4ytoprspumsig42bn2', 'succeeded', '2027-01-01 09:18:08.93931+00'),
	('market', 'da21cd561e8e335a802d373e204a9650', 'evt_su2ncbmdx7lovrudkl5ebl5fcc', 'succeeded', '2027-01-01 09:18:09.217536+00'),
	('market', 'aeb26bcdb81332cc0b1abf2ff16281be', 'evt_ttdudrp2pn7acabyblavcfwpmy', 'succeeded', '2027-01-01 09:18:09.587165+00'),
	('market', '290fd632d0b8c56ac218e7c89a2a6d75', 'evt_gjqyx5awwlfrnp2cxbeadmhw2i', 'succeeded', '2027-01-01 09:18:24.019831+00');

INSERT INTO payments.order_additions VALUES
	('market', '01a2d08a-cbb0-715d-9385-de79185dc5ab', 3, 1, 'extra');

INSERT INTO payments.order_items VALUES
	('market', '01a2d08a-cbb0-715d-9385-de79185dc5ab', 1, 'A', 2, 5000000),
	('market', '01a2d08a-cbb0-715d-9385-de79185dc5ab', 2, 'DISCOUNT', 1, -500000),
	('market', '01a2d08a-cbb0-715d-9385-de79185dc5ab', 3, 'B', 1, 700000),
	('market', '01a2d08a-cc04-7abd-88a2-6ef0d858d2d7', 1, 'A', 1, 100000),
	('market', '01a2d08a-cc47-7eff-b9fa-5fa3617393d4', 1, 'A', 1, 30070000),
	('market', '01a2d08a-d703-7cd1-ba34-3298ad493f36', 1, 'A', 1, 100),
	('market', '01a2d08b-240e-7cdb-978b-913e5b3e7213', 1, 'A', 1, 4100000);

INSERT INTO payments.orders VALUES
	('market', '01a2d08a-cbb0-715d-9385-de79185dc5ab', 'open', 'IDR', 10200000, 3, 'cart-1', '{}', '2027-01-01 09:18:06.76809+00', '\x4c49d45bb63eb3dd6cbb4bb7f07386079da309c1a2016ace19fcc9eee87d8434'),
	('market', '01a2d08a-cc04-7abd-88a2-6ef0d858d2d7', 'cancelled', 'IDR', 100000, 1, NULL, '{}', '2027-01-01 09:18:06.852704+00', '\xc8ba950900aee08df352e10ed18ba5a0c58dd30bcd2238f5f247841153424ac9'),
	('market', '01a2d08a-cc47-7eff-b9fa-5fa3617393d4', 'paid', 'IDR', 30070000, 1, NULL, '{}', '2027-01-01 09:18:06.919983+00', '\xa2a829a04f08ab1016c3cf7dc7c13e9e173183c7d9228fcbd9c29568c08f0dbd'),
	('market', '01a2d08a-d703-7cd1-ba34-3298ad493f36', 'open', 'IDR', 100, 1, 'backdated', '{}', '2026-12-29 09:18:09.666298+00', NULL),
	('market', '01a2d08b-240e-7cdb-978b-913e5b3e7213', 'paying', 'IDR', 4100000, 1, NULL, '{}', '2027-01-01 09:18:29.390843+00', '\x8d9d67d33f47c688142ced667783bd34ea1eab358ee58fbdfd45d51cde711046');

INSERT INTO payments.payments VALUES
	('abroad', '01a2d08a-c4b8-77f9-a552-fbfebb9aeb13', '01a2d08a-c4b3-7684-8592-c6b17aa51e48', NULL, DEFAULT, 1200, 0, 0, 'JPY', '', '{}', 'succeeded', '', '', '\xe6e31895d98e78a5536311857cb658b041bb50a4b055c2fc117efe0391f02bcd', 0, 'sandbox', 'd082681c953266fa5093af58731883aa', 'sb_i4gbzt2wp74cf6kibrgq5efzgp', NULL, NULL, NULL, '{}', '2027-01-01 09:18:04.984655+00', 'c68009459079.6b4bf0df37a6.', '{}', '{}', '', false, false, 0, 0),
	('abroad', '01a2d08a-c53d-7331-8c89-d178b5e47da5', '01a2d08a-c4af-7dec-b9d7-f0705b8ad232', NULL, DEFAULT, 10000, 0, 0, 'USD', '', '{}', 'succeeded', '', '', '\x1e0861dc9c7b01f7ed3e82e1532e7404edfb42c4395275211cdcca73cc661ab5', 0, 'sandbox', 'ae469f7cb362b640b0e7cd803f3da971', 'sb_jh5lk4njveow2fkta7vdothoyf', NULL, NULL, NULL, '{}', '2027-01-01 09:18:05.117375+00', 'dee776715024.fee669e0d541.', '{}', '{}', '', false, false, 0, 0),
	('abroad', '01a2d08a-c757-7e9f-ab8c-1a318d0caeef', '01a2d08a-c4af-7dec-b9d7-f0705b8ad232', NULL, DEFAULT, 9000, 0, 0, 'USD', '', '{}', 'succeeded', '', '', '\xaf6968afb8c3c84fd9a2379713e188ef5a25d315c36ad6441ae36199367e895d', 0, 'sandbox', '8558fb2b010a6b6e069f88b9b1eabcef', 'sb_kniossw7kk4pvw7o73d53ssdag', NULL, NULL, NULL, '{}', '2027-01-01 09:18:05.656158+00', '5b739ba92e34.fee669e0d541.', '{}', '{}', '', false, false, -9000, 0),
	('market', '01a2d08a-cc5c-7075-8ea7-c54f1d03a652', '01a2d08a-c957-7be3-870a-f83b20455e8b', '01a2d08a-cc47-7eff-b9fa-5fa3617393d4', DEFAULT, 30070000, 0, 0, 'IDR', '', '{}', 'failed', 'declined', 'The card was declined.', '\xa8bfacf3bcd75164698d9d70aacd2ce5a5bb0993f5a9badf2e37b396fe5986d9', 0, 'sandbox', '74926dc4d9942f13ec5dee40899203f1', 'sb_pv3kszfjpldrrdxddth4cnel42', NULL, NULL, 'invoice-1', '{}', '2027-01-01 09:18:06.940234+00', '8852ac9815cc.271f688e7458.29b99160ccd7', '{}', '{}', '', false, false, 0, 0),
	('market', '01a2d08a-cf74-77ef-9da6-57dd6c705cdf', '01a2d08a-c957-7be3-870a-f83b20455e8b', NULL, DEFAULT, 1100000, 0, 0, 'IDR', '', '{}', 'failed', 'cancelled', '', '\x8b47045eb7b8ca42aa967f33ee1d014ba89f8d1ac207426b482d34b5c0d90935', 0, 'sandbox', '0829e6834163e320c0ef706975d4d2c6', 'sb_wnqznpedrveci6ecni4n7kovm5', NULL, '2027-01-02 09:18:07.811748+00', NULL, '{}', '2027-01-01 09:18:07.732669+00', 'c15109136b91.271f688e7458.', '{}', '{}', '', false, true, 0, 0),
	('market', '01a2d08a-ccd0-7372-80aa-c8453933508d', '01a2d08a-c957-7be3-870a-f83b20455e8b', '01a2d08a-cc47-7eff-b9fa-5fa3617393d4', DEFAULT, 30070000, 9990000, 0, 'IDR', '', '{}', 'succeeded', '', '', '\xad1a64057f9ab34fecfe3f4ee78660bb0316dbda9370581ffbeb1e8bddf3d598', 0, 'sandbox', 'e898989840fd0fd8501755f32a751651', 'sb_j2pmqkfosem2mop3sojsodyoab', NULL, NULL, 'invoice-1', '{"cart": "2"}', '2027-01-01 09:18:07.067674+00', '2f7c0cc224a2.271f688e7458.29b99160ccd7.ccc65b18dbc5', '{01a2d08a-c94c-7f3f-b879-985b8f3808d6}', '{1954600}', 'cus_7', true, false, 0, 0),
	('market', '01a2d08a-ce30-7055-8b66-1e4754f4e844', '01a2d08a-c957-7be3-870a-f83b20455e8b', NULL, DEFAULT, 2500000, 0, 0, 'IDR', '', '{}', 'succeeded', '', '', '\xfed1ce9f9259663d94839735b4de9d70c4f38201af6a980d5e53cfecfae97466', 0, 'sandbox', '9173f8c9aaac2177c4cf87266c09d896', 'sb_wvw72o6mxc2mi3qouknkxrn6tm', NULL, NULL, NULL, '{}', '2027-01-01 09:18:07.408223+00', '9fc696448a6b.271f688e7458.', '{}', '{}', '', false, false, 0, 0),
	('market', '01a2d08a-dc20-71c0-a258-8f8a87548fc0', '01a2d08a-c957-7be3-870a-f83b20455e8b', NULL, DEFAULT, 600000, 0, 0, 'IDR', '', '{}', 'succeeded', '', '', '\xfaab9647b42890a44ca9397140eb7e91a07054a2f6c8ae4f35ce5585f17b7e01', 0, 'sandbox', '98e6dc0057e7a16219ad59986af32de0', 'sb_cifwewuddsvlsbzeywqoq2chsd', NULL, NULL, NULL, '{}', '2027-01-01 09:18:13.374815+00', '7b042d700481.271f688e7458.', '{}', '{}', '', false, false, 0, 0),
	('market', '01a2d08a-d2a4-7c86-9139-6fc1ad8890ce', '01a2d08a-c97a-733b-9749-653ae7fce251', NULL, DEFAULT, 200000000, 0, 0, 'IDR', '', '{}', 'succeeded', '', '', '\xf39a720d4ab5bd8d60c881ea9948919c4ac19b3c19cd7efb469b35a4e24f0a9f', 0, 'sandbox', 'aced0cfbbb89df81180ead7f1b23202e', 'sb_4niak73w5vq2bwhuicuyq6s2pg', NULL, NULL, NULL, '{}', '2027-01-01 09:18:08.551716+00', '31a8ee533f4e.d0db36e3f5b8..ccc65b18dbc5', '{01a2d08a-c94c-7f3f-b879-985b8f3808d6}', '{10000000}', '', false, false, -200000000, 0),
	('market', '01a2d08a-d384-7217-8c96-683e32da1031', '01a2d08a-c989-7422-b291-875e81cbd619', NULL, DEFAULT, 60000000, 60000000, 0, 'IDR', '', '{}', 'succeeded', '', '', '\xfbc258b9c5a7725cdba13c472682b7fe83e88c1e59ed0554b539831c50dde4dc', 0, 'sandbox', '24e1c0d8e27c193067557132f846096d', 'sb_j2w77khcm5zcaanuwnait5j66n', NULL, NULL, NULL, '{}', '2027-01-01 09:18:08.772327+00', '060dadbdb075.e949caa4bbd5.', '{}', '{}', '', false, false, 0, 60000000),
	('market', '01a2d08a-d1e2-7381-9fce-de53868bbc6b', '01a2d08a-c973-75e1-a98c-ca186ad2093f', NULL, DEFAULT, 100000000, 0, 0, 'IDR', '', '{}', 'succeeded', '', '', '\x5fdc8c0f03d23a1d57882c814b305ef6b15c2fa16a8a41c1a668c3b3f3944343', 0, 'sandbox', 'da21cd561e8e335a802d373e204a9650', 'sb_ubnfnmhv5rdagw2wd2zvxzlguu', NULL, NULL, NULL, '{}', '2027-01-01 09:18:08.354457+00', '796041528c90.4b2db7162a73.', '{}', '{}', '', false, false, 0, 0),
	('market', '01a2d08a-d5ab-7cbd-aa1b-25a23d3fb554', '01a2d08a-c991-70fb-b504-c80a80f96663', NULL, DEFAULT, 8000000, 0, 0, 'IDR', '', '{}', 'succeeded', '', '', '\x5fb047aebd40728921c1ff3fa301ff4aa4ef343476ac2c8265acd012bf9ba537', 0, 'sandbox', 'aeb26bcdb81332cc0b1abf2ff16281be', 'sb_ygkn57m6gsvakhi4s7nrbdvjlv', NULL, NULL, 'invoice-4', '{}', '2027-01-01 09:18:09.324058+00', '44dbc3efbb91.36d1f3240148.', '{}', '{}', '', false, false, -8000000, 0),
	('market', '01a2d08a-e955-790f-b0a0-320cb5c27317', '01a2d08a-c957-7be3-870a-f83b20455e8b', NULL, DEFAULT, 2200000, 0, 0, 'IDR', '', '{}', 'succeeded', '', '', '\xfe318230383f441fb4edd3c254b7efcd337405deb5bfff7f6934db926f219056', 0, 'sandbox', '290fd632d0b8c56ac218e7c89a2a6d75', 'sb_mx6zf4htwrvldxxml6se6utxk7', NULL, NULL, NULL, '{}', '2027-01-01 09:18:14.357848+00', 'c46fe1049124.271f688e7458.', '{}', '{}', '', false, false, -2200000, 0),
	('market', '01a2d08a-e9d8-7433-b669-9b51b11566b1', '01a2d08a-c957-7be3-870a-f83b20455e8b', NULL, DEFAULT, 2300000, 0, 0, 'IDR', '', '{}', 'failed', 'resolved_by_operator', '', '\xdc676b42859915c826f8bbaef6511998f7aedbd6e332565faeda17fc33ec6320', 0, 'sandbox', '28d78cee003fd03fa7912d7fcbb60d62', '', NULL, NULL, NULL, '{}', '2027-01-01 09:18:14.48843+00', 'b174ee8b5ee8.271f688e7458.', '{}', '{}', '', false, false, 0, 0),
	('market', '01a2d08b-230f-79d4-b776-8c4e978b7030', '01a2d08a-c957-7be3-870a-f83b20455e8b', NULL, DEFAULT, 3100000, 0, 0, 'IDR', 'pm_virtual_account', '{"bank": "bca", "type": "virtual_account", "number": "80770000000001"}', 'pending', '', '', '\xc45a953f19e6377e20d5f9e6b9d16e31b6e15d2fd4297075122d0272220cfb25', 0, 'sandbox', 'bdcf5b17c9a6f26f2b382da84e83eaf5', 'sb_m7wlby3les6zsyrnb6cgh3qrcg', '2027-01-01 09:18:31.253218+00', '2027-01-02 09:18:29.253218+00', 'invoice-2', '{}', '2027-01-01 09:18:29.136953+00', '81a525c0f71d.271f688e7458.', '{}', '{}', '', false, false, 0, 0),
	('market', '01a2d08b-23a5-771f-90b4-5ee9e1f24a4a', '01a2d08a-c957-7be3-870a-f83b20455e8b', NULL, DEFAULT, 3200000, 0, 0, 'IDR', 'pm_abandoned', '{"type": "wait"}', 'pending', '', '', '\x76fbd6efda93ce929d8de938df2a1f9e6bf796af271faaabb97c11a798586528', 0, 'sandbox', '05e6b2dbfff88bc18d6cd88f17e3c4b1', 'sb_cvdmfo6eipkvsbngfk27xbu6bl', '2027-01-01 09:18:31.367894+00', '2027-01-02 09:18:29.367894+00', NULL, '{}', '2027-01-01 09:18:29.290676+00', '759c5c39b214.271f688e7458.', '{}', '{}', '', false, true, 0, 0),
	('market', '01a2d08b-275e-7323-98d6-2a11bd58a5f0', '01a2d08a-c957-7be3-870a-f83b20455e8b', '01a2d08b-240e-7cdb-978b-913e5b3e7213', DEFAULT, 4100000, 0, 0, 'IDR', 'pm_ok', '{}', 'processing', '', '', '\x98e79f11584afe20b699cd1105e2f2947ac6354dd7ef45c4de7e325a89799049', 0, 'sandbox', 'ec58d80f02d02241242e0c4b4da83d69', '', NULL, NULL, NULL, '{}', '2027-01-01 09:18:30.238563+00', 'bce5ea6ab415.271f688e7458.ac343307fb33.ccc65b18dbc5', '{01a2d08a-c94c-7f3f-b879-985b8f3808d6}', '{100000}', '', false, false, 0, 0),
	('market', '01a2d08b-2424-7572-918e-5123d3fb41fb', '01a2d08a-c957-7be3-870a-f83b20455e8b', NULL, DEFAULT, 20000000, 0, 8700000, 'IDR', '', '{}', 'succeeded', '', '', '\xc580b9953581687840d4c2db6e7b87a94fe32ac6482f8619b7892a996dd64927', 0, 'sandbox', '60f2918e968728502417c2fb5a08ea64', 'sb_q5eu3xfwcjpcnj2qd6dwvbt4kc', NULL, NULL, NULL, '{}', '2027-01-01 09:18:29.413993+00', 'c11977742c4c.271f688e7458..ccc65b18dbc5', '{01a2d08a-c94c-7f3f-b879-985b8f3808d6}', '{2000000}', '', false, false, 0, 0),
	('market', '01a2d08b-277a-7c38-afba-c620e3231b1f', '01a2d08a-c957-7be3-870a-f83b20455e8b', NULL, DEFAULT, 4200000, 0, 0, 'IDR', 'pm_ok', '{}', 'processing', '', '', '\xdd8bb5c9f822989c0fb0777a3260b8d767287640aaf90f79e30a1027b60ef08c', 0, 'sandbox', 'b7229f87693c54415830ac0b6687c55c', '', NULL, NULL, NULL, '{}', '2027-01-01 09:18:30.32806+00', '8203490d5c4a.271f688e7458.', '{}', '{}', '', false, false, 0, 0);

INSERT INTO payments.payouts VALUES
	('market', '01a2d08a-d04c-71a5-9331-b38e7af6e1e9', '01a2d08a-c957-7be3-870a-f83b20455e8b', 900000, 'IDR', 'ID_BCA', '', 'ined', 'Siti Rahayu', 'failed', 'declined', 'The bank has no such account.', '\xaa5848446d8d72e3979702436320b42fcbe80a99ff4141655e5378e572e63117', 0, 'sandbox', '7f55b4992bce001c70d129051fad698f', 'sb_hzljruh6y2no64d374m4zieqk6', '2cce06dc56e7.69fcad41bca1.271f688e7458', NULL, NULL, NULL, '{}', '2027-01-01 09:18:07.949579+00'),
	('market', '01a2d08a-d09e-750b-ae3a-3679f6e180cb', '01a2d08a-c957-7be3-870a-f83b20455e8b', 7500000, 'IDR', 'ID_BCA', '', 'm_ok', 'Siti Rahayu', 'succeeded', '', '', '\xffcd33d99f7594c3d1d61827abda5ab2911cf96616fcb57890d03fd555cce4bd', 0, 'sandbox', '764c8f7677c2e87ade05c509ea1e1a51', 'sb_ztz3bdlpfgyivak7cvvua23jw3', '426bee37a592.7e9cd8dafb2c.271f688e7458', NULL, NULL, 'salary-1', '{}', '2027-01-01 09:18:08.031664+00'),
	('market', '01a2d08a-d1fe-747f-b006-353054d7d7cd', '01a2d08a-c973-75e1-a98c-ca186ad2093f', 100000000, 'IDR', 'ID_BCA', '', 'm_ok', 'Siti Rahayu', 'succeeded', '', '', '\x1d786a85ecd582df9c15de12e7f7dada1d6074798095291850bd2937d1f7dc03', 0, 'sandbox', '68b631d4da880f0eddcd1a4db9025f34', 'sb_xw5rbs2jpu5hmcem3wbbyegpog', '426bee37a592.8ab5e2d80181.4b2db7162a73', NULL, NULL, NULL, '{}', '2027-01-01 09:18:08.382411+00'),
	('market', '01a2d08a-e8a4-7249-9b26-dd8286bab030', '01a2d08a-c957-7be3-870a-f83b20455e8b', 2100000, 'IDR', 'ID_BCA', 'pm_ok', 'm_ok', 'Siti Rahayu', 'needs_review', 'outcome_unknown', '', '\xce385efaff2f520b61402f8bad34d2415e9603ab624281a5460d6709b45b1da6', 0, 'sandbox', '6ae103d65ec5495256cecf3a602d5bae', '', '426bee37a592.23b625db0120.271f688e7458', NULL, NULL, NULL, '{}', '2027-01-01 09:18:14.180477+00'),
	('market', '01a2d08b-265d-7285-9023-0f51166e0f57', '01a2d08a-c957-7be3-870a-f83b20455e8b', 3300000, 'IDR', 'ID_BCA', 'pm_pending', 'ding', 'Siti Rahayu', 'pending', '', '', '\x9a2ef80f6e1cf01a32861ec6ef448b1d4900f45540331a3496d32cdcf7abae96', 0, 'sandbox', '6ad49f2fae6b493a7415039163b10f92', 'sb_mdkzgmh7dfjmzxbzqhut2c7mn4', 'f99f9db2760b.bfe0babc6a79.271f688e7458', '2027-01-01 09:18:32.111938+00', '2027-01-02 09:18:30.111938+00', NULL, '{}', '2027-01-01 09:18:29.981302+00'),
	('market', '01a2d08b-277d-70aa-815b-1300e9b7c7b8', '01a2d08a-c957-7be3-870a-f83b20455e8b', 4500000, 'IDR', 'ID_BCA', 'pm_ok', 'm_ok', 'Siti Rahayu', 'processing', '', '', '\xf106a03477d38f0190be24d1a4388482b7042c53586c9394e5531f72c50804da', 0, 'sandbox', '3997574d2fa98c5cb6db1aae8aeeb63f', '', '426bee37a592.97bf5c52d8de.271f688e7458', NULL, NULL, NULL, '{}', '2027-01-01 09:18:30.2752+00'),
	('market', '01a2d08b-278a-78ad-a5c6-98423eef620d', '01a2d08a-c957-7be3-870a-f83b20455e8b', 4600000, 'IDR', 'ID_BCA', 'pm_ok', 'm_ok', 'Siti Rahayu', 'processing', '', '', '\x7f5167effbff18253a758011cc63f712262277d9e3ffd1ee668c187d10d4f39c', 0, 'sandbox', 'e398d3e676cfd5da0f015e0fcfad0b70', '', '426bee37a592.ec6b6873f912.271f688e7458', NULL, NULL, NULL, '{}', '2027-01-01 09:18:30.337071+00'),
	('market', '01a2d08b-279e-7ead-a0bb-a772208bbc9a', '01a2d08a-c957-7be3-870a-f83b20455e8b', 4700000, 'IDR', 'ID_BCA', 'pm_declined', 'ined', 'Siti Rahayu', 'processing', '', '', '\x0a132c0af4aede22137ff95b120f448e2af411c8f2729e5246d4ce0d4685f89f', 0, 'sandbox', '6517d0dee88fd48a4d26183c93d05f35', '', '2cce06dc56e7.7c5a6238ddb7.271f688e7458', NULL, NULL, NULL, '{}', '2027-01-01 09:18:30.337071+00');

INSERT INTO payments.reconciliations VALUES
	('', 'sandbox_payouts', '2027-01-01 09:18:12.190325+00', '2027-01-01 09:18:13.190325+00', '', 16, '2027-01-01 09:18:22.369103+00'),
	('', 'sandbox', '2027-01-01 09:18:12.574797+00', '2027-01-01 09:18:13.574797+00', '', 16, '2027-01-01 09:18:22.745788+00');

INSERT INTO payments.refunds VALUES
	('market', '01a2d08a-cd66-798c-b287-f119a583a803', '01a2d08a-ccd0-7372-80aa-c8453933508d', 9990000, 'IDR', 'succeeded', '', '', '\xd89615b2cdf7dbe94a0b6fff6964af8200e29f26f211d23956920460f0b56575', 0, 'sandbox', '6dfc61da4e2daab6c04047b846973a87', 'sb_yx54wjkfxxzly42ucwrxwf7bsl', NULL, NULL, 'return-1', '{}', '2027-01-01 09:18:07.207242+00', '92af785c2a5a', false, '{01a2d08a-c94c-7f3f-b879-985b8f3808d6}', '{649367}', false, '{}', '{}'),
	('market', '01a2d08a-ce73-710d-8c0a-221761454af2', '01a2d08a-ce30-7055-8b66-1e4754f4e844', 2500000, 'IDR', 'succeeded', '', '', '\x4e76a3f7f43d1fbf4f4f9fa4a2a04dab1437b4a6198d183916508c8ea3523367', 0, 'sandbox', '662b2ddf68bff5028040f8fcc086f521', 'sb_ldgn7znfgcpec2u7uytfnvogmr', NULL, NULL, 'return-2', '{}', '2027-01-01 09:18:07.475283+00', 'a323c68658b2', true, '{}', '{}', false, '{}', '{}'),
	('market', '01a2d08a-d436-7cc4-939a-91ce4599df0e', '01a2d08a-d384-7217-8c96-683e32da1031', 60000000, 'IDR', 'succeeded', '', '', '\x01a2d08ad4367cc4939a91ce4599df0e', 0, 'sandbox', 'sb_obzque7htvbkz3hnili5kmhmll', 'sb_obzque7htvbkz3hnili5kmhmll', NULL, NULL, NULL, '{}', '2027-01-01 09:18:08.93931+00', '', NULL, '{}', '{}', true, '{01a2d08a-c989-7422-b291-875e81cbd619}', '{60000000}'),
	('market', '01a2d08b-2782-7ec3-b4c4-c14fad891fce', '01a2d08b-2424-7572-918e-5123d3fb41fb', 4300000, 'IDR', 'processing', '', '', '\xa68fb1e402e549d7e4cb574a58fa8b01554ee6b0c3cc04e7af8a7137a8dee8cd', 0, 'sandbox', '86138da1c251f6aa8a8a68cd209cc020', '', NULL, NULL, NULL, '{}', '2027-01-01 09:18:30.283655+00', 'bf1550c6edec', false, '{01a2d08a-c94c-7f3f-b879-985b8f3808d6}', '{430000}', false, '{}', '{}'),
	('market', '01a2d08b-2788-70ab-aa33-4f76d1ccc141', '01a2d08b-2424-7572-918e-5123d3fb41fb', 4400000, 'IDR', 'processing', '', '', '\x622e5b9128ec7de669572f37e5542edef3651e91423a1f3bb2dcc9569fe70643', 0, 'sandbox', 'c0f5d9fd4d32d540c6676907de760adb', '', NULL, NULL, NULL, '{}', '2027-01-01 09:18:30.327443+00', '3443cc5da998', false, '{01a2d08a-c94c-7f3f-b879-985b8f3808d6}', '{440000}', false, '{}', '{}');

INSERT INTO payments.reversed_transfers VALUES
	('market', '01a2d08a-c9e8-706d-9085-55c5cdbe03a6', '01a2d08a-c9f5-74db-8880-fb73847a1a7b'),
	('market', '01a2d08a-c9e8-70bd-8204-c616d6c5a6bb', '01a2d08a-c9f5-74db-8880-fb73847a1a7b'),
	('market', '01a2d08a-ca17-71fc-a8ac-8177024f2c89', '01a2d08a-ca33-733e-a942-583881b77477');

INSERT INTO payments.reviews VALUES
	('market', '01a2d08a-e9d8-7433-b669-9b51b11566b1', '01a2d08b-0e4d-722b-9b49-501830f9cb82', 'resolve', 'failed', 'Support found no charge', '2027-01-01 09:18:23.820389+00', 'dewi');

INSERT INTO payments.tenants VALUES
	('abroad', '\xee27d11a9c2a9cc0b417f4615bcaec9c09d285b8aec25748d06e368055a659df', '2027-01-01 09:18:04.13904+00', ''),
	('late', '\x6304cfa424ce0225a454b6ed03b4cb7c005daebca9247d0cd46a8df86fbe5b27', '2027-01-01 09:18:04.467919+00', ''),
	('market', '\xe3c51a867f3432c5af7d30b7b6827109b41855f37edca30fe3e722ecc46f2555', '2027-01-01 09:18:03.165964+00', 'whsec_SKrblD4rI/nNTIK6VbOtO/qDZGEPbvr2YHApG3k8I30=');

INSERT INTO payments.transactions VALUES
	('market', '01a2d08a-c9c9-74ee-898e-66e95cd50c87', '{01a2d08a-c9c9-755d-8952-11f5304b07b6,01a2d08a-c9c9-75c0-aaad-e83d59bca39c}', NULL, NULL, DEFAULT, 'sale', '{}', '2027-01-01 09:18:06.281323+00'),
	('market', '01a2d08a-c9e8-7002-925a-f0969c82a58c', '{01a2d08a-c9e8-706d-9085-55c5cdbe03a6,01a2d08a-c9e8-70bd-8204-c616d6c5a6bb}', NULL, NULL, DEFAULT, NULL, '{}', '2027-01-01 09:18:06.312001+00'),
	('market', '01a2d08a-c9f5-74db-8880-fb73847a1a7b', '{01a2d08a-c9f7-77b2-9098-12e8313f8619,01a2d08a-c9f7-78bc-a6b2-54ada30beeff}', NULL, '01a2d08a-c9e8-7002-925a-f0969c82a58c', DEFAULT, 'undo', '{}', '2027-01-01 09:18:06.324851+00'),
	('market', '01a2d08a-ca33-733e-a942-583881b77477', '{01a2d08a-ca4c-73ca-b18c-2512c7158b98}', '01a2d08a-ca17-71fc-a8ac-8177024f2c89', NULL, DEFAULT, NULL, '{}', '2027-01-01 09:18:06.385134+00'),
	('market', '01a2d08a-cb12-7d2f-81a6-615b1b06736c', '{01a2d08a-cb13-7733-804d-c631cefecb61,01a2d08a-cb13-77ba-9c37-3913dc4b0a04}', NULL, NULL, DEFAULT, NULL, '{}', '2027-01-01 09:18:06.608213+00'),
	('market', '01a2d08a-d476-7125-b3f1-db91177ff81a', '{01a2d08a-d476-7178-8b0f-a4e794255c43,01a2d08a-d476-71c5-bd0f-2e6cff0ec80d}', NULL, NULL, DEFAULT, NULL, '{}', '2027-01-01 09:18:09.014075+00'),
	('market', '01a2d08a-d799-7364-a278-41383c1e4aae', '{01a2d08a-d79a-7c45-9dd8-4bfcc747d0fa}', NULL, NULL, DEFAULT, 'backdated', '{}', '2026-12-29 09:18:09.666298+00'),
	('market', '01a2028c-7703-718f-be94-c6336fa029de', '{01a2028c-7702-72ad-9066-8f9efb99684a}', NULL, NULL, DEFAULT, 'old-id', '{}', '2027-01-01 09:18:10.035538+00');

INSERT INTO payments.transfers VALUES
	('01a2d08a-c560-7dbb-b073-b64d7d273a50', '01a2d08a-c4af-7dec-b9d7-f0705b8ad232', '01a2d08a-c48f-778c-8b57-bbad4bdfc953', 10000, '2027-01-01 09:18:05.1529+00', 'abroad', 'USD', NULL, '{}', NULL),
	('01a2d08a-c630-77d8-8e6b-a6222aec3413', '01a2d08a-c48f-778c-8b57-bbad4bdfc953', 'ffffffff-ffff-ffff-ffff-ffffff757364', 10000, '2027-01-01 09:18:05.360514+00', 'abroad', 'USD', NULL, '{}', NULL),
	('01a2d08a-c73f-7f14-95e4-e1f236226f78', 'ffffffff-ffff-ffff-ffff-ffffff757364', '01a2d08a-c48f-778c-8b57-bbad4bdfc953', 2999, '2027-01-01 09:18:05.631988+00', 'abroad', 'USD', NULL, '{}', NULL),
	('01a2d08a-c7a2-70a8-ba5f-bccd164ff817', '01a2d08a-c4af-7dec-b9d7-f0705b8ad232', '01a2d08a-c48f-778c-8b57-bbad4bdfc953', 9000, '2027-01-01 09:18:05.730043+00', 'abroad', 'USD', NULL, '{}', NULL),
	('01a2d08a-c994-7878-b21b-fea1ca8538db', '01a2d08a-c92a-7e77-a423-24cece1e774a', '01a2d08a-c957-7be3-870a-f83b20455e8b', 500000000, '2027-01-01 09:18:06.228555+00', 'market', 'IDR', 'fund', '{"note": "opening"}', NULL),
	('01a2d08a-c9c9-755d-8952-11f5304b07b6', '01a2d08a-c957-7be3-870a-f83b20455e8b', '01a2d08a-c973-75e1-a98c-ca186ad2093f', 125050, '2027-01-01 09:18:06.281323+00', 'market', 'IDR', 'sale-1', '{}', '01a2d08a-c9c9-74ee-898e-66e95cd50c87'),
	('01a2d08a-c9c9-75c0-aaad-e83d59bca39c', '01a2d08a-c973-75e1-a98c-ca186ad2093f', '01a2d08a-c94c-7f3f-b879-985b8f3808d6', 125050, '2027-01-01 09:18:06.281323+00', 'market', 'IDR', NULL, '{}', '01a2d08a-c9c9-74ee-898e-66e95cd50c87'),
	('01a2d08a-c9e8-706d-9085-55c5cdbe03a6', '01a2d08a-c957-7be3-870a-f83b20455e8b', '01a2d08a-c94c-7f3f-b879-985b8f3808d6', 70000, '2027-01-01 09:18:06.312001+00', 'market', 'IDR', NULL, '{}', '01a2d08a-c9e8-7002-925a-f0969c82a58c'),
	('01a2d08a-c9e8-70bd-8204-c616d6c5a6bb', '01a2d08a-c94c-7f3f-b879-985b8f3808d6', '01a2d08a-c92a-7e77-a423-24cece1e774a', 30000, '2027-01-01 09:18:06.312001+00', 'market', 'IDR', NULL, '{}', '01a2d08a-c9e8-7002-925a-f0969c82a58c'),
	('01a2d08a-c9f7-77b2-9098-12e8313f8619', '01a2d08a-c92a-7e77-a423-24cece1e774a', '01a2d08a-c94c-7f3f-b879-985b8f3808d6', 30000, '2027-01-01 09:18:06.334091+00', 'market', 'IDR', NULL, '{}', '01a2d08a-c9f5-74db-8880-fb73847a1a7b'),
	('01a2d08a-c9f7-78bc-a6b2-54ada30beeff', '01a2d08a-c94c-7f3f-b879-985b8f3808d6', '01a2d08a-c957-7be3-870a-f83b20455e8b', 70000, '2027-01-01 09:18:06.334091+00', 'market', 'IDR', NULL, '{}', '01a2d08a-c9f5-74db-8880-fb73847a1a7b'),
	('01a2d08a-ca17-71fc-a8ac-8177024f2c89', '01a2d08a-c957-7be3-870a-f83b20455e8b', '01a2d08a-c94c-7f3f-b879-985b8f3808d6', 50000, '2027-01-01 09:18:06.35913+00', 'market', 'IDR', NULL, '{}', NULL),
	('01a2d08a-ca4c-73ca-b18c-2512c7158b98', '01a2d08a-c94c-7f3f-b879-985b8f3808d6', '01a2d08a-c957-7be3-870a-f83b20455e8b', 50000, '2027-01-01 09:18:06.415121+00', 'market', 'IDR', NULL, '{}', '01a2d08a-ca33-733e-a942-583881b77477'),
	('01a2d08a-cb13-7733-804d-c631cefecb61', '01a2d08a-c957-7be3-870a-f83b20455e8b', '01a2d08a-c92a-7e77-a423-24cece1e774a', 1400000, '2027-01-01 09:18:06.611851+00', 'market', 'IDR', NULL, '{}', '01a2d08a-cb12-7d2f-81a6-615b1b06736c'),
	('01a2d08a-cb13-77ba-9c37-3913dc4b0a04', '01a2d08a-c957-7be3-870a-f83b20455e8b', '01a2d08a-c94c-7f3f-b879-985b8f3808d6', 100000, '2027-01-01 09:18:06.611851+00', 'market', 'IDR', NULL, '{}', '01a2d08a-cb12-7d2f-81a6-615b1b06736c'),
	('01a2d08a-d2c1-7606-a71d-3792dd1face2', '01a2d08a-c97a-733b-9749-653ae7fce251', '01a2d08a-c92a-7e77-a423-24cece1e774a', 150000000, '2027-01-01 09:18:08.577395+00', 'market', 'IDR', NULL, '{}', NULL),
	('01a2d08a-d3e9-7443-b233-5f19382aa71d', '01a2d08a-c989-7422-b291-875e81cbd619', '01a2d08a-c92a-7e77-a423-24cece1e774a', 60000000, '2027-01-01 09:18:08.873279+00', 'market', 'IDR', NULL, '{}', NULL),
	('01a2d08a-d476-7178-8b0f-a4e794255c43', '01a2d08a-c92a-7e77-a423-24cece1e774a', '01a2d08a-c989-7422-b291-875e81cbd619', 10000000, '2027-01-01 09:18:09.014075+00', 'market', 'IDR', NULL, '{}', '01a2d08a-d476-7125-b3f1-db91177ff81a'),
	('01a2d08a-d476-71c5-bd0f-2e6cff0ec80d', '01a2d08a-c989-7422-b291-875e81cbd619', 'ffffffff-ffff-ffff-ffff-ffffff696472', 10000000, '2027-01-01 09:18:09.014075+00', 'market', 'IDR', NULL, '{}', '01a2d08a-d476-7125-b3f1-db91177ff81a'),
	('01a2d08a-d494-73af-a9e6-38e99c7cd349', '01a2d08a-c92a-7e77-a423-24cece1e774a', '01a2d08a-c973-75e1-a98c-ca186ad2093f', 100000000, '2027-01-01 09:18:09.044241+00', 'market', 'IDR', NULL, '{}', NULL),
	('01a2d08a-d4c8-7c5e-8b5e-7bd8ac81858f', '01a2d08a-c973-75e1-a98c-ca186ad2093f', 'ffffffff-ffff-ffff-ffff-ffffff696472', 100000000, '2027-01-01 09:18:09.096811+00', 'market', 'IDR', NULL, '{}', NULL),
	('01a2d08a-d62f-7907-a325-6fe30de1a3cd', '01a2d08a-c991-70fb-b504-c80a80f96663', '01a2d08a-c92a-7e77-a423-24cece1e774a', 8000000, '2027-01-01 09:18:09.455592+00', 'market', 'IDR', NULL, '{}', NULL),
	('01a2d08a-d79a-7c45-9dd8-4bfcc747d0fa', '01a2d08a-c957-7be3-870a-f83b20455e8b', '01a2d08a-c94c-7f3f-b879-985b8f3808d6', 100, '2027-01-01 09:18:09.85211+00', 'market', 'IDR', NULL, '{}', '01a2d08a-d799-7364-a278-41383c1e4aae'),
	('01a2028c-7702-72ad-9066-8f9efb99684a', '01a2d08a-c957-7be3-870a-f83b20455e8b', '01a2d08a-c94c-7f3f-b879-985b8f3808d6', 200, '2027-01-01 09:18:10.053701+00', 'market', 'IDR', NULL, '{}', '01a2028c-7703-718f-be94-c6336fa029de'),
	('6b9f55e9-cb66-4e3b-a7cf-2de5283b4066', '01a2d08a-c957-7be3-870a-f83b20455e8b', '01a2d08a-c94c-7f3f-b879-985b8f3808d6', 300, '2027-01-01 09:18:10.150842+00', 'market', 'IDR', 'random-id', '{}', NULL),
	('01a2d08a-e13e-7866-b2a7-fe94b3a960c1', '01a2d08a-c92a-7e77-a423-24cece1e774a', '01a2d08a-c94c-7f3f-b879-985b8f3808d6', 5000, '2027-01-01 09:18:12.28655+00', 'market', 'IDR', NULL, '{}', NULL),
	('01a2d08a-dc20-76ca-bde6-347635176398', '01a2d08a-c957-7be3-870a-f83b20455e8b', '01a2d08a-c92a-7e77-a423-24cece1e774a', 60000, '2027-01-01 09:18:10.976445+00', 'market', 'IDR', NULL, '{}', NULL),
	('01a2d08b-134c-7214-b358-ed46da868b24', '01a2d08a-c957-7be3-870a-f83b20455e8b', '01a2d08a-c92a-7e77-a423-24cece1e774a', 7000, '2027-01-01 09:18:25.100136+00', 'market', 'IDR', NULL, '{}', NULL),
	('01a2d08b-1518-7c84-8831-c3b835f847b4', '01a2d08a-c957-7be3-870a-f83b20455e8b', '01a2d08a-c92a-7e77-a423-24cece1e774a', 8000, '2027-01-01 09:18:25.56082+00', 'market', 'IDR', NULL, '{}', NULL);

INSERT INTO payments.webhook_endpoints VALUES
	('market', '01a2d08b-1127-7b8d-bcc3-a3105fe6c0ca', 'http://receiver.invalid/operator', 'http://receiver.invalid/operator', '{*}', 'whsec_SKrblD4rI/nNTIK6VbOtO/qDZGEPbvr2YHApG3k8I30=', 'whsec_eKXKU8F+vsLg5NKuUVQYLSsHfPlsUGydVIBpP1ebUuo=', '2027-01-01 09:18:24.900795+00', '', NULL, '2027-01-01 09:18:25.928558+00', 'the endpoint answered 500', NULL, '{}', '2027-01-01 09:18:24.546329+00'),
	('market', '01a2d08b-12df-7484-81f8-9918514b0e85', 'http://receiver.invalid/tenant', NULL, '{payment.*,transfer.created}', 'whsec_KlxafUqqZek4u1kUAV0xG6ryAOdiemfYbu/z1URkMjs=', '', NULL, 'requested', NULL, '2027-01-01 09:18:25.918567+00', 'the endpoint answered 500', 'erp', '{}', '2027-01-01 09:18:25.007666+00');

INSERT INTO public.idempotency_migrations VALUES
	(4, false);

INSERT INTO public.payments_migrations VALUES
	(54, false);

ALTER TABLE ONLY idempotency.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (tenant_id, key, endpoint);

ALTER TABLE ONLY payments.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.accounts
    ADD CONSTRAINT accounts_with_currency UNIQUE (tenant_id, id, currency);

ALTER TABLE ONLY payments.adjustments
    ADD CONSTRAINT adjustments_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (hash);

ALTER TABLE ONLY payments.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (tenant_id, intent_id, number);

ALTER TABLE ONLY payments.currencies
    ADD CONSTRAINT currencies_pkey PRIMARY KEY (code);

ALTER TABLE ONLY payments.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (tenant_id, event_id, endpoint_id);

ALTER TABLE ONLY payments.discrepancies
    ADD CONSTRAINT discrepancies_pkey PRIMARY KEY (tenant_id, provider_reference, provider_id, problem);

ALTER TABLE ONLY payments.entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (tenant_id, account_id, number);

ALTER TABLE ONLY payments.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.feeds
    ADD CONSTRAINT feeds_pkey PRIMARY KEY (tenant_id);

ALTER TABLE ONLY payments.holds
    ADD CONSTRAINT holds_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.notifications
    ADD CONSTRAINT notifications_pkey PRIMARY KEY (tenant_id, provider_reference, event_id);

ALTER TABLE ONLY payments.order_additions
    ADD CONSTRAINT order_additions_pkey PRIMARY KEY (tenant_id, order_id, first_number);

ALTER TABLE ONLY payments.order_items
    ADD CONSTRAINT order_items_pkey PRIMARY KEY (tenant_id, order_id, number);

ALTER TABLE ONLY payments.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.orders
    ADD CONSTRAINT orders_with_total UNIQUE (tenant_id, id, total, currency);

ALTER TABLE ONLY payments.payments
    ADD CONSTRAINT payments_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE payments.payments
    ADD CONSTRAINT payments_refund_at_most_their_amount CHECK (((amount_refunded >= 0) AND (amount_refunding >= 0) AND ((amount_refunded + amount_refunding) <= (amount + amount_refunded_at_provider)))) NOT VALID;

ALTER TABLE ONLY payments.payments
    ADD CONSTRAINT payments_with_currency UNIQUE (tenant_id, id, currency);

ALTER TABLE ONLY payments.payouts
    ADD CONSTRAINT payouts_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.reconciliations
    ADD CONSTRAINT reconciliations_pkey PRIMARY KEY (tenant_id, provider);

ALTER TABLE ONLY payments.refunds
    ADD CONSTRAINT refunds_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.reversed_transfers
    ADD CONSTRAINT reversed_transfers_pkey PRIMARY KEY (tenant_id, transfer_id);

ALTER TABLE ONLY payments.reviews
    ADD CONSTRAINT reviews_pkey PRIMARY KEY (tenant_id, intent_id, id);

ALTER TABLE ONLY payments.tenants
    ADD CONSTRAINT tenants_pkey PRIMARY KEY (tenant_id);

ALTER TABLE ONLY payments.transactions
    ADD CONSTRAINT transactions_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.transfers
    ADD CONSTRAINT transfers_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.unmatched_records
    ADD CONSTRAINT unmatched_records_pkey PRIMARY KEY (tenant_id, provider_reference, provider_id);

ALTER TABLE ONLY payments.webhook_endpoints
    ADD CONSTRAINT webhook_endpoints_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY public.idempotency_migrations
    ADD CONSTRAINT idempotency_migrations_pkey PRIMARY KEY (version);

ALTER TABLE ONLY public.payments_migrations
    ADD CONSTRAINT payments_migrations_pkey PRIMARY KEY (version);

CREATE INDEX keys_by_expiry ON idempotency.keys USING btree (expires_at) WHERE (expires_at IS NOT NULL);

CREATE UNIQUE INDEX keys_by_intent ON idempotency.keys USING btree (tenant_id, intent, endpoint) WHERE (intent IS NOT NULL);

CREATE INDEX keys_by_lease ON idempotency.keys USING btree (endpoint, lease_until) WHERE (lease_until IS NOT NULL);

CREATE INDEX accounts_skewed ON payments.accounts USING btree (tenant_id, id NULLS FIRST, created_at) WHERE payments.is_skewed(id, created_at);

CREATE UNIQUE INDEX accounts_use_a_reference_once ON payments.accounts USING btree (tenant_id, reference) WHERE (reference IS NOT NULL);

CREATE UNIQUE INDEX adjustments_adjust_a_payment_once ON payments.adjustments USING btree (tenant_id, payment_id, kind, provider_id) WHERE (payment_id IS NOT NULL);

CREATE INDEX adjustments_by_account ON payments.adjustments USING btree (tenant_id, account_id, id NULLS FIRST) WHERE ((account_id IS NOT NULL) AND (created_at IS NOT NULL));

CREATE INDEX adjustments_by_kind ON payments.adjustments USING btree (tenant_id, kind, id NULLS FIRST) WHERE ((kind IS NOT NULL) AND (created_at IS NOT NULL));

CREATE INDEX adjustments_by_provider_id ON payments.adjustments USING btree (provider_id);

CREATE UNIQUE INDEX adjustments_return_a_payout_once ON payments.adjustments USING btree (tenant_id, payout_id) WHERE (payout_id IS NOT NULL);

CREATE INDEX adjustments_skewed ON payments.adjustments USING btree (tenant_id, id NULLS FIRST, created_at) WHERE payments.is_skewed(id, created_at);

CREATE INDEX api_keys_by_tenant ON payments.api_keys USING btree (tenant_id);

CREATE INDEX deliveries_to_send ON payments.deliveries USING btree (tenant_id, endpoint_id, deliver_at) WHERE (deliver_at IS NOT NULL);

CREATE INDEX discrepancies_by_provider_id ON payments.discrepancies USING btree (provider_id);

CREATE INDEX discrepancies_open ON payments.discrepancies USING btree (created_at) WHERE (closed_at IS NULL);

CREATE INDEX entries_by_source ON payments.entries USING btree (tenant_id, source_id);

CREATE INDEX entries_by_type ON payments.entries USING btree (tenant_id, account_id, source, number NULLS FIRST) WHERE ((source <> 'transfer'::payments.source) AND (number IS NOT NULL));

CREATE INDEX entries_skewed ON payments.entries USING btree (tenant_id, account_id, number NULLS FIRST, source_id) WHERE ((source = 'transfer'::payments.source) AND payments.is_skewed(source_id, created_at));

CREATE UNIQUE INDEX events_by_position ON payments.events USING btree (tenant_id, "position") WHERE ("position" IS NOT NULL);

CREATE INDEX events_by_reference ON payments.events USING btree (tenant_id, reference, id) WHERE (reference IS NOT NULL);

CREATE INDEX events_by_type ON payments.events USING btree (tenant_id, type, id NULLS FIRST) WHERE (type <> 'transfer.created'::text);

CREATE INDEX events_of_resource ON payments.events USING btree (resource_id) WHERE (type !~~ 'transfer.%'::text);

CREATE INDEX events_of_transfers ON payments.events USING btree (tenant_id, id NULLS FIRST) WHERE (type = 'transfer.created'::text);

CREATE INDEX events_skewed ON payments.events USING btree (tenant_id, id NULLS FIRST, created_at) WHERE ((type <> 'transfer.created'::text) AND payments.is_skewed(id, created_at));

CREATE INDEX events_to_number ON payments.events USING btree (tenant_id, created_at, id) WHERE ("position" IS NULL);

CREATE INDEX holds_by_from_account ON payments.holds USING btree (tenant_id, from_account_id, id NULLS FIRST) WHERE (from_account_id IS NOT NULL);

CREATE INDEX holds_by_status ON payments.holds USING btree (tenant_id, status, id NULLS FIRST) WHERE ((status IS NOT NULL) AND (created_at IS NOT NULL));

CREATE INDEX holds_by_to_account ON payments.holds USING btree (tenant_id, to_account_id, id NULLS FIRST) WHERE (to_account_id IS NOT NULL);

CREATE INDEX holds_by_transaction ON payments.holds USING btree (tenant_id, transaction_id, id NULLS FIRST) WHERE (transaction_id IS NOT NULL);

CREATE INDEX holds_open ON payments.holds USING btree (expires_at, id) WHERE (status = 'held'::payments.hold_status);

CREATE INDEX holds_skewed ON payments.holds USING btree (tenant_id, id NULLS FIRST, created_at) WHERE payments.is_skewed(id, created_at);

CREATE UNIQUE INDEX holds_use_a_reference_once ON payments.holds USING btree (tenant_id, reference) WHERE (reference IS NOT NULL);

CREATE UNIQUE INDEX order_additions_use_a_reference_once ON payments.order_additions USING btree (tenant_id, order_id, reference) WHERE (reference IS NOT NULL);

CREATE INDEX orders_by_status ON payments.orders USING btree (tenant_id, status, id NULLS FIRST) WHERE ((status IS NOT NULL) AND (created_at IS NOT NULL));

CREATE INDEX orders_skewed ON payments.orders USING btree (tenant_id, id NULLS FIRST, created_at) WHERE payments.is_skewed(id, created_at);

CREATE UNIQUE INDEX orders_use_a_reference_once ON payments.orders USING btree (tenant_id, reference) WHERE (reference IS NOT NULL);

CREATE INDEX payments_by_account ON payments.payments USING btree (tenant_id, account_id, id NULLS FIRST) WHERE (account_id IS NOT NULL);

CREATE UNIQUE INDEX payments_by_key ON payments.payments USING btree (tenant_id, key_hash, key_sequence) WHERE (key_hash IS NOT NULL);

CREATE INDEX payments_by_order ON payments.payments USING btree (tenant_id, order_id) WHERE (order_id IS NOT NULL);

CREATE INDEX payments_by_provider_id ON payments.payments USING btree (provider_id) WHERE (provider_id <> ''::text);

CREATE INDEX payments_by_provider_reference ON payments.payments USING btree (provider_reference);

CREATE INDEX payments_by_reference ON payments.payments USING btree (tenant_id, reference, id) WHERE (reference IS NOT NULL);

CREATE INDEX payments_by_status ON payments.payments USING btree (tenant_id, status, id NULLS FIRST) WHERE ((status IS NOT NULL) AND (created_at IS NOT NULL));

CREATE UNIQUE INDEX payments_pay_an_order_once ON payments.payments USING btree (tenant_id, live_order_id) WHERE (live_order_id IS NOT NULL);

CREATE INDEX payments_skewed ON payments.payments USING btree (tenant_id, id NULLS FIRST, created_at) WHERE payments.is_skewed(id, created_at);

CREATE INDEX payments_to_poll ON payments.payments USING btree (check_at) WHERE (check_at IS NOT NULL);

CREATE INDEX payments_unsettled ON payments.payments USING btree (status, created_at) WHERE (status <> ALL (ARRAY['succeeded'::payments.status, 'failed'::payments.status]));

CREATE UNIQUE INDEX payments_use_a_reference_once ON payments.payments USING btree (tenant_id, reference) WHERE ((reference IS NOT NULL) AND (status <> 'failed'::payments.status));

CREATE INDEX payouts_by_account ON payments.payouts USING btree (tenant_id, account_id, id NULLS FIRST) WHERE (account_id IS NOT NULL);

CREATE UNIQUE INDEX payouts_by_key ON payments.payouts USING btree (tenant_id, key_hash, key_sequence) WHERE (key_hash IS NOT NULL);

CREATE INDEX payouts_by_provider_id ON payments.payouts USING btree (provider_id) WHERE (provider_id <> ''::text);

CREATE INDEX payouts_by_provider_reference ON payments.payouts USING btree (provider_reference);

CREATE INDEX payouts_by_reference ON payments.payouts USING btree (tenant_id, reference, id) WHERE (reference IS NOT NULL);

CREATE INDEX payouts_by_status ON payments.payouts USING btree (tenant_id, status, id NULLS FIRST) WHERE ((status IS NOT NULL) AND (created_at IS NOT NULL));

CREATE INDEX payouts_skewed ON payments.payouts USING btree (tenant_id, id NULLS FIRST, created_at) WHERE payments.is_skewed(id, created_at);

CREATE INDEX payouts_to_poll ON payments.payouts USING btree (check_at) WHERE (check_at IS NOT NULL);

CREATE INDEX payouts_unsettled ON payments.payouts USING btree (status, created_at) WHERE (status <> ALL (ARRAY['succeeded'::payments.status, 'failed'::payments.status]));

CREATE UNIQUE INDEX payouts_use_a_reference_once ON payments.payouts USING btree (tenant_id, reference) WHERE ((reference IS NOT NULL) AND (status <> 'failed'::payments.status));

CREATE UNIQUE INDEX refunds_by_key ON payments.refunds USING btree (tenant_id, key_hash, key_sequence) WHERE (key_hash IS NOT NULL);

CREATE INDEX refunds_by_provider_id ON payments.refunds USING btree (provider_id) WHERE (provider_id <> ''::text);

CREATE INDEX refunds_by_provider_reference ON payments.refunds USING btree (provider_reference);

CREATE INDEX refunds_by_reference ON payments.refunds USING btree (tenant_id, reference, id) WHERE (reference IS NOT NULL);

CREATE INDEX refunds_by_status ON payments.refunds USING btree (tenant_id, status, id NULLS FIRST) WHERE ((status IS NOT NULL) AND (created_at IS NOT NULL));

CREATE INDEX refunds_of_payment ON payments.refunds USING btree (tenant_id, payment_id) WHERE (payment_id IS NOT NULL);

CREATE INDEX refunds_skewed ON payments.refunds USING btree (tenant_id, id NULLS FIRST, created_at) WHERE payments.is_skewed(id, created_at);

CREATE INDEX refunds_to_poll ON payments.refunds USING btree (check_at) WHERE (check_at IS NOT NULL);

CREATE INDEX refunds_unsettled ON payments.refunds USING btree (status, created_at) WHERE (status <> ALL (ARRAY['succeeded'::payments.status, 'failed'::payments.status]));

CREATE UNIQUE INDEX refunds_use_a_reference_once ON payments.refunds USING btree (tenant_id, reference) WHERE ((reference IS NOT NULL) AND (status <> 'failed'::payments.status));

CREATE INDEX transactions_skewed ON payments.transactions USING btree (tenant_id, id NULLS FIRST, created_at) WHERE payments.is_skewed(id, created_at);

CREATE INDEX transactions_that_reverse ON payments.transactions USING btree (tenant_id, id NULLS FIRST) WHERE is_reversal;

CREATE UNIQUE INDEX transactions_use_a_reference_once ON payments.transactions USING btree (tenant_id, reference, is_reversal) WHERE (reference IS NOT NULL);

CREATE INDEX transfers_skewed ON payments.transfers USING btree (tenant_id, id NULLS FIRST, created_at) WHERE payments.is_skewed(id, created_at);

CREATE UNIQUE INDEX transfers_use_a_reference_once ON payments.transfers USING btree (tenant_id, reference) WHERE (reference IS NOT NULL);

CREATE UNIQUE INDEX webhook_endpoints_have_one_of_the_operators ON payments.webhook_endpoints USING btree (tenant_id) WHERE (operator_url IS NOT NULL);

CREATE UNIQUE INDEX webhook_endpoints_use_a_reference_once ON payments.webhook_endpoints USING btree (tenant_id, reference) WHERE (reference IS NOT NULL);

ALTER TABLE ONLY payments.accounts
    ADD CONSTRAINT accounts_belong_to_a_tenant FOREIGN KEY (tenant_id) REFERENCES payments.tenants(tenant_id);

ALTER TABLE ONLY payments.adjustments
    ADD CONSTRAINT adjustments_adjust_a_payment_in_its_currency FOREIGN KEY (tenant_id, payment_id, currency) REFERENCES payments.payments(tenant_id, id, currency);

ALTER TABLE ONLY payments.adjustments
    ADD CONSTRAINT adjustments_belong_to_a_payout FOREIGN KEY (tenant_id, payout_id) REFERENCES payments.payouts(tenant_id, id);

ALTER TABLE ONLY payments.adjustments
    ADD CONSTRAINT adjustments_belong_to_a_refund FOREIGN KEY (tenant_id, refund_id) REFERENCES payments.refunds(tenant_id, id);

ALTER TABLE ONLY payments.api_keys
    ADD CONSTRAINT api_keys_belong_to_a_tenant FOREIGN KEY (tenant_id) REFERENCES payments.tenants(tenant_id);

ALTER TABLE ONLY payments.deliveries
    ADD CONSTRAINT deliveries_belong_to_an_event FOREIGN KEY (tenant_id, event_id) REFERENCES payments.events(tenant_id, id) ON DELETE CASCADE NOT VALID;

ALTER TABLE ONLY payments.holds
    ADD CONSTRAINT holds_are_captured_by_a_transaction FOREIGN KEY (tenant_id, transaction_id) REFERENCES payments.transactions(tenant_id, id);

ALTER TABLE ONLY payments.holds
    ADD CONSTRAINT holds_leave_an_account_in_their_currency FOREIGN KEY (tenant_id, from_account_id, currency) REFERENCES payments.accounts(tenant_id, id, currency);

ALTER TABLE ONLY payments.holds
    ADD CONSTRAINT holds_reach_an_account_in_their_currency FOREIGN KEY (tenant_id, to_account_id, currency) REFERENCES payments.accounts(tenant_id, id, currency);

ALTER TABLE ONLY payments.order_additions
    ADD CONSTRAINT order_additions_belong_to_an_order FOREIGN KEY (tenant_id, order_id) REFERENCES payments.orders(tenant_id, id);

ALTER TABLE ONLY payments.order_items
    ADD CONSTRAINT order_items_belong_to_an_order FOREIGN KEY (tenant_id, order_id) REFERENCES payments.orders(tenant_id, id);

ALTER TABLE ONLY payments.payments
    ADD CONSTRAINT payments_are_for_the_orders_total FOREIGN KEY (tenant_id, live_order_id, amount, currency) REFERENCES payments.orders(tenant_id, id, total, currency);

ALTER TABLE ONLY payments.payments
    ADD CONSTRAINT payments_belong_to_an_order FOREIGN KEY (tenant_id, order_id) REFERENCES payments.orders(tenant_id, id);

ALTER TABLE ONLY payments.payments
    ADD CONSTRAINT payments_credit_an_account_in_their_currency FOREIGN KEY (tenant_id, account_id, currency) REFERENCES payments.accounts(tenant_id, id, currency);

ALTER TABLE ONLY payments.payouts
    ADD CONSTRAINT payouts_debit_an_account_in_their_currency FOREIGN KEY (tenant_id, account_id, currency) REFERENCES payments.accounts(tenant_id, id, currency);

ALTER TABLE ONLY payments.refunds
    ADD CONSTRAINT refunds_return_a_payment_in_its_currency FOREIGN KEY (tenant_id, payment_id, currency) REFERENCES payments.payments(tenant_id, id, currency);

ALTER TABLE ONLY payments.reversed_transfers
    ADD CONSTRAINT reversed_transfers_belong_to_a_reversal FOREIGN KEY (tenant_id, reversal_id) REFERENCES payments.transactions(tenant_id, id);

ALTER TABLE ONLY payments.transfers
    ADD CONSTRAINT transfers_leave_an_account_in_their_currency FOREIGN KEY (tenant_id, from_account_id, currency) REFERENCES payments.accounts(tenant_id, id, currency);

ALTER TABLE ONLY payments.transfers
    ADD CONSTRAINT transfers_reach_an_account_in_their_currency FOREIGN KEY (tenant_id, to_account_id, currency) REFERENCES payments.accounts(tenant_id, id, currency);

REVOKE ALL ON FUNCTION payments.add_order_items(tenant text, order_id uuid, items jsonb, reference text) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.apportion(total bigint, account_ids uuid[], weights bigint[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.cancel_order(tenant text, order_id uuid) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.check_account(tenant text, account_id uuid, wanted_currency text) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.check_id_is_new(tenant text, intent_id uuid) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.check_metadata(metadata jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.check_not_final(intent_id uuid, status payments.status) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.check_order(id uuid, item_count integer, total numeric) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.check_payment(p payments.payments) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.check_payout(o payments.payouts) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.check_refund(INOUT r payments.refunds, OUT p payments.payments, OUT refusal jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.check_splits(account_ids uuid[], amounts bigint[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.clearing_id(currency text) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.close_holds(holds payments.holds[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.create_account(tenant text, id uuid, name text, currency text, allow_negative boolean, reference text, metadata jsonb, key_hash bytea) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.create_order(tenant text, id uuid, currency text, items jsonb, reference text, metadata jsonb, key_hash bytea, created_at timestamp with time zone) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.create_payments(tenant text, requests jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.create_payouts(tenant text, requests jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.create_refunds(tenant text, requests jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.create_webhook_endpoint(tenant text, id uuid, url text, event_types text[], secret text, reference text, metadata jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.default_splits(p payments.payments, total bigint, OUT account_ids uuid[], OUT amounts bigint[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.delete_webhook_endpoint(tenant text, endpoint uuid) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.end_holds(tenant text, endings jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.event_patterns(type text) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.expire_holds(tenant text, hold_ids uuid[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.find_transaction(tenant text, reference text, is_reversal boolean, OUT holder payments.transactions) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.has_items(o payments.orders, first_number integer, items jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.hold_movement(h payments.holds, request integer, action text) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.insert_transactions(VARIADIC transactions payments.transactions[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.intent_movements(p payments.payments, r payments.refunds, request integer, VARIADIC actions text[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.is_skewed(id uuid, created_at timestamp with time zone) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.lock_reference(tenant text, resource text, reference text) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.move_money(movements payments.movement[], INOUT refusals jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.name_once(named text[], tenant text, id uuid) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.new_id(made_at timestamp with time zone) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.new_movement(tenant text, request bigint, action text, source payments.source, id uuid, from_account_id uuid, to_account_id uuid, amount bigint, currency text, transaction_id uuid) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.number_events(tenant text, through_position bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.open_system_account(tenant text, account_id uuid, name text, currency text) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.parse_transfers(tenant text, transfers jsonb, transaction_id uuid) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.parts(account_id uuid, amount bigint, split_account_ids uuid[], split_amounts bigint[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.payout_clearing_id(currency text) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.payout_movements(o payments.payouts, request integer, VARIADIC actions text[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.pin_shard(tenant text) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.place_holds(tenant text, holds jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.post_adjustment(tenant text, intent_id uuid, kind payments.adjustment_kind, provider_id text, amount bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.post_reversal(tenant text, transfer_id uuid, transaction_id uuid, id uuid, reference text, metadata jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.post_transaction(tenant text, transfers jsonb, id uuid, reference text, metadata jsonb, created_at timestamp with time zone) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.post_transfers(tenant text, transfers jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.post_with_shortfall(source payments.source, INOUT a payments.adjustments) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.raise_refusal(refusal jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.read_transfers(tenant text, ids uuid[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.record_event(type text, resource anyelement) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.record_events(types text[], resources jsonb[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.record_provider_refund(tenant text, payment_id uuid, provider_id text, amount bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.refundable(p payments.payments) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.refuse(refusals jsonb, place bigint, refusal jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.secure_functions() FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.set_order_status(tenant text, order_id uuid, new_status payments.order_status) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.settle_intents(tenant text, settlements jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.shortfall_id(currency text) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.sum_items(items jsonb, OUT total numeric) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.sweep_events(tenant text, first_id uuid, last_id uuid) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.update_webhook_endpoint(tenant text, endpoint uuid, new_url text, new_event_types text[], new_metadata jsonb, new_disabled_reason text) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.write_events(events payments.events[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.write_items(o payments.orders, items jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION payments.write_transaction(t payments.transactions, movements payments.movement[]) FROM PUBLIC;

GRANT SELECT ON TABLE idempotency.compatibility TO PUBLIC;

GRANT SELECT ON TABLE payments.compatibility TO PUBLIC;
