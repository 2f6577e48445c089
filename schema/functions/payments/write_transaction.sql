CREATE OR REPLACE FUNCTION payments.write_transaction(t payments.transactions, movements payments.movement[]) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    refusal jsonb;
BEGIN
    t.transfer_ids := ARRAY(SELECT m.id FROM unnest(movements) AS m);
    IF cardinality(t.transfer_ids) NOT BETWEEN 1 AND 1000 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a transaction needs 1 to 1000 transfers';
    END IF;
    refusal := payments.move_money(movements) -> '0';
    IF refusal IS NULL THEN
        PERFORM payments.insert_transactions(t);
    END IF;
    RETURN refusal;
END $$;

COMMENT ON FUNCTION payments.write_transaction IS
    'Posts the movements of request 0, all or none, as the transaction t.';
