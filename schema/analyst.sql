-- Gives an analyst one tenant's rows, with amounts in major units and the API's ids.
--
--     psql "$OWNER_URL" -v ON_ERROR_STOP=1 -f schema/analyst.sql
--     psql "$OWNER_URL" -c 'CREATE ROLE ana LOGIN' -c "CALL analytics.admit('ana', 'acme')"
--
-- The analyst then reads the views in the schema analytics. Row-level security on the tables chooses the rows, so going
-- round the views shows no more. Both steps are safe to repeat. It needs the roles of roles/roles.sql, and is not for Citus.
-- A role for backups or replication must then own the tables, or have BYPASSRLS. Any other reader needs a policy like sekali's below.

SET ROLE sekali_migrate;
CREATE SCHEMA IF NOT EXISTS analytics;

-- An id in the API is a prefix, and the UUID in Crockford's base 32.
CREATE OR REPLACE FUNCTION analytics.api_id(prefix text, id uuid) RETURNS text LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN (
    SELECT prefix || string_agg(substr('0123456789abcdefghjkmnpqrstvwxyz', substring(bits FROM place FOR 5)::integer + 1, 1), '' ORDER BY place)
    FROM CAST('x' || encode(uuid_send(id), 'hex') AS bit(130)) AS bits, generate_series(1, 126, 5) AS place
);

-- Multiplying is exact, and gives the currency's number of digits. Dividing would round the largest amounts.
CREATE OR REPLACE VIEW analytics.units WITH (security_invoker) AS
SELECT code AS currency, ('1e-' || digits)::numeric AS unit FROM payments.currencies;

CREATE OR REPLACE VIEW analytics.accounts WITH (security_invoker) AS
SELECT analytics.api_id('acct_', id) AS id, name, currency, balance * unit AS balance, reserved * unit AS reserved, owed * unit AS owed,
       reference, metadata, created_at
FROM payments.accounts JOIN analytics.units USING (currency);

CREATE OR REPLACE VIEW analytics.entries WITH (security_invoker) AS
SELECT analytics.api_id('ent_', e.account_id) || e.number AS id, analytics.api_id('acct_', e.account_id) AS account_id, e.number,
       e.amount * unit AS amount, e.balance * unit AS balance, currency, e.source AS source_type,
       analytics.api_id(CASE e.source WHEN 'transfer' THEN 'tr_' WHEN 'payment' THEN 'pay_' WHEN 'refund' THEN 're_'
           WHEN 'payout' THEN 'po_' WHEN 'adjustment' THEN 'adj_' END, e.source_id) AS source_id,
       e.created_at
FROM payments.entries e JOIN payments.accounts a ON a.tenant_id = e.tenant_id AND a.id = e.account_id JOIN analytics.units USING (currency);

CREATE OR REPLACE VIEW analytics.transfers WITH (security_invoker) AS
SELECT analytics.api_id('tr_', id) AS id, analytics.api_id('acct_', from_account_id) AS from_account_id, analytics.api_id('acct_', to_account_id) AS to_account_id,
       amount * unit AS amount, currency, analytics.api_id('txn_', transaction_id) AS transaction_id, reference, metadata, created_at
FROM payments.transfers JOIN analytics.units USING (currency);

CREATE OR REPLACE VIEW analytics.holds WITH (security_invoker) AS
SELECT analytics.api_id('hold_', id) AS id, analytics.api_id('acct_', from_account_id) AS from_account_id, analytics.api_id('acct_', to_account_id) AS to_account_id,
       amount * unit AS amount, amount_captured * unit AS amount_captured, currency, status, reference, metadata, expires_at, created_at
FROM payments.holds JOIN analytics.units USING (currency);

CREATE OR REPLACE VIEW analytics.orders WITH (security_invoker) AS
SELECT analytics.api_id('ord_', id) AS id, total * unit AS total, currency, status, reference, metadata, created_at
FROM payments.orders JOIN analytics.units USING (currency);

