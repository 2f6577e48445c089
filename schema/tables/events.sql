-- Generated from a migrated database by `make generate`, for reading. To change a table, write a migration.

-- A change to a resource, written by the transaction that made it.
CREATE TABLE payments.events (
    tenant_id   text COLLATE "C" NOT NULL,
    id          uuid NOT NULL,
    -- The kind of resource and what happened to it, such as payment.succeeded.
    type        text NOT NULL,
    -- What has changed. It has no foreign key, since it may be in any table. The function that makes the change writes the event.
    resource_id uuid NOT NULL,
    -- A payment's order, or a refund's payment.
    parent_id   uuid,
    -- The resource's, after the change. So are amount, currency and reference.
    status      text NOT NULL,
    amount      bigint NOT NULL,
    currency    text NOT NULL,
    reference   text COLLATE "C",
    created_at  timestamptz NOT NULL DEFAULT statement_timestamp(),
    -- Its place in its tenant's feed. It is NULL until a reader of the feed needs it, which is after it has committed.
    position    bigint,
    -- The resource's row after the change, without its private columns. It is NULL for a transfer, which never changes, and for an
    -- event from before this column.
    data        jsonb,
    CONSTRAINT events_pkey PRIMARY KEY (tenant_id, id)
) WITH (autovacuum_vacuum_scale_factor=0.02, vacuum_truncate=false, autovacuum_analyze_scale_factor=0.02);

-- Is the feed, and is why a position is given out once.
CREATE UNIQUE INDEX events_by_position ON payments.events (tenant_id, "position") WHERE "position" IS NOT NULL;
-- Lists the events of the resources with a reference.
CREATE INDEX events_by_reference ON payments.events (tenant_id, reference, id) WHERE reference IS NOT NULL;
-- Lists the events of one type, and finds a transfer's event for the console.
CREATE INDEX events_by_type ON payments.events (type, tenant_id, id);
-- Finds a resource's events. It leaves out transfers, which have one each and are the most common.
CREATE INDEX events_of_resource ON payments.events (resource_id) WHERE type !~~ 'transfer.%';
-- Finds the events that have no position in the feed yet, oldest first.
CREATE INDEX events_to_number ON payments.events (tenant_id, created_at, id) WHERE "position" IS NULL;

GRANT SELECT ON payments.events TO sekali_run;
GRANT SELECT ON payments.events TO sekali_read;

-- Where a tenant's feed starts and ends. A tenant has no row until one of its events is numbered or swept.
CREATE TABLE payments.feeds (
    -- It has no foreign key. The functions that write it are called on the tenant's row.
    tenant_id      text COLLATE "C" NOT NULL,
    -- The last position that has been given out.
    last_position  bigint NOT NULL,
    -- The highest position that has been swept. The feed starts after it.
    swept_position bigint NOT NULL DEFAULT 0,
    CONSTRAINT feeds_pkey PRIMARY KEY (tenant_id),
    CONSTRAINT feeds_sweep_only_what_they_had CHECK (swept_position >= 0 AND swept_position <= last_position)
) WITH (fillfactor=70);

GRANT SELECT ON payments.feeds TO sekali_run;
GRANT SELECT ON payments.feeds TO sekali_read;

-- A URL to which a tenant's events are posted.
CREATE TABLE payments.webhook_endpoints (
    -- It has no foreign key. The functions that write it are called on the tenant's row.
    tenant_id       text COLLATE "C" NOT NULL,
    id              uuid NOT NULL,
    url             text NOT NULL,
    -- The URL that `sekali webhook set` gave it, if that made it. While url equals this, it may reach private addresses.
    operator_url    text,
    -- The events that it gets. Each is a type, all the types of a resource such as payment.*, or *.
    event_types     text[] NOT NULL,
    -- What deliveries are signed with. Signing needs it as it is, so it is not hashed.
    secret          text NOT NULL,
    -- The secret before, which also signs for a day after rotated_at.
    previous_secret text NOT NULL DEFAULT '',
    rotated_at      timestamptz,
    -- Empty while it is enabled. A disabled endpoint's deliveries wait until their events are swept.
    disabled_reason text NOT NULL DEFAULT '',
    -- Nothing is sent before this time, which its Retry-After asked for.
    paused_until    timestamptz,
    -- When the first delivery failed after the last one that succeeded.
    failing_since   timestamptz,
    last_error      text NOT NULL DEFAULT '',
    reference       text COLLATE "C",
    metadata        jsonb NOT NULL DEFAULT '{}',
    created_at      timestamptz NOT NULL DEFAULT now(),
    CONSTRAINT webhook_endpoints_pkey PRIMARY KEY (tenant_id, id),
    CONSTRAINT webhook_endpoints_are_disabled_for_a_reason CHECK (disabled_reason = ANY (ARRAY['', 'requested', 'gone', 'failing'])),
    CONSTRAINT webhook_endpoints_are_signed CHECK (secret <> '')
);

-- Is why `sekali webhook` manages at most one endpoint for each tenant.
CREATE UNIQUE INDEX webhook_endpoints_have_one_of_the_operators ON payments.webhook_endpoints (tenant_id) WHERE operator_url IS NOT NULL;
-- Stops a second endpoint with one reference.
CREATE UNIQUE INDEX webhook_endpoints_use_a_reference_once ON payments.webhook_endpoints (tenant_id, reference) WHERE reference IS NOT NULL;

GRANT SELECT, UPDATE (paused_until, failing_since, last_error) ON payments.webhook_endpoints TO sekali_run;
GRANT SELECT (tenant_id, id, event_types, rotated_at, disabled_reason, paused_until, failing_since, last_error, reference, metadata, created_at) ON payments.webhook_endpoints TO sekali_read;

-- One event for one webhook endpoint. It is written with its event, and swept with it.
CREATE TABLE payments.deliveries (
    tenant_id    text COLLATE "C" NOT NULL,
    event_id     uuid NOT NULL,
    -- It has no foreign key, which would make all of a tenant's writers lock one row. A delivery whose endpoint has gone is never
    -- sent, and is swept with its event.
    endpoint_id  uuid NOT NULL,
    -- When it began to wait.
    created_at   timestamptz NOT NULL DEFAULT now(),
    -- When to send it next. NULL once it is delivered, or its endpoint is deleted.
    deliver_at   timestamptz,
    delivered_at timestamptz,
    attempts     integer NOT NULL DEFAULT 0,
    last_error   text NOT NULL DEFAULT '',
    CONSTRAINT deliveries_pkey PRIMARY KEY (tenant_id, event_id, endpoint_id),
    CONSTRAINT deliveries_belong_to_an_event FOREIGN KEY (tenant_id, event_id) REFERENCES payments.events(tenant_id, id) ON DELETE CASCADE
) WITH (autovacuum_vacuum_scale_factor=0.02, vacuum_truncate=false);

-- Is each endpoint's queue.
CREATE INDEX deliveries_to_send ON payments.deliveries (tenant_id, endpoint_id, deliver_at) WHERE deliver_at IS NOT NULL;

GRANT SELECT, UPDATE (deliver_at, delivered_at, attempts, last_error) ON payments.deliveries TO sekali_run;
GRANT SELECT ON payments.deliveries TO sekali_read;
