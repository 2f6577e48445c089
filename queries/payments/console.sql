-- name: SearchResources :many
-- Finds what an operator's text names, in any of the tenants: by id, by reference, by the hash of its
-- idempotency key, or by our reference or its id at the provider. The newest come first. Every branch is a look-up in an index.
SELECT 'account'::text AS kind, a.tenant_id, a.id FROM payments.accounts a
WHERE a.tenant_id = ANY(@tenants::text[]) AND a.id = @id
UNION SELECT 'account', a.tenant_id, a.id FROM payments.accounts a WHERE a.tenant_id = ANY(@tenants::text[]) AND a.reference = @text::text
UNION SELECT 'transfer', t.tenant_id, t.id FROM payments.transfers t WHERE t.tenant_id = ANY(@tenants::text[]) AND t.id = @id
UNION SELECT 'transfer', t.tenant_id, t.id FROM payments.transfers t WHERE t.tenant_id = ANY(@tenants::text[]) AND t.reference = @text::text
UNION SELECT 'transaction', x.tenant_id, x.id FROM payments.transactions x WHERE x.tenant_id = ANY(@tenants::text[]) AND x.id = @id
UNION SELECT 'transaction', x.tenant_id, x.id FROM payments.transactions x WHERE x.tenant_id = ANY(@tenants::text[]) AND x.reference = @text::text
UNION SELECT 'hold', h.tenant_id, h.id FROM payments.holds h WHERE h.tenant_id = ANY(@tenants::text[]) AND h.id = @id
UNION SELECT 'hold', h.tenant_id, h.id FROM payments.holds h WHERE h.tenant_id = ANY(@tenants::text[]) AND h.reference = @text::text
UNION SELECT 'order', o.tenant_id, o.id FROM payments.orders o WHERE o.tenant_id = ANY(@tenants::text[]) AND o.id = @id
UNION SELECT 'order', o.tenant_id, o.id FROM payments.orders o WHERE o.tenant_id = ANY(@tenants::text[]) AND o.reference = @text::text
UNION SELECT 'payment', p.tenant_id, p.id FROM payments.payments p WHERE p.tenant_id = ANY(@tenants::text[]) AND p.reference = @text::text
UNION SELECT 'refund', r.tenant_id, r.id FROM payments.refunds r WHERE r.tenant_id = ANY(@tenants::text[]) AND r.reference = @text::text
UNION SELECT 'payout', po.tenant_id, po.id FROM payments.payouts po WHERE po.tenant_id = ANY(@tenants::text[]) AND po.reference = @text::text
UNION SELECT i.source::text, i.tenant_id, i.id FROM payments.intents i WHERE i.tenant_id = ANY(@tenants::text[]) AND i.id = @id
UNION SELECT i.source::text, i.tenant_id, i.id FROM payments.intents i WHERE i.tenant_id = ANY(@tenants::text[]) AND i.key_hash = @key_hash
UNION SELECT i.source::text, i.tenant_id, i.id FROM payments.intents i WHERE i.provider_reference = @text::text
UNION SELECT i.source::text, i.tenant_id, i.id FROM payments.intents i WHERE i.provider_id = @text::text AND i.provider_id <> ''
UNION SELECT 'adjustment', j.tenant_id, j.id FROM payments.adjustments j WHERE j.tenant_id = ANY(@tenants::text[]) AND j.id = @id
UNION SELECT 'adjustment', j.tenant_id, j.id FROM payments.adjustments j WHERE j.provider_id = @text::text
UNION SELECT 'webhook_endpoint', w.tenant_id, w.id FROM payments.webhook_endpoints w
WHERE w.tenant_id = ANY(@tenants::text[]) AND (w.id = @id OR w.reference = @text::text)
UNION SELECT 'event', e.tenant_id, e.id FROM payments.events e WHERE e.tenant_id = ANY(@tenants::text[]) AND e.id = @id
ORDER BY 3 DESC
LIMIT @max_rows;

