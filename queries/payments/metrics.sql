-- name: MeasureUnsettled :many
-- Returns, for each unsettled status that any payment or refund has, how many do and the age of the oldest.
SELECT status, count(*) AS total, extract(epoch FROM now() - min(created_at))::float8 AS oldest_seconds
FROM payments.intents
WHERE status IN ('processing', 'pending', 'needs_review')
GROUP BY status;

-- name: MeasureDeliveryLag :one
-- Returns the longest that a delivery has waited, or 0. It counts those that the operator can do something about:
-- all to the endpoint that the operator set, and those that a tenant's healthy endpoint has not been sent yet.
SELECT coalesce(extract(epoch FROM now() - min(waiting.since)), 0)::float8
FROM payments.webhook_endpoints w, LATERAL (
    SELECT min(d.created_at) AS since FROM payments.deliveries d
    WHERE d.tenant_id = w.tenant_id AND d.endpoint_id = w.id AND d.deliver_at IS NOT NULL AND (w.url = w.operator_url OR d.attempts = 0)
) waiting
WHERE w.disabled_reason <> 'requested' AND (w.url = w.operator_url OR (w.disabled_reason = '' AND w.failing_since IS NULL));

-- name: CountUnhealthyEndpoints :one
-- Counts the webhook endpoints whose last delivery failed, and those that Sekali has disabled.
SELECT count(*) FILTER (WHERE disabled_reason = '' AND failing_since IS NOT NULL) AS failing,
       count(*) FILTER (WHERE disabled_reason IN ('gone', 'failing')) AS disabled
FROM payments.webhook_endpoints;

-- name: CountOpenDiscrepancies :one
-- Counts those that await a person.
SELECT count(*) FROM payments.discrepancies WHERE closed_at IS NULL;
