CREATE OR REPLACE FUNCTION payments.post_adjustment(tenant text, intent_id uuid, kind payments.adjustment_kind, provider_id text, amount bigint)
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    a payments.adjustments;
    p payments.payments;
    refund payments.refunds;
    payout payments.payouts;
    dispute payments.adjustments;
BEGIN
    IF kind IS NULL OR provider_id IS NULL OR (kind IN ('dispute', 'dispute_won') AND (amount BETWEEN 1 AND 1000000000000000) IS NOT TRUE) THEN
        RAISE invalid_parameter_value USING MESSAGE = 'an adjustment needs a kind and a provider_id, and a dispute 1 to 10^15 minor units';
    END IF;
    SELECT tenant, kind, provider_id, '{}', '{}', 0 INTO a.tenant_id, a.kind, a.provider_id, a.split_account_ids, a.split_amounts, a.liable_amount;
    IF kind = 'payout_returned' THEN
        SELECT o.id, o.account_id, o.amount, o.currency INTO STRICT a.payout_id, a.account_id, a.amount, a.currency
        FROM payments.payouts o WHERE o.tenant_id = tenant AND o.id = intent_id AND o.status = 'succeeded' FOR NO KEY UPDATE;
        PERFORM FROM payments.adjustments o WHERE o.tenant_id = tenant AND o.payout_id = a.payout_id;
    ELSE
        SELECT r.payment_id INTO a.payment_id FROM payments.refunds r WHERE r.tenant_id = tenant AND r.id = intent_id AND a.kind = 'refund_failed';
        SELECT * INTO STRICT p FROM payments.payments o
        WHERE o.tenant_id = tenant AND o.id = coalesce(a.payment_id, intent_id) AND o.status = 'succeeded' FOR NO KEY UPDATE;
        SELECT p.id, p.account_id, p.liable_account_id, p.currency INTO a.payment_id, a.account_id, a.liable_account_id, a.currency;
        PERFORM FROM payments.adjustments o WHERE o.tenant_id = tenant AND o.payment_id = p.id AND o.kind = a.kind AND o.provider_id = a.provider_id;
    END IF;
    IF FOUND THEN
        RETURN;
    END IF;

    IF kind IN ('dispute', 'reversal') THEN
        a.amount := -CASE kind WHEN 'dispute' THEN amount ELSE greatest(0, p.amount - p.amount_refunded + p.amount_adjusted) END;
        SELECT * INTO a.split_account_ids, a.split_amounts FROM payments.default_splits(p, -a.amount);
        a.liable_amount := (payments.liable_share(p, -a.amount, a.split_account_ids, a.split_amounts)).amount;
    ELSIF kind = 'dispute_won' THEN
        SELECT * INTO dispute FROM payments.adjustments o WHERE o.tenant_id = tenant AND o.payment_id = p.id AND o.kind = 'dispute' AND o.provider_id = a.provider_id;
        a.amount := least(amount, coalesce(-dispute.amount, 0));
        SELECT coalesce(array_agg(share.account_id ORDER BY share.account_id), '{}'), coalesce(array_agg(share.amount ORDER BY share.account_id), '{}')
        INTO a.split_account_ids, a.split_amounts
        FROM (
            SELECT array_agg(g.account_id) AS ids, array_agg(g.amount) AS weights
            FROM payments.parts(p.account_id, -dispute.amount, dispute.split_account_ids, dispute.split_amounts) AS g
        ) AS gave, payments.apportion(a.amount, gave.ids, gave.weights, payments.share_unit(p)) AS share
        WHERE share.account_id <> p.account_id;
        -- The liable account gave last, and so gets back first.
        a.liable_amount := least(dispute.liable_amount, a.amount - (SELECT coalesce(sum(split), 0) FROM unnest(a.split_amounts) AS split));
    ELSIF kind = 'refund_failed' THEN
        SELECT r.id, r.amount, r.split_account_ids, r.split_amounts, r.liable_amount INTO a.refund_id, a.amount, a.split_account_ids, a.split_amounts, a.liable_amount
        FROM payments.refunds r
        WHERE r.tenant_id = tenant AND r.payment_id = p.id AND r.provider_id = a.provider_id AND r.status = 'succeeded' AND intent_id IN (r.id, p.id);
    END IF;
    IF coalesce(a.amount, 0) = 0 THEN
        RETURN;
    END IF;

    SELECT payments.new_id(), clock_timestamp() INTO a.id, a.created_at;
    a := payments.post_with_shortfall('adjustment', a);
    INSERT INTO payments.adjustments (
        tenant_id, id, kind, payment_id, refund_id, payout_id, account_id, amount, currency,
        split_account_ids, split_amounts, liable_account_id, liable_amount, shortfall_account_ids, shortfall_amounts, provider_id, created_at
    ) VALUES (
        a.tenant_id, a.id, a.kind, a.payment_id, a.refund_id, a.payout_id, a.account_id, a.amount, a.currency,
        a.split_account_ids, a.split_amounts, a.liable_account_id, a.liable_amount, a.shortfall_account_ids, a.shortfall_amounts, a.provider_id, a.created_at
    );

    CASE kind
    WHEN 'payout_returned' THEN
        UPDATE payments.payouts o SET returned_at = a.created_at WHERE o.tenant_id = tenant AND o.id = a.payout_id RETURNING * INTO payout;
        PERFORM payments.record_event('payout.updated', payout);
    WHEN 'refund_failed' THEN
        UPDATE payments.payments o SET amount_refunded = o.amount_refunded - a.amount WHERE o.tenant_id = tenant AND o.id = p.id RETURNING * INTO p;
        UPDATE payments.refunds o SET returned_at = a.created_at WHERE o.tenant_id = tenant AND o.id = a.refund_id RETURNING * INTO refund;
        PERFORM payments.record_event('payment.updated', p), payments.record_event('refund.updated', refund);
    ELSE
        UPDATE payments.payments o
        SET amount_adjusted = o.amount_adjusted + a.amount, returned_at = coalesce(o.returned_at, CASE WHEN a.kind = 'reversal' THEN a.created_at END)
        WHERE o.tenant_id = tenant AND o.id = p.id RETURNING * INTO p;
        PERFORM payments.record_event('payment.updated', p);
    END CASE;
    PERFORM payments.record_event('adjustment.created', a);
END $$;

COMMENT ON FUNCTION payments.post_adjustment IS
    'Records an adjustment of a payment, refund or payout that has succeeded. Only a dispute and a won dispute take an '
    'amount. For refund_failed, intent_id is the refund or its payment. A won dispute or a failed refund gives back to those '
    'who gave, and so does nothing if that dispute or refund is not in the books.';

GRANT EXECUTE ON FUNCTION payments.post_adjustment(text, uuid, payments.adjustment_kind, text, bigint) TO sekali_run;
