LOCK payments.tenants, payments.events IN SHARE UPDATE EXCLUSIVE MODE; -- outwait autovacuum, blocking no traffic
SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this

DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY[
        'entries_by_source', 'accounts_skewed', 'transfers_skewed', 'entries_skewed', 'orders_skewed', 'orders_by_status',
        'payments_skewed', 'payments_by_status', 'payments_by_account', 'refunds_skewed', 'refunds_by_status', 'events_skewed',
        'events_by_type', 'events_to_number', 'events_by_position', 'payments_by_provider_id', 'refunds_by_provider_id', 'payments_by_key',
        'refunds_by_key', 'refunds_of_payment', 'entries_by_type', 'events_of_transfers', 'events_of_resource'
    ] LOOP
        IF NOT EXISTS (SELECT FROM pg_index WHERE indexrelid = to_regclass('payments.' || name) AND indisvalid) THEN
            RAISE 'an earlier migration did not finish its index. Run `DROP INDEX CONCURRENTLY IF EXISTS payments.%` and `sekali migrate force payments 13`', name;
        END IF;
    END LOOP;
END $$;

CREATE TABLE payments.webhook_endpoints (
    tenant_id       text COLLATE "C" NOT NULL,
    id              uuid NOT NULL,
    url             text NOT NULL,
    operator_url    text,
    event_types     text[] NOT NULL,
    secret          text NOT NULL,
    previous_secret text NOT NULL DEFAULT '',
    rotated_at      timestamptz,

    disabled_reason text NOT NULL DEFAULT '',
    paused_until    timestamptz,
    failing_since   timestamptz,
    last_error      text NOT NULL DEFAULT '',

    reference       text COLLATE "C",
    metadata        jsonb NOT NULL DEFAULT '{}',
    created_at      timestamptz NOT NULL DEFAULT now(),

    CONSTRAINT webhook_endpoints_pkey PRIMARY KEY (tenant_id, id),
    CONSTRAINT webhook_endpoints_are_signed CHECK (secret <> ''),
    CONSTRAINT webhook_endpoints_are_disabled_for_a_reason CHECK (disabled_reason IN ('', 'requested', 'gone', 'failing'))
);

CREATE UNIQUE INDEX webhook_endpoints_use_a_reference_once ON payments.webhook_endpoints (tenant_id, reference) WHERE reference IS NOT NULL;
CREATE UNIQUE INDEX webhook_endpoints_have_one_of_the_operators ON payments.webhook_endpoints (tenant_id) WHERE operator_url IS NOT NULL;

COMMENT ON TABLE payments.webhook_endpoints IS 'A URL to which a tenant''s events are posted.';
COMMENT ON COLUMN payments.webhook_endpoints.operator_url IS 'The URL that `sekali webhook set` gave it, if that made it. While url equals this, it may reach private addresses.';
COMMENT ON COLUMN payments.webhook_endpoints.event_types IS 'The events that it gets. Each is a type, all the types of a resource such as payment.*, or *.';
COMMENT ON COLUMN payments.webhook_endpoints.secret IS 'What deliveries are signed with. Signing needs it as it is, so it is not hashed.';
COMMENT ON COLUMN payments.webhook_endpoints.previous_secret IS 'The secret before, which also signs for a day after rotated_at.';
COMMENT ON COLUMN payments.webhook_endpoints.disabled_reason IS 'Empty while it is enabled. A disabled endpoint''s deliveries wait until their events are swept.';
COMMENT ON COLUMN payments.webhook_endpoints.paused_until IS 'Nothing is sent before this time, which its Retry-After asked for.';
COMMENT ON COLUMN payments.webhook_endpoints.failing_since IS 'When the first delivery failed after the last one that succeeded.';

CREATE TABLE payments.deliveries (
    tenant_id    text COLLATE "C" NOT NULL,
    event_id     uuid NOT NULL,
    endpoint_id  uuid NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    deliver_at   timestamptz,
    delivered_at timestamptz,
    attempts     integer NOT NULL DEFAULT 0,
    last_error   text NOT NULL DEFAULT '',

    CONSTRAINT deliveries_pkey PRIMARY KEY (tenant_id, event_id, endpoint_id)
) WITH (autovacuum_vacuum_scale_factor = 0.02, vacuum_truncate = false);

CREATE INDEX deliveries_to_send ON payments.deliveries (tenant_id, endpoint_id, deliver_at) WHERE deliver_at IS NOT NULL;

COMMENT ON TABLE payments.deliveries IS 'One event for one webhook endpoint. It is written with its event, and swept with it.';
COMMENT ON COLUMN payments.deliveries.endpoint_id IS 'It has no foreign key, which would make all of a tenant''s writers lock one row.';
COMMENT ON COLUMN payments.deliveries.created_at IS 'When it began to wait.';
COMMENT ON COLUMN payments.deliveries.deliver_at IS 'When to send it next. NULL once it is delivered, or its endpoint is deleted.';

-- On Citus a table must be sharded before it can refer to a sharded one.
DO $$ BEGIN
    IF to_regclass('pg_dist_partition') IS NOT NULL THEN
        PERFORM create_distributed_table(relation, 'tenant_id', colocate_with => 'payments.events')
        FROM pg_dist_partition, unnest('{payments.webhook_endpoints, payments.deliveries}'::regclass[]) AS relation
        WHERE logicalrelid = 'payments.events'::regclass AND partmethod = 'h';
    END IF;
END $$;

-- Each tenant's webhook becomes an endpoint, for the only kinds of resource that its receiver has seen.
INSERT INTO payments.webhook_endpoints (tenant_id, id, url, operator_url, event_types, secret, previous_secret, rotated_at)
SELECT tenant_id, (lpad(to_hex((extract(epoch FROM created_at) * 1000)::bigint), 12, '0') || left(md5(tenant_id), 20))::uuid,
       webhook_url, webhook_url, '{order.*, payment.*, refund.*}', webhook_secret, previous_secret, rotated_at
FROM payments.tenants WHERE webhook_url <> '';

-- The deliveries are many, so they are copied now, while the earlier release still serves every request.
INSERT INTO payments.deliveries (tenant_id, event_id, endpoint_id, created_at, deliver_at, delivered_at, attempts, last_error)
SELECT tenant_id, e.id, w.id, e.created_at, e.deliver_at, e.delivered_at, e.deliveries, e.last_error
FROM payments.events e JOIN payments.webhook_endpoints w USING (tenant_id) WHERE e.deliver_at IS NOT NULL OR e.deliveries > 0;
ANALYZE payments.deliveries; -- so that migration 43 reads only those that wait
