DO $$
DECLARE
    name text := min(indexrelid::regclass::text) FROM pg_index JOIN pg_class c ON c.oid = indexrelid
        WHERE c.relnamespace = 'payments'::regnamespace AND NOT indisvalid AND c.relname !~ '_cc(new|old)\d*$'; -- those are REINDEX's
BEGIN
    IF name IS NOT NULL THEN
        RAISE 'an earlier migration did not finish its index. Run `DROP INDEX CONCURRENTLY IF EXISTS %` and `sekali migrate force payments 56`', name;
    END IF;
END $$;

-- This outwaits autovacuum, and blocks no traffic.
LOCK payments.payments, payments.refunds, payments.payouts, payments.adjustments, payments.holds, payments.orders, payments.accounts, payments.transfers,
    payments.entries, payments.transactions, payments.events, payments.discrepancies, payments.api_keys IN SHARE UPDATE EXCLUSIVE MODE;

-- Requests take these tables in several orders, so locking one after another would deadlock with them.
-- A request that writes takes its key first, so this waits for those that have begun and holds the rest back.
DO $$ BEGIN
    IF EXISTS ( -- the other track may be absent, or have another owner
        SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE nspname = 'idempotency' AND relname = 'keys' AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'UPDATE')
    ) THEN
        LOCK idempotency.keys IN SHARE UPDATE EXCLUSIVE MODE;
        SET LOCAL lock_timeout = '300ms';
        LOCK idempotency.keys IN EXCLUSIVE MODE;
    END IF;
END $$;

SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this
LOCK payments.payments, payments.refunds, payments.payouts, payments.adjustments, payments.holds, payments.orders, payments.accounts, payments.transfers,
    payments.entries, payments.transactions, payments.events, payments.discrepancies, payments.api_keys;

-- skewed_rows takes the place of these.
DROP INDEX payments.accounts_skewed;
DROP INDEX payments.transfers_skewed;
DROP INDEX payments.entries_skewed;
DROP INDEX payments.transactions_skewed;
DROP INDEX payments.holds_skewed;
DROP INDEX payments.orders_skewed;
DROP INDEX payments.payments_skewed;
DROP INDEX payments.refunds_skewed;
DROP INDEX payments.payouts_skewed;
DROP INDEX payments.adjustments_skewed;
DROP INDEX payments.events_skewed;

-- The new indexes serve what these did, or their tables are small enough to scan.
DROP INDEX payments.payments_by_reference;
DROP INDEX payments.refunds_by_reference;
DROP INDEX payments.payouts_by_reference;
DROP INDEX payments.payments_unsettled;
DROP INDEX payments.refunds_unsettled;
DROP INDEX payments.payouts_unsettled;
DROP INDEX payments.events_of_transfers;
DROP INDEX payments.api_keys_by_tenant;
DROP INDEX payments.discrepancies_open;

DROP INDEX payments.payments_by_status;
DROP INDEX payments.refunds_by_status;
DROP INDEX payments.payouts_by_status;
DROP INDEX payments.orders_by_status;
DROP INDEX payments.holds_by_status;
DROP INDEX payments.payments_by_account;
DROP INDEX payments.payouts_by_account;
DROP INDEX payments.adjustments_by_account;
DROP INDEX payments.adjustments_by_kind;
DROP INDEX payments.holds_by_from_account;
DROP INDEX payments.holds_by_to_account;
DROP INDEX payments.refunds_of_payment;
DROP INDEX payments.entries_by_type;
DROP INDEX payments.events_by_type;
DROP INDEX payments.transactions_that_reverse;
DROP INDEX payments.payments_use_a_reference_once;
DROP INDEX payments.refunds_use_a_reference_once;
DROP INDEX payments.payouts_use_a_reference_once;
ALTER INDEX payments.payments_by_status_next RENAME TO payments_by_status;
ALTER INDEX payments.refunds_by_status_next RENAME TO refunds_by_status;
ALTER INDEX payments.payouts_by_status_next RENAME TO payouts_by_status;
ALTER INDEX payments.orders_by_status_next RENAME TO orders_by_status;
ALTER INDEX payments.holds_by_status_next RENAME TO holds_by_status;
ALTER INDEX payments.payments_by_account_next RENAME TO payments_by_account;
ALTER INDEX payments.payouts_by_account_next RENAME TO payouts_by_account;
ALTER INDEX payments.adjustments_by_account_next RENAME TO adjustments_by_account;
ALTER INDEX payments.adjustments_by_kind_next RENAME TO adjustments_by_kind;
ALTER INDEX payments.holds_by_from_account_next RENAME TO holds_by_from_account;
ALTER INDEX payments.holds_by_to_account_next RENAME TO holds_by_to_account;
ALTER INDEX payments.refunds_of_payment_next RENAME TO refunds_of_payment;
ALTER INDEX payments.entries_by_type_next RENAME TO entries_by_type;
ALTER INDEX payments.events_by_type_next RENAME TO events_by_type;
ALTER INDEX payments.transactions_that_reverse_next RENAME TO transactions_that_reverse;
ALTER INDEX payments.payments_use_a_reference_once_next RENAME TO payments_use_a_reference_once;
ALTER INDEX payments.refunds_use_a_reference_once_next RENAME TO refunds_use_a_reference_once;
ALTER INDEX payments.payouts_use_a_reference_once_next RENAME TO payouts_use_a_reference_once;

-- account_state has taken its place.
DROP TYPE IF EXISTS payments.locked_account;
