CREATE OR REPLACE FUNCTION payments.check_id_is_new(tenant text, intent_id uuid) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- This may be planned while a table is empty, when any index would do for =. Only the primary key has this order.
    IF intent_id IN (
        (SELECT id FROM payments.payments WHERE tenant_id = tenant AND id >= intent_id ORDER BY id LIMIT 1),
        (SELECT id FROM payments.refunds WHERE tenant_id = tenant AND id >= intent_id ORDER BY id LIMIT 1),
        (SELECT id FROM payments.payouts WHERE tenant_id = tenant AND id >= intent_id ORDER BY id LIMIT 1)
    ) THEN
        RAISE unique_violation USING MESSAGE = format('an intent has the id %s already', intent_id);
    END IF;
END $$;

COMMENT ON FUNCTION payments.check_id_is_new IS
    'Raises an error if an intent has the id. They share one set of ids, since each is settled by its id alone.';
