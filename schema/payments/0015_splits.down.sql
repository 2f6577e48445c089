SET LOCAL lock_timeout = '200ms'; -- give up, rather than queue traffic behind this

CREATE OR REPLACE VIEW payments.compatibility AS SELECT 7::bigint AS oldest_version;
ALTER TABLE payments.payments RENAME amount_refunding TO amount_reserved;
ALTER TABLE payments.payments DROP split_account_ids, DROP split_amounts;
ALTER TABLE payments.refunds DROP split_account_ids, DROP split_amounts;

-- If a payment was ever split this fails, since the earlier schema cannot describe its entries.
CREATE UNIQUE INDEX entries_settle_a_source_once ON payments.entries (tenant_id, source_id, account_id) WHERE source <> 'transfer';
