-- Migration 82 puts this in the place of payouts_by_account. It must be the file's only statement.
CREATE INDEX CONCURRENTLY IF NOT EXISTS payouts_by_account_next ON payments.payouts (account_id, tenant_id, id)
