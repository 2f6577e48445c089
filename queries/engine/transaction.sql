-- name: ConfigureTransaction :exec
-- Sets a new transaction's timeouts.
SELECT idempotency.configure(@scope::text, @timeout_ms::bigint, @lock_wait_ms::bigint);

-- name: PlanForLookups :exec
-- Is for a transaction that only looks rows up by key. It rules out scans, since one that was cheapest while a
-- table was small would stay cached while the table grew. It plans each statement once for all tenants, since
-- any index seems good enough for a tenant that the statistics do not know. Citus cannot route such a plan.
SELECT set_config('plan_cache_mode', CASE WHEN current_setting('citus.version', true) IS NULL THEN 'force_generic_plan' ELSE 'auto' END, true),
       set_config('enable_seqscan', 'off', true),
       set_config('enable_bitmapscan', 'off', true),
       set_config('jit', 'off', true);
