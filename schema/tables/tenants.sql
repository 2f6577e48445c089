-- Generated from a migrated database by `make generate`, for reading. To change a table, write a migration.

-- An application that calls the API. Tenants share no rows.
CREATE TABLE payments.tenants (
    -- The name that the operator gave it.
    tenant_id      text COLLATE "C" NOT NULL,
    -- Random bytes from which its references at the provider are derived. Never change them.
    salt           bytea NOT NULL,
    created_at     timestamptz NOT NULL DEFAULT now(),
    -- The secret that `sekali webhook set` gives its endpoint. It outlasts `sekali webhook remove`.
    webhook_secret text NOT NULL DEFAULT '',
    CONSTRAINT tenants_pkey PRIMARY KEY (tenant_id),
    CONSTRAINT tenants_have_a_name CHECK (tenant_id <> ''),
    CONSTRAINT tenants_have_a_salt CHECK (length(salt) = 32)
);

GRANT SELECT ON payments.tenants TO sekali_run;
GRANT SELECT (tenant_id, created_at) ON payments.tenants TO sekali_read;

-- A bearer credential. It is read before the tenant is known, so it is never sharded.
CREATE TABLE payments.api_keys (
    -- SHA-256 of the key, which is random and too long to guess.
    hash       bytea NOT NULL,
    tenant_id  text COLLATE "C" NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    -- When it stops working: in the future during the grace period of a rotation.
    revoked_at timestamptz,
    -- What the operator calls it. A rotation keeps the name and the scope.
    name       text NOT NULL DEFAULT 'default',
    scope      text NOT NULL DEFAULT 'full',
    CONSTRAINT api_keys_pkey PRIMARY KEY (hash),
    CONSTRAINT api_keys_belong_to_a_tenant FOREIGN KEY (tenant_id) REFERENCES payments.tenants(tenant_id),
    CONSTRAINT api_keys_are_hashed CHECK (length(hash) = 32),
    CONSTRAINT api_keys_have_a_known_scope CHECK (scope = ANY (ARRAY['read', 'checkout', 'full']))
);

GRANT SELECT ON payments.api_keys TO sekali_run;

-- What the stored minor units mean. Sekali refuses to run unless this matches its own table.
CREATE TABLE payments.currencies (
    code   text COLLATE "C" NOT NULL,
    -- The number of fraction digits. With 2, an amount of 1999 is 19.99.
    digits smallint NOT NULL,
    CONSTRAINT currencies_pkey PRIMARY KEY (code)
);

GRANT SELECT ON payments.currencies TO sekali_run;
GRANT SELECT ON payments.currencies TO sekali_read;

-- Which earlier releases can run on this version of the track.
CREATE VIEW payments.compatibility AS
 SELECT 40::bigint AS oldest_version;

GRANT SELECT ON payments.compatibility TO sekali_run;
GRANT SELECT ON payments.compatibility TO PUBLIC;
