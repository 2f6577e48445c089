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

GRANT EXECUTE ON FUNCTION payments.create_account(text, uuid, text, text, boolean, text, jsonb, bytea) TO sekali_run;
