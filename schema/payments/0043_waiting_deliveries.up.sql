LOCK payments.tenants, payments.events IN SHARE UPDATE EXCLUSIVE MODE; -- outwait autovacuum, blocking no traffic

-- Requests take tenants and events in either order, so locking one and then the other would deadlock with them.
-- A request that writes takes its key first, so this waits for those that have begun and holds the rest back.
DO $$ BEGIN
    IF to_regclass('idempotency.keys') IS NOT NULL THEN
        LOCK idempotency.keys IN SHARE UPDATE EXCLUSIVE MODE;
        SET LOCAL lock_timeout = '300ms';
        LOCK idempotency.keys IN EXCLUSIVE MODE;
    END IF;
END $$;

SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this
LOCK payments.tenants, payments.events;

-- Migration 38 copied the finished deliveries. The few that still wait are copied under the lock.
INSERT INTO payments.deliveries (tenant_id, event_id, endpoint_id, created_at, deliver_at, attempts, last_error)
SELECT tenant_id, e.id, w.id, e.created_at, e.deliver_at, e.deliveries, e.last_error
FROM payments.events e JOIN payments.webhook_endpoints w USING (tenant_id) WHERE e.deliver_at IS NOT NULL
ON CONFLICT (tenant_id, event_id, endpoint_id) DO UPDATE SET deliver_at = excluded.deliver_at;

-- NOT VALID spares reading the copied rows again under the lock. It holds for all later ones.
ALTER TABLE payments.deliveries ADD CONSTRAINT deliveries_belong_to_an_event
    FOREIGN KEY (tenant_id, event_id) REFERENCES payments.events ON DELETE CASCADE NOT VALID;
ALTER TABLE payments.events DROP deliver_at, DROP deliveries, DROP delivered_at, DROP last_error;
ALTER TABLE payments.tenants DROP webhook_url, DROP previous_secret, DROP rotated_at;

COMMENT ON COLUMN payments.tenants.webhook_secret IS 'The secret that `sekali webhook set` gives its endpoint. It outlasts `sekali webhook remove`.';