-- name: SearchAmounts :many
-- Reads up to max_read of a tenant's resources in a range of ids, oldest first, and returns those with one of
-- the amounts. No index has amounts, so that bound is what keeps it quick. If it stops at the bound, it also
-- returns the last row that it read, from which the next search goes on.
SELECT kind, id, amount, currency, status, reference, customer, account_id, created_at, (number = @max_read::bigint)::boolean AS is_last
FROM (
    SELECT r.*, row_number() OVER (ORDER BY r.id) AS number
    FROM (
        SELECT 'transfer'::text AS kind, tenant_id, id, amount, currency, ''::text AS status, reference, ''::text AS customer, NULL::uuid AS account_id, created_at
        FROM payments.transfers
        UNION ALL SELECT 'hold', tenant_id, id, amount, currency, status::text, reference, '', from_account_id, created_at FROM payments.holds
        UNION ALL SELECT 'order', tenant_id, id, total, currency, status::text, reference, '', NULL, created_at FROM payments.orders
        UNION ALL SELECT 'payment', tenant_id, id, amount, currency, status::text, reference, customer, account_id, created_at FROM payments.payments
        UNION ALL SELECT 'refund', tenant_id, id, amount, currency, status::text, reference, '', NULL, created_at FROM payments.refunds
        UNION ALL SELECT 'payout', tenant_id, id, amount, currency, status::text, reference, '', account_id, created_at FROM payments.payouts
        UNION ALL SELECT 'adjustment', tenant_id, id, abs(amount), currency, kind::text, NULL, '', account_id, created_at FROM payments.adjustments
    ) r
    WHERE r.tenant_id = @tenant_id::text AND r.id > @after::uuid AND r.id < @before::uuid
    ORDER BY r.id
    LIMIT @max_read::bigint
) read
WHERE amount = ANY(@amounts::bigint[]) OR number = @max_read::bigint
ORDER BY id
LIMIT @max_rows;

-- name: ScanIntents :many
-- Reads up to max_read of a tenant's payments, refunds and payouts in a range of ids, newest first. It returns those that have the
-- text as their customer or as the id of a notification, or that have one of the amounts. No index has any of these.
-- If it stops at the bound, it also returns the last row that it read, from which the next search goes on.
SELECT kind, id, amount, currency, status, reference, customer, account_id, created_at, is_notified, is_last
FROM (
    SELECT read.*, (number = @max_read::bigint)::boolean AS is_last, coalesce((
        SELECT true FROM payments.notifications n
        WHERE n.tenant_id = @tenant_id::text AND n.provider_reference = read.provider_reference AND n.event_id = @text::text
    ), false)::boolean AS is_notified
    FROM (
        SELECT r.*, row_number() OVER (ORDER BY r.id DESC) AS number
        FROM (
            SELECT 'refund'::text AS kind, tenant_id, id, amount, currency, status::text AS status, reference, ''::text AS customer,
                NULL::uuid AS account_id, provider_reference, created_at FROM payments.refunds
            UNION ALL SELECT 'payment', tenant_id, id, amount, currency, status::text, reference, customer, account_id, provider_reference, created_at FROM payments.payments
            UNION ALL SELECT 'payout', tenant_id, id, amount, currency, status::text, reference, '', account_id, provider_reference, created_at FROM payments.payouts
        ) r
        WHERE r.tenant_id = @tenant_id::text AND r.id >= @first_id::uuid AND r.id < @before::uuid
        ORDER BY r.id DESC
        LIMIT @max_read::bigint
    ) read
) checked
WHERE customer = @text::text OR amount = ANY(@amounts::bigint[]) OR is_last OR is_notified
ORDER BY id DESC
LIMIT @max_rows;

-- name: FindIntentBefore :one
-- Returns the newest of a tenant's payments, refunds and payouts that come before an id. No rows means that there is none.
SELECT id FROM payments.intents WHERE tenant_id = @tenant_id AND id < @before::uuid ORDER BY id DESC LIMIT 1;