CREATE OR REPLACE VIEW analytics.payments WITH (security_invoker) AS
SELECT analytics.api_id('pay_', id) AS id, analytics.api_id('acct_', account_id) AS account_id, analytics.api_id('ord_', order_id) AS order_id,
       amount * unit AS amount, amount_refunded * unit AS amount_refunded, currency, status, reference, metadata, created_at, succeeded_at, returned_at
FROM payments.payments JOIN analytics.units USING (currency);

CREATE OR REPLACE VIEW analytics.refunds WITH (security_invoker) AS
SELECT analytics.api_id('re_', id) AS id, analytics.api_id('pay_', payment_id) AS payment_id,
       amount * unit AS amount, currency, status, reference, metadata, created_at, succeeded_at, returned_at
FROM payments.refunds JOIN analytics.units USING (currency);

CREATE OR REPLACE VIEW analytics.payouts WITH (security_invoker) AS
SELECT analytics.api_id('po_', id) AS id, analytics.api_id('acct_', account_id) AS account_id,
       amount * unit AS amount, currency, status, reference, metadata, created_at, succeeded_at, returned_at
FROM payments.payouts JOIN analytics.units USING (currency);

CREATE OR REPLACE VIEW analytics.adjustments WITH (security_invoker) AS
SELECT analytics.api_id('adj_', id) AS id, kind, analytics.api_id('pay_', payment_id) AS payment_id, analytics.api_id('po_', payout_id) AS payout_id,
       analytics.api_id('acct_', account_id) AS account_id, amount * unit AS amount, currency, created_at
FROM payments.adjustments JOIN analytics.units USING (currency);

-- Under row-level security the planner may not ask how common one value of an enum is. It would take a rare status for the
-- only one, and pass over its index. This tells it that any of them is worth the index.
ALTER TABLE payments.holds ALTER status SET (n_distinct = 100);
ALTER TABLE payments.orders ALTER status SET (n_distinct = 100);
ALTER TABLE payments.payments ALTER status SET (n_distinct = 100);
ALTER TABLE payments.refunds ALTER status SET (n_distinct = 100);
ALTER TABLE payments.payouts ALTER status SET (n_distinct = 100);
ALTER TABLE payments.adjustments ALTER kind SET (n_distinct = 100);
ANALYZE payments.holds, payments.orders, payments.payments, payments.refunds, payments.payouts, payments.adjustments;

-- Lets a role read one tenant's rows, and only the columns that the views use. It locks one table at a time, and briefly.
CREATE OR REPLACE PROCEDURE analytics.admit(analyst name, tenant text) LANGUAGE plpgsql AS $$
DECLARE
    used record;
BEGIN
    IF NOT EXISTS (SELECT FROM payments.tenants WHERE tenant_id = tenant) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('there is no tenant %L', tenant);
    END IF;
    FOR used IN
        SELECT table_name, string_agg(DISTINCT quote_ident(column_name), ', ') AS columns FROM information_schema.view_column_usage
        WHERE view_schema = 'analytics' AND table_schema = 'payments' GROUP BY table_name
    LOOP
        SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this
        SET LOCAL client_min_messages = warning;
        IF used.table_name <> 'currencies' THEN
            EXECUTE format($sql$
                ALTER TABLE payments.%1$I ENABLE ROW LEVEL SECURITY;
                DROP POLICY IF EXISTS sekali ON payments.%1$I;
                CREATE POLICY sekali ON payments.%1$I TO sekali_run, sekali_read USING (true);
                DROP POLICY IF EXISTS %4$I ON payments.%1$I;
                CREATE POLICY %4$I ON payments.%1$I FOR SELECT TO %2$I USING (tenant_id = %3$L);
            $sql$, used.table_name, analyst, tenant, 'analyst_' || analyst);
        END IF;
        EXECUTE format('GRANT SELECT (%s) ON payments.%I TO %I', used.columns, used.table_name, analyst);
        COMMIT;
    END LOOP;
    EXECUTE format('GRANT USAGE ON SCHEMA analytics TO %1$I; GRANT SELECT ON ALL TABLES IN SCHEMA analytics TO %1$I', analyst);
END $$;

REVOKE EXECUTE ON PROCEDURE analytics.admit FROM PUBLIC;
RESET ROLE;
