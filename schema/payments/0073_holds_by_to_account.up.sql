-- Migration 82 puts this in the place of holds_by_to_account. It must be the file's only statement.
CREATE INDEX CONCURRENTLY IF NOT EXISTS holds_by_to_account_next ON payments.holds (to_account_id, tenant_id, id)
