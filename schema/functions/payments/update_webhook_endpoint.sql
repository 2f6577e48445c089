CREATE OR REPLACE FUNCTION payments.update_webhook_endpoint(
    tenant text, endpoint uuid, new_url text, new_event_types text[], new_metadata jsonb, new_disabled_reason text
) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    was payments.webhook_endpoints;
    w payments.webhook_endpoints;
    changed_at timestamptz := now();
BEGIN
    SELECT * INTO was FROM payments.webhook_endpoints WHERE tenant_id = tenant AND id = endpoint FOR UPDATE;
    w := was;
    w.url := coalesce(new_url, w.url);
    w.event_types := coalesce(new_event_types, w.event_types);
    w.metadata := payments.check_metadata(coalesce(new_metadata, w.metadata));
    w.disabled_reason := coalesce(new_disabled_reason, w.disabled_reason);
    IF new_disabled_reason = '' OR w.url <> was.url THEN
        SELECT NULL, NULL, '' INTO w.paused_until, w.failing_since, w.last_error;
        UPDATE payments.deliveries SET deliver_at = changed_at WHERE tenant_id = tenant AND endpoint_id = endpoint AND deliver_at > changed_at;
    END IF;
    IF was.id IS NULL OR w::text = was::text THEN
        RETURN;
    END IF;
    UPDATE payments.webhook_endpoints
    SET url = w.url, event_types = w.event_types, metadata = w.metadata, disabled_reason = w.disabled_reason,
        paused_until = w.paused_until, failing_since = w.failing_since, last_error = w.last_error
    WHERE tenant_id = tenant AND id = endpoint;
    PERFORM payments.record_event(
        CASE WHEN was.disabled_reason = '' AND w.disabled_reason <> '' THEN 'webhook_endpoint.disabled' ELSE 'webhook_endpoint.updated' END, w);
END $$;

COMMENT ON FUNCTION payments.update_webhook_endpoint IS
    'Changes what is not NULL. An endpoint that is enabled or gets a new URL starts again with no record of failure, and the '
    'deliveries that were backing off are due at once.';

GRANT EXECUTE ON FUNCTION payments.update_webhook_endpoint(text, uuid, text, text[], jsonb, text) TO sekali_run;
