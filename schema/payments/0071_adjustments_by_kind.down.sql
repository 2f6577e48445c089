DROP INDEX CONCURRENTLY IF EXISTS payments.adjustments_by_kind_next
