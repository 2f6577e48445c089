-- name: CreateTenant :execrows
-- No rows means that the name is taken.
INSERT INTO payments.tenants (tenant_id, salt) VALUES (@tenant_id, @salt) ON CONFLICT DO NOTHING;

-- name: LockTenant :one
-- Makes changes to one tenant's API keys take turns. Requests do not wait for this lock.
SELECT tenant_id FROM payments.tenants WHERE tenant_id = @tenant_id FOR NO KEY UPDATE;

-- name: ListTenants :many
-- Lists every tenant with the number of its API keys that work now.
SELECT t.tenant_id, t.created_at, count(k.hash) AS live_keys
FROM payments.tenants t
LEFT JOIN payments.api_keys k ON k.tenant_id = t.tenant_id AND coalesce(k.revoked_at > now(), true)
GROUP BY t.tenant_id, t.created_at
ORDER BY t.tenant_id;

-- name: ListTenantNames :many
-- Lists the tenants, for work that takes them in turn.
SELECT tenant_id FROM payments.tenants ORDER BY tenant_id;

-- name: GetWebhook :one
-- Returns where a tenant's events go, and the secrets that sign them. The previous one is empty once it has lapsed.
SELECT webhook_url, webhook_secret,
       (CASE WHEN rotated_at > now() - interval '1 day' THEN previous_secret ELSE '' END)::text AS previous_secret
FROM payments.tenants
WHERE tenant_id = @tenant_id;

-- name: SetWebhook :one
-- Sets where all of a tenant's events go, and returns its secret: the given one if it had none.
UPDATE payments.tenants
SET webhook_url = @webhook_url, webhook_gets_all_events = true, webhook_secret = coalesce(nullif(webhook_secret, ''), @new_secret::text)
WHERE tenant_id = @tenant_id
RETURNING webhook_secret;

-- name: RotateWebhookSecret :one
-- Replaces a tenant's secret, and returns the new one. No rows means that there is no such tenant.
UPDATE payments.tenants
SET previous_secret = webhook_secret, webhook_secret = @new_secret, rotated_at = now()
WHERE tenant_id = @tenant_id
RETURNING webhook_secret;
