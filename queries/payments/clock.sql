-- name: ListPollsTooFarAhead :many
-- Finds the intents whose next look-up is further off than any wait, across tenants. It locks nothing.
SELECT source, tenant_id, id FROM payments.intents
WHERE check_at > statement_timestamp() + sqlc.arg(longest_wait)::interval
  AND (status NOT IN ('succeeded', 'failed') OR check_at - statement_timestamp() > (statement_timestamp() - created_at) / 2)
LIMIT @max_rows;

-- name: RewindReconciliations :execrows
-- Ends the lease of each reconciliation that has a time in the future, and has it start again from some time ago.
UPDATE payments.reconciliations
SET read_until = least(read_until, now() - sqlc.arg(reread)::interval), started_at = now() - sqlc.arg(reread)::interval,
    next_page = '', fence = fence + 1, lease_until = now()
WHERE tenant_id = ''
  AND (greatest(read_until, started_at) > now() + sqlc.arg(tolerance)::interval OR lease_until > now() + sqlc.arg(lease)::interval + sqlc.arg(tolerance)::interval);
