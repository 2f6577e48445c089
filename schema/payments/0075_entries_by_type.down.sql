DROP INDEX CONCURRENTLY IF EXISTS payments.entries_by_type_next
