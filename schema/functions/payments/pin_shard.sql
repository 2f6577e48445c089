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
