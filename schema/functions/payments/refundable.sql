CREATE OR REPLACE FUNCTION payments.refundable(p payments.payments) RETURNS TABLE (account_id uuid, amount bigint) LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY
    SELECT change.account_id, sum(change.amount)::bigint
    FROM (
        SELECT * FROM payments.parts(p.account_id, p.amount, p.split_account_ids, p.split_amounts)
        UNION ALL
        SELECT part.account_id, -part.amount
        FROM payments.refunds r, payments.parts(p.account_id, r.amount, r.split_account_ids, r.split_amounts) AS part
        WHERE r.tenant_id = p.tenant_id AND r.payment_id = p.id AND r.status <> 'failed'
        UNION ALL
        SELECT part.account_id, CASE WHEN a.amount < 0 THEN -part.amount ELSE part.amount END
        FROM payments.adjustments a, payments.parts(p.account_id, abs(a.amount), a.split_account_ids, a.split_amounts) AS part
        WHERE a.tenant_id = p.tenant_id AND a.payment_id = p.id
    ) AS change
    GROUP BY change.account_id;
END $$;

COMMENT ON FUNCTION payments.refundable IS
    'Returns what each account still has of a payment, after its adjustments and the refunds that have not failed. That is '
    'below zero if the provider has taken back more than was left.';
