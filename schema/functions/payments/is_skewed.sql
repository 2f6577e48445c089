-- Indexes depend on this function, so a change to its result needs a migration that builds them again.
CREATE OR REPLACE FUNCTION payments.is_skewed(id uuid, created_at timestamptz) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT abs(date_part('epoch', created_at AT TIME ZONE 'UTC') * 1000 - ('x' || encode(uuid_send(id), 'hex'))::bit(48)::bigint) > 1000
$$;

COMMENT ON FUNCTION payments.is_skewed IS
    'Reports whether the time in a row''s UUIDv7 differs from its own by more than a second: after a long wait, with clocks '
    'that disagree, or when a caller chose either. A list finds a range of times through the ids, and these rows through a '
    'partial index.';

GRANT EXECUTE ON FUNCTION payments.is_skewed(uuid, timestamptz) TO sekali_run; -- the lists call it, and so does an update of a row, for its indexes
