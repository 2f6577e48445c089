CREATE OR REPLACE FUNCTION payments.check_refund(INOUT r payments.refunds, OUT p payments.payments, OUT refusal jsonb) LANGUAGE plpgsql AS $$
DECLARE
    max_refunds CONSTANT integer := 1000; -- dividing a refund reads all of the earlier ones
    holder payments.refunds;
    remaining bigint;
BEGIN
    PERFORM payments.check_id_is_new(r.tenant_id, r.id), payments.check_splits(r.split_account_ids, r.split_amounts),
        payments.lock_reference(r.tenant_id, 'refund', r.reference);
    SELECT * INTO p FROM payments.payments o WHERE o.tenant_id = r.tenant_id AND o.id = r.payment_id FOR NO KEY UPDATE;
    SELECT * INTO holder FROM payments.refunds h WHERE h.tenant_id = r.tenant_id AND h.reference = r.reference AND h.status <> 'failed';
    remaining := greatest(0, p.amount + p.amount_adjusted - p.amount_refunded - p.amount_refunding);
    r.currency := p.currency;
    r.liable_account_id := p.liable_account_id;
    r.asked_for_all := r.amount IS NULL;
    r.amount := coalesce(r.amount, remaining);
    refusal := CASE
        WHEN p.id IS NULL THEN
            jsonb_build_object('code', 'NOT_FOUND', 'resource', 'payment', 'id', r.payment_id)
        WHEN holder.id IS NOT NULL THEN
            payments.refuse_duplicate_intent('refund', holder.id, holder.returned_at, matches =>
                holder.payment_id = p.id AND CASE WHEN r.asked_for_all THEN coalesce(holder.asked_for_all, remaining = 0) ELSE holder.amount = r.amount END
                AND (r.split_amounts IS NULL OR (holder.split_account_ids, holder.split_amounts) = (r.split_account_ids, r.split_amounts)))
        WHEN p.status <> 'succeeded' THEN
            jsonb_build_object('code', 'PAYMENT_NOT_REFUNDABLE', 'resource', 'payment', 'id', p.id, 'status', p.status)
        WHEN p.provider <> r.provider THEN
            jsonb_build_object('code', 'PAYMENT_NOT_REFUNDABLE', 'resource', 'payment', 'id', p.id, 'status', p.status, 'provider', p.provider)
        WHEN remaining = 0 OR r.amount > remaining THEN
            jsonb_build_object('code', 'REFUND_EXCEEDS_PAYMENT', 'resource', 'payment', 'id', p.id, 'amount', remaining, 'currency', p.currency)
        WHEN r.amount < remaining AND p.amount_refunded + p.amount_refunding > 0 AND max_refunds <= (
            SELECT count(*) FROM payments.refunds o WHERE o.tenant_id = p.tenant_id AND o.payment_id = p.id AND o.status <> 'failed'
        ) THEN
            jsonb_build_object('code', 'TOO_MANY_REFUNDS', 'resource', 'payment', 'id', p.id, 'amount', remaining, 'currency', p.currency)
    END;
    IF refusal IS NOT NULL THEN
        RETURN;
    END IF;

    IF r.split_amounts IS NOT NULL THEN
        SELECT jsonb_build_object('code', 'REFUND_EXCEEDS_PAYMENT', 'resource', 'account', 'id', part.account_id, 'amount', greatest(has.amount, 0), 'currency', p.currency)
        INTO refusal
        FROM payments.parts(p.account_id, r.amount, r.split_account_ids, r.split_amounts) AS part
        LEFT JOIN payments.refundable(p) AS has USING (account_id)
        GROUP BY part.account_id, has.amount HAVING sum(part.amount) > coalesce(has.amount, 0);
    ELSIF p.split_amounts = '{}' THEN
        SELECT '{}', '{}' INTO r.split_account_ids, r.split_amounts;
    ELSE
        SELECT * INTO r.split_account_ids, r.split_amounts FROM payments.default_splits(p, r.amount);
    END IF;
END $$;

COMMENT ON FUNCTION payments.check_refund IS
    'Locks a new refund''s payment p, and fills in the refund r or refuses it. With no amount it refunds all that is left, '
    'which a dispute lowers. With NULL splits it gets the default ones.';
