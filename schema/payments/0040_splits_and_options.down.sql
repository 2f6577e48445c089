SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this

CREATE OR REPLACE VIEW payments.compatibility AS SELECT 7::bigint AS oldest_version;
ALTER TABLE payments.payments RENAME amount_refunding TO amount_reserved;

DO $$ BEGIN
    IF current_setting('sekali.removing_track', true) = 'on' THEN
        RETURN; -- the tables are about to be dropped
    ELSIF EXISTS (SELECT 1 FROM payments.payments WHERE split_amounts <> '{}' AND status <> 'failed') THEN
        RAISE 'a payment was split, which the earlier schema cannot describe';
    END IF;
    CREATE UNIQUE INDEX entries_settle_a_source_once ON payments.entries (tenant_id, source_id, account_id) WHERE source <> 'transfer';
END $$;

ALTER TABLE payments.payments DROP split_account_ids, DROP split_amounts;
ALTER TABLE payments.refunds DROP split_account_ids, DROP split_amounts;
ALTER TABLE payments.payments DROP customer, DROP off_session, DROP cancel_requested;
ALTER TABLE payments.attempts DROP provider_account, DROP rate_limited;

COMMENT ON COLUMN payments.payments.deadline IS 'When to cancel it at the provider, while it is pending.';

DROP INDEX payments.transactions_skewed;
DROP INDEX payments.holds_skewed;
DROP INDEX payments.holds_by_status;
DROP INDEX payments.holds_by_from_account;
DROP INDEX payments.holds_by_to_account;
DROP INDEX payments.holds_by_transaction;
