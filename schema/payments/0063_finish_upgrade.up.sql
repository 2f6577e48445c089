DO $$
DECLARE
    name text := min(indexrelid::regclass::text) FROM pg_index JOIN pg_class c ON c.oid = indexrelid
        WHERE c.relnamespace = 'payments'::regnamespace AND NOT indisvalid AND c.relname !~ '_cc(new|old)\d*$'; -- those are REINDEX's
BEGIN
    IF name IS NOT NULL THEN
        RAISE 'an earlier migration did not finish its index. Run `DROP INDEX CONCURRENTLY IF EXISTS %` and `sekali migrate force payments 56`', name;
    END IF;
END $$;

-- account_state has taken its place.
DROP TYPE IF EXISTS payments.locked_account;
