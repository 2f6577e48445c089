CREATE OR REPLACE FUNCTION payments.parse_transfers(tenant text, transfers jsonb, transaction_id uuid DEFAULT NULL) RETURNS payments.movement[] LANGUAGE plpgsql AS $$
DECLARE
    m payments.movement;
    movements payments.movement[] := '{}';
BEGIN
    FOR place IN 0 .. jsonb_array_length(payments.check_members(transfers, '{tenant_id, id, from_account_id, to_account_id, amount, currency, reference, metadata, created_at}')) - 1 LOOP
        m := jsonb_populate_record(payments.new_movement(tenant, place, 'post', 'transfer', NULL, NULL, NULL, NULL, NULL), transfers -> place);
        IF m.id IS NULL OR m.tenant_id IS NULL THEN
            m.id := coalesce(m.id, payments.new_id());
            m.tenant_id := coalesce(m.tenant_id, tenant);
        END IF;
        IF transaction_id IS NOT NULL THEN
            m.tenant_id := tenant;
            m.transaction_id := transaction_id;
            m.request := 0;
            m.index := place;
        END IF;
        movements := movements || m;
    END LOOP;
    RETURN movements;
END $$;

COMMENT ON FUNCTION payments.parse_transfers IS
    'Reads a JSON array of transfers, whose members are named as the columns of payments.transfers are. Each is a request of '
    'its own, unless they are a transaction''s.';
