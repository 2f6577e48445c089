-- name: PlanForLists :exec
-- Has each page planned for its own arguments, since one tenant, or one status, may have a million times the rows of another.
SELECT set_config('plan_cache_mode', 'force_custom_plan', true);

-- name: PlanForPages :exec
-- Is PlanForLists for the queries in lists_*.sql. It sorts only what no index has in order, since all the rows of a
-- tenant that the statistics take for small would otherwise be read for each page.
--
-- Those queries each read one index, and return a page, newest first. Ids are UUIDv7, so a range of times
-- is a range of ids, from first_id to last_id. The id in before is the cursor. A filter that matches only a few rows is
-- read whole and then sorted, in a subquery that OFFSET 0 keeps apart.
SELECT set_config('plan_cache_mode', 'force_custom_plan', true), set_config('enable_sort', 'off', true), set_config('jit', 'off', true);

-- name: ListSkewedIDs :many
-- Returns the ids of the skewed rows that are in a range of times, which its range of ids may miss. There are usually none.
SELECT id FROM payments.skewed_rows
WHERE tenant_id = @tenant_id AND resource = @resource AND id > @after::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
ORDER BY id DESC LIMIT @max_rows;
