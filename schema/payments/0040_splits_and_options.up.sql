LOCK payments.payments, payments.refunds, payments.entries, payments.attempts IN SHARE UPDATE EXCLUSIVE MODE; -- outwait autovacuum, blocking no traffic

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
LOCK payments.payments, payments.refunds, payments.entries, payments.attempts;

-- An earlier release would settle or refund a split payment as if it had one account. The new name of
-- amount_reserved makes all of its statements on payments fail, even if it is already running.
CREATE OR REPLACE VIEW payments.compatibility AS SELECT 40::bigint AS oldest_version;
ALTER TABLE payments.payments RENAME amount_reserved TO amount_refunding;

ALTER TABLE payments.payments ADD split_account_ids uuid[] NOT NULL DEFAULT '{}', ADD split_amounts bigint[] NOT NULL DEFAULT '{}';
ALTER TABLE payments.refunds ADD split_account_ids uuid[] NOT NULL DEFAULT '{}', ADD split_amounts bigint[] NOT NULL DEFAULT '{}';

-- A split payment has a pair of entries for each part, so it meets the clearing account more than once.
DROP INDEX payments.entries_settle_a_source_once;

ALTER TABLE payments.payments
    ADD customer text NOT NULL DEFAULT '',
    ADD off_session boolean NOT NULL DEFAULT false,
    ADD cancel_requested boolean NOT NULL DEFAULT false;
ALTER TABLE payments.attempts
    ADD provider_account text NOT NULL DEFAULT '',
    ADD rate_limited boolean NOT NULL DEFAULT false;

COMMENT ON COLUMN payments.payments.account_id IS 'The account that it credits with what its splits leave.';
COMMENT ON COLUMN payments.payments.split_account_ids IS 'The accounts that get parts of the amount.';
COMMENT ON COLUMN payments.payments.split_amounts IS 'Those parts, in the same order.';
COMMENT ON COLUMN payments.refunds.split_account_ids IS 'The accounts that give back parts of the amount. The rest comes from its payment''s account.';
COMMENT ON TABLE payments.entries IS 'One line of a statement. Entries come in pairs that sum to zero: one pair for a transfer, and one for each part of a payment or refund. Append-only.';
COMMENT ON COLUMN payments.payments.customer IS 'The provider''s name for the owner of a saved payment method.';
COMMENT ON COLUMN payments.payments.off_session IS 'Whether the payer is not there to confirm it.';
COMMENT ON COLUMN payments.payments.cancel_requested IS 'Whether its tenant has asked to cancel it.';
COMMENT ON COLUMN payments.payments.deadline IS 'When to cancel it at the provider if it is still pending. It begins as the request''s expires_at.';
COMMENT ON COLUMN payments.attempts.provider_account IS 'The mode and a hash of the API key in use. The first attempt''s is the intent''s. Empty if it was not recorded.';
COMMENT ON COLUMN payments.attempts.rate_limited IS 'Whether a rate limit kept it from doing anything. Such an attempt does not count towards giving up.';

-- For the lists of the tables that no earlier release has written to.
CREATE INDEX transactions_skewed ON payments.transactions (tenant_id, id NULLS FIRST, created_at) WHERE payments.is_skewed(id, created_at);
CREATE INDEX holds_skewed ON payments.holds (tenant_id, id NULLS FIRST, created_at) WHERE payments.is_skewed(id, created_at);
CREATE INDEX holds_by_status ON payments.holds (tenant_id, status, id NULLS FIRST) WHERE status IS NOT NULL AND created_at IS NOT NULL;
CREATE INDEX holds_by_from_account ON payments.holds (tenant_id, from_account_id, id NULLS FIRST) WHERE from_account_id IS NOT NULL;
CREATE INDEX holds_by_to_account ON payments.holds (tenant_id, to_account_id, id NULLS FIRST) WHERE to_account_id IS NOT NULL;
CREATE INDEX holds_by_transaction ON payments.holds (tenant_id, transaction_id, id NULLS FIRST) WHERE transaction_id IS NOT NULL;
