CREATE OR REPLACE FUNCTION payments.sweep_events(tenant text, first_id uuid, last_id uuid) RETURNS void
LANGUAGE plpgsql STRICT SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    enabled uuid[] := ARRAY(SELECT id FROM payments.webhook_endpoints WHERE tenant_id = tenant AND disabled_reason = '');
    awaited uuid[] := ARRAY(
        SELECT event_id FROM payments.deliveries
        WHERE tenant_id = tenant AND event_id BETWEEN first_id AND last_id
          AND num_nonnulls(deliver_at) > 0 AND array_position(enabled, endpoint_id) > 0); -- spelt so that only the primary key serves
    unnumbered bigint;
    highest bigint;
BEGIN
    PERFORM payments.lock_reference(tenant, 'feed', '');
    WITH swept AS (
        DELETE FROM payments.events WHERE tenant_id = tenant AND id BETWEEN first_id AND last_id AND id <> ALL (awaited) RETURNING position
    )
    SELECT count(*) - count(position), max(position) INTO unnumbered, highest FROM swept;
    DELETE FROM payments.skewed_rows WHERE tenant_id = tenant AND resource = 'event' AND id BETWEEN first_id AND last_id AND id <> ALL (awaited);
    INSERT INTO payments.feeds AS f (tenant_id, last_position, swept_position) VALUES (tenant, unnumbered, unnumbered)
    ON CONFLICT (tenant_id) DO UPDATE
    SET last_position = f.last_position + unnumbered,
        swept_position = CASE WHEN unnumbered > 0 THEN f.last_position + unnumbered ELSE greatest(f.swept_position, highest) END;
END $$;

COMMENT ON FUNCTION payments.sweep_events IS
    'Deletes a range of a tenant''s events, but not those that an enabled endpoint awaits, and starts its feed after them. '
    'One that was never numbered uses up a position, so that every cursor shows that it has missed something.';

GRANT EXECUTE ON FUNCTION payments.sweep_events(text, uuid, uuid) TO sekali_run;
