CREATE OR REPLACE FUNCTION payments.cancel_order(tenant text, order_id uuid) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    o payments.orders;
BEGIN
    SELECT * INTO o FROM payments.orders WHERE tenant_id = tenant AND id = order_id FOR UPDATE;
    IF NOT FOUND THEN
        RETURN jsonb_build_object('code', 'NOT_FOUND', 'resource', 'order', 'id', order_id);
    ELSIF o.status = 'open' THEN
        PERFORM payments.set_order_status(tenant, o.id, 'cancelled');
    ELSIF o.status <> 'cancelled' THEN
        RETURN jsonb_build_object('code', 'ORDER_NOT_OPEN', 'resource', 'order', 'id', o.id, 'status', o.status);
    END IF;
    RETURN NULL;
END $$;

COMMENT ON FUNCTION payments.cancel_order IS
    'Cancels an open order. Cancelling it again changes nothing.';

GRANT EXECUTE ON FUNCTION payments.cancel_order(text, uuid) TO sekali_run;
