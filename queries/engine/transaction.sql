-- name: ConfigureTransaction :exec
-- Bounds each statement, each wait for a lock, and the time that a frozen server can keep its locks. Makes the commit
-- durable if the database has switched that off. Nothing outlives the transaction, so this is safe behind a pooler.
SELECT set_config('statement_timeout', sqlc.arg(timeout_ms)::bigint::text, true),
       set_config('idle_in_transaction_session_timeout', sqlc.arg(timeout_ms)::bigint::text, true),
       CASE WHEN current_setting('synchronous_commit') = 'off' THEN set_config('synchronous_commit', 'on', true) END,
       CASE WHEN current_setting('citus.version', true) IS NULL THEN set_config('lock_timeout', sqlc.arg(lock_wait_ms)::bigint::text, true)
            ELSE idempotency.begin_on_citus(@scope::text, sqlc.arg(timeout_ms)::bigint / 2, sqlc.arg(lock_wait_ms)::bigint) END,
       CASE WHEN @plan_for_lookups::boolean THEN idempotency.plan_for_lookups() END;

-- name: PlanForLookups :exec
-- Is ConfigureTransaction for one read, which needs only the planner's settings.
SELECT idempotency.plan_for_lookups();
