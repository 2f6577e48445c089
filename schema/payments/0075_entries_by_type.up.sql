-- Migration 82 puts this in the place of entries_by_type. It must be the file's only statement.
CREATE INDEX CONCURRENTLY IF NOT EXISTS entries_by_type_next ON payments.entries (tenant_id, account_id, source, number) WHERE source <> 'transfer'
