-- Shards both tracks by tenant, all in one colocation group, keeping their rows, and gives the workers
-- the ledger's functions. It is one transaction. Once every table is sharded, it blocks no traffic.

SELECT set_config('lock_timeout', '1s', true); -- give up, rather than queue traffic behind this
SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';
SELECT set_config('citus.multi_shard_modify_mode', 'sequential', true); -- which Citus needs to copy functions as well

DO $$
DECLARE
    relation regclass;
    -- A table comes after those that it refers to.
    relations regclass[] := ARRAY[
        'idempotency.keys', 'payments.tenants', 'payments.accounts', 'payments.transfers', 'payments.entries',
        'payments.transactions', 'payments.reversed_transfers', 'payments.holds',
        'payments.orders', 'payments.order_items', 'payments.order_additions',
        'payments.payments', 'payments.refunds', 'payments.payouts', 'payments.attempts',
        'payments.adjustments', 'payments.reconciliations', 'payments.unmatched_records',
        'payments.notifications', 'payments.reviews', 'payments.discrepancies', 'payments.events',
        'payments.feeds', 'payments.webhook_endpoints', 'payments.deliveries', 'payments.skewed_rows'
    ];
BEGIN
    IF relations <@ ARRAY(SELECT logicalrelid FROM pg_dist_partition WHERE partmethod = 'h') THEN
        RETURN;
    END IF;

    -- API keys are read before the tenant is known, so they stay on the coordinator, from where Citus allows
    -- no foreign key to a sharded table.
    ALTER TABLE payments.api_keys DROP CONSTRAINT IF EXISTS api_keys_belong_to_a_tenant;

    -- Every worker has the currencies, since accounts refer to them. The setting keeps Citus from converting those accounts by itself.
    SET LOCAL citus.enable_local_reference_table_foreign_keys = off;
    PERFORM create_reference_table('payments.currencies')
    WHERE NOT EXISTS (SELECT FROM pg_dist_partition WHERE logicalrelid = 'payments.currencies'::regclass AND repmodel = 't');

    FOREACH relation IN ARRAY relations LOOP
        CONTINUE WHEN EXISTS (SELECT FROM pg_dist_partition WHERE logicalrelid = relation AND partmethod = 'h');
        PERFORM create_distributed_table(relation, 'tenant_id',
            colocate_with => CASE relation WHEN 'idempotency.keys'::regclass THEN 'none' ELSE 'idempotency.keys' END);
    END LOOP;

    -- Citus leaves the rows on the coordinator too, where nothing would ever sweep or erase them.
    FOREACH relation IN ARRAY relations LOOP
        PERFORM truncate_local_data_after_distributing_table(relation);
    END LOOP;
END $$;

-- Citus gives a new shard its table's grants, but not those on single columns, until they are granted again.
DO $$
DECLARE
    command text;
BEGIN
    FOR command IN
        SELECT format('GRANT %s (%s) ON %s TO %s', privilege_type, string_agg(quote_ident(attname), ', '), logicalrelid,
                      CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
        FROM pg_dist_partition JOIN pg_class c ON c.oid = logicalrelid JOIN pg_attribute ON attrelid = c.oid, aclexplode(attacl)
        WHERE relnamespace IN ('idempotency'::regnamespace, 'payments'::regnamespace) AND NOT attisdropped
        GROUP BY logicalrelid, grantee, privilege_type
    LOOP
        EXECUTE command;
    END LOOP;
END $$;

-- The functions run on their tenant's worker, inside a query on its row, and Citus cannot route a generic plan.
DO $$
DECLARE
    f record;
BEGIN
    FOR f IN SELECT oid::regprocedure AS name, prosecdef FROM pg_proc WHERE pronamespace = 'payments'::regnamespace ORDER BY oid LOOP
        IF f.prosecdef THEN
            EXECUTE format('ALTER FUNCTION %s RESET plan_cache_mode SET citus.allow_nested_distributed_execution = on', f.name);
            PERFORM create_distributed_function(f.name, 'tenant', colocate_with => 'payments.tenants');
        ELSE
            PERFORM create_distributed_function(f.name);
        END IF;
    END LOOP;
END $$;

SELECT create_distributed_function('idempotency.judge(idempotency.keys, bytea, boolean)'); -- the engine calls it on a key's row

-- Citus copies a function's grants, but not that PUBLIC has none. So run this file again after adding a worker.
REVOKE EXECUTE ON ALL FUNCTIONS IN SCHEMA payments FROM PUBLIC;
