SELECT set_config('lock_timeout', '1s', true); -- give up, rather than queue traffic behind this

-- golang-migrate has made this table already. Naming it here lets sqlc check the query that reads it.
CREATE TABLE IF NOT EXISTS public.idempotency_migrations (version bigint PRIMARY KEY, dirty boolean NOT NULL);
COMMENT ON TABLE public.idempotency_migrations IS 'The version of the idempotency track, kept by golang-migrate.';

CREATE SCHEMA idempotency;

CREATE TABLE idempotency.keys (
    tenant_id           text COLLATE "C" NOT NULL,
    key                 text COLLATE "C" NOT NULL,
    endpoint            text COLLATE "C" NOT NULL,
    fingerprint         bytea NOT NULL,
    fingerprint_version smallint NOT NULL,
    request_id          text NOT NULL,
    created_at          timestamptz NOT NULL DEFAULT now(),

    expires_at          timestamptz,
    response_status     smallint,
    content_type        text NOT NULL DEFAULT '',
    location            text NOT NULL DEFAULT '',
    headers             text NOT NULL DEFAULT '',
    body                bytea NOT NULL DEFAULT '',

    intent              text COLLATE "C",
    fence               integer NOT NULL DEFAULT 0,
    attempting          boolean NOT NULL DEFAULT false,
    lease_until         timestamptz,

    -- The key comes before the endpoint so that one key can be looked up across endpoints.
    CONSTRAINT keys_pkey PRIMARY KEY (tenant_id, key, endpoint),
    CONSTRAINT keys_have_a_tenant CHECK (tenant_id <> ''),
    CONSTRAINT keys_expire_once_finished CHECK ((expires_at IS NULL) = (response_status IS NULL)),
    CONSTRAINT keys_lease_unfinished_intents CHECK (lease_until IS NULL OR (intent IS NOT NULL AND expires_at IS NULL))
) WITH (
    -- Every row is deleted within days. Frequent vacuums hand its space to new keys, and not
    -- truncating the table spares requests the exclusive lock that truncating takes.
    autovacuum_vacuum_scale_factor = 0.02,
    autovacuum_vacuum_cost_limit = 1000,
    vacuum_truncate = false
);

CREATE INDEX keys_by_expiry ON idempotency.keys (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX keys_by_lease ON idempotency.keys (endpoint, lease_until) WHERE lease_until IS NOT NULL;
CREATE UNIQUE INDEX keys_by_intent ON idempotency.keys (tenant_id, intent, endpoint) WHERE intent IS NOT NULL;

COMMENT ON TABLE idempotency.keys IS 'One row for each claimed key, with the answer that its retries get.';
COMMENT ON COLUMN idempotency.keys.tenant_id IS 'The scope within which keys are unique: a tenant, a user or an account.';
COMMENT ON COLUMN idempotency.keys.endpoint IS 'The method and route template, or the name of a job.';
COMMENT ON COLUMN idempotency.keys.fingerprint IS 'SHA-256 of the normalised request. The request itself is not kept.';
COMMENT ON COLUMN idempotency.keys.fingerprint_version IS 'Which normalisation made the fingerprint.';
COMMENT ON COLUMN idempotency.keys.request_id IS 'The request that claimed the key.';
COMMENT ON COLUMN idempotency.keys.expires_at IS 'When the key is new again, swept or not. NULL while unfinished: such a key never expires.';
COMMENT ON COLUMN idempotency.keys.response_status IS 'The status of the stored answer. NULL while unfinished.';
COMMENT ON COLUMN idempotency.keys.headers IS 'Other kept headers, URL-encoded.';
COMMENT ON COLUMN idempotency.keys.body IS 'The exact bytes of the answer; jsonb would reorder them.';
COMMENT ON COLUMN idempotency.keys.intent IS 'For an effect outside the database: the id of the row that describes it.';
COMMENT ON COLUMN idempotency.keys.fence IS 'Counts attempts at the intent. An attempt holds the lease only while the count is its own.';
COMMENT ON COLUMN idempotency.keys.attempting IS 'Whether the latest attempt has yet to report.';
COMMENT ON COLUMN idempotency.keys.lease_until IS 'When the next attempt may start. NULL when finished, or when only an operator can finish it.';
