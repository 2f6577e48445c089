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

GRANT EXECUTE ON FUNCTION payments.update_account(text, uuid, text, jsonb, boolean, boolean) TO sekali_run;
