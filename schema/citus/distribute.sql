-- Shards both tracks by tenant, all in one colocation group, keeping their rows. It is one transaction,
-- and passes over what is sharded already.

SELECT set_config('lock_timeout', '1s', true); -- give up, rather than queue traffic behind this
SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';

-- API keys are read before the tenant is known, so they stay on the coordinator, from where Citus allows
-- no foreign key to a sharded table.
ALTER TABLE payments.api_keys DROP CONSTRAINT IF EXISTS api_keys_belong_to_a_tenant;

DO $$
DECLARE
    relation regclass;
    -- A table comes after those that it refers to.
    relations regclass[] := ARRAY[
        'idempotency.keys', 'payments.tenants', 'payments.accounts', 'payments.transfers', 'payments.entries',
        'payments.transactions', 'payments.reversed_transfers', 'payments.holds',
        'payments.orders', 'payments.order_items', 'payments.order_additions',
        'payments.payments', 'payments.refunds', 'payments.attempts',
        'payments.notifications', 'payments.reviews', 'payments.discrepancies', 'payments.events'
    ];
BEGIN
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
