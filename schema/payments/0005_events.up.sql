SELECT set_config('lock_timeout', '1s', true); -- give up, rather than queue traffic behind this

ALTER TABLE payments.tenants
    ADD webhook_url     text NOT NULL DEFAULT '',
    ADD webhook_secret  text NOT NULL DEFAULT '',
    ADD previous_secret text NOT NULL DEFAULT '',
    ADD rotated_at      timestamptz,
    ADD CONSTRAINT tenants_sign_their_webhooks CHECK (webhook_url = '' OR webhook_secret <> '');

COMMENT ON COLUMN payments.tenants.webhook_url IS 'Where its events are delivered. Empty for nowhere.';
COMMENT ON COLUMN payments.tenants.webhook_secret IS 'What deliveries are signed with. Signing needs it as it is, so it is not hashed.';
COMMENT ON COLUMN payments.tenants.previous_secret IS 'The secret before, which also signs for a day after rotated_at.';

CREATE TABLE payments.events (
    tenant_id    text COLLATE "C" NOT NULL,
    id           uuid NOT NULL,
    type         text NOT NULL,
    resource_id  uuid NOT NULL,
    parent_id    uuid,
    status       text NOT NULL,
    amount       bigint NOT NULL,
    currency     text NOT NULL,
    reference    text COLLATE "C",
    created_at   timestamptz NOT NULL DEFAULT statement_timestamp(),

    deliver_at   timestamptz,
    deliveries   integer NOT NULL DEFAULT 0,
    delivered_at timestamptz,
    last_error   text NOT NULL DEFAULT '',

    CONSTRAINT events_pkey PRIMARY KEY (tenant_id, id)
) WITH (autovacuum_vacuum_scale_factor = 0.02, vacuum_truncate = false);

CREATE INDEX events_to_deliver ON payments.events (tenant_id, deliver_at) WHERE deliver_at IS NOT NULL;
CREATE INDEX events_by_reference ON payments.events (tenant_id, reference, id) WHERE reference IS NOT NULL;
CREATE INDEX events_by_resource ON payments.events (resource_id);

COMMENT ON TABLE payments.events IS 'A change to a payment, refund or order, written by the transaction that made it. It is its own delivery queue.';
COMMENT ON COLUMN payments.events.type IS 'The kind of resource and what happened to it, such as payment.succeeded.';
COMMENT ON COLUMN payments.events.parent_id IS 'A payment''s order, or a refund''s payment.';
COMMENT ON COLUMN payments.events.status IS 'The resource''s, after the change. So are amount, currency and reference.';
COMMENT ON COLUMN payments.events.deliver_at IS 'When to send it next. NULL once delivered, or if the tenant has no webhook. It is not swept until then.';
COMMENT ON COLUMN payments.events.deliveries IS 'How many times it has been sent.';
