-- name: GetEvent :one
-- No rows means that the tenant has no such event, or that it has been swept.
SELECT * FROM payments.events WHERE tenant_id = @tenant_id AND id = @id;

-- name: ListEvents :many
-- Returns a page, newest first.
SELECT * FROM payments.events WHERE tenant_id = @tenant_id AND id < @before ORDER BY id DESC LIMIT @max_rows;

-- name: ListEventsByReference :many
-- Returns a page of the events of resources with a reference, newest first.
SELECT * FROM payments.events
WHERE tenant_id = @tenant_id AND reference = @reference::text AND id < @before
ORDER BY id DESC
LIMIT @max_rows;

-- name: ListTenantsToNotify :many
-- Finds the tenants that have an event due, with one probe each however long their queues are.
SELECT t.tenant_id
FROM payments.tenants t
WHERE (SELECT min(e.deliver_at) FROM payments.events e WHERE e.tenant_id = t.tenant_id) <= statement_timestamp();

-- name: ListDueEvents :many
-- Locks a tenant's next events, passing over those that another instance is claiming.
SELECT * FROM payments.events
WHERE tenant_id = @tenant_id AND deliver_at <= statement_timestamp()
ORDER BY deliver_at
LIMIT @max_rows
FOR UPDATE SKIP LOCKED;

-- name: StartDelivery :exec
-- Leases a locked event: if its sender dies, it is due again when the lease has run out.
UPDATE payments.events
SET deliveries = deliveries + 1, deliver_at = statement_timestamp() + @lease::interval
WHERE tenant_id = @tenant_id AND id = @id;

-- name: FinishDelivery :exec
-- Records that the endpoint took an event.
UPDATE payments.events
SET deliver_at = NULL, delivered_at = now(), last_error = ''
WHERE tenant_id = @tenant_id AND id = @id;

-- name: FailDelivery :exec
-- Schedules the next try, unless a later one has started or succeeded meanwhile.
UPDATE payments.events
SET deliver_at = now() + @backoff::interval, last_error = @last_error
WHERE tenant_id = @tenant_id AND id = @id AND deliveries = @deliveries AND deliver_at IS NOT NULL;

-- name: ResendEvents :execrows
-- Makes those of a range of events that the tenant's webhook takes due now, whether or not they were delivered.
UPDATE payments.events e SET deliver_at = now()
FROM payments.tenants t
WHERE t.tenant_id = @tenant_id AND e.tenant_id = t.tenant_id AND e.id BETWEEN @first_id AND @last_id
  AND (t.webhook_gets_all_events OR e.type ~ '^(payment|refund|order)\.');

-- name: CancelDeliveries :exec
-- Stops trying to deliver a tenant's events. They can still be listed and sent again.
UPDATE payments.events SET deliver_at = NULL WHERE tenant_id = @tenant_id AND deliver_at IS NOT NULL;

-- name: ListOldEventIDs :many
-- Finds the sweeper's next batch. Ids grow with time, so the primary key serves.
SELECT id FROM payments.events WHERE tenant_id = @tenant_id AND id > @after AND id < @before ORDER BY id LIMIT @max_rows;

-- name: DeleteEvents :exec
-- Deletes a range of events but for those that await delivery. Sweepers lock it in the same order.
DELETE FROM payments.events WHERE tenant_id = @tenant_id AND id BETWEEN @first_id AND @last_id AND deliver_at IS NULL;
