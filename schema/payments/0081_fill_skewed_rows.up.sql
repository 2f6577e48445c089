-- Copies the indexes of skewed rows, which the next migration drops. The functions have noted each new one since migration 56.

INSERT INTO payments.skewed_rows (tenant_id, resource, created_at, id)
SELECT tenant_id, 'account', created_at, id FROM payments.accounts WHERE payments.is_skewed(id, created_at) AND NOT clearing ON CONFLICT DO NOTHING;

INSERT INTO payments.skewed_rows (tenant_id, resource, created_at, id)
SELECT tenant_id, 'transfer', created_at, id FROM payments.transfers WHERE payments.is_skewed(id, created_at) ON CONFLICT DO NOTHING;

INSERT INTO payments.skewed_rows (tenant_id, resource, created_at, id)
SELECT tenant_id, 'transaction', created_at, id FROM payments.transactions WHERE payments.is_skewed(id, created_at) ON CONFLICT DO NOTHING;

INSERT INTO payments.skewed_rows (tenant_id, resource, created_at, id)
SELECT tenant_id, 'hold', created_at, id FROM payments.holds WHERE payments.is_skewed(id, created_at) ON CONFLICT DO NOTHING;

INSERT INTO payments.skewed_rows (tenant_id, resource, created_at, id)
SELECT tenant_id, 'order', created_at, id FROM payments.orders WHERE payments.is_skewed(id, created_at) ON CONFLICT DO NOTHING;

INSERT INTO payments.skewed_rows (tenant_id, resource, created_at, id)
SELECT tenant_id, 'payment', created_at, id FROM payments.payments WHERE payments.is_skewed(id, created_at) ON CONFLICT DO NOTHING;

INSERT INTO payments.skewed_rows (tenant_id, resource, created_at, id)
SELECT tenant_id, 'refund', created_at, id FROM payments.refunds WHERE payments.is_skewed(id, created_at) ON CONFLICT DO NOTHING;

INSERT INTO payments.skewed_rows (tenant_id, resource, created_at, id)
SELECT tenant_id, 'payout', created_at, id FROM payments.payouts WHERE payments.is_skewed(id, created_at) ON CONFLICT DO NOTHING;

INSERT INTO payments.skewed_rows (tenant_id, resource, created_at, id)
SELECT tenant_id, 'adjustment', created_at, id FROM payments.adjustments WHERE payments.is_skewed(id, created_at) ON CONFLICT DO NOTHING;

INSERT INTO payments.skewed_rows (tenant_id, resource, created_at, id)
SELECT tenant_id, 'event', created_at, id FROM payments.events WHERE payments.is_skewed(id, created_at) AND type <> 'transfer.created' ON CONFLICT DO NOTHING;

INSERT INTO payments.skewed_rows (tenant_id, resource, created_at, id)
SELECT t.tenant_id, 'transfer', t.created_at, t.id FROM payments.entries e JOIN payments.transfers t ON t.tenant_id = e.tenant_id AND t.id = e.source_id
WHERE e.source = 'transfer' AND payments.is_skewed(e.source_id, e.created_at) ON CONFLICT DO NOTHING;
