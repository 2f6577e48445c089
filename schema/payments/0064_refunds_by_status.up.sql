-- Migration 82 puts this in the place of refunds_by_status. It must be the file's only statement.
CREATE INDEX CONCURRENTLY IF NOT EXISTS refunds_by_status_next ON payments.refunds (status, tenant_id, id)
