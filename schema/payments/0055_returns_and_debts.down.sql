SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this

-- The earlier release would post a refund from the wrong account, and its audit would find the others at fault.
DO $$ BEGIN
    IF EXISTS (SELECT FROM payments.payments WHERE liable_account_id IS NOT NULL) OR EXISTS (SELECT FROM payments.accounts WHERE frozen) THEN
        RAISE 'the earlier release cannot keep a payment''s liable account, or an account frozen';
    END IF;
END $$;

DROP TABLE payments.skewed_rows;
DELETE FROM payments.api_keys WHERE scope <> 'full'; -- or they would come back with every right
ALTER TABLE payments.api_keys DROP name, DROP scope;
ALTER TABLE payments.accounts DROP frozen, DROP rules_changed_after, DROP original_name;
ALTER TABLE payments.payments DROP liable_account_id;
ALTER TABLE payments.refunds DROP liable_account_id, DROP liable_amount;
ALTER TABLE payments.adjustments DROP liable_account_id, DROP liable_amount;
ALTER TABLE payments.reconciliations DROP has_skipped;
COMMENT ON COLUMN payments.payments.payment_method IS 'The provider''s token. It is erased once the payment is final.';
DROP TYPE payments.posting, payments.account_state;
ALTER TYPE payments.settlement DROP ATTRIBUTE succeeded_at;

-- Migrating up again works all of these out from the entries.
ALTER TABLE payments.payments DROP succeeded_at, DROP returned_at;
ALTER TABLE payments.refunds DROP succeeded_at, DROP returned_at;
ALTER TABLE payments.payouts DROP succeeded_at, DROP returned_at;
ALTER TABLE payments.accounts DROP owed;
