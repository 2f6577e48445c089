CREATE OR REPLACE FUNCTION payments.find_transfer(tenant text, reference text, OUT holder payments.movement) LANGUAGE plpgsql AS $$
BEGIN
    SELECT t.id, t.from_account_id, t.to_account_id, t.amount, t.currency
    INTO holder.id, holder.from_account_id, holder.to_account_id, holder.amount, holder.currency
    FROM payments.transfers t WHERE t.tenant_id = tenant AND t.reference = find_transfer.reference;
END $$;

COMMENT ON FUNCTION payments.find_transfer IS
    'Returns the transfer that has a reference. It is called after the accounts are locked, so it sees a duplicate that those '
    'locks waited for. transfers_use_a_reference_once stops one that is between other accounts.';
