CREATE OR REPLACE FUNCTION payments.insert_transactions(VARIADIC transactions payments.transactions[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    created jsonb[];
BEGIN
    WITH inserted AS (
        INSERT INTO payments.transactions (tenant_id, id, transfer_ids, reversed_transfer_id, reversed_transaction_id, reference, metadata, created_at)
        SELECT t.tenant_id, t.id, t.transfer_ids, t.reversed_transfer_id, t.reversed_transaction_id, t.reference,
               payments.check_metadata(t.metadata), coalesce(t.created_at, now())
        FROM unnest(transactions) AS t
        RETURNING *
    )
    SELECT array_agg(to_jsonb(inserted)) INTO created FROM inserted;
    PERFORM payments.record_events('{transaction.created}', created);
END $$;

COMMENT ON FUNCTION payments.insert_transactions IS
    'Records transactions whose transfers have been posted.';
