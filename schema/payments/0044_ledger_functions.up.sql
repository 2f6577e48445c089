-- The functions of this migration and the next four are the only way in which money moves, a status changes, an order gets items, or an
-- event is written. The service's role can call those that are SECURITY DEFINER, and cannot write their tables.
--
-- A function that can refuse returns NULL when it has done its work. Otherwise it has written nothing,
-- and returns the refusal as JSON, such as {"code": "INSUFFICIENT_FUNDS", "id": "...", "amount": 500}.
-- Arguments that no valid request can have raise an error.
--
-- A function with a plural name takes a JSON array of requests, and returns a JSON object with the refusal
-- of each refused one under its place from 0, such as {"2": {"code": ...}}. A request is for the function's
-- tenant unless it has a tenant_id of its own, which Citus does not allow. Only transfers may share a
-- reference, an order, a payment or a hold with another request of the same call.
--
-- Locks are taken in one order: a reference, the payment or hold, the order, and the accounts by tenant and id.

---------------------------------------------------------------------------------------------------------
-- The one way for money to move

CREATE TYPE payments.movement AS (
    tenant_id       text,
    request         integer, -- the movements of one request are next to each other, and apply all or none
    action          text,    -- 'reserve' sets the amount aside, 'release' undoes that, and 'post' moves it
    source          payments.source,
    id              uuid,    -- of the transfer, the hold or whatever else the source is
    from_account_id uuid,
    to_account_id   uuid,
    amount          bigint,
    currency        text,
    transaction_id  uuid,    -- this and the rest are a transfer's
    index           integer, -- its place in its transaction, if a refusal is to name that
    reference       text,
    metadata        jsonb,
    created_at      timestamptz
);

CREATE FUNCTION payments.new_movement(
    tenant text, request bigint, action text, source payments.source, id uuid,
    from_account_id uuid, to_account_id uuid, amount bigint, currency text, transaction_id uuid DEFAULT NULL
) RETURNS payments.movement LANGUAGE sql IMMUTABLE AS $$
    SELECT ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, NULL, NULL, NULL, NULL)::payments.movement
$$;

-- The id of a tenant's shortfall account. It is among the last ids, as the clearing account's is.
CREATE FUNCTION payments.shortfall_id(currency text) RETURNS uuid LANGUAGE sql IMMUTABLE AS $$
    SELECT (repeat('f', 26) || encode(lower(currency COLLATE "C")::bytea, 'hex'))::uuid
$$;

CREATE TYPE payments.locked_account AS (
    tenant_id text, id uuid, currency text, allow_negative boolean, clearing boolean,
    balance bigint, reserved bigint, incoming bigint, entry_count bigint, last_entry_at timestamptz
);

-- Locks the accounts, decides each movement as the earlier ones have left them, and writes the movements of
-- the requests that were not refused. It returns the others' refusals, added to those that it was given.
CREATE FUNCTION payments.move_money(movements payments.movement[], INOUT refusals jsonb DEFAULT NULL) LANGUAGE plpgsql AS $$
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

---------------------------------------------------------------------------------------------------------
-- What the others share

-- Adds the refusal of the request at a place to those of a list.
CREATE FUNCTION payments.refuse(refusals jsonb, place bigint, refusal jsonb) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT coalesce(refusals, '{}') || jsonb_build_object(place, refusal)
$$;

-- Turns a refusal into an error, for a caller that sends COMMIT without reading the result. NULL does nothing.
CREATE FUNCTION payments.raise_refusal(refusal jsonb) RETURNS void LANGUAGE plpgsql STRICT AS $$
BEGIN
    RAISE SQLSTATE 'SK001' USING MESSAGE = 'refused: ' || (refusal ->> 'code'), DETAIL = refusal;
END $$;

