-- Migration 82 puts this in the place of holds_by_status. It must be the file's only statement.
CREATE INDEX CONCURRENTLY IF NOT EXISTS holds_by_status_next ON payments.holds (status, tenant_id, id)
