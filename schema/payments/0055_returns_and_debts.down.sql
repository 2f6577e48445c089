SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this

-- The earlier release would take money from the wrong accounts, give a renamed account other digests, and fail its audit.
DO $$ BEGIN
    IF (SELECT count(liable_account_id) FROM payments.payments) > 0
        OR (SELECT count(*) FROM payments.accounts WHERE frozen OR original_name IS NOT NULL OR allow_negative_changed_after IS NOT NULL) > 0 THEN
        RAISE 'the earlier release cannot keep a payment''s liable account, or an account that is frozen, has been renamed or has changed allow_negative';
    END IF;
END $$;

DROP TABLE payments.skewed_rows;
DELETE FROM payments.api_keys WHERE scope <> 'full'; -- or they would come back with every right
ALTER TABLE payments.api_keys DROP name, DROP scope;
ALTER TABLE payments.accounts DROP frozen, DROP allow_negative_changed_after, DROP frozen_changed_after, DROP original_name;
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
