CREATE OR REPLACE FUNCTION payments.record_provider_refund(tenant text, payment_id uuid, provider_id text, amount bigint)
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    p payments.payments;
    a payments.adjustments; -- its money moves as a dispute's does
    r payments.refunds;
BEGIN
    IF (provider_id <> '' AND amount BETWEEN 1 AND 1000000000000000) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a refund needs a provider_id, and 1 to 10^15 minor units';
    END IF;
    SELECT * INTO STRICT p FROM payments.payments o WHERE o.tenant_id = tenant AND o.id = payment_id AND o.status = 'succeeded' FOR NO KEY UPDATE;
    SELECT tenant, payments.new_id(), p.account_id, -amount, p.currency, provider_id INTO a.tenant_id, a.id, a.account_id, a.amount, a.currency, a.provider_id;
    IF EXISTS (SELECT FROM payments.refunds o WHERE o.tenant_id = tenant AND o.payment_id = p.id AND o.provider_id = a.provider_id) THEN
        RETURN;
    END IF;

    SELECT * INTO a.split_account_ids, a.split_amounts FROM payments.default_splits(p, amount);
    SELECT p.liable_account_id, share.amount INTO a.liable_account_id, a.liable_amount FROM payments.liable_share(p, -a.amount, a.split_account_ids, a.split_amounts) AS share;
    a := payments.post_with_shortfall('refund', a);
    INSERT INTO payments.refunds (
        tenant_id, id, payment_id, amount, currency, split_account_ids, split_amounts, shortfall_account_ids, shortfall_amounts,
        liable_account_id, liable_amount, made_at_provider, status, succeeded_at, key_hash, key_sequence, provider, provider_reference, provider_id
    ) VALUES (
        tenant, a.id, p.id, -a.amount, p.currency, a.split_account_ids, a.split_amounts, a.shortfall_account_ids, a.shortfall_amounts,
        a.liable_account_id, a.liable_amount, true, 'succeeded', clock_timestamp(), uuid_send(a.id), 0, p.provider, a.provider_id, a.provider_id
    ) RETURNING * INTO r;
    UPDATE payments.payments o
    SET amount_refunded = o.amount_refunded + r.amount, amount_refunded_at_provider = o.amount_refunded_at_provider + r.amount
    WHERE o.tenant_id = tenant AND o.id = p.id RETURNING * INTO p;
    PERFORM payments.record_events('{payment.updated,refund.created,refund.succeeded}', ARRAY[to_jsonb(p), to_jsonb(r), to_jsonb(r)]);
END $$;

COMMENT ON FUNCTION payments.record_provider_refund IS
    'Records a refund that was made in the provider''s dashboard, of a payment that has succeeded.';

GRANT EXECUTE ON FUNCTION payments.record_provider_refund(text, uuid, text, bigint) TO sekali_run;
