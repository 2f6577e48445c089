-- Migration 82 puts this in the place of holds_by_from_account. It must be the file's only statement.
CREATE INDEX CONCURRENTLY IF NOT EXISTS holds_by_from_account_next ON payments.holds (from_account_id, tenant_id, id)
