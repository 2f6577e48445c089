-- name: SettleIntent :exec
-- Changes the state of a payment or refund, and posts or releases its money if the new status is final.
-- It fails if the old status is.
SELECT payments.settle_intent(
    t.tenant_id, @id::uuid, @status::payments.status, @reason::text, @message::text, @provider_id::text,
    coalesce(@next_action::jsonb, '{}'), sqlc.narg(check_at)::timestamptz, sqlc.narg(deadline)::timestamptz
) FROM payments.tenants t WHERE t.tenant_id = @tenant_id;

-- name: GetNextKeySequence :one
-- Returns what a provider reference is derived from: the tenant's salt, and the number after the highest
-- that an idempotency key has had. Holding the key keeps that number free.
SELECT t.salt, (
    SELECT coalesce(max(i.key_sequence) + 1, 0) FROM payments.intents i
    WHERE i.tenant_id = @tenant_id AND i.source = @source AND i.key_hash = @key_hash
)::bigint AS key_sequence
FROM payments.tenants t
WHERE t.tenant_id = @tenant_id;

-- name: FindIntentByProviderReference :one
-- Finds what a notification is about, before its tenant is known. No rows means that it is not ours.
SELECT tenant_id, id, status, provider_id, amount FROM payments.intents
WHERE provider_reference = @provider_reference AND provider = @provider AND source = @source;

-- name: FindIntentByID :one
-- Finds the tenant of an id that an operator typed, with one probe for each tenant. No rows means none has it.
SELECT i.tenant_id
FROM payments.tenants t
JOIN payments.intents i ON i.tenant_id = t.tenant_id AND i.id = @id AND i.source = @source;

-- name: ListIntentsToPoll :many
-- Finds payments and refunds that are due a look-up, across tenants. It locks nothing, so check again under LockPayment.
SELECT source, tenant_id, id FROM payments.intents WHERE check_at <= statement_timestamp() ORDER BY check_at LIMIT @max_rows;

-- name: ListUnsettledIntents :many
-- Lists the payments and refunds that are not final, across tenants, oldest first.
SELECT source, tenant_id, id FROM payments.intents WHERE status NOT IN ('succeeded', 'failed') ORDER BY created_at;

-- name: GetAccountOfIntent :one
-- Returns the account that settling a payment or a refund will lock. No rows means that the tenant has neither.
SELECT p.account_id FROM payments.payments p
WHERE p.tenant_id = @tenant_id
  AND p.id = coalesce((SELECT r.payment_id FROM payments.refunds r WHERE r.tenant_id = @tenant_id AND r.id = @id), @id);
