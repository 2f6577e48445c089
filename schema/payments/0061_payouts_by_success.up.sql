-- For a list by the time of success. It must be the file's only statement.
CREATE INDEX CONCURRENTLY IF NOT EXISTS payouts_by_success ON payments.payouts (tenant_id, succeeded_at, id) WHERE succeeded_at IS NOT NULL
