-- Migration 82 puts this in the place of refunds_use_a_reference_once. It must be the file's only statement.
CREATE UNIQUE INDEX CONCURRENTLY IF NOT EXISTS refunds_use_a_reference_once_next ON payments.refunds (tenant_id, reference, (CASE WHEN status = 'failed' THEN id END)) NULLS NOT DISTINCT
    WHERE reference IS NOT NULL