-- Adds a row to those that a list of requests has named, and raises an error if it is there already.
CREATE FUNCTION payments.name_once(named text[], tenant text, id uuid) RETURNS text[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF id::text || tenant = ANY (named) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s is named by two requests of one call', id);
    END IF;
    RETURN named || (id::text || tenant);
END $$;

-- Returns metadata as it is stored. Anything but an object of strings could not be read back.
CREATE FUNCTION payments.check_metadata(metadata jsonb) RETURNS jsonb LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF jsonb_typeof(metadata) <> 'object' OR metadata @? 'strict $.* ? (@.type() != "string")' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'metadata must be a JSON object whose values are strings';
    END IF;
    RETURN coalesce(metadata, '{}');
END $$;

-- Returns a UUIDv7 whose time has microseconds, so that ids made one after another sort in that order.
CREATE FUNCTION payments.new_id(made_at timestamptz DEFAULT clock_timestamp()) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    micros bigint := extract(epoch FROM made_at) * 1000000;
BEGIN
    RETURN lpad(to_hex(micros / 1000), 12, '0') || '7' || lpad(to_hex(micros % 1000 * 4096 / 1000), 3, '0') || right(gen_random_uuid()::text, 17);
END $$;

-- Returns who gets or gives each part of an amount: first the usual account with the rest, then the splits.
CREATE FUNCTION payments.parts(account_id uuid, amount bigint, split_account_ids uuid[], split_amounts bigint[])
RETURNS TABLE (account_id uuid, amount bigint) LANGUAGE sql IMMUTABLE AS $$
    SELECT * FROM unnest($1 || $3, ($2 - (SELECT coalesce(sum(split), 0) FROM unnest($4) AS split))::bigint || $4) AS part (account_id, amount)
    WHERE part.amount <> 0
$$;

-- Raises an error unless the arrays pair up to 100 accounts with valid amounts. Both may be NULL.
CREATE FUNCTION payments.check_splits(account_ids uuid[], amounts bigint[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF cardinality(account_ids) IS DISTINCT FROM cardinality(amounts) OR cardinality(amounts) > 100
        OR array_ndims(account_ids) > 1 OR array_ndims(amounts) > 1
        OR (cardinality(amounts) > 0 AND (1 <= ALL (amounts) AND 1000000000000000 >= ALL (amounts) AND array_position(account_ids, NULL) IS NULL) IS NOT TRUE) THEN
        RAISE invalid_parameter_value USING MESSAGE = 'splits are at most 100 accounts, each with 1 to 10^15 minor units';
    END IF;
END $$;

-- Makes requests with one reference take turns, so that the second finds the first before it moves anything.
CREATE FUNCTION payments.lock_reference(tenant text, resource text, reference text) RETURNS void LANGUAGE sql STRICT AS $$
    SELECT pg_advisory_xact_lock(hashtextextended(concat_ws(' ', 'sekali', tenant, resource, reference), 0))
$$;

-- Is idempotency.pin_shard for the ledger, which can be used without the engine. It comes before a row lock,
-- because Citus waits only for writers when it moves a shard, and the lock would stay behind on the old copy.
CREATE FUNCTION payments.pin_shard(tenant text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('citus.version', true) IS NOT NULL THEN
        DELETE FROM payments.accounts WHERE tenant_id = tenant AND id IS NULL; -- a write that matches no row
    END IF;
END $$;

-- Every migration that creates a function ends by calling this. A SECURITY DEFINER function must not find
-- names on its caller's search path. These only look rows up by key, so they are planned once and never as
-- scans. On Citus they run on the tenant's worker instead, which cannot route a generic plan.
CREATE FUNCTION payments.secure_functions() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    f regprocedure;
BEGIN
    REVOKE EXECUTE ON ALL FUNCTIONS IN SCHEMA payments FROM PUBLIC;
    FOR f IN SELECT oid FROM pg_proc WHERE pronamespace = 'payments'::regnamespace AND prosecdef AND NOT coalesce('jit=off' = ANY (proconfig), false) LOOP
        EXECUTE format('ALTER FUNCTION %s SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET %s', f,
            CASE WHEN to_regclass('pg_dist_partition') IS NULL THEN 'plan_cache_mode = force_generic_plan' ELSE 'citus.allow_nested_distributed_execution = on' END);
    END LOOP;
END $$;

---------------------------------------------------------------------------------------------------------
-- Accounts

-- Opens an empty account and returns it, unless its reference is taken. A grant of INSERT on only these
-- columns would not do: Citus names every column that has a default, the balance too.
CREATE FUNCTION payments.create_account(
    tenant text, id uuid, name text, currency text, allow_negative boolean, reference text DEFAULT NULL, metadata jsonb DEFAULT '{}', key_hash bytea DEFAULT NULL
) RETURNS SETOF payments.accounts LANGUAGE plpgsql SECURITY DEFINER AS $$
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

---------------------------------------------------------------------------------------------------------
-- Transfers, transactions and reversals

-- Reads a JSON array of transfers, whose members are named as the columns of payments.transfers are. Each is a
-- request of its own, unless they are a transaction's.
CREATE FUNCTION payments.parse_transfers(tenant text, transfers jsonb, transaction_id uuid DEFAULT NULL) RETURNS payments.movement[] LANGUAGE plpgsql AS $$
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

-- Posts each transfer that it can, in order.
CREATE FUNCTION payments.post_transfers(tenant text, transfers jsonb) RETURNS jsonb LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    RETURN payments.move_money(payments.parse_transfers(tenant, transfers));
END $$;

-- Records transactions whose transfers have been posted.
CREATE FUNCTION payments.insert_transactions(VARIADIC transactions payments.transactions[]) RETURNS void LANGUAGE plpgsql AS $$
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

-- Posts the movements of request 0, all or none, as the transaction t.
CREATE FUNCTION payments.write_transaction(t payments.transactions, movements payments.movement[]) RETURNS jsonb LANGUAGE plpgsql AS $$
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

-- Returns the transaction, or the reversal, that has a reference. No index serves IS NOT DISTINCT FROM, so
-- the one on references is chosen even while the table is empty.
CREATE FUNCTION payments.find_transaction(tenant text, reference text, is_reversal boolean, OUT holder payments.transactions) LANGUAGE plpgsql STRICT AS $$
BEGIN
    SELECT * INTO holder FROM payments.transactions h
    WHERE h.tenant_id = tenant AND h.reference = find_transaction.reference AND h.is_reversal IS NOT DISTINCT FROM find_transaction.is_reversal;
END $$;

-- Posts 1 to 1,000 transfers in order, all or none.
CREATE FUNCTION payments.post_transaction(
    tenant text, transfers jsonb, id uuid DEFAULT NULL, reference text DEFAULT NULL, metadata jsonb DEFAULT NULL, created_at timestamptz DEFAULT NULL
) RETURNS jsonb LANGUAGE plpgsql SECURITY DEFINER AS $$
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

-- Returns transfers in the order of their ids in the array.
CREATE FUNCTION payments.read_transfers(tenant text, ids uuid[]) RETURNS SETOF payments.transfers LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY
    SELECT t.* FROM unnest(ids) WITH ORDINALITY AS wanted (id, place),
        LATERAL (SELECT * FROM payments.transfers l WHERE l.tenant_id = tenant AND l.id = wanted.id LIMIT 1) AS t
    ORDER BY wanted.place;
END $$;

-- Moves a transfer, or all of a transaction, back. The new transaction has the transfers in reverse order.
CREATE FUNCTION payments.post_reversal(
    tenant text, transfer_id uuid DEFAULT NULL, transaction_id uuid DEFAULT NULL, id uuid DEFAULT NULL, reference text DEFAULT NULL, metadata jsonb DEFAULT NULL
) RETURNS jsonb LANGUAGE plpgsql SECURITY DEFINER AS $$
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

---------------------------------------------------------------------------------------------------------
-- Holds

CREATE FUNCTION payments.hold_movement(h payments.holds, request integer, action text) RETURNS payments.movement LANGUAGE sql IMMUTABLE AS $$
    SELECT payments.new_movement(h.tenant_id, request, action, 'transfer', h.id, h.from_account_id, h.to_account_id, h.amount, h.currency)
$$;

-- Reserves the amount of each hold that it can, in order. Their members are named as the columns of payments.holds are.
CREATE FUNCTION payments.place_holds(tenant text, holds jsonb) RETURNS jsonb LANGUAGE plpgsql SECURITY DEFINER AS $$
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

-- Writes how some holds have ended, once their money has moved.
CREATE FUNCTION payments.close_holds(holds payments.holds[]) RETURNS void LANGUAGE plpgsql AS $$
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

CREATE TYPE payments.hold_ending AS (tenant_id text, id uuid, capture boolean, amount bigint, split_account_ids uuid[], split_amounts bigint[]);

-- Ends open holds. Each request has the members of hold_ending. With capture it moves the amount, by default
-- all, and releases the rest. Without, it voids the hold.
CREATE FUNCTION payments.end_holds(tenant text, endings jsonb) RETURNS jsonb LANGUAGE plpgsql SECURITY DEFINER AS $$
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

-- Releases those of the holds that are open and past their time. It passes over one that is being ended,
-- and waits only briefly for an account.
CREATE FUNCTION payments.expire_holds(tenant text, hold_ids uuid[]) RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET lock_timeout = '250ms' AS $$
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

SELECT payments.secure_functions();
