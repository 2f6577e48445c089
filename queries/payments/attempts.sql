-- name: CreateAttempt :exec
-- Records an attempt, which may send until the timeout has passed.
INSERT INTO payments.attempts (tenant_id, intent_id, number, send_by)
VALUES (@tenant_id, @intent_id, @number, statement_timestamp() + @timeout::interval);

-- name: FinishAttempt :exec
-- Records what an attempt was told.
UPDATE payments.attempts
SET outcome = @outcome, message = @message
WHERE tenant_id = @tenant_id AND intent_id = @intent_id AND number = @number;

-- name: CountUnknownAttempts :one
-- Counts the attempts that may have moved money, and those of them that may still be on their way.
SELECT count(*) AS total, count(*) FILTER (WHERE send_by + @margin::interval > statement_timestamp()) AS in_transit
FROM payments.attempts
WHERE tenant_id = @tenant_id AND intent_id = @intent_id AND outcome <> 'not_done';

-- name: GetLastSend :one
-- Returns the time after which nothing was sent for a payment or refund.
SELECT coalesce(max(send_by), now())::timestamptz FROM payments.attempts WHERE tenant_id = @tenant_id AND intent_id = @intent_id;
