DROP INDEX CONCURRENTLY IF EXISTS payments.orders_by_status_next