-- name: NarrowPaymentRange :one
-- Narrows a range of a tenant's payments' ids, so that it has at most max_read on each side of one payment.
SELECT coalesce((
    SELECT p.id FROM payments.payments p WHERE p.tenant_id = @tenant_id AND p.id >= @first_id::uuid AND p.id < @id::uuid
    ORDER BY p.id DESC OFFSET @max_read::bigint LIMIT 1
), @first_id::uuid)::uuid AS first_id, coalesce((
    SELECT p.id FROM payments.payments p WHERE p.tenant_id = @tenant_id AND p.id > @id::uuid AND p.id <= @last_id::uuid
    ORDER BY p.id OFFSET @max_read::bigint LIMIT 1
), @last_id::uuid)::uuid AS last_id;

-- name: ListSimilarPayments :many
-- Returns the payments in a range of ids that have an amount, and either an account or a customer. Those that may have
-- moved money come first, then those of the customer, and then the nearest in time.
SELECT id, amount, currency, status, reference, customer, account_id, check_at, created_at FROM payments.payments
WHERE tenant_id = @tenant_id AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id <> ALL(@except_ids::uuid[])
  AND amount = @amount AND currency = @currency AND (account_id = @account_id OR (customer <> '' AND customer = @customer))
ORDER BY status = 'failed' AND check_at IS NULL, customer <> @customer, abs(extract(epoch FROM created_at - @created_at::timestamptz)), id
LIMIT @max_rows;

-- name: ListReservations :many
-- Returns the open holds, refunds and payouts that reserve an account's money, oldest first, and how much of it each reserves.
-- The indexes on status keep it from reading those that have ended.
SELECT kind, id, status, amount, created_at FROM (
    SELECT 'hold'::text AS kind, h.id, h.status::text AS status, h.amount, h.created_at FROM payments.holds h
    WHERE h.tenant_id = @tenant_id AND h.status = 'held' AND h.from_account_id = @account_id::uuid
    UNION ALL
    SELECT 'payout', o.id, o.status::text, o.amount, o.created_at FROM payments.payouts o
    WHERE o.tenant_id = @tenant_id AND o.status IN ('processing', 'pending', 'needs_review') AND o.account_id = @account_id::uuid
    UNION ALL
    SELECT 'refund', r.id, r.status::text, (
        coalesce(r.split_amounts[array_position(r.split_account_ids, @account_id::uuid)], 0)
        + CASE WHEN p.account_id = @account_id::uuid THEN r.amount - r.liable_amount - (SELECT coalesce(sum(part), 0) FROM unnest(r.split_amounts) part) ELSE 0 END
        + CASE WHEN r.liable_account_id = @account_id::uuid THEN r.liable_amount ELSE 0 END
    )::bigint, r.created_at
    FROM payments.refunds r JOIN payments.payments p ON p.tenant_id = r.tenant_id AND p.id = r.payment_id
    WHERE r.tenant_id = @tenant_id AND r.status IN ('processing', 'pending', 'needs_review')
) open
WHERE amount > 0
ORDER BY id
LIMIT @max_rows;

-- name: SearchDiscrepancies :many
-- Finds those with our reference or the provider's id, open or closed. It scans this small table.
SELECT * FROM payments.discrepancies WHERE provider_reference = @text::text OR provider_id = @text::text ORDER BY created_at LIMIT @max_rows;

-- name: ListOpenDiscrepanciesOfTenant :many
-- Returns the oldest of one tenant, or of all if it is empty. One with no tenant could be any tenant's.
SELECT * FROM payments.discrepancies
WHERE closed_at IS NULL AND (@tenant_id::text = '' OR tenant_id IN (@tenant_id::text, ''))
ORDER BY created_at
LIMIT @max_rows;

-- name: ListUnsettled :many
-- Returns the oldest intents of one unsettled status, of one tenant or of all if it is empty.
SELECT * FROM payments.intents
WHERE status = @status AND created_at <= now() - @min_age::interval
  AND (@tenant_id::text = '' OR tenant_id = @tenant_id::text)
ORDER BY created_at
LIMIT @max_rows;

-- name: ListPaymentIDsOfOrder :many
-- Returns an order's payments, failed ones too, newest first.
SELECT id FROM payments.payments WHERE tenant_id = @tenant_id AND order_id = @order_id::uuid ORDER BY created_at DESC, id LIMIT @max_rows;

