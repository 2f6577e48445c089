CREATE OR REPLACE FUNCTION payments.parse_transfers(tenant text, transfers jsonb, transaction_id uuid DEFAULT NULL) RETURNS payments.movement[] LANGUAGE plpgsql AS $$
DECLARE
    is_transaction boolean := transaction_id IS NOT NULL;
BEGIN
    transfers := payments.check_members(transfers, '{tenant_id, id, from_account_id, to_account_id, amount, currency, reference, metadata, created_at}');
    RETURN ARRAY(
        SELECT (CASE WHEN is_transaction THEN tenant ELSE coalesce(t.tenant_id, tenant) END, CASE WHEN is_transaction THEN 0 ELSE t.ordinality - 1 END,
                'post', 'transfer', coalesce(t.id, payments.new_id()), t.from_account_id, t.to_account_id, t.amount, t.currency,
                parse_transfers.transaction_id, CASE WHEN is_transaction THEN t.ordinality - 1 END, t.reference, t.metadata, t.created_at)::payments.movement
        FROM jsonb_populate_recordset(NULL::payments.transfers, transfers) WITH ORDINALITY AS t
    );
END $$;

COMMENT ON FUNCTION payments.parse_transfers IS
    'Reads a JSON array of transfers, whose members are named as the columns of payments.transfers are. Each is a request of '
    'its own, unless they are a transaction''s.';
