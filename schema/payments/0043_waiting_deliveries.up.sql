LOCK payments.tenants, payments.events IN SHARE UPDATE EXCLUSIVE MODE; -- outwait autovacuum, blocking no traffic

-- Requests take tenants and events in either order, so locking one and then the other would deadlock with them.
-- A request that writes takes its key first, so this waits for those that have begun and holds the rest back.
DO $$ BEGIN
    IF EXISTS ( -- the other track may be absent, or have another owner
        SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE nspname = 'idempotency' AND relname = 'keys' AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'UPDATE')
    ) THEN
        LOCK idempotency.keys IN SHARE UPDATE EXCLUSIVE MODE;
        SET LOCAL lock_timeout = '300ms';
        LOCK idempotency.keys IN EXCLUSIVE MODE;
    END IF;
END $$;

SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this
LOCK payments.tenants, payments.events;

-- Migration 38 copied the webhooks and their deliveries. This copies what the earlier release has changed since.
DELETE FROM payments.webhook_endpoints w USING payments.tenants t WHERE t.tenant_id = w.tenant_id AND w.url = w.operator_url AND t.webhook_url = '';
INSERT INTO payments.webhook_endpoints (tenant_id, id, url, operator_url, event_types, secret, previous_secret, rotated_at)
SELECT tenant_id, (lpad(to_hex((extract(epoch FROM created_at) * 1000)::bigint), 12, '0') || left(md5(tenant_id), 20))::uuid,
       webhook_url, webhook_url, '{order.*, payment.*, refund.*}', webhook_secret, previous_secret, rotated_at
FROM payments.tenants WHERE webhook_url <> ''
ON CONFLICT (tenant_id) WHERE operator_url IS NOT NULL DO UPDATE
SET url = excluded.url, operator_url = excluded.url, secret = excluded.secret, previous_secret = excluded.previous_secret, rotated_at = excluded.rotated_at;

-- Each of these three has an index: the deliveries that were waiting then, those that wait now, and the newest events'.
UPDATE payments.deliveries d SET deliver_at = e.deliver_at, delivered_at = e.delivered_at, attempts = e.deliveries, last_error = e.last_error
FROM payments.events e JOIN payments.webhook_endpoints w USING (tenant_id)
WHERE d.deliver_at IS NOT NULL AND d.tenant_id = e.tenant_id AND d.event_id = e.id AND d.endpoint_id = w.id AND w.url = w.operator_url;
INSERT INTO payments.deliveries (tenant_id, event_id, endpoint_id, created_at, deliver_at, attempts, last_error)
SELECT tenant_id, e.id, w.id, e.created_at, e.deliver_at, e.deliveries, e.last_error
FROM payments.events e JOIN payments.webhook_endpoints w USING (tenant_id) WHERE w.url = w.operator_url AND e.deliver_at IS NOT NULL
ON CONFLICT (tenant_id, event_id, endpoint_id) DO UPDATE SET deliver_at = excluded.deliver_at;
INSERT INTO payments.deliveries (tenant_id, event_id, endpoint_id, created_at, delivered_at, attempts, last_error)
SELECT w.tenant_id, e.id, w.id, e.created_at, e.delivered_at, e.deliveries, e.last_error
FROM payments.webhook_endpoints w, LATERAL (
    SELECT * FROM payments.events n WHERE n.tenant_id = w.tenant_id AND n.deliveries > 0
      AND n.id >= rpad(lpad(to_hex((extract(epoch FROM w.created_at - interval '1 minute') * 1000)::bigint), 12, '0'), 32, '0')::uuid
) AS e
WHERE w.url = w.operator_url
ON CONFLICT DO NOTHING;

-- NOT VALID spares reading the copied rows again under the lock. It holds for all later ones.
ALTER TABLE payments.deliveries ADD CONSTRAINT deliveries_belong_to_an_event
    FOREIGN KEY (tenant_id, event_id) REFERENCES payments.events ON DELETE CASCADE NOT VALID;
ALTER TABLE payments.events DROP deliver_at, DROP deliveries, DROP delivered_at, DROP last_error;
ALTER TABLE payments.tenants DROP webhook_url, DROP previous_secret, DROP rotated_at;

COMMENT ON COLUMN payments.tenants.webhook_secret IS 'The secret that `sekali webhook set` gives its endpoint. It outlasts `sekali webhook remove`.';
