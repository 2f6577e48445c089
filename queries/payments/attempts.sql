-- name: CreateAttempt :exec
-- Records an attempt, which may send until the timeout has passed.
INSERT INTO payments.attempts (tenant_id, intent_id, number, provider_account, send_by)
VALUES (@tenant_id, @intent_id, @number, @provider_account, statement_timestamp() + @timeout::interval);

-- name: FinishAttempt :exec
-- Records what an attempt was told.
UPDATE payments.attempts
SET outcome = @outcome, message = @message, rate_limited = @rate_limited
WHERE tenant_id = @tenant_id AND intent_id = @intent_id AND number = @number;

-- name: CountUnknownAttempts :one
-- Counts the attempts that may have moved money, and those of them that may still be on their way. It also
-- counts all that no rate limit held back, and returns the number of the latest of the first, the time after
-- which none of them sent anything, and the intent's account at the provider.
SELECT count(*) FILTER (WHERE outcome <> 'not_done') AS total,
       count(*) FILTER (WHERE outcome <> 'not_done' AND send_by + @margin::interval > statement_timestamp()) AS in_transit,
       count(*) FILTER (WHERE NOT rate_limited) AS made,
       coalesce(max(number) FILTER (WHERE outcome <> 'not_done'), 0)::integer AS latest,
       coalesce(max(send_by) FILTER (WHERE outcome <> 'not_done'), to_timestamp(0))::timestamptz AS sent_by,
       coalesce(max(provider_account) FILTER (WHERE number = 1), '')::text AS provider_account
FROM payments.attempts
WHERE tenant_id = @tenant_id AND intent_id = @intent_id;

-- name: GetLastSend :one
-- Returns the time after which nothing was sent for an intent, and its account at the provider.
SELECT coalesce(max(send_by), now())::timestamptz AS sent_by, coalesce(max(provider_account) FILTER (WHERE number = 1), '')::text AS provider_account
FROM payments.attempts
WHERE tenant_id = @tenant_id AND intent_id = @intent_id;
