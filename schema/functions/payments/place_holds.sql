CREATE OR REPLACE FUNCTION payments.place_holds(tenant text, holds jsonb) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    h payments.holds;
    holder payments.holds;
    asked payments.holds[];
    movements payments.movement[];
    refusals jsonb;
    created jsonb[];
BEGIN
    holds := payments.check_members(holds, '{tenant_id, id, from_account_id, to_account_id, amount, currency, expires_at, reference, metadata, created_at}');
    FOR place IN 0 .. jsonb_array_length(holds) - 1 LOOP
        h := jsonb_populate_record(NULL::payments.holds, holds -> place);
        h.tenant_id := coalesce(h.tenant_id, tenant);
        h.id := coalesce(h.id, payments.new_id());
        asked := asked || h;
        movements := movements || payments.hold_movement(h, place, 'reserve');
        CONTINUE WHEN h.reference IS NULL;
        PERFORM payments.lock_reference(h.tenant_id, 'hold', h.reference);
        SELECT * INTO holder FROM payments.holds o WHERE o.tenant_id = h.tenant_id AND o.reference = h.reference;
        IF FOUND THEN
            refusals := payments.refuse(refusals, place, jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'hold', 'id', holder.id, 'matches',
                (holder.from_account_id, holder.to_account_id, holder.amount, holder.currency) = (h.from_account_id, h.to_account_id, h.amount, h.currency)));
        END IF;
    END LOOP;
    refusals := payments.move_money(movements, refusals);
    WITH inserted AS (
        INSERT INTO payments.holds (tenant_id, id, from_account_id, to_account_id, amount, currency, expires_at, reference, metadata, created_at)
        SELECT a.tenant_id, a.id, a.from_account_id, a.to_account_id, a.amount, a.currency, a.expires_at, a.reference,
               payments.check_metadata(a.metadata), coalesce(a.created_at, now())
        FROM unnest(asked) WITH ORDINALITY AS a WHERE refusals -> (a.ordinality - 1)::text IS NULL
        RETURNING *
    )
    SELECT array_agg(to_jsonb(inserted)) INTO created FROM inserted;
    PERFORM payments.record_events('{hold.created}', created);
    RETURN refusals;
END $$;

COMMENT ON FUNCTION payments.place_holds IS
    'Reserves the amount of each hold that it can, in order. Their members are named as the columns of payments.holds are.';

GRANT EXECUTE ON FUNCTION payments.place_holds(text, jsonb) TO sekali_run;
