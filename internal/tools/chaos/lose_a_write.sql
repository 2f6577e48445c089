-- Removes the latest transfer and its key, as a failover to a lagging replica would.
WITH lost AS (
    DELETE FROM payments.transfers
    WHERE (tenant_id, id) = (SELECT tenant_id, id FROM payments.transfers ORDER BY id DESC LIMIT 1)
    RETURNING tenant_id, metadata ->> 'key' AS key
)
DELETE FROM idempotency.keys k USING lost WHERE k.tenant_id = lost.tenant_id AND k.key = lost.key;
