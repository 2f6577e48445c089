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
