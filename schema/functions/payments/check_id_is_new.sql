CREATE OR REPLACE FUNCTION payments.check_id_is_new(tenant text, intent_id uuid) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM payments.intents WHERE tenant_id = tenant AND id = intent_id) THEN
        RAISE unique_violation USING MESSAGE = format('an intent has the id %s already', intent_id);
    END IF;
END $$;

COMMENT ON FUNCTION payments.check_id_is_new IS
    'Raises an error if an intent has the id. They share one set of ids, since each is settled by its id alone.';
