-- Migration 82 puts this in the place of payments_by_status. It must be the file's only statement.
CREATE INDEX CONCURRENTLY IF NOT EXISTS payments_by_status_next ON payments.payments (status, tenant_id, id)
