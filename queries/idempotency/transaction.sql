-- name: ConfigureTransaction :exec
-- Bounds each statement, and the time that a frozen server can keep its locks. Makes the commit durable
-- if the database has switched that off, and has Citus pass SET LOCAL on to its workers and keep the tenant's
-- shards where they are. Nothing outlives the transaction, so this is safe behind a pooler.
SELECT set_config('statement_timeout', sqlc.arg(timeout_ms)::bigint::text, true),
       set_config('idle_in_transaction_session_timeout', sqlc.arg(timeout_ms)::bigint::text, true),
       CASE WHEN current_setting('synchronous_commit') = 'off' THEN set_config('synchronous_commit', 'on', true) END,
       set_config('citus.propagate_set_commands', 'local', true),
       CASE WHEN current_setting('citus.version', true) IS NOT NULL THEN idempotency.pin_shard(@tenant_id::text, sqlc.arg(timeout_ms)::bigint / 2) END;

-- name: ForbidCommit :exec
-- Makes COMMIT fail until AllowCommit, so that a handler cannot commit its effect without the answer.
-- PostgreSQL runs the query of a WITH HOLD cursor when the transaction commits, and this one fails.
DECLARE sekali_forbid_commit CURSOR WITH HOLD FOR SELECT current_setting('only the engine may commit');

-- name: AllowCommit :exec
-- Ends ForbidCommit. It fails in any other transaction, such as after a handler's ROLLBACK.
CLOSE sekali_forbid_commit;

-- name: PlanForLookups :exec
-- Is for a transaction that only looks rows up by key. It rules out scans, since one that was cheapest while a
-- table was small would stay cached while the table grew. It plans each statement once for all tenants, since
-- any index seems good enough for a tenant that the statistics do not know. Citus cannot route such a plan.
SELECT set_config('plan_cache_mode', CASE WHEN current_setting('citus.version', true) IS NULL THEN 'force_generic_plan' ELSE 'auto' END, true),
       set_config('enable_seqscan', 'off', true),
       set_config('enable_bitmapscan', 'off', true),
       set_config('jit', 'off', true);
