SELECT set_config('lock_timeout', '1s', true); -- give up, rather than queue traffic behind this

-- golang-migrate has made this table already. Naming it here lets sqlc check the query that reads it.
CREATE TABLE IF NOT EXISTS public.payments_migrations (version bigint PRIMARY KEY, dirty boolean NOT NULL);
COMMENT ON TABLE public.payments_migrations IS 'The version of the payments track, kept by golang-migrate.';

CREATE SCHEMA payments;

CREATE TABLE payments.tenants (
    tenant_id  text COLLATE "C" NOT NULL,
    salt       bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),

    CONSTRAINT tenants_pkey PRIMARY KEY (tenant_id),
    CONSTRAINT tenants_have_a_name CHECK (tenant_id <> ''),
    CONSTRAINT tenants_have_a_salt CHECK (length(salt) = 32)
);

COMMENT ON TABLE payments.tenants IS 'An application that calls the API. Tenants share no rows.';
COMMENT ON COLUMN payments.tenants.tenant_id IS 'The name that the operator gave it.';
COMMENT ON COLUMN payments.tenants.salt IS 'Random bytes from which its references at the provider are derived. Never change them.';

CREATE TABLE payments.api_keys (
    hash       bytea NOT NULL,
    tenant_id  text COLLATE "C" NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz,

    CONSTRAINT api_keys_pkey PRIMARY KEY (hash),
    CONSTRAINT api_keys_belong_to_a_tenant FOREIGN KEY (tenant_id) REFERENCES payments.tenants,
    CONSTRAINT api_keys_are_hashed CHECK (length(hash) = 32)
);

CREATE INDEX api_keys_by_tenant ON payments.api_keys (tenant_id);

COMMENT ON TABLE payments.api_keys IS 'A bearer credential. It is read before the tenant is known, so it is never sharded.';
COMMENT ON COLUMN payments.api_keys.hash IS 'SHA-256 of the key, which is random and too long to guess.';
COMMENT ON COLUMN payments.api_keys.revoked_at IS 'When it stops working: in the future during the grace period of a rotation.';
