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
    INSERT INTO payments.holds SELECT * FROM unnest(holds) -- they all exist; see the upsert in move_money
    ON CONFLICT (tenant_id, id) DO UPDATE SET status = excluded.status, amount_captured = excluded.amount_captured, transaction_id = excluded.transaction_id;
    PERFORM payments.record_events(types, ended);
END $$;

COMMENT ON FUNCTION payments.close_holds IS
    'Writes how some holds have ended, once their money has moved.';
