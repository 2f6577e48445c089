SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this

DROP VIEW payments.intents;

CREATE VIEW payments.intents WITH (security_invoker) AS
SELECT 'payment'::payments.source AS source, tenant_id, id, amount, currency, status, reason, key_hash,
       provider, provider_reference, provider_id, check_at, created_at
FROM payments.payments
UNION ALL
SELECT 'refund', tenant_id, id, amount, currency, status, reason, key_hash,
       provider, provider_reference, provider_id, check_at, created_at
FROM payments.refunds;

ALTER TABLE payments.payments DROP digest;
ALTER TABLE payments.refunds DROP digest, DROP asked_for_all;
ALTER TABLE payments.discrepancies DROP digest;
