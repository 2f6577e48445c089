-- Migration 82 puts this in the place of orders_by_status. It must be the file's only statement.
CREATE INDEX CONCURRENTLY IF NOT EXISTS orders_by_status_next ON payments.orders (status, tenant_id, id)
