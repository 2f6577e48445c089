DROP INDEX CONCURRENTLY IF EXISTS payments.events_by_type_next
