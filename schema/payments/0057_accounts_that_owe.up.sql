-- For sharing a payment to the shortfall account among those that owe it. It must be the file's only statement.
CREATE INDEX CONCURRENTLY IF NOT EXISTS accounts_that_owe ON payments.accounts (tenant_id, currency) WHERE owed > 0
