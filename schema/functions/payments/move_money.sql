CREATE OR REPLACE FUNCTION payments.move_money(movements payments.movement[], INOUT refusals jsonb DEFAULT NULL) LANGUAGE plpgsql AS $$
DECLARE
    max_balance CONSTANT bigint := 9223372036854775807;
    only_tenant text := movements[1].tenant_id; -- NULL if there are several; Citus needs it to find the shard
    skips_locked CONSTANT boolean := current_setting('sekali.skip_locked', true) = 'on';
    has_references boolean := false;
    repays_shortfall boolean := false;
    locked_accounts payments.account_state[];
    accounts payments.account_state[];
    account_places jsonb;                -- from an account's id and tenant to its place in accounts
    holders payments.movement[];         -- the transfer that has each reference, if any
    holder_places jsonb;                 -- from a tenant and a reference to its place in holders
    m payments.movement;
    holder payments.movement;
    debited payments.account_state;
    credited payments.account_state;
    debited_place integer;
    credited_place integer;
    holder_place integer;
    next_place integer := 1;
    refusal jsonb;
    transfers payments.movement[];
    entries payments.posting[];
    event payments.events;
    events payments.events[];
    posted_at timestamptz;
    -- A request that is refused halfway is undone by going back to the last saved state, and on without it.
    -- The state is saved again where it was refused, so that no movement is decided more than twice.
    applied_request integer;
    place_to_save integer := 1;
    saved_place integer;
    saved_accounts payments.account_state[];
    saved_holders payments.movement[];
    saved_transfers payments.movement[];
    saved_entries payments.posting[];
