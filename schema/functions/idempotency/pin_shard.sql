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
