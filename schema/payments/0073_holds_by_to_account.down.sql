DROP INDEX CONCURRENTLY IF EXISTS payments.holds_by_to_account_next
