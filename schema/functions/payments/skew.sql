CREATE OR REPLACE FUNCTION payments.is_skewed(id uuid, created_at timestamptz) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT abs(date_part('epoch', created_at AT TIME ZONE 'UTC') * 1000 - ('x' || encode(uuid_send(id), 'hex'))::bit(48)::bigint) > 1000
$$;

COMMENT ON FUNCTION payments.is_skewed IS
    'Reports whether the time in a row''s UUIDv7 differs from its own by more than a second: after a long wait, with clocks '
    'that disagree, or when a caller chose either.';

GRANT EXECUTE ON FUNCTION payments.is_skewed(uuid, timestamptz) TO sekali_run; -- the previous release calls it during a rolling upgrade

CREATE OR REPLACE FUNCTION payments.record_skew(tenant text, resource text, id uuid, created_at timestamptz) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO payments.skewed_rows (tenant_id, resource, created_at, id) VALUES (tenant, resource, created_at, id) ON CONFLICT DO NOTHING;
END $$;

COMMENT ON FUNCTION payments.record_skew IS
    'Notes a row that a list would miss if it went by the time in the id.';
