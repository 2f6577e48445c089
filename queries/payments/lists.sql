-- name: PlanForLists :exec
-- Has each page planned for its own arguments, since one tenant, or one status, may have a million times the rows of another.
--
-- The queries in lists_*.sql each read one index, and return a page, newest first. Ids are UUIDv7, so a range of times
-- is a range of ids, from first_id to last_id. The id in before is the cursor. A filter that matches only a few rows is
-- read whole and then sorted, in a subquery that OFFSET 0 keeps apart.
SELECT set_config('plan_cache_mode', 'force_custom_plan', true);

-- name: AvoidSorts :exec
-- Has a page read in its index's order. If a tenant has outgrown the statistics, it would look cheaper to read all
-- of its rows and sort them. Citus passes SET LOCAL on to the workers, and not set_config.
SET LOCAL enable_sort = off;

-- name: AvoidCompiling :exec
-- Goes with AvoidSorts. Before PostgreSQL 18, a sort that cannot be avoided looks costly enough to compile the query.
SET LOCAL jit = off;

-- name: ListSkewedIDs :many
-- Returns the ids of the skewed rows that are in a range of times, which its range of ids may miss. There are usually none.
SELECT id FROM payments.skewed_rows
WHERE tenant_id = @tenant_id AND resource = @resource AND id > @after::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
ORDER BY id DESC LIMIT @max_rows;
