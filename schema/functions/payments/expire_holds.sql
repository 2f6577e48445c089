CREATE OR REPLACE FUNCTION payments.expire_holds(tenant text, hold_ids uuid[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
SET lock_timeout = '250ms'
AS $$
DECLARE
    checked_at timestamptz := clock_timestamp();
    h payments.holds;
    expired payments.holds[] := '{}';
    movements payments.movement[];
BEGIN
    IF current_setting('citus.version', true) IS NOT NULL THEN -- the workers hear only of SET LOCAL
        SET LOCAL citus.propagate_set_commands = 'local';
        SET LOCAL lock_timeout = '250ms';
    END IF;
    PERFORM payments.pin_shard(tenant);
    FOR h IN
        SELECT locked.* FROM (SELECT DISTINCT unnest(hold_ids) AS id) AS wanted,
            LATERAL (SELECT * FROM payments.holds o WHERE o.tenant_id = tenant AND o.id = wanted.id LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED) AS locked
        WHERE locked.status = 'held' AND locked.expires_at <= checked_at
    LOOP
        h.status := 'expired';
        expired := expired || h;
        movements := movements || payments.hold_movement(h, 0, 'release');
    END LOOP;
    PERFORM payments.move_money(movements);
    PERFORM payments.close_holds(expired);
END $$;

COMMENT ON FUNCTION payments.expire_holds IS
    'Releases those of the holds that are open and past their time. It passes over one that is being ended, and waits only '
    'briefly for an account.';

GRANT EXECUTE ON FUNCTION payments.expire_holds(text, uuid[]) TO sekali_run;