BEGIN
    IF coalesce(cardinality(movements), 0) = 0 THEN
        RETURN;
    END IF;
    FOREACH m IN ARRAY movements LOOP
        only_tenant := CASE WHEN m.tenant_id = only_tenant THEN only_tenant END;
        has_references := has_references OR m.reference IS NOT NULL;
        -- Sekali's own accounts have the last ids, and a transfer can reach no other of them.
        repays_shortfall := repays_shortfall OR (m.to_account_id > 'ffffffff-ffff-ffff-ffff-ffffff000000' AND m.source = 'transfer');
    END LOOP;

    PERFORM payments.pin_shard(only_tenant);
    IF repays_shortfall THEN
        PERFORM payments.lock_debtors(movements);
    END IF;
    IF skips_locked THEN
        SELECT array_agg(locked.account ORDER BY wanted.place), jsonb_object_agg(wanted.id::text || wanted.tenant_id, wanted.place)
        INTO locked_accounts, account_places
        FROM (
            SELECT tenant_id, id, row_number() OVER (ORDER BY tenant_id COLLATE "C", id) AS place
            FROM (SELECT DISTINCT tenant_id COLLATE "C", unnest(ARRAY[from_account_id, to_account_id]) AS id FROM unnest(movements)) AS ids
            WHERE id IS NOT NULL AND tenant_id IS NOT NULL
        ) AS wanted
        LEFT JOIN LATERAL (
            SELECT (a.tenant_id, a.id, a.currency, a.allow_negative, a.clearing,
                    a.balance, a.reserved, a.incoming, a.owed, a.entry_count, a.last_entry_at)::payments.account_state AS account
            FROM payments.accounts a WHERE a.tenant_id = coalesce(only_tenant, wanted.tenant_id) AND a.id = wanted.id FOR NO KEY UPDATE SKIP LOCKED
        ) AS locked ON true;
    ELSE
        SELECT array_agg(locked.account ORDER BY wanted.place), jsonb_object_agg(wanted.id::text || wanted.tenant_id, wanted.place)
        INTO locked_accounts, account_places
        FROM (
            SELECT tenant_id, id, row_number() OVER (ORDER BY tenant_id COLLATE "C", id) AS place
            FROM (SELECT DISTINCT tenant_id COLLATE "C", unnest(ARRAY[from_account_id, to_account_id]) AS id FROM unnest(movements)) AS ids
            WHERE id IS NOT NULL AND tenant_id IS NOT NULL
        ) AS wanted
        LEFT JOIN LATERAL (
            SELECT (a.tenant_id, a.id, a.currency, a.allow_negative, a.clearing,
                    a.balance, a.reserved, a.incoming, a.owed, a.entry_count, a.last_entry_at)::payments.account_state AS account
            FROM payments.accounts a WHERE a.tenant_id = coalesce(only_tenant, wanted.tenant_id) AND a.id = wanted.id FOR NO KEY UPDATE
        ) AS locked ON true;
    END IF;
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
            WHEN debited.owed > 0 AND m.source = 'payout' AND m.action = 'reserve' AND debited.balance - debited.reserved < m.amount::numeric + debited.owed THEN
                jsonb_build_object('code', 'INSUFFICIENT_FUNDS', 'resource', 'account', 'id', debited.id, 'currency', m.currency,
                    'amount', greatest(0, debited.balance::numeric - debited.reserved - debited.owed), 'owed', debited.owed)
            WHEN debited.balance - debited.reserved < m.amount AND (NOT debited.allow_negative OR debited.clearing AND m.source = 'transfer') THEN
                jsonb_build_object('code', 'INSUFFICIENT_FUNDS', 'resource', 'account', 'id', debited.id, 'currency', m.currency, 'amount', debited.balance - debited.reserved)
            -- Whatever is reserved must fit too, so that posting it later cannot be refused.
            WHEN debited.balance - debited.reserved < m.amount - max_balance OR debited.reserved > max_balance - m.amount THEN
                jsonb_build_object('code', 'BALANCE_OVERFLOW', 'resource', 'account', 'id', debited.id)
            WHEN credited.balance + credited.incoming > max_balance - m.amount OR credited.incoming > max_balance - m.amount THEN
                jsonb_build_object('code', 'BALANCE_OVERFLOW', 'resource', 'account', 'id', credited.id)
        END;
        IF skips_locked AND (debited.id IS NULL OR credited.id IS NULL) THEN
            refusal := coalesce(payments.find_busy(m, debited.id, credited.id), refusal);
        END IF;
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
            entries := entries || (m.tenant_id, debited.id, debited.entry_count, -m.amount, debited.balance, m.source, m.id, debited.last_entry_at)::payments.posting;
            credited.balance := credited.balance + m.amount;
            credited.entry_count := credited.entry_count + 1;
            credited.last_entry_at := greatest(credited.last_entry_at, posted_at);
            entries := entries || (m.tenant_id, credited.id, credited.entry_count, m.amount, credited.balance, m.source, m.id, credited.last_entry_at)::payments.posting;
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
        INSERT INTO payments.entries (tenant_id, account_id, number, amount, balance, source, source_id, created_at)
        SELECT e.tenant_id, e.account_id, e.number, e.amount, e.balance, e.source, e.source_id, e.created_at FROM unnest(entries) AS e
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
        event.type := 'transfer.created';
        FOREACH m IN ARRAY transfers LOOP
            event.tenant_id := m.tenant_id;
            event.resource_id := m.id;
            event.reference := m.reference;
            events := events || event;
        END LOOP;
        PERFORM payments.write_events(events);
    END IF;
    IF repays_shortfall THEN
        FOR place IN 1 .. coalesce(cardinality(transfers), 0) LOOP -- a call that has transfers posts nothing else
            m := transfers[place];
            CONTINUE WHEN m.to_account_id <> payments.shortfall_id(m.currency);
            PERFORM payments.update_debts(m.tenant_id, m.currency, entries[2 * place].balance, ARRAY[m.from_account_id], ARRAY[-m.amount]);
        END LOOP;
    END IF;
END $$;

COMMENT ON FUNCTION payments.move_money IS
    'Locks the accounts, decides each movement as the earlier ones have left them, and writes the movements of the requests '
    'that were not refused. It returns the others'' refusals, added to those that it was given.';

CREATE OR REPLACE FUNCTION payments.find_busy(m payments.movement, VARIADIC locked_ids uuid[]) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object('code', 'BUSY', 'resource', 'account', 'id', id) FROM payments.accounts
    WHERE tenant_id = m.tenant_id AND id IN (m.from_account_id, m.to_account_id) AND array_position(locked_ids, id) IS NULL ORDER BY id LIMIT 1
$$;

COMMENT ON FUNCTION payments.find_busy IS
    'Returns the refusal BUSY if an account of a movement exists, and is not among those that were locked.';
