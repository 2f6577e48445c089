-- name: MeasureUnsettled :many
-- Returns, for each unsettled status that any payment or refund has, how many do and the age of the oldest.
SELECT status, count(*) AS total, extract(epoch FROM now() - min(created_at))::float8 AS oldest_seconds
FROM payments.intents
WHERE status NOT IN ('succeeded', 'failed')
GROUP BY status;

-- name: MeasureDeliveryLag :one
-- Returns the age of the oldest event that awaits delivery, or 0.
SELECT coalesce(extract(epoch FROM now() - min(created_at)), 0)::float8 FROM payments.events WHERE deliver_at IS NOT NULL;

-- name: CountOpenDiscrepancies :one
-- Counts those that await a person.
SELECT count(*) FROM payments.discrepancies WHERE closed_at IS NULL;
