CREATE OR REPLACE FUNCTION payments.new_id(made_at timestamptz DEFAULT clock_timestamp()) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    micros bigint := extract(epoch FROM made_at) * 1000000;
BEGIN
    RETURN lpad(to_hex(micros / 1000), 12, '0') || '7' || lpad(to_hex(micros % 1000 * 4096 / 1000), 3, '0') || right(gen_random_uuid()::text, 17);
END $$;

COMMENT ON FUNCTION payments.new_id IS
    'Returns a UUIDv7 whose time has microseconds, so that ids made one after another sort in that order.';
