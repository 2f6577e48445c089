SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this

DROP TYPE idempotency.claim_result;
ALTER TABLE idempotency.keys DROP CONSTRAINT keys_must_call_finish_in_the_transaction_that_claims;
ALTER TABLE idempotency.keys DROP unanswered;
