SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this

DROP TABLE payments.skewed_rows;
ALTER TABLE payments.reconciliations DROP has_skipped;
COMMENT ON COLUMN payments.payments.payment_method IS 'The provider''s token. It is erased once the payment is final.';
DROP TYPE payments.posting, payments.account_state;
ALTER TYPE payments.settlement DROP ATTRIBUTE succeeded_at;

-- Migrating up again works all of these out from the entries.
ALTER TABLE payments.payments DROP succeeded_at, DROP returned_at;
ALTER TABLE payments.refunds DROP succeeded_at, DROP returned_at;
ALTER TABLE payments.payouts DROP succeeded_at, DROP returned_at;
ALTER TABLE payments.accounts DROP owed;
