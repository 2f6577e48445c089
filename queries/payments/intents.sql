-- name: SettleIntents :exec
-- Changes the states of intents, as a JSON array says, and posts or releases the money of those whose new
-- status is final. It fails if an old status is.
SELECT payments.settle_intents(t.tenant_id, sqlc.arg(settlements)::text::jsonb) FROM payments.tenants t WHERE t.tenant_id = @tenant_id;

-- name: DescribeDrafts :many
-- Returns, in order, what the provider references and the digests of new intents are derived from: the tenant's
-- salt, the number after the highest that the idempotency key has had, the provider's ids of that key's intents,
-- and what a restore does not change of the rows that the request names. Holding the key keeps that number free.
-- If tenant_id is empty, tenant_ids has each one's. Each of split_account_ids is the text of an array.
SELECT t.salt, used.next_sequence, used.provider_ids,
       coalesce(account.name, '')::text AS account_name, coalesce(account.reference, '')::text AS account_reference, account.key_hash AS account_key_hash,
       coalesce(named_order.reference, '')::text AS order_reference, named_order.key_hash AS order_key_hash,
       coalesce(payment.provider_reference, '')::text AS payment_provider_reference,
       ARRAY(
           SELECT jsonb_build_array(encode(split.key_hash, 'hex'), coalesce(split.original_name, split.name), split.reference)::text
           FROM (SELECT DISTINCT unnest(wanted.split_account_ids::uuid[]) AS id) AS named,
               LATERAL (SELECT * FROM payments.accounts s WHERE s.tenant_id = coalesce(nullif(@tenant_id::text, ''), wanted.tenant_id) AND s.id = named.id LIMIT 1) AS split
           ORDER BY array_position(wanted.split_account_ids::uuid[], split.id)
       )::text[] AS split_accounts,
       now()::timestamptz AS now
FROM (
    SELECT generate_subscripts(@key_hashes::bytea[], 1) AS place, unnest(@tenant_ids::text[]) AS tenant_id, unnest(@key_hashes::bytea[]) AS key_hash,
           unnest(@account_ids::uuid[]) AS account_id, unnest(@order_ids::uuid[]) AS order_id, unnest(@payment_ids::uuid[]) AS payment_id,
           unnest(@split_account_ids::text[]) AS split_account_ids
) AS wanted
-- Each LIMIT stops the planner from turning these look-ups into a join over all of a tenant's rows.
CROSS JOIN LATERAL (SELECT l.salt FROM payments.tenants l WHERE l.tenant_id = coalesce(nullif(@tenant_id::text, ''), wanted.tenant_id) LIMIT 1) AS t
CROSS JOIN LATERAL (
    -- Citus cannot route this if the WHERE rules out a table of the view.
    SELECT coalesce(max(i.key_sequence) FILTER (WHERE i.source = @source) + 1, 0)::bigint AS next_sequence,
           (array_agg(i.provider_id) FILTER (WHERE i.source = @source))::text[] AS provider_ids
    FROM payments.intents i
    WHERE i.tenant_id = coalesce(nullif(@tenant_id::text, ''), wanted.tenant_id) AND i.key_hash = wanted.key_hash
) AS used
LEFT JOIN LATERAL (
    SELECT coalesce(a.original_name, a.name) AS name, a.reference, a.key_hash
    FROM payments.accounts a WHERE a.tenant_id = coalesce(nullif(@tenant_id::text, ''), wanted.tenant_id) AND a.id = wanted.account_id LIMIT 1
) AS account ON true
LEFT JOIN LATERAL (
    SELECT o.reference, o.key_hash FROM payments.orders o WHERE o.tenant_id = coalesce(nullif(@tenant_id::text, ''), wanted.tenant_id) AND o.id = wanted.order_id LIMIT 1
) AS named_order ON true
LEFT JOIN LATERAL (
    SELECT p.provider_reference FROM payments.payments p WHERE p.tenant_id = coalesce(nullif(@tenant_id::text, ''), wanted.tenant_id) AND p.id = wanted.payment_id LIMIT 1
) AS payment ON true
ORDER BY wanted.place;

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
-- Finds the payouts, or else the payments and refunds, that are due a look-up, across tenants. The tenants take
-- turns, each with its oldest first. It locks nothing, so check again under the intent's lock.
WITH due AS MATERIALIZED (
    SELECT source, tenant_id, id, check_at FROM payments.intents
    WHERE (source = 'payout') = @payouts::boolean AND check_at <= statement_timestamp() ORDER BY check_at
)
SELECT source, tenant_id, id FROM due
ORDER BY row_number() OVER (PARTITION BY tenant_id ORDER BY check_at), check_at
LIMIT @max_rows;

-- name: ListUnsettledIntents :many
-- Lists the intents that are not final, across tenants, oldest first.
SELECT source, tenant_id, id FROM payments.intents WHERE status IN ('processing', 'pending', 'needs_review') ORDER BY created_at;

-- name: GetAccountOfIntent :one
-- Returns the account that settling an intent will lock. No rows means that the tenant has no such intent.
SELECT p.account_id FROM payments.payments p
WHERE p.tenant_id = @tenant_id
  AND p.id = coalesce((SELECT r.payment_id FROM payments.refunds r WHERE r.tenant_id = @tenant_id AND r.id = @id), @id)
UNION ALL
SELECT o.account_id FROM payments.payouts o WHERE o.tenant_id = @tenant_id AND o.id = @id;
