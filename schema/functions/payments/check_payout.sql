CREATE OR REPLACE FUNCTION payments.check_payout(o payments.payouts) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    holder payments.payouts;
BEGIN
    PERFORM payments.check_id_is_new(o.tenant_id, o.id), payments.lock_reference(o.tenant_id, 'payout', o.reference);
    IF o.reference IS NOT NULL THEN
        SELECT * INTO holder FROM payments.payouts h WHERE h.tenant_id = o.tenant_id AND h.reference = o.reference AND h.status <> 'failed';
    END IF;
    IF holder.id IS NULL THEN
        RETURN payments.check_account(o.tenant_id, o.account_id, o.currency);
    END IF;
    -- The holder's number may have been erased. The first part of a payout's digest is a hash of its destination.
    RETURN payments.refuse_duplicate_intent('payout', holder.id, holder.returned_at, matches =>
        (holder.account_id, holder.amount, holder.currency, split_part(holder.digest, '.', 1)) = (o.account_id, o.amount, o.currency, split_part(o.digest, '.', 1)));
END $$;

COMMENT ON FUNCTION payments.check_payout IS
    'Locks a new payout''s reference, and returns its refusal if that or its account shows one.';
