CREATE OR REPLACE FUNCTION payments.post_transfers(tenant text, transfers jsonb) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
BEGIN
    RETURN payments.move_money(payments.parse_transfers(tenant, transfers));
END $$;

COMMENT ON FUNCTION payments.post_transfers IS
    'Posts each transfer that it can, in order.';

GRANT EXECUTE ON FUNCTION payments.post_transfers(text, jsonb) TO sekali_run;
