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
-- arguments or in the books, nothing takes more than is left. Until the payment's refunds are final, that is not known.
SELECT (CASE WHEN p.provider_id = @provider_id::text OR whole.is_posted
        THEN greatest(0, least(@amount::bigint, p.amount + p.amount_adjusted - p.amount_refunded))
        ELSE @amount::bigint END)::bigint AS amount,
    (p.provider_id = @provider_id::text AND NOT whole.is_posted AND p.amount_refunding > 0)::boolean AS awaits_refund
FROM payments.payments p, LATERAL (
    SELECT count(*) > 0 AS is_posted FROM payments.adjustments j
    WHERE j.tenant_id = p.tenant_id AND j.payment_id = p.id AND j.kind = 'dispute' AND j.provider_id = p.provider_id
) AS whole
WHERE p.tenant_id = @tenant_id AND p.id = @payment_id;
