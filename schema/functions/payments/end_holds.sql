CREATE OR REPLACE FUNCTION payments.end_holds(tenant text, endings jsonb) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    e payments.hold_ending;
    h payments.holds;
    t payments.transactions;
    holds payments.holds[];               -- by place
    transactions payments.transactions[]; -- by place
    named text[];
    transfers payments.movement[];
    movements payments.movement[];
    refusal jsonb;
    refusals jsonb;
BEGIN
    endings := payments.check_members(endings, '{tenant_id, id, capture, amount, split_account_ids, split_amounts}');
    PERFORM payments.pin_shard(tenant);
    FOR place IN 0 .. jsonb_array_length(endings) - 1 LOOP
        e := jsonb_populate_record(NULL::payments.hold_ending, endings -> place);
        e.tenant_id := coalesce(e.tenant_id, tenant);
        IF e.capture IS NULL OR e.amount < 1 THEN
            RAISE invalid_parameter_value USING MESSAGE = 'capture must be true or false, and its amount at least 1';
        END IF;
        named := payments.name_once(named, e.tenant_id, e.id);
        IF num_nonnulls(e.split_account_ids, e.split_amounts) > 0 THEN
            PERFORM payments.check_splits(e.split_account_ids, e.split_amounts);
        END IF;
        SELECT * INTO h FROM payments.holds o WHERE o.tenant_id = e.tenant_id AND o.id = e.id FOR NO KEY UPDATE;
        refusal := CASE
            WHEN h.id IS NULL THEN
                jsonb_build_object('code', 'NOT_FOUND', 'resource', 'hold', 'id', e.id)
            WHEN h.status <> 'held' OR h.expires_at <= clock_timestamp() THEN
                jsonb_build_object('code', 'HOLD_NOT_OPEN', 'resource', 'hold', 'id', h.id, 'status', coalesce(nullif(h.status, 'held'), 'expired'))
            WHEN e.amount > h.amount THEN
                jsonb_build_object('code', 'CAPTURE_EXCEEDS_HOLD', 'resource', 'hold', 'id', h.id, 'amount', h.amount, 'currency', h.currency)
        END;
        IF refusal IS NOT NULL THEN
            refusals := payments.refuse(refusals, place, refusal);
            CONTINUE;
        END IF;

        movements := movements || payments.hold_movement(h, place, 'release');
        h.status := CASE WHEN e.capture THEN 'captured' ELSE 'voided' END;
        IF e.capture THEN
            h.amount_captured := coalesce(e.amount, h.amount);
            h.transaction_id := payments.new_id();
            SELECT h.tenant_id, h.transaction_id, array_agg(part.id), array_agg(payments.new_movement(
                h.tenant_id, place, 'post', 'transfer', part.id, h.from_account_id, part.account_id, part.amount, h.currency, h.transaction_id))
            INTO t.tenant_id, t.id, t.transfer_ids, transfers
            FROM (SELECT payments.new_id() AS id, * FROM payments.parts(h.to_account_id, h.amount_captured, e.split_account_ids, e.split_amounts)) AS part;
            movements := movements || transfers;
            transactions[place] := t;
        END IF;
        holds[place] := h;
    END LOOP;
    refusals := payments.move_money(movements, refusals);
    PERFORM payments.insert_transactions(VARIADIC ARRAY(
        SELECT transactions[place] FROM generate_subscripts(transactions, 1) AS place WHERE transactions[place].id IS NOT NULL AND refusals -> place::text IS NULL));
    PERFORM payments.close_holds(ARRAY(SELECT holds[place] FROM generate_subscripts(holds, 1) AS place WHERE refusals -> place::text IS NULL));
    RETURN refusals;
END $$;

COMMENT ON FUNCTION payments.end_holds IS
    'Ends open holds. Each request has the members of hold_ending. With capture it moves the amount, by default all, and '
    'releases the rest. Without, it voids the hold.';

GRANT EXECUTE ON FUNCTION payments.end_holds(text, jsonb) TO sekali_run;
