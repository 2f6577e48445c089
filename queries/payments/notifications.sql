-- name: RecordNotification :execrows
-- No rows means that this event has had its effect already.
INSERT INTO payments.notifications (tenant_id, provider_reference, event_id, outcome)
VALUES (@tenant_id, @provider_reference, @event_id, @outcome)
ON CONFLICT DO NOTHING;
