DROP INDEX CONCURRENTLY IF EXISTS payments.accounts_that_owe
