CREATE OR REPLACE FUNCTION payments.number_events(tenant text, through_position bigint) RETURNS void
LANGUAGE plpgsql STRICT SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    numbered bigint;
    event_id uuid;
BEGIN
    IF (SELECT id FROM payments.events WHERE tenant_id = tenant AND position IS NULL ORDER BY created_at LIMIT 1) IS NULL THEN
        RETURN;
    END IF;
    PERFORM payments.lock_reference(tenant, 'feed', '');
    numbered := coalesce((SELECT last_position FROM payments.feeds WHERE tenant_id = tenant), 0);
    FOR event_id IN
        SELECT id FROM payments.events WHERE tenant_id = tenant AND position IS NULL
        ORDER BY created_at, id LIMIT least(greatest(through_position - numbered, 0), 1000)
    LOOP
        numbered := numbered + 1;
        UPDATE payments.events SET position = numbered WHERE tenant_id = tenant AND id = event_id;
    END LOOP;
    IF FOUND THEN
        INSERT INTO payments.feeds (tenant_id, last_position) VALUES (tenant, numbered)
        ON CONFLICT (tenant_id) DO UPDATE SET last_position = excluded.last_position;
    END IF;
END $$;

COMMENT ON FUNCTION payments.number_events IS
    'Numbers a tenant''s events, oldest first, until a position is given out or none is left. It sees only committed events, '
    'and holds its lock until its own commit. So no reader ever sees a position before all the lower ones, and a writer waits '
    'for nothing.';

GRANT EXECUTE ON FUNCTION payments.number_events(text, bigint) TO sekali_run;
