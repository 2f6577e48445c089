-- name: CreateAPIKey :exec
-- Stores the hash of a new key.
INSERT INTO payments.api_keys (hash, tenant_id) VALUES (@hash, @tenant_id);

-- name: FindAPIKey :one
-- Returns the key's tenant. No rows means that the key is unknown or revoked.
SELECT tenant_id FROM payments.api_keys WHERE hash = @hash AND coalesce(revoked_at > now(), true);

-- name: RevokeAPIKeys :exec
-- Ends all of a tenant's keys once the grace period is over. It never lengthens a key's life.
UPDATE payments.api_keys
SET revoked_at = now() + @grace::interval
WHERE tenant_id = @tenant_id AND coalesce(revoked_at > now() + @grace::interval, true);
