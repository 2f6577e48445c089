-- Shards both tracks by tenant, all in one colocation group, keeping their rows. It is one transaction,
-- and passes over what is sharded already.

-- API keys are read before the tenant is known, so they stay on the coordinator, from where Citus allows
-- no foreign key to a sharded table.
ALTER TABLE payments.api_keys DROP CONSTRAINT IF EXISTS api_keys_belong_to_a_tenant;

DO $$
DECLARE
    relation regclass;
BEGIN
    -- A table comes after those that it refers to.
    FOREACH relation IN ARRAY ARRAY[
        'idempotency.keys', 'payments.tenants', 'payments.accounts', 'payments.transfers', 'payments.entries',
        'payments.orders', 'payments.order_items', 'payments.payments', 'payments.refunds', 'payments.attempts',
        'payments.notifications', 'payments.reviews', 'payments.discrepancies', 'payments.events'
    ] LOOP
        CONTINUE WHEN EXISTS (SELECT FROM pg_dist_partition WHERE logicalrelid = relation AND partmethod = 'h');
        PERFORM create_distributed_table(relation, 'tenant_id',
            colocate_with => CASE relation WHEN 'idempotency.keys'::regclass THEN 'none' ELSE 'idempotency.keys' END);
    END LOOP;
END $$;
