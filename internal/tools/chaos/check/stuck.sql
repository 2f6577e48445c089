-- kind, name or prefix, id, state
SELECT 'payment', 'pay_', id, status::text FROM payments.payments WHERE status NOT IN ('succeeded', 'failed')
UNION ALL
SELECT 'refund', 're_', id, status::text FROM payments.refunds WHERE status NOT IN ('succeeded', 'failed')
UNION ALL
SELECT 'payout', 'po_', id, status::text FROM payments.payouts WHERE status NOT IN ('succeeded', 'failed')
UNION ALL
SELECT 'hold', 'hold_', id, status::text FROM payments.holds WHERE status = 'held'
UNION ALL
SELECT 'account', 'acct_', id, 'reserved' FROM payments.accounts WHERE reserved <> 0 OR incoming <> 0
UNION ALL
SELECT 'account', 'acct_', id, 'frozen' FROM payments.accounts WHERE frozen
UNION ALL
SELECT 'event', 'evt_', event_id, 'undelivered' FROM payments.deliveries WHERE deliver_at IS NOT NULL
UNION ALL
SELECT 'key', key, NULL, 'unfinished' FROM idempotency.keys WHERE expires_at IS NULL
UNION ALL
SELECT 'discrepancy', provider_reference, NULL, problem FROM payments.discrepancies WHERE closed_at IS NULL OR problem <> 'unknown_reference';
