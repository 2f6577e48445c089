-- Migration 82 puts this in the place of transactions_that_reverse. It must be the file's only statement.
CREATE INDEX CONCURRENTLY IF NOT EXISTS transactions_that_reverse_next ON payments.transactions (tenant_id, id) WHERE is_reversal
