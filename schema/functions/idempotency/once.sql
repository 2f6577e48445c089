CREATE OR REPLACE FUNCTION idempotency.once(scope text, consumer text, message_id text, retention interval DEFAULT '24 hours')
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    -- The fingerprint and the status are those of the engine's Once.
    CASE (idempotency.claim(scope, consumer, message_id, NULL, fingerprint => decode(repeat('00', 32), 'hex'))).verdict
    WHEN 'won' THEN
        PERFORM idempotency.finish(scope, consumer, message_id, 204, '', retention);
        RETURN true;
    WHEN 'in_flight' THEN
        RAISE lock_not_available USING MESSAGE = 'the message''s key is in flight', HINT = 'Let the message be delivered again.';
    ELSE
        RETURN false;
    END CASE;
END $$;

COMMENT ON FUNCTION idempotency.once IS
    'Returns true the first time, and false for a message whose transaction has committed. Make the effect in the same transaction. '
    'It needs no finish.';
