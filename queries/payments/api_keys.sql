-- name: AddAPIKey :exec
-- Stores the hash of a new key.
INSERT INTO payments.api_keys (hash, tenant_id, name, scope) VALUES (@hash, @tenant_id, @name, @scope);

-- name: FindAPIKeys :many
-- Returns each key's tenant and scope. A missing key is unknown or revoked.
SELECT hash, tenant_id, scope FROM payments.api_keys WHERE hash = ANY (@hashes::bytea[]) AND coalesce(revoked_at > now(), true);

-- name: ListAPIKeys :many
-- Returns a tenant's keys that work now, oldest first.
SELECT name, scope, created_at, revoked_at FROM payments.api_keys
WHERE tenant_id = @tenant_id AND coalesce(revoked_at > now(), true) ORDER BY created_at, name;

-- name: RevokeAPIKeys :exec
-- Ends a tenant's keys of one name, or with none all of them, once the grace period is over. It never lengthens a key's life.
UPDATE payments.api_keys
SET revoked_at = now() + @grace::interval
WHERE tenant_id = @tenant_id AND name = coalesce(sqlc.narg(name)::text, name) AND coalesce(revoked_at > now() + @grace::interval, true);
