CREATE OR REPLACE FUNCTION payments.create_webhook_endpoint(tenant text, id uuid, url text, event_types text[], secret text, reference text, metadata jsonb)
RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    w payments.webhook_endpoints;
BEGIN
    PERFORM payments.lock_reference(tenant, 'webhook_endpoint', ''); -- one lock for all of them, which covers the count too
    SELECT * INTO w FROM payments.webhook_endpoints h WHERE h.tenant_id = tenant AND h.reference = create_webhook_endpoint.reference;
    IF FOUND THEN
        RETURN jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'webhook_endpoint', 'id', w.id,
            'matches', w.url = url AND w.event_types = event_types);
    ELSIF (SELECT count(*) FROM payments.webhook_endpoints WHERE tenant_id = tenant) >= 16 THEN
        RETURN jsonb_build_object('code', 'TOO_MANY_ENDPOINTS', 'resource', 'webhook_endpoint', 'id', id, 'amount', 16);
    END IF;
    INSERT INTO payments.webhook_endpoints AS n (tenant_id, id, url, event_types, secret, reference, metadata)
    VALUES (tenant, id, url, event_types, secret, reference, payments.check_metadata(metadata)) RETURNING n.* INTO w;
    PERFORM payments.record_event('webhook_endpoint.created', w);
    RETURN NULL;
END $$;

COMMENT ON FUNCTION payments.create_webhook_endpoint IS
    'Adds one of a tenant''s 16 endpoints.';

GRANT EXECUTE ON FUNCTION payments.create_webhook_endpoint(text, uuid, text, text[], text, text, jsonb) TO sekali_run;
