-- name: ListEntries :many
-- Returns a page of an account's statement, newest first.
SELECT * FROM payments.entries
WHERE tenant_id = @tenant_id AND account_id = @account_id AND number < @before
ORDER BY number DESC
LIMIT @max_rows;

-- name: ListEntriesOfSource :many
-- Returns the entries that a transfer, a payment or a refund has posted.
SELECT * FROM payments.entries WHERE tenant_id = @tenant_id AND source_id = @source_id ORDER BY account_id, number;
