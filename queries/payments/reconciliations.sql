-- name: StartReconciliation :exec
-- Gives a provider its place, unless it has one.
INSERT INTO payments.reconciliations (tenant_id, provider, read_until) VALUES ('', @provider, @read_until) ON CONFLICT DO NOTHING;

-- name: GetOldestOpenIntent :one
-- Returns when the oldest intent that may still be looked up was made, or now.
SELECT least(
    (SELECT min(i.created_at) FROM payments.intents i WHERE i.status IN ('processing', 'pending', 'needs_review')),
    (SELECT min(i.created_at) FROM payments.intents i WHERE i.check_at IS NOT NULL),
    now()
)::timestamptz;

-- name: GetReconciliation :one
-- Returns a provider's place, and the database's time. No rows means that it has none yet.
SELECT read_until, now()::timestamptz AS now FROM payments.reconciliations WHERE tenant_id = '' AND provider = @provider;

-- name: LeaseReconciliation :one
-- Takes the lease if a round is unfinished, or the last one started long enough ago. No rows means that
-- there is nothing to do, or that another instance is doing it.
UPDATE payments.reconciliations SET fence = fence + 1, lease_until = now() + @lease::interval
WHERE tenant_id = '' AND provider = @provider AND lease_until <= now() AND (next_page <> '' OR started_at <= now() - @every::interval)
RETURNING read_until, started_at, next_page, has_skipped, fence, lease_until;

-- name: SaveReconciliation :execrows
-- Records a round's progress, and renews its lease. No rows means that another instance has taken that over.
UPDATE payments.reconciliations
SET read_until = greatest(read_until, @read_until), started_at = @started_at, next_page = @next_page, has_skipped = @has_skipped,
    lease_until = now() + @lease::interval
WHERE tenant_id = '' AND provider = @provider AND fence = @fence;

-- name: AdvanceReconciliation :exec
-- Records what an operator's command has read. It needs no lease, since reading twice does no harm.
UPDATE payments.reconciliations SET read_until = greatest(read_until, @read_until) WHERE tenant_id = '' AND provider = @provider;

-- name: ListIntentsByProviderReference :many
-- Returns what the books say about a page of a provider's list, across tenants. An intent is new while its first lease lasts.
SELECT provider_reference, provider_id, status, amount, currency, digest, (created_at > now() - @lease::interval)::boolean AS is_new FROM payments.intents
WHERE provider_reference = ANY(@provider_references::text[]) AND provider = @provider;

-- name: RecordUnmatched :exec
-- Keeps the ids of some listed records for look-ups by reference. The arrays pair up.
INSERT INTO payments.unmatched_records (tenant_id, provider, provider_reference, provider_id, digest)
SELECT '', @provider, unnest(@provider_references::text[]), unnest(@provider_ids::text[]), unnest(@digests::text[])
ON CONFLICT DO NOTHING;

-- name: FindListedRecords :many
-- Returns every record that a provider is known to have under a reference.
SELECT u.provider_id, u.digest FROM payments.unmatched_records u
WHERE u.tenant_id = '' AND u.provider_reference = @provider_reference AND u.provider = @provider
UNION
SELECT i.provider_id COLLATE "C", i.digest FROM payments.intents i
WHERE i.provider_reference = @provider_reference AND i.provider = @provider AND i.provider_id <> '';

-- name: ListIntentsToRecheck :many
-- Returns a page of the intents that succeeded, with ids in a range, across tenants and newest first. It has a
-- branch for each table, because Citus cannot join a tenant to the view of them all.
SELECT * FROM (
    SELECT 'payment'::payments.source AS source, p.id, p.amount, p.currency, p.provider_reference, p.provider_id,
           ''::text AS charge_reference, ''::text AS charge_id
    FROM payments.tenants t, LATERAL (
        SELECT * FROM payments.payments l
        WHERE l.tenant_id = t.tenant_id AND l.id >= @first_id::uuid AND l.id < @before::uuid AND l.status = 'succeeded' AND l.provider = @provider::text
        ORDER BY l.id DESC LIMIT @max_rows::integer
    ) p
    UNION ALL
    SELECT 'refund', r.id, r.amount, r.currency, r.provider_reference, r.provider_id, p.provider_reference, p.provider_id
    FROM payments.tenants t, LATERAL (
        SELECT * FROM payments.refunds l
        WHERE l.tenant_id = t.tenant_id AND l.id >= @first_id::uuid AND l.id < @before::uuid AND l.status = 'succeeded' AND l.provider = @provider::text
        ORDER BY l.id DESC LIMIT @max_rows::integer
    ) r, LATERAL (SELECT * FROM payments.payments l WHERE l.tenant_id = r.tenant_id AND l.id = r.payment_id LIMIT 1) p
    UNION ALL
    SELECT 'payout', o.id, o.amount, o.currency, o.provider_reference, o.provider_id, '', ''
    FROM payments.tenants t, LATERAL (
        SELECT * FROM payments.payouts l
        WHERE l.tenant_id = t.tenant_id AND l.id >= @first_id::uuid AND l.id < @before::uuid AND l.status = 'succeeded' AND l.provider = @provider::text
        ORDER BY l.id DESC LIMIT @max_rows::integer
    ) o
) AS due
ORDER BY id DESC LIMIT @max_rows::integer;
