SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this

ALTER TABLE payments.tenants
    ADD webhook_url text NOT NULL DEFAULT '', ADD previous_secret text NOT NULL DEFAULT '', ADD rotated_at timestamptz;
ALTER TABLE payments.tenants ADD CONSTRAINT tenants_sign_their_webhooks CHECK (webhook_url = '' OR webhook_secret <> '');
ALTER TABLE payments.events
    ADD deliver_at timestamptz, ADD deliveries integer NOT NULL DEFAULT 0, ADD delivered_at timestamptz, ADD last_error text NOT NULL DEFAULT '';
CREATE INDEX events_to_deliver ON payments.events (tenant_id, deliver_at) WHERE deliver_at IS NOT NULL;

-- The earlier schema checks no address, so only a URL that the operator set is kept.
UPDATE payments.tenants t SET webhook_url = w.url, previous_secret = w.previous_secret, rotated_at = w.rotated_at
FROM payments.webhook_endpoints w WHERE w.tenant_id = t.tenant_id AND w.url = w.operator_url;
UPDATE payments.events e SET deliver_at = d.deliver_at, deliveries = d.attempts, delivered_at = d.delivered_at, last_error = d.last_error
FROM payments.deliveries d JOIN payments.webhook_endpoints w ON w.tenant_id = d.tenant_id AND w.id = d.endpoint_id
WHERE e.tenant_id = d.tenant_id AND e.id = d.event_id AND w.url = w.operator_url;

ALTER TABLE payments.deliveries DROP CONSTRAINT deliveries_belong_to_an_event;
