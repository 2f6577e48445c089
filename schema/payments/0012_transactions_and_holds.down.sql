SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this

-- Release the open holds, or their money would stay reserved.
UPDATE payments.accounts a SET reserved = a.reserved - held.amount
FROM (SELECT tenant_id, from_account_id AS id, sum(amount) AS amount FROM payments.holds WHERE status = 'held' GROUP BY 1, 2) AS held
WHERE a.tenant_id = held.tenant_id AND a.id = held.id;
UPDATE payments.accounts a SET incoming = a.incoming - held.amount
FROM (SELECT tenant_id, to_account_id AS id, sum(amount) AS amount FROM payments.holds WHERE status = 'held' GROUP BY 1, 2) AS held
WHERE a.tenant_id = held.tenant_id AND a.id = held.id;

DELETE FROM payments.events WHERE type ~ '^(transaction|reversal|hold)\.';
DROP TABLE payments.holds, payments.reversed_transfers, payments.transactions;
DROP TYPE payments.hold_status;
ALTER TABLE payments.accounts DROP key_hash, DROP last_entry_at;
ALTER TABLE payments.transfers DROP transaction_id;
