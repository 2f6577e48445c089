-- name: PlanForLists :exec
-- Has each page planned for its own arguments, since one tenant, or one status, may have a million times the rows of another.
--
-- The queries in lists_*.sql each read one index, and return a page, newest first. Ids are UUIDv7, so a range of times
-- is a range of ids, from first_id to last_id. The id in before is the cursor. A filter that matches only a few rows is
-- read whole and then sorted, in a subquery that OFFSET 0 keeps apart.
SELECT set_config('plan_cache_mode', 'force_custom_plan', true);

-- name: ListIDRanges :many
-- Returns the ranges of ids to read for a range of times, newest first: the one that it is given, and on each side of
-- it up to 16 that hold the skewed rows. There are usually none of those.
SELECT @first_id::uuid AS first_id, @last_id::uuid AS last_id
UNION ALL
SELECT min(id::text COLLATE "C")::uuid, max(id::text COLLATE "C")::uuid
FROM (
    SELECT id, ntile(16) OVER (PARTITION BY id < @first_id::uuid ORDER BY id) AS part FROM payments.skewed_rows
    WHERE tenant_id = @tenant_id::text AND resource = @resource::text AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
      AND id NOT BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
) AS skewed
GROUP BY id < @first_id::uuid, part
ORDER BY 1 DESC;

-- name: ListEntryRanges :many
-- Is ListIDRanges for the numbers of the entries that an account's transfers have.
SELECT @first_number::bigint AS first_number, @last_number::bigint AS last_number
UNION ALL
SELECT min(number), max(number)
FROM (
    SELECT e.number, ntile(16) OVER (PARTITION BY e.number < @first_number::bigint ORDER BY e.number) AS part
    FROM payments.skewed_rows s, LATERAL (SELECT * FROM payments.entries l WHERE l.tenant_id = @tenant_id::text AND l.source_id = s.id OFFSET 0) AS e
    WHERE s.tenant_id = @tenant_id::text AND s.resource = 'transfer' AND s.created_at >= @created_from::timestamptz AND s.created_at < @created_before::timestamptz
      AND e.account_id = @account_id::uuid AND e.number NOT BETWEEN @first_number::bigint AND @last_number::bigint AND e.number < @before::bigint
) AS skewed
GROUP BY number < @first_number::bigint, part
ORDER BY 1 DESC;
