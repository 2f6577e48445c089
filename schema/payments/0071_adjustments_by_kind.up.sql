-- Migration 82 puts this in the place of adjustments_by_kind. It must be the file's only statement.
CREATE INDEX CONCURRENTLY IF NOT EXISTS adjustments_by_kind_next ON payments.adjustments (kind, tenant_id, id)
