CREATE OR REPLACE FUNCTION payments.close_holds(holds payments.holds[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    h payments.holds;
    types text[];
    ended jsonb[];
BEGIN
    FOREACH h IN ARRAY holds LOOP
        types := types || ('hold.' || h.status);
        ended := ended || to_jsonb(h);
    END LOOP;
    -- They all exist, so only the SET counts. See the upsert in move_money.
    INSERT INTO payments.holds (tenant_id, id, from_account_id, to_account_id, amount, currency, status, amount_captured, transaction_id)
    SELECT tenant_id, id, from_account_id, to_account_id, amount, currency, status, amount_captured, transaction_id FROM unnest(holds)
    ON CONFLICT (tenant_id, id) DO UPDATE SET status = excluded.status, amount_captured = excluded.amount_captured, transaction_id = excluded.transaction_id;
    PERFORM payments.record_events(types, ended);
END $$;

COMMENT ON FUNCTION payments.close_holds IS
    'Writes how some holds have ended, once their money has moved.';
