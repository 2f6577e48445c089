CREATE OR REPLACE FUNCTION payments.delete_webhook_endpoint(tenant text, endpoint uuid) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    w payments.webhook_endpoints;
BEGIN
    DELETE FROM payments.webhook_endpoints WHERE tenant_id = tenant AND id = endpoint RETURNING * INTO w;
    IF NOT FOUND THEN
        RETURN jsonb_build_object('code', 'NOT_FOUND', 'resource', 'webhook_endpoint', 'id', endpoint);
    END IF;
    PERFORM payments.record_event('webhook_endpoint.deleted', w);
    RETURN NULL;
END $$;

COMMENT ON FUNCTION payments.delete_webhook_endpoint IS
    'Deletes an endpoint. Its waiting deliveries may be many, so the service cancels them afterwards, in batches.';

GRANT EXECUTE ON FUNCTION payments.delete_webhook_endpoint(text, uuid) TO sekali_run;
