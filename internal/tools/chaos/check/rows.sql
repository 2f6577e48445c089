-- kind, tenant, the key that made it, id, parent, other, amount, status, reference
SELECT 'account', tenant_id, metadata ->> 'key', uuid_send(id), ''::bytea, ''::bytea, balance, '', ''
FROM payments.accounts WHERE NOT clearing
UNION ALL
SELECT 'transfer', tenant_id, metadata ->> 'key', uuid_send(id), uuid_send(from_account_id), uuid_send(to_account_id), amount, '', coalesce(reference, '')
FROM payments.transfers
UNION ALL
SELECT 'order', tenant_id, metadata ->> 'key', uuid_send(id), '', '', total, status::text, ''
FROM payments.orders
UNION ALL
SELECT 'item', tenant_id, sku, uuid_send(order_id), '', '', quantity * unit_price, '', ''
FROM payments.order_items WHERE number > 1
UNION ALL
SELECT 'payment', tenant_id, metadata ->> 'key', uuid_send(id), uuid_send(order_id), uuid_send(account_id), amount, status::text, provider_reference
FROM payments.payments
UNION ALL
SELECT 'refund', tenant_id, metadata ->> 'key', uuid_send(id), uuid_send(payment_id), '', amount, status::text, provider_reference
FROM payments.refunds;
