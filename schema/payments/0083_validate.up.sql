-- Validating reads each table under a lock that blocks no traffic.

ALTER TABLE payments.payments VALIDATE CONSTRAINT payments_refund_at_most_their_amount;

-- An earlier release could sweep an event during its upgrade, and leave the deliveries behind.
DELETE FROM payments.deliveries d WHERE NOT EXISTS (SELECT FROM payments.events e WHERE e.tenant_id = d.tenant_id AND e.id = d.event_id);
ALTER TABLE payments.deliveries VALIDATE CONSTRAINT deliveries_belong_to_an_event;

-- Earlier releases let SQL open an account in any currency. Such an account must go on working, and even a constraint that
-- is NOT VALID would stop it. create_account still checks each new one.
DO $$ BEGIN
    IF NOT EXISTS (SELECT FROM payments.accounts WHERE currency NOT IN (SELECT code FROM payments.currencies)) THEN
        ALTER TABLE payments.accounts VALIDATE CONSTRAINT accounts_have_a_known_currency;
    ELSE
        SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this
        ALTER TABLE payments.accounts DROP CONSTRAINT IF EXISTS accounts_have_a_known_currency;
    END IF;
END $$;
