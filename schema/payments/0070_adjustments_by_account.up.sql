-- Migration 82 puts this in the place of adjustments_by_account. It must be the file's only statement.
CREATE INDEX CONCURRENTLY IF NOT EXISTS adjustments_by_account_next ON payments.adjustments (account_id, tenant_id, id)
