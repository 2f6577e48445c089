CREATE OR REPLACE FUNCTION payments.set_order_status(tenant text, order_id uuid, new_status payments.order_status) RETURNS void LANGUAGE plpgsql STRICT AS $$
DECLARE
    o payments.orders;
BEGIN
    UPDATE payments.orders SET status = new_status WHERE tenant_id = tenant AND id = order_id RETURNING * INTO STRICT o;
    PERFORM payments.record_event('order.' || o.status, o);
END $$;

COMMENT ON FUNCTION payments.set_order_status IS
    'Changes the status of an order, if one is named, and writes its event.';
