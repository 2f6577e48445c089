-- A scan that was cheapest while a table was small would stay cached while the table grew. A plan for one tenant is no
-- better, since any index seems good enough for a tenant that the statistics do not know. Citus cannot route a generic plan.
CREATE OR REPLACE FUNCTION idempotency.plan_for_lookups() RETURNS boolean LANGUAGE sql AS $$
    SELECT num_nulls(
        set_config('plan_cache_mode', CASE WHEN current_setting('citus.version', true) IS NULL THEN 'force_generic_plan' ELSE 'auto' END, true),
        set_config('enable_seqscan', 'off', true),
        set_config('enable_bitmapscan', 'off', true),
        set_config('jit', 'off', true)
    ) = 0
$$;

COMMENT ON FUNCTION idempotency.plan_for_lookups IS
    'Has each later statement of the transaction planned once for all tenants, and never as a scan. It is for the engine''s '
    'transactions that only look rows up by key.';
