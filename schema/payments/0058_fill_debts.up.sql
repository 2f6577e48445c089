-- Works out what each account owes, by going through each shortfall account's statement. It must be the file's only
-- statement, since it commits after each one. It is safe to repeat.
DO $$
DECLARE
    shortfall record;
    entry record;
    account_ids uuid[];
    amounts bigint[];
BEGIN
    FOR shortfall IN SELECT tenant_id, id, currency FROM payments.accounts WHERE clearing AND name = 'shortfall' AND balance < 0 LOOP
        -- These are locked in the order that requests use, which has the shortfall account last. No debt changes without its lock.
        account_ids := shortfall.id || ARRAY(
            SELECT unnest(coalesce(r.shortfall_account_ids, a.shortfall_account_ids, ARRAY[t.from_account_id]))
            FROM payments.entries e
            LEFT JOIN payments.refunds r ON r.tenant_id = e.tenant_id AND r.id = e.source_id
            LEFT JOIN payments.adjustments a ON a.tenant_id = e.tenant_id AND a.id = e.source_id
            LEFT JOIN payments.transfers t ON t.tenant_id = e.tenant_id AND t.id = e.source_id
            WHERE e.tenant_id = shortfall.tenant_id AND e.account_id = shortfall.id);
        PERFORM FROM payments.accounts WHERE tenant_id = shortfall.tenant_id AND id = ANY (account_ids) ORDER BY id FOR NO KEY UPDATE;
        UPDATE payments.accounts SET owed = 0 WHERE tenant_id = shortfall.tenant_id AND currency = shortfall.currency AND owed > 0;
        FOR entry IN SELECT * FROM payments.entries WHERE tenant_id = shortfall.tenant_id AND account_id = shortfall.id ORDER BY number LOOP
            CASE entry.source
            WHEN 'transfer' THEN
                CONTINUE WHEN entry.amount < 0; -- a transfer takes only what it has to spare
                SELECT ARRAY[from_account_id], ARRAY[amount] INTO STRICT account_ids, amounts
                FROM payments.transfers WHERE tenant_id = entry.tenant_id AND id = entry.source_id;
            WHEN 'refund' THEN
                SELECT shortfall_account_ids, shortfall_amounts INTO STRICT account_ids, amounts
                FROM payments.refunds WHERE tenant_id = entry.tenant_id AND id = entry.source_id;
            WHEN 'adjustment' THEN
                SELECT shortfall_account_ids, shortfall_amounts INTO STRICT account_ids, amounts
                FROM payments.adjustments WHERE tenant_id = entry.tenant_id AND id = entry.source_id;
            END CASE;
            amounts := ARRAY(SELECT CASE WHEN entry.amount < 0 THEN part ELSE -part END FROM unnest(amounts) AS part);
            PERFORM payments.update_debts(shortfall.tenant_id, shortfall.currency, entry.balance, account_ids, amounts);
        END LOOP;
        COMMIT;
    END LOOP;
END $$
