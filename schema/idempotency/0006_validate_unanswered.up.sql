-- It reads every key, and blocks no traffic.
ALTER TABLE idempotency.keys VALIDATE CONSTRAINT keys_must_call_finish_in_the_transaction_that_claims
