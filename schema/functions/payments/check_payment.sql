CREATE OR REPLACE FUNCTION payments.check_payment(p payments.payments) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    holder payments.payments;
    o payments.orders;
BEGIN
    PERFORM payments.check_id_is_new(p.tenant_id, p.id), payments.check_splits(p.split_account_ids, p.split_amounts),
        payments.lock_reference(p.tenant_id, 'payment', p.reference);
    IF p.liable_account_id = p.account_id THEN
        RAISE invalid_parameter_value USING MESSAGE = 'the liable account must not be the payment''s own';
    END IF;
    IF p.order_id IS NOT NULL THEN
        SELECT * INTO o FROM payments.orders WHERE tenant_id = p.tenant_id AND id = p.order_id FOR UPDATE;
    END IF;
    IF p.reference IS NOT NULL THEN
        SELECT * INTO holder FROM payments.payments h WHERE h.tenant_id = p.tenant_id AND h.reference = p.reference AND h.status <> 'failed';
    END IF;
    RETURN CASE
        WHEN p.order_id IS NOT NULL AND o.id IS NULL THEN
            jsonb_build_object('code', 'NOT_FOUND', 'resource', 'order', 'id', p.order_id)
        -- This comes before the order's status, since a request that was sent under two keys is why that is not open.
        WHEN holder.id IS NOT NULL THEN
            payments.refuse_duplicate_intent('payment', holder.id, holder.returned_at, matches =>
                (holder.account_id, holder.liable_account_id, holder.order_id, holder.amount, holder.currency, holder.split_account_ids, holder.split_amounts)
                IS NOT DISTINCT FROM (p.account_id, p.liable_account_id, p.order_id, p.amount, p.currency, p.split_account_ids, p.split_amounts))
        WHEN o.status <> 'open' THEN
            jsonb_build_object('code', 'ORDER_NOT_OPEN', 'resource', 'order', 'id', o.id, 'status', o.status)
        WHEN o.currency <> p.currency THEN
            jsonb_build_object('code', 'CURRENCY_MISMATCH', 'resource', 'order', 'id', o.id, 'currency', o.currency)
        WHEN o.total <> p.amount THEN
            jsonb_build_object('code', 'AMOUNT_MISMATCH', 'resource', 'order', 'id', o.id, 'amount', o.total, 'currency', o.currency)
        -- move_money does not see the liable account, nor the payment's own when the splits take the whole amount.
        ELSE coalesce(payments.check_account(p.tenant_id, p.account_id, p.currency), payments.check_account(p.tenant_id, p.liable_account_id, p.currency))
    END;
END $$;

COMMENT ON FUNCTION payments.check_payment IS
    'Locks what a new payment needs before its accounts, and returns its refusal if that shows one.';
