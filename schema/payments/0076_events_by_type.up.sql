-- Migration 82 puts this in the place of events_by_type. It must be the file's only statement.
CREATE INDEX CONCURRENTLY IF NOT EXISTS events_by_type_next ON payments.events (type, tenant_id, id)
