CREATE OR REPLACE FUNCTION payments.post_reversal(
    tenant text, transfer_id uuid DEFAULT NULL, transaction_id uuid DEFAULT NULL, id uuid DEFAULT NULL, reference text DEFAULT NULL, metadata jsonb DEFAULT NULL
) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    t payments.transactions;
    holder payments.transactions;
    originals uuid[];
    earlier_id uuid;
    refusal jsonb;
BEGIN
    IF num_nonnulls(transfer_id, transaction_id) <> 1 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a reversal needs a transfer_id or a transaction_id, not both';
    END IF;
    SELECT tenant, coalesce(id, payments.new_id()), transfer_id, transaction_id, reference, metadata
    INTO t.tenant_id, t.id, t.reversed_transfer_id, t.reversed_transaction_id, t.reference, t.metadata;
    PERFORM payments.lock_reference(tenant, 'reversal', t.reference);

    -- Locking the transfers makes two reversals of them take turns.
    PERFORM payments.pin_shard(tenant);
    SELECT array_agg(original.id ORDER BY wanted.place) INTO originals
    FROM unnest(coalesce(
            (SELECT o.transfer_ids FROM payments.transactions o WHERE o.tenant_id = tenant AND o.id = t.reversed_transaction_id),
            ARRAY[t.reversed_transfer_id])) WITH ORDINALITY AS wanted (id, place),
        LATERAL (SELECT l.id FROM payments.transfers l WHERE l.tenant_id = tenant AND l.id = wanted.id FOR NO KEY UPDATE) AS original;
    IF originals IS NULL THEN
        RETURN jsonb_build_object('code', 'NOT_FOUND', 'resource', CASE WHEN transfer_id IS NULL THEN 'transaction' ELSE 'transfer' END,
            'id', coalesce(transfer_id, transaction_id));
    END IF;
    holder := payments.find_transaction(tenant, t.reference, is_reversal => true);
    IF holder.id IS NOT NULL THEN
        RETURN jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'transaction', 'id', holder.id, 'matches',
            coalesce(holder.reversed_transfer_id, holder.reversed_transaction_id) = coalesce(transfer_id, transaction_id));
    END IF;
    SELECT earlier.reversal_id INTO earlier_id
    FROM unnest(originals) AS original (id),
        LATERAL (SELECT r.reversal_id FROM payments.reversed_transfers r WHERE r.tenant_id = tenant AND r.transfer_id = original.id LIMIT 1) AS earlier
    LIMIT 1;
    IF FOUND THEN
        RETURN jsonb_build_object('code', 'ALREADY_REVERSED', 'resource', 'transaction', 'id', earlier_id);
    END IF;

    refusal := payments.write_transaction(t, ARRAY(
        SELECT payments.new_movement(tenant, 0, 'post', 'transfer', payments.new_id(), o.to_account_id, o.from_account_id, o.amount, o.currency, t.id)
        FROM payments.read_transfers(tenant, originals) WITH ORDINALITY AS o ORDER BY o.ordinality DESC));
    IF refusal IS NULL THEN
        INSERT INTO payments.reversed_transfers (tenant_id, transfer_id, reversal_id) SELECT tenant, unnest(originals), t.id;
        SELECT * INTO t FROM payments.transactions r WHERE r.tenant_id = tenant AND r.id = t.id;
        PERFORM payments.record_event('reversal.created', t);
    END IF;
    RETURN refusal;
END $$;

COMMENT ON FUNCTION payments.post_reversal IS
    'Moves a transfer, or all of a transaction, back. The new transaction has the transfers in reverse order.';

GRANT EXECUTE ON FUNCTION payments.post_reversal(text, uuid, uuid, uuid, text, jsonb) TO sekali_run;
