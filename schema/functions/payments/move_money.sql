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
