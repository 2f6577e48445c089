-- Generated from a migrated database by `make generate`, for reading. To change a table, write a migration.

-- One row for each claimed key, with the answer that its retries get.
CREATE TABLE idempotency.keys (
    -- The scope within which keys are unique: a tenant, a user or an account.
    tenant_id           text COLLATE "C" NOT NULL,
    key                 text COLLATE "C" NOT NULL,
    -- The method and route template, or the name of a job.
    endpoint            text COLLATE "C" NOT NULL,
    -- SHA-256 of the normalised request. The request itself is not kept.
    fingerprint         bytea NOT NULL,
    -- Which normalisation made the fingerprint.
    fingerprint_version smallint NOT NULL,
    -- The request that claimed the key.
    request_id          text NOT NULL,
    created_at          timestamptz NOT NULL DEFAULT now(),
    -- When the key is new again, swept or not. NULL while unfinished: such a key never expires.
    expires_at          timestamptz,
    -- The status of the stored answer. NULL while unfinished.
    response_status     smallint,
    content_type        text NOT NULL DEFAULT '',
    location            text NOT NULL DEFAULT '',
    -- Other kept headers, URL-encoded.
    headers             text NOT NULL DEFAULT '',
    -- The exact bytes of the answer; jsonb would reorder them.
    body                bytea NOT NULL DEFAULT '\x',
    -- For an effect outside the database: the id of the row that describes it.
    intent              text COLLATE "C",
    -- Counts attempts at the intent. An attempt holds the lease only while the count is its own.
    fence               integer NOT NULL DEFAULT 0,
    -- Whether the latest attempt has yet to report.
    attempting          boolean NOT NULL DEFAULT false,
    -- When the next attempt may start. NULL when finished, or when only an operator can finish it.
    lease_until         timestamptz,
    -- For an intent with several steps: the one to attempt next. Empty for the first.
    step                text NOT NULL DEFAULT '',
    -- The empty string from claim until finish, and so NULL in every committed row.
    unanswered          text COLLATE "C",
    -- Is where a duplicate waits: its INSERT in claim blocks on the first attempt's row until that commits or rolls back.
    CONSTRAINT keys_pkey PRIMARY KEY (tenant_id, key, endpoint),
    -- Fails the COMMIT of a transaction that has won a key and stored no answer. Otherwise that key would be in flight for ever.
    -- Until finish, the row refers to its own key under an empty endpoint, and claim never makes such a row.
    CONSTRAINT keys_must_call_finish_in_the_transaction_that_claims FOREIGN KEY (tenant_id, key, unanswered) REFERENCES idempotency.keys(tenant_id, key, endpoint) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED,
    -- A key gets its answer and its expiry together, so one that is unfinished is never swept.
    CONSTRAINT keys_expire_once_finished CHECK ((expires_at IS NULL) = (response_status IS NULL)),
    CONSTRAINT keys_have_a_tenant CHECK (tenant_id <> ''),
    -- Only a key whose effect is outside the database, and has not settled, has a lease.
    CONSTRAINT keys_lease_unfinished_intents CHECK (lease_until IS NULL OR intent IS NOT NULL AND expires_at IS NULL)
) WITH (autovacuum_vacuum_scale_factor=0.02, autovacuum_vacuum_cost_limit=1000, vacuum_truncate=false);

-- Finds the expired keys to sweep. The console also searches it for the key of a resource or a request id.
CREATE INDEX keys_by_expiry ON idempotency.keys (expires_at) WHERE expires_at IS NOT NULL;
-- Leads from a provider's notification to the key that it settles.
CREATE UNIQUE INDEX keys_by_intent ON idempotency.keys (tenant_id, intent, endpoint) WHERE intent IS NOT NULL;
-- Finds the leases that have run out, for recovery.
CREATE INDEX keys_by_lease ON idempotency.keys (endpoint, lease_until) WHERE lease_until IS NOT NULL;

GRANT SELECT, DELETE, INSERT, UPDATE ON idempotency.keys TO sekali_run;
GRANT SELECT (tenant_id, key, endpoint, fingerprint_version, request_id, created_at, expires_at, response_status, location, intent, fence, attempting, lease_until, step) ON idempotency.keys TO sekali_read;

-- What claim returns. All but the verdict are NULL unless that is replay.
CREATE TYPE idempotency.claim_result AS (
    verdict      text,
    status       integer,
    body         text,
    content_type text,
    location     text,
    headers      text,
    bytes        bytea,
    request_id   text,
    expires_at   timestamptz
);

-- Which earlier releases can run on this version of the track.
CREATE VIEW idempotency.compatibility AS
 SELECT 2::bigint AS oldest_version;

GRANT SELECT ON idempotency.compatibility TO PUBLIC;
