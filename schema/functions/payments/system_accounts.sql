CREATE OR REPLACE FUNCTION payments.clearing_id(currency text) RETURNS uuid LANGUAGE sql IMMUTABLE AS $$
    SELECT (repeat('f', 26) || encode(currency::bytea, 'hex'))::uuid
$$;

COMMENT ON FUNCTION payments.clearing_id IS
    'The id of a tenant''s clearing account. It sorts after every other, so the account that all payments share is locked '
    'last.';

CREATE OR REPLACE FUNCTION payments.payout_clearing_id(currency text) RETURNS uuid LANGUAGE sql IMMUTABLE AS $$
    SELECT payments.clearing_id(initcap(currency COLLATE "C"))
$$;

COMMENT ON FUNCTION payments.payout_clearing_id IS
    'The id of the account that payouts go to. They may have another provider than payments, and so do not share theirs.';

CREATE OR REPLACE FUNCTION payments.shortfall_id(currency text) RETURNS uuid LANGUAGE sql IMMUTABLE AS $$
    SELECT (repeat('f', 26) || encode(lower(currency COLLATE "C")::bytea, 'hex'))::uuid
$$;

COMMENT ON FUNCTION payments.shortfall_id IS
    'The id of a tenant''s shortfall account. It is among the last ids, as the clearing account''s is.';

CREATE OR REPLACE FUNCTION payments.open_system_account(tenant text, account_id uuid, name text, currency text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM payments.accounts WHERE tenant_id = tenant AND id = account_id) THEN
        INSERT INTO payments.accounts (tenant_id, id, name, currency, allow_negative, clearing)
        VALUES (tenant, account_id, name, currency, true, true) ON CONFLICT DO NOTHING;
    END IF;
END $$;

COMMENT ON FUNCTION payments.open_system_account IS
    'Opens one of Sekali''s own accounts, unless it is open already.';
