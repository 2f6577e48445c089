DROP INDEX CONCURRENTLY IF EXISTS payments.payments_by_account_next
