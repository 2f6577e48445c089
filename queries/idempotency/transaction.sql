-- name: SetTimeouts :exec
-- Bounds the rest of the transaction, in milliseconds. The idle timeout frees the locks of a
-- server that froze. Nothing outlives the transaction, so this is safe behind a pooler.
SELECT set_config('lock_timeout', sqlc.arg(lock_ms)::bigint::text, true),
       set_config('statement_timeout', sqlc.arg(statement_ms)::bigint::text, true),
       set_config('idle_in_transaction_session_timeout', sqlc.arg(idle_ms)::bigint::text, true);

-- name: WaitBriefly :exec
-- Long enough for another server's group to commit. Citus passes SET LOCAL on to a worker, and not
-- set_config.
SET LOCAL lock_timeout = '50ms';

-- name: WaitNoLonger :exec
-- The nearest thing to NOWAIT that an INSERT has.
SET LOCAL lock_timeout = '1ms';

-- name: PlanForLookups :exec
-- A group only looks rows up by key. Plan its statements once, and never as scans: a scan that was
-- cheapest while a table was small would stay cached while the table grew. Citus cannot route a generic plan.
SELECT set_config('plan_cache_mode', CASE WHEN current_setting('citus.version', true) IS NULL THEN 'force_generic_plan' ELSE 'auto' END, true),
       set_config('enable_seqscan', 'off', true),
       set_config('jit', 'off', true);
