-- Validating reads each table under a lock that blocks no traffic.

ALTER TABLE payments.payments VALIDATE CONSTRAINT payments_refund_at_most_their_amount;

-- An earlier release could sweep an event during its upgrade, and leave the deliveries behind.
DELETE FROM payments.deliveries d WHERE NOT EXISTS (SELECT 1 FROM payments.events e WHERE e.tenant_id = d.tenant_id AND e.id = d.event_id);
ALTER TABLE payments.deliveries VALIDATE CONSTRAINT deliveries_belong_to_an_event;

DO $$ BEGIN
    IF EXISTS (SELECT FROM pg_constraint WHERE conname = 'accounts_have_a_known_currency' AND conrelid = 'payments.accounts'::regclass) THEN
        ALTER TABLE payments.accounts VALIDATE CONSTRAINT accounts_have_a_known_currency;
    END IF;
END $$;
