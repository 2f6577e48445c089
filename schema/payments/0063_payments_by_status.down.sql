DROP INDEX CONCURRENTLY IF EXISTS payments.payments_by_status_next
