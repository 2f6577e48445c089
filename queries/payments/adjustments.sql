-- name: PostAdjustment :exec
-- Records money that the provider moved by itself, unless it has been recorded. It locks the payment or the payout.
SELECT payments.post_adjustment(t.tenant_id, @intent_id::uuid, @kind::payments.adjustment_kind, @provider_id::text, @amount::bigint)
FROM payments.tenants t WHERE t.tenant_id = @tenant_id;

-- name: RecordProviderRefund :exec
-- Records a refund that was made in the provider's dashboard, unless it has been recorded. It locks the payment.
SELECT payments.record_provider_refund(t.tenant_id, @payment_id::uuid, @provider_id::text, @amount::bigint)
FROM payments.tenants t WHERE t.tenant_id = @tenant_id;

-- name: GetAdjustment :one
-- No rows means that the tenant has no such adjustment.
SELECT * FROM payments.adjustments WHERE tenant_id = @tenant_id AND id = @id;

-- name: LimitReversal :one
-- Returns how much of a dispute or a provider's refund is new to a payment. A dispute under the charge's own id takes
-- all that is left, and the provider may also list it under a name of its own. So when there is one, in the
-- arguments or in the books, nothing takes more than is left after the refunds that the provider has accepted.
SELECT (CASE
    WHEN p.provider_id = @provider_id::text OR EXISTS (
        SELECT FROM payments.adjustments j WHERE j.tenant_id = @tenant_id AND j.payment_id = @payment_id::uuid AND j.kind = 'dispute' AND j.provider_id = p.provider_id
    ) THEN greatest(0, least(@amount::bigint, p.amount + p.amount_adjusted - p.amount_refunded - (
        SELECT coalesce(sum(r.amount), 0) FROM payments.refunds r
        WHERE r.tenant_id = @tenant_id AND r.payment_id = @payment_id AND r.status NOT IN ('succeeded', 'failed') AND r.provider_id <> ''
    )))
    ELSE @amount::bigint
END)::bigint
FROM payments.payments p WHERE p.tenant_id = @tenant_id AND p.id = @payment_id;
