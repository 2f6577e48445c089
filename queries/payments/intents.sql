-- name: FindIntentByProviderReference :one
-- Finds what a notification is about, before its tenant is known. No rows means that it is not ours.
SELECT source, tenant_id, id FROM payments.intents
WHERE provider_reference = @provider_reference AND provider = @provider AND source = @source;

-- name: FindIntentByID :one
-- Finds the tenant of an id that an operator typed, with one probe for each tenant. No rows means none has it.
SELECT i.tenant_id
FROM payments.tenants t
JOIN payments.intents i ON i.tenant_id = t.tenant_id AND i.id = @id AND i.source = @source;

-- name: ListIntentsToPoll :many
-- Finds payments and refunds that are due a look-up, across tenants. It locks nothing, so check again under LockPayment.
SELECT source, tenant_id, id FROM payments.intents WHERE check_at <= statement_timestamp() ORDER BY check_at LIMIT @max_rows;
