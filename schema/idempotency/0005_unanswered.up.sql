LOCK idempotency.keys IN SHARE UPDATE EXCLUSIVE MODE; -- outwait autovacuum, blocking no traffic
SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this

ALTER TABLE idempotency.keys ADD unanswered text COLLATE "C";
-- The name is the error that a caller sees.
ALTER TABLE idempotency.keys ADD CONSTRAINT keys_must_call_finish_in_the_transaction_that_claims
    FOREIGN KEY (tenant_id, key, unanswered) REFERENCES idempotency.keys (tenant_id, key, endpoint)
    ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED NOT VALID;

COMMENT ON COLUMN idempotency.keys.unanswered IS 'The empty string from claim until finish, and so NULL in every committed row.';
COMMENT ON CONSTRAINT keys_must_call_finish_in_the_transaction_that_claims ON idempotency.keys IS
    'Fails the COMMIT of a transaction that has won a key and stored no answer. Otherwise that key would be in flight for ever. '
    'Until finish, the row refers to its own key under an empty endpoint, and claim never makes such a row.';

CREATE TYPE idempotency.claim_result AS (
    verdict text, status integer, body text, content_type text, location text, headers text, bytes bytea, request_id text, expires_at timestamptz
);

COMMENT ON TYPE idempotency.claim_result IS 'What claim returns. All but the verdict are NULL unless that is replay.';
