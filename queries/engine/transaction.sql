-- name: ConfigureTransaction :exec
-- Bounds each statement, each wait for a lock, and the time that a frozen server can keep its locks. Makes the commit
-- durable if the database has switched that off. Nothing outlives the transaction, so this is safe behind a pooler.
SELECT set_config('statement_timeout', sqlc.arg(timeout_ms)::bigint::text, true),
       set_config('idle_in_transaction_session_timeout', sqlc.arg(timeout_ms)::bigint::text, true),
       CASE WHEN current_setting('synchronous_commit') = 'off' THEN set_config('synchronous_commit', 'on', true) END,
       CASE WHEN current_setting('citus.version', true) IS NULL THEN set_config('lock_timeout', sqlc.arg(lock_wait_ms)::bigint::text, true)
            ELSE idempotency.begin_on_citus(@scope::text, sqlc.arg(timeout_ms)::bigint / 2, sqlc.arg(lock_wait_ms)::bigint) END;

-- name: PlanForLookups :exec
-- Is for a transaction that only looks rows up by key. It rules out scans, since one that was cheapest while a
-- table was small would stay cached while the table grew. It plans each statement once for all tenants, since
-- any index seems good enough for a tenant that the statistics do not know. Citus cannot route such a plan.
SELECT set_config('plan_cache_mode', CASE WHEN current_setting('citus.version', true) IS NULL THEN 'force_generic_plan' ELSE 'auto' END, true),
       set_config('enable_seqscan', 'off', true),
       set_config('enable_bitmapscan', 'off', true),
       set_config('jit', 'off', true);
