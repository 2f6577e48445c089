DROP INDEX CONCURRENTLY IF EXISTS payments.refunds_by_success
