DROP FUNCTION idempotency.pin_shard;
