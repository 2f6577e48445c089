-- For a list by the time of success. It must be the file's only statement.
CREATE INDEX CONCURRENTLY IF NOT EXISTS refunds_by_success ON payments.refunds (tenant_id, succeeded_at, id) WHERE succeeded_at IS NOT NULL
