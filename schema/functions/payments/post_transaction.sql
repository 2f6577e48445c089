CREATE OR REPLACE FUNCTION payments.post_transaction(
    tenant text, transfers jsonb, id uuid DEFAULT NULL, reference text DEFAULT NULL, metadata jsonb DEFAULT NULL, created_at timestamptz DEFAULT NULL
) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    movements payments.movement[];
    t payments.transactions;
    holder payments.transactions;
    earlier_ids uuid[]; -- the transfers of the request that used the reference
    refusal jsonb;
BEGIN
    SELECT tenant, coalesce(id, payments.new_id()), reference, metadata, created_at INTO t.tenant_id, t.id, t.reference, t.metadata, t.created_at;
    movements := payments.parse_transfers(tenant, transfers, t.id);
    PERFORM payments.lock_reference(tenant, 'transaction', t.reference);
    holder := payments.find_transaction(tenant, t.reference, is_reversal => false);
    IF holder.id IS NOT NULL THEN
        refusal := jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'transaction', 'id', holder.id);
        earlier_ids := holder.transfer_ids;
    ELSE
        refusal := payments.write_transaction(t, movements);
        IF refusal ->> 'code' IS DISTINCT FROM 'DUPLICATE_REFERENCE' THEN
            RETURN refusal;
        END IF;
        -- One transfer's reference is taken. That it matches does not show that the others were ever posted.
        earlier_ids := ARRAY[refusal ->> 'id'];
        SELECT transaction_id INTO holder.id FROM payments.read_transfers(tenant, earlier_ids);
        earlier_ids := coalesce((SELECT h.transfer_ids FROM payments.transactions h WHERE h.tenant_id = tenant AND h.id = holder.id), earlier_ids);
    END IF;
    RETURN refusal || jsonb_build_object('matches',
        ARRAY(SELECT (m.from_account_id, m.to_account_id, m.amount, m.currency) FROM unnest(movements) AS m)::text =
        ARRAY(SELECT (m.from_account_id, m.to_account_id, m.amount, m.currency) FROM payments.read_transfers(tenant, earlier_ids) AS m)::text);
END $$;

COMMENT ON FUNCTION payments.post_transaction IS
    'Posts 1 to 1,000 transfers in order, all or none.';

GRANT EXECUTE ON FUNCTION payments.post_transaction(text, jsonb, uuid, text, jsonb, timestamptz) TO sekali_run;
