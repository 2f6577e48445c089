LOCK idempotency.keys IN SHARE UPDATE EXCLUSIVE MODE; -- outwait autovacuum, blocking no traffic
SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this

CREATE TABLE idempotency.nothing (
    tenant_id  text COLLATE "C" NOT NULL,
    unanswered boolean NOT NULL,
    CONSTRAINT nothing_pkey PRIMARY KEY (tenant_id, unanswered),
    CONSTRAINT nothing_has_no_rows CHECK (false)
);

DO $$ BEGIN
    IF to_regclass('pg_dist_partition') IS NOT NULL THEN
        PERFORM create_distributed_table('idempotency.nothing', 'tenant_id', colocate_with => 'idempotency.keys')
        FROM pg_dist_partition WHERE logicalrelid = 'idempotency.keys'::regclass AND partmethod = 'h';
    END IF;
END $$;

ALTER TABLE idempotency.keys ADD unanswered boolean;
-- The name is the error that a caller sees.
ALTER TABLE idempotency.keys ADD CONSTRAINT keys_must_call_finish_in_the_transaction_that_claims
    FOREIGN KEY (tenant_id, unanswered) REFERENCES idempotency.nothing DEFERRABLE INITIALLY DEFERRED NOT VALID;

COMMENT ON TABLE idempotency.nothing IS 'Can have no rows, so a key that still refers to it cannot be committed.';
COMMENT ON COLUMN idempotency.keys.unanswered IS 'True from claim until finish, and so NULL in every committed row.';
COMMENT ON CONSTRAINT keys_must_call_finish_in_the_transaction_that_claims ON idempotency.keys IS
    'Fails the COMMIT of a transaction that has won a key and stored no answer. Otherwise that key would be in flight for ever.';

CREATE TYPE idempotency.claim_result AS (
    verdict text, status integer, body text, content_type text, location text, headers text, bytes bytea, request_id text, expires_at timestamptz
);

COMMENT ON TYPE idempotency.claim_result IS 'What claim returns. All but the verdict are NULL unless that is replay.';
