CREATE OR REPLACE FUNCTION payments.update_debts(tenant text, debt_currency text, shortfall_balance bigint, account_ids uuid[], changes bigint[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    -- The accounts owed what the shortfall account lacked before, and must come to owe what it lacks now.
    balance_before numeric := shortfall_balance + (SELECT sum(change) FROM unnest(changes) AS change);
    excess numeric := greatest(0, -balance_before) - greatest(0, -shortfall_balance);
    was_owed bigint;
    debtors uuid[];
    debts bigint[];
    share record;
BEGIN
    FOR i IN 1 .. cardinality(account_ids) LOOP
        SELECT owed INTO STRICT was_owed FROM payments.accounts WHERE tenant_id = tenant AND id = account_ids[i] FOR NO KEY UPDATE;
        UPDATE payments.accounts SET owed = greatest(0, was_owed + changes[i]) WHERE tenant_id = tenant AND id = account_ids[i];
        excess := excess + greatest(-was_owed, changes[i]);
    END LOOP;
    IF excess <= 0 THEN
        RETURN;
    END IF;
    SELECT array_agg(id), array_agg(owed) INTO debtors, debts FROM payments.accounts WHERE tenant_id = tenant AND currency = debt_currency AND owed > 0;
    FOR share IN SELECT * FROM payments.apportion(excess::bigint, debtors, debts, payments.smallest_payable(debt_currency)) ORDER BY account_id LOOP
        UPDATE payments.accounts SET owed = greatest(0, owed - share.amount) WHERE tenant_id = tenant AND id = share.account_id;
    END LOOP;
END $$;

COMMENT ON FUNCTION payments.update_debts IS
    'Is the only writer of accounts.owed. The caller has locked the shortfall account, and has posted one entry that left it with '
    'a balance. Each change is what that entry paid for an account, or is negative for what it got from one. What it got beyond '
    'an account''s debt lowers the others'' in proportion, and what it had to spare makes a new debt smaller.';

CREATE OR REPLACE FUNCTION payments.lock_debtors(movements payments.movement[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    repayment record;
    tenants text[];
    debtors uuid[];
    wanted record;
BEGIN
    FOR repayment IN
        SELECT tenant_id, currency, from_account_id, sum(amount) AS amount FROM unnest(movements)
        WHERE action = 'post' AND to_account_id = payments.shortfall_id(currency) GROUP BY 1, 2, 3
    LOOP
        CONTINUE WHEN repayment.amount <= (SELECT owed FROM payments.accounts WHERE tenant_id = repayment.tenant_id AND id = repayment.from_account_id);
        SELECT tenants || array_agg(tenant_id), debtors || array_agg(id) INTO tenants, debtors
        FROM payments.accounts WHERE tenant_id = repayment.tenant_id AND currency = repayment.currency AND owed > 0;
    END LOOP;
    IF debtors IS NULL THEN
        RETURN;
    END IF;
    FOR wanted IN
        SELECT tenant_id COLLATE "C", unnest(ARRAY[from_account_id, to_account_id]) AS id FROM unnest(movements)
        UNION SELECT * FROM unnest(tenants, debtors)
        ORDER BY 1, 2
    LOOP
        PERFORM FROM payments.accounts WHERE tenant_id = wanted.tenant_id AND id = wanted.id FOR NO KEY UPDATE;
    END LOOP;
END $$;

COMMENT ON FUNCTION payments.lock_debtors IS
    'Locks the accounts whose debts some movements will lower by paying the shortfall account more than their senders owe. It '
    'locks the movements'' own accounts with them, to keep to the order of ids.';
