-- Migration 82 puts this in the place of payments_by_account. It must be the file's only statement.
CREATE INDEX CONCURRENTLY IF NOT EXISTS payments_by_account_next ON payments.payments (account_id, tenant_id, id)
