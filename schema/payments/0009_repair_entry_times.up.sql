-- Raises each entry that went back in time to the latest time before it in its statement. It reads every
-- entry, so it lifts the role's timeouts. It locks only the rows that it changes, which no request locks.
SET LOCAL statement_timeout = 0;
SELECT set_config(name, '0', true) FROM pg_settings WHERE name = 'transaction_timeout'; -- PostgreSQL 17 and later

UPDATE payments.entries e
SET created_at = running.latest
FROM (
    SELECT tenant_id, account_id, number, created_at,
           max(created_at) OVER (PARTITION BY tenant_id, account_id ORDER BY number ROWS UNBOUNDED PRECEDING) AS latest
    FROM payments.entries
) running
WHERE running.created_at < running.latest
  AND e.tenant_id = running.tenant_id AND e.account_id = running.account_id AND e.number = running.number;
