DROP INDEX CONCURRENTLY IF EXISTS payments.payouts_by_account_next
