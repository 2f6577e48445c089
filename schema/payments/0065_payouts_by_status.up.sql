-- Migration 82 puts this in the place of payouts_by_status. It must be the file's only statement.
CREATE INDEX CONCURRENTLY IF NOT EXISTS payouts_by_status_next ON payments.payouts (status, tenant_id, id)
