-- name: SettleIntent :exec
-- Changes the state of a payment or refund, and posts or releases its money if the new status is final.
-- It fails if the old status is.
SELECT payments.settle_intent(
    t.tenant_id, @id::uuid, @status::payments.status, @reason::text, @message::text, @provider_id::text,
    coalesce(@next_action::jsonb, '{}'), sqlc.narg(check_at)::timestamptz, sqlc.narg(deadline)::timestamptz
) FROM payments.tenants t WHERE t.tenant_id = @tenant_id;

-- name: GetKeyHistory :one
-- Returns what a provider reference is chosen from: the tenant's salt, the number after the highest that an
-- idempotency key has had, and the provider's ids of its intents. Holding the key keeps that number free.
SELECT t.salt, used.next_sequence, used.provider_ids
FROM payments.tenants t, (
    SELECT coalesce(max(i.key_sequence) + 1, 0)::bigint AS next_sequence, array_agg(i.provider_id)::text[] AS provider_ids
    FROM payments.intents i
    WHERE i.tenant_id = @tenant_id AND i.source = @source AND i.key_hash = @key_hash
) AS used
WHERE t.tenant_id = @tenant_id;

-- name: ListStableAccountNames :many
-- Names some accounts, in the order given, by what a restore does not change: their key, name and reference.
SELECT jsonb_build_array(encode(account.key_hash, 'hex'), account.name, account.reference)::text
FROM (SELECT DISTINCT unnest(@ids::uuid[]) AS id) AS wanted,
    -- LIMIT stops the planner from turning these look-ups into a join over all of the tenant's accounts.
    LATERAL (SELECT * FROM payments.accounts a WHERE a.tenant_id = @tenant_id AND a.id = wanted.id LIMIT 1) AS account
ORDER BY array_position(@ids::uuid[], account.id);

-- name: LockProviderReferences :exec
-- Makes giving a reference to an intent, and recording it as unknown, take turns.
SELECT pg_advisory_xact_lock(hashtextextended('sekali_provider_reference ' || reference, 0))
FROM unnest(@provider_references::text[]) AS reference;

-- name: FindIntentByProviderReference :one
-- Finds what a notification is about, before its tenant is known. No rows means that it is not ours.
-- After a restore two intents can have one reference, and the provider's id tells them apart.
SELECT tenant_id, id, status, provider_id, amount FROM payments.intents
WHERE provider_reference = @provider_reference AND provider = @provider AND source = @source
ORDER BY provider_id <> @provider_id, key_sequence
LIMIT 1;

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
