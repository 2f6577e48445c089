CREATE OR REPLACE FUNCTION idempotency.configure(scope text, timeout_ms bigint, lock_wait_ms bigint) RETURNS boolean LANGUAGE sql AS $$
    SELECT num_nonnulls(
        set_config('statement_timeout', timeout_ms::text, true),
        set_config('idle_in_transaction_session_timeout', timeout_ms::text, true),
        CASE WHEN current_setting('synchronous_commit') = 'off' THEN set_config('synchronous_commit', 'on', true) END,
        CASE WHEN current_setting('citus.version', true) IS NULL THEN set_config('lock_timeout', lock_wait_ms::text, true)
             ELSE idempotency.begin_on_citus(scope, timeout_ms / 2, lock_wait_ms) END
    ) > 0
$$;

COMMENT ON FUNCTION idempotency.configure IS
    'Starts each of the engine''s transactions, and returns true. It bounds each later statement, each wait for a lock, and the time '
    'that a frozen client can keep its locks. It makes the commit durable if the database has switched that off. Nothing outlives '
    'the transaction, so it is safe behind a pooler.';
