CREATE OR REPLACE FUNCTION payments.find_transaction(tenant text, reference text, is_reversal boolean, OUT holder payments.transactions) LANGUAGE plpgsql STRICT AS $$
BEGIN
    SELECT * INTO holder FROM payments.transactions h
    WHERE h.tenant_id = tenant AND h.reference = find_transaction.reference AND h.is_reversal IS NOT DISTINCT FROM find_transaction.is_reversal;
END $$;

COMMENT ON FUNCTION payments.find_transaction IS
    'Returns the transaction, or the reversal, that has a reference. No index serves IS NOT DISTINCT FROM, so the one on '
    'references is chosen even while the table is empty.';
