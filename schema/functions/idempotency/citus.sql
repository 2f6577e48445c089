-- When Citus moves a shard, it waits for the transactions that have written to it, but not for those that have
-- only locked its rows. Those would go on to write to the new copy what they had decided from the old one.
CREATE OR REPLACE FUNCTION idempotency.pin_shard(tenant text, wait_ms bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT current_setting('transaction_read_only')::boolean AND has_table_privilege('idempotency.keys', 'DELETE') THEN
        PERFORM set_config('lock_timeout', wait_ms::text, true);
        DELETE FROM idempotency.keys WHERE tenant_id = tenant AND key IS NULL; -- a write that matches no row
    END IF;
END $$;

-- Every role that runs a program needs to call it, whatever the role's name. It has only its caller's rights.
GRANT EXECUTE ON FUNCTION idempotency.pin_shard TO PUBLIC;

COMMENT ON FUNCTION idempotency.pin_shard IS 'On Citus, keeps a tenant''s shards on their worker until the transaction ends.';

CREATE OR REPLACE FUNCTION idempotency.begin_on_citus(tenant text, move_wait_ms bigint, lock_wait_ms bigint) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('citus.propagate_set_commands', 'local', true), idempotency.pin_shard(tenant, move_wait_ms);
    EXECUTE format('SET LOCAL lock_timeout = %s', lock_wait_ms); -- Citus passes this on to the workers, and not set_config
    RETURN lock_wait_ms;
END $$;

COMMENT ON FUNCTION idempotency.begin_on_citus IS
    'Pins a tenant''s shards, and then sets the transaction''s lock timeout on every node, and returns it.';

CREATE OR REPLACE FUNCTION idempotency.sweep_shards(max_rows integer) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    due record;
    deleted integer;
    total integer := 0;
BEGIN
    FOR due IN
        SELECT tenant_id, array_agg(key) AS keys
        FROM (SELECT tenant_id, key FROM idempotency.keys WHERE expires_at <= statement_timestamp() ORDER BY expires_at LIMIT max_rows) AS oldest
        GROUP BY tenant_id
    LOOP
        DELETE FROM idempotency.keys WHERE tenant_id = due.tenant_id AND ctid = ANY (ARRAY(
            SELECT ctid FROM idempotency.keys WHERE tenant_id = due.tenant_id AND key = ANY (due.keys) AND expires_at <= statement_timestamp()
            LIMIT cardinality(due.keys) FOR UPDATE SKIP LOCKED
        ));
        GET DIAGNOSTICS deleted = ROW_COUNT;
        total := total + deleted;
    END LOOP;
    RETURN total;
END $$;

COMMENT ON FUNCTION idempotency.sweep_shards IS
    'Is sweep for Citus, which can lock the rows of only one tenant in a statement.';
