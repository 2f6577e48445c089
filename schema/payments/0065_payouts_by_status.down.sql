DROP INDEX CONCURRENTLY IF EXISTS payments.payouts_by_status_next