-- name: ListIntentIDsByReference :many
-- Returns the payments, the refunds or the payouts that have used a reference, failed ones too, newest first.
SELECT p.id FROM payments.payments p WHERE @source::payments.source = 'payment' AND p.tenant_id = @tenant_id AND p.reference = @reference::text
UNION ALL
SELECT r.id FROM payments.refunds r WHERE @source::payments.source = 'refund' AND r.tenant_id = @tenant_id AND r.reference = @reference::text
UNION ALL
SELECT o.id FROM payments.payouts o WHERE @source::payments.source = 'payout' AND o.tenant_id = @tenant_id AND o.reference = @reference::text
ORDER BY 1 DESC
LIMIT @max_rows;

-- name: ListAdjustmentIDsOfIntent :many
-- Returns the adjustments of a payment and its refunds, or of a payout.
SELECT a.id FROM payments.adjustments a WHERE a.tenant_id = @tenant_id AND a.payment_id = @intent_id::uuid
UNION ALL
SELECT a.id FROM payments.adjustments a WHERE a.tenant_id = @tenant_id AND a.payout_id = @intent_id::uuid
ORDER BY 1
LIMIT @max_rows;

-- name: ListTroubledEndpoints :many
-- Returns the webhook endpoints that are disabled or failing, of one tenant or of all if it is empty. It scans this small table.
SELECT tenant_id, id, disabled_reason, last_error, failing_since FROM payments.webhook_endpoints
WHERE (disabled_reason <> '' OR failing_since IS NOT NULL) AND (@tenant_id::text = '' OR tenant_id = @tenant_id::text)
ORDER BY failing_since, id
LIMIT @max_rows;

-- name: ListReconciliations :many
-- Returns how far each provider's books have been compared with these.
SELECT provider, read_until, (fence > 0)::boolean AS started FROM payments.reconciliations WHERE tenant_id = '' ORDER BY provider;

-- name: FindHoldOfTransaction :one
-- No rows means that the transaction is not a capture.
SELECT id FROM payments.holds WHERE tenant_id = @tenant_id AND transaction_id = @transaction_id::uuid LIMIT 1;

-- name: ListRefundIDsOfPayment :many
-- Returns a payment's refunds, failed ones too, newest first. OFFSET 0 keeps the planner from reading all refunds in the order of their ids.
SELECT id FROM (SELECT r.id FROM payments.refunds r WHERE r.tenant_id = @tenant_id AND r.payment_id = @payment_id OFFSET 0) of_payment ORDER BY id DESC LIMIT @max_rows;

-- name: ListAttempts :many
-- Returns a payment's or refund's attempts, in order.
SELECT * FROM payments.attempts WHERE tenant_id = @tenant_id AND intent_id = @intent_id ORDER BY number;

-- name: ListNotifications :many
-- Returns what the provider has notified about a payment or refund.
SELECT * FROM payments.notifications WHERE tenant_id = @tenant_id AND provider_reference = @provider_reference;

-- name: ListReviews :many
-- Returns what operators did to a payment or refund.
SELECT * FROM payments.reviews WHERE tenant_id = @tenant_id AND intent_id = @intent_id;

-- name: ListEventsOfResource :many
-- Returns the events of one resource that is not a transfer.
SELECT * FROM payments.events WHERE tenant_id = @tenant_id AND resource_id = @resource_id AND type NOT LIKE 'transfer.%' LIMIT @max_rows;

-- name: ListEventsOfTransfer :many
-- Returns a transfer's one event, if its id is within a range. That spares every transfer an entry in another index.
SELECT * FROM payments.events
WHERE tenant_id = @tenant_id AND type = 'transfer.created' AND id BETWEEN @first_id::uuid AND @last_id::uuid AND resource_id = @transfer_id
ORDER BY id
LIMIT 1;

-- name: FindReversalOfTransfer :one
-- No rows means that the transfer has not been reversed.
SELECT reversal_id FROM payments.reversed_transfers WHERE tenant_id = @tenant_id AND transfer_id = @transfer_id;
