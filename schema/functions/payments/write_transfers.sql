CREATE OR REPLACE FUNCTION payments.write_transfers(transfers payments.movement[], entries payments.posting[]) RETURNS payments.events[] LANGUAGE plpgsql AS $$
DECLARE
    t payments.movement;
    debit payments.posting;
    credit payments.posting;
    event payments.events;
    events payments.events[];
BEGIN
    INSERT INTO payments.transfers (tenant_id, id, from_account_id, to_account_id, amount, currency, reference, metadata, created_at, transaction_id)
    SELECT tenant_id, id, from_account_id, to_account_id, amount, currency, reference, CASE WHEN metadata <> '{}' THEN payments.check_metadata(metadata) ELSE '{}' END, created_at, transaction_id
    FROM unnest(transfers);

    event.type := 'transfer.created'; -- a transfer never changes, so its event only names it
    FOR place IN 1 .. cardinality(transfers) LOOP
        t := transfers[place];
        debit := entries[2 * place - 1];
        credit := entries[2 * place];
        event.tenant_id := t.tenant_id;
        event.resource_id := t.id;
        event.reference := t.reference;
        events := events || event;
        -- An account's transfers are listed by way of its entries, and that list looks for them within 2 seconds of their times.
        IF payments.is_skewed(t.id, t.created_at) OR greatest(debit.created_at, credit.created_at, t.created_at)
            - least(debit.created_at, credit.created_at, t.created_at) > interval '2 seconds' THEN
            PERFORM payments.record_skew(t.tenant_id, 'transfer', t.id, t.created_at);
        END IF;
        IF t.to_account_id > 'ffffffff-ffff-ffff-ffff-ffffff000000' THEN -- of Sekali's own accounts, a transfer can reach only shortfall
            PERFORM payments.update_debts(t.tenant_id, t.currency, credit.balance, ARRAY[t.from_account_id], ARRAY[-t.amount]);
        END IF;
    END LOOP;
    RETURN events;
END $$;

COMMENT ON FUNCTION payments.write_transfers IS
    'Writes the transfers that move_money has posted, with their events, and lowers the debts that they repay. A call of '
    'move_money that has transfers posts nothing else, so the entries are two for each transfer, in order.';
