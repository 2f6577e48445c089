LOCK payments.payments, payments.refunds, payments.discrepancies IN SHARE UPDATE EXCLUSIVE MODE; -- outwait autovacuum, blocking no traffic

-- Requests take payments and refunds in either order, so locking one and then the other would deadlock with them.
-- A request that writes takes its key first, so this waits for those that have begun and holds the rest back.
DO $$ BEGIN
    IF EXISTS ( -- the other track may be absent, or have another owner
        SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE nspname = 'idempotency' AND relname = 'keys' AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'UPDATE')
    ) THEN
        LOCK idempotency.keys IN SHARE UPDATE EXCLUSIVE MODE;
        SET LOCAL lock_timeout = '300ms';
        LOCK idempotency.keys IN EXCLUSIVE MODE;
    END IF;
END $$;

SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this
LOCK payments.intents; -- the view and then its tables, as its readers do

ALTER TABLE payments.payments ADD digest text NOT NULL DEFAULT '';
ALTER TABLE payments.refunds ADD digest text NOT NULL DEFAULT '', ADD asked_for_all boolean;
ALTER TABLE payments.discrepancies ADD digest text NOT NULL DEFAULT '';

CREATE OR REPLACE VIEW payments.intents WITH (security_invoker) AS
SELECT 'payment'::payments.source AS source, tenant_id, id, amount, currency, status, reason, key_hash,
       provider, provider_reference, provider_id, check_at, created_at, key_sequence, digest
FROM payments.payments
UNION ALL
SELECT 'refund', tenant_id, id, amount, currency, status, reason, key_hash,
       provider, provider_reference, provider_id, check_at, created_at, key_sequence, digest
FROM payments.refunds;

COMMENT ON COLUMN payments.payments.digest IS 'A keyed hash of what the client asked for, which the provider stores too. Empty if none was sent.';
COMMENT ON COLUMN payments.refunds.asked_for_all IS 'Whether the request named no amount, and so asked for all that was left. NULL if that was not recorded.';
COMMENT ON COLUMN payments.discrepancies.digest IS 'The digest in the provider''s record, if it has one.';

COMMENT ON COLUMN payments.payments.key_sequence IS 'Its number among the payments that have used that key. It skips a number whose reference the provider has for a lost payment.';
COMMENT ON COLUMN payments.payments.message IS 'The provider''s explanation of the reason.';
COMMENT ON COLUMN payments.payments.check_at IS 'When to ask the provider again: while it is pending, and after it failed without a decline from the provider.';
COMMENT ON TABLE payments.attempts IS 'One attempt to send a payment or refund. The row commits before the call.';
COMMENT ON COLUMN payments.attempts.outcome IS 'Unknown until the attempt reports. It stays unknown if its server died.';
COMMENT ON COLUMN payments.discrepancies.tenant_id IS 'Empty when no payment or refund in the books has the reference.';
COMMENT ON COLUMN payments.discrepancies.amount IS 'The amount that the provider reports.';
