DROP INDEX CONCURRENTLY IF EXISTS payments.refunds_by_status_next
