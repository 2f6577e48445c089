DROP INDEX CONCURRENTLY IF EXISTS payments.holds_by_status_next
