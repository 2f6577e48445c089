CREATE OR REPLACE FUNCTION payments.check_account(tenant text, account_id uuid, wanted_currency text) RETURNS jsonb LANGUAGE plpgsql STRICT AS $$
DECLARE
    account_currency text := currency FROM payments.accounts WHERE tenant_id = tenant AND id = account_id AND NOT clearing;
BEGIN
    RETURN CASE
        WHEN account_currency IS NULL THEN
            jsonb_build_object('code', 'NOT_FOUND', 'resource', 'account', 'id', account_id)
        WHEN account_currency <> wanted_currency THEN
            jsonb_build_object('code', 'CURRENCY_MISMATCH', 'resource', 'account', 'id', account_id, 'currency', account_currency)
    END;
END $$;

COMMENT ON FUNCTION payments.check_account IS
    'Returns a refusal unless the account is one of the tenant''s own, in the currency. It passes over a NULL.';
