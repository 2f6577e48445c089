COMMENT ON CONSTRAINT keys_pkey ON idempotency.keys IS
    'Is where a duplicate waits: its INSERT in claim blocks on the first attempt''s row until that commits or rolls back.';
COMMENT ON CONSTRAINT keys_expire_once_finished ON idempotency.keys IS 'A key gets its answer and its expiry together, so one that is unfinished is never swept.';
COMMENT ON CONSTRAINT keys_lease_unfinished_intents ON idempotency.keys IS 'Only a key whose effect is outside the database, and has not settled, has a lease.';
COMMENT ON INDEX idempotency.keys_by_expiry IS 'Finds the expired keys to sweep. The console also searches it for the key of a resource or a request id.';
COMMENT ON INDEX idempotency.keys_by_lease IS 'Finds the leases that have run out, for recovery.';
COMMENT ON INDEX idempotency.keys_by_intent IS 'Leads from a provider''s notification to the key that it settles.';
