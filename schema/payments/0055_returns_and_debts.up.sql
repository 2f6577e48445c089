LOCK payments.payments, payments.refunds, payments.payouts, payments.adjustments, payments.accounts IN SHARE UPDATE EXCLUSIVE MODE; -- outwait autovacuum, blocking no traffic

CREATE TABLE payments.skewed_rows (
    tenant_id  text COLLATE "C" NOT NULL,
    resource   text COLLATE "C" NOT NULL,
    id         uuid NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, resource, id, created_at)
);

-- On Citus the new table is sharded as the others are. The functions check a currency on the tenant's worker, so every worker needs those.
DO $$ BEGIN
    IF to_regclass('pg_dist_partition') IS NOT NULL THEN
        PERFORM create_distributed_table('payments.skewed_rows', 'tenant_id', colocate_with => 'payments.accounts')
        FROM pg_dist_partition WHERE logicalrelid = 'payments.accounts'::regclass AND partmethod = 'h';
        PERFORM create_reference_table('payments.currencies')
        FROM pg_dist_partition WHERE logicalrelid = 'payments.accounts'::regclass
            AND NOT EXISTS (SELECT FROM pg_dist_partition WHERE logicalrelid = 'payments.currencies'::regclass AND repmodel = 't');
    END IF;
END $$;

-- Requests take these tables in several orders, so locking one after another would deadlock with them.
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
LOCK payments.payments, payments.refunds, payments.payouts, payments.adjustments, payments.accounts, payments.reconciliations, payments.api_keys;

ALTER TABLE payments.payments ADD succeeded_at timestamptz, ADD returned_at timestamptz, ADD liable_account_id uuid;
ALTER TABLE payments.refunds ADD succeeded_at timestamptz, ADD returned_at timestamptz, ADD liable_account_id uuid, ADD liable_amount bigint NOT NULL DEFAULT 0;
ALTER TABLE payments.payouts ADD succeeded_at timestamptz, ADD returned_at timestamptz;
ALTER TABLE payments.adjustments ADD liable_account_id uuid, ADD liable_amount bigint NOT NULL DEFAULT 0;
ALTER TABLE payments.accounts
    ADD owed bigint NOT NULL DEFAULT 0, ADD frozen boolean NOT NULL DEFAULT false, ADD original_name text,
    ADD allow_negative_changed_after bigint, ADD frozen_changed_after bigint;
ALTER TABLE payments.api_keys
    ADD name text NOT NULL DEFAULT 'default',
    ADD scope text NOT NULL DEFAULT 'full', ADD CONSTRAINT api_keys_have_a_known_scope CHECK (scope IN ('read', 'checkout', 'full'));
ALTER TABLE payments.reconciliations ADD has_skipped boolean NOT NULL DEFAULT false;

COMMENT ON COLUMN payments.payments.succeeded_at IS 'When Sekali recorded its success.';
COMMENT ON COLUMN payments.payments.returned_at IS 'When the provider undid it for good. A dispute can still be won, and so does not count.';
COMMENT ON COLUMN payments.accounts.owed IS 'What the shortfall account has paid for it and not had back. Together, the accounts owe what that account lacks.';
COMMENT ON COLUMN payments.accounts.frozen IS 'Whether requests are kept from taking its money. check_movement enforces it.';
COMMENT ON COLUMN payments.accounts.allow_negative_changed_after IS 'Its entry_count when allow_negative last changed. The audit holds only later entries to that rule.';
COMMENT ON COLUMN payments.accounts.frozen_changed_after IS 'The same for frozen.';
COMMENT ON COLUMN payments.accounts.original_name IS 'The name that it was opened with, if it has been renamed. Digests use that one.';
COMMENT ON COLUMN payments.payments.liable_account_id IS 'Gives what account_id no longer has when money goes back. It has no foreign key, since check_payment checks it and no account is deleted.';
COMMENT ON COLUMN payments.refunds.liable_amount IS 'How much of the part of the payment''s own account was the liable account''s instead.';
COMMENT ON COLUMN payments.adjustments.liable_amount IS 'How much of the part of account_id was the liable account''s instead.';
COMMENT ON COLUMN payments.api_keys.name IS 'What the operator calls it. A rotation keeps the name and the scope.';
COMMENT ON COLUMN payments.reconciliations.has_skipped IS 'Whether the unfinished round has skipped a record, and so must not advance read_until.';
COMMENT ON COLUMN payments.payments.payment_method IS 'The provider''s token, which is erased once the payment is final. Only the name shopeepay is kept.';

DO $$ BEGIN ALTER TYPE payments.settlement ADD ATTRIBUTE succeeded_at timestamptz; END $$; -- sqlc cannot read this statement by itself

-- What move_money keeps of each account that it has locked.
CREATE TYPE payments.account_state AS (
    tenant_id text, id uuid, currency text, allow_negative boolean, clearing boolean, frozen boolean,
    balance bigint, reserved bigint, incoming bigint, owed bigint, entry_count bigint, last_entry_at timestamptz
);

-- An entry that move_money has decided on, and has yet to write.
CREATE TYPE payments.posting AS (
    tenant_id text, account_id uuid, number bigint, amount bigint, balance bigint, source payments.source, source_id uuid, created_at timestamptz
);
