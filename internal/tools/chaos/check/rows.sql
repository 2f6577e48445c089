-- Each statement returns rows of one kind or two. Its columns are fields of the type row.

SELECT CASE WHEN clearing THEN 'system account' ELSE 'account' END AS kind, tenant_id AS tenant, coalesce(metadata ->> 'key', '') AS key, id,
       balance AS amount, owed, name AS detail
FROM payments.accounts;

SELECT 'transfer' AS kind, tenant_id AS tenant, coalesce(metadata ->> 'key', '') AS key, id,
       from_account_id AS account, to_account_id AS other, transaction_id AS parent, amount, coalesce(reference, '') AS reference
FROM payments.transfers;

SELECT CASE WHEN is_reversal THEN 'reversal' ELSE 'transaction' END AS kind, tenant_id AS tenant, coalesce(metadata ->> 'key', '') AS key, id,
       coalesce(reversed_transfer_id, reversed_transaction_id) AS other
FROM payments.transactions;

SELECT 'hold' AS kind, tenant_id AS tenant, coalesce(metadata ->> 'key', '') AS key, id,
       from_account_id AS account, to_account_id AS other, transaction_id AS parent, amount, status::text
FROM payments.holds;

SELECT 'order' AS kind, tenant_id AS tenant, coalesce(metadata ->> 'key', '') AS key, id, total AS amount, status::text
FROM payments.orders;

SELECT 'item' AS kind, tenant_id AS tenant, sku AS key, order_id AS parent, quantity * unit_price AS amount
FROM payments.order_items WHERE number > 1;

SELECT 'payment' AS kind, tenant_id AS tenant, coalesce(metadata ->> 'key', '') AS key, id, account_id AS account, order_id AS parent,
       liable_account_id AS other, amount, status::text, reason AS detail, provider_reference AS reference, provider_id, split_account_ids, split_amounts
FROM payments.payments;

SELECT 'refund' AS kind, tenant_id AS tenant, coalesce(metadata ->> 'key', '') AS key, id, payment_id AS parent,
       amount, status::text, CASE WHEN made_at_provider THEN 'provider_refund' ELSE '' END AS detail, provider_reference AS reference, provider_id,
       split_account_ids, split_amounts, shortfall_account_ids, shortfall_amounts, liable_amount
FROM payments.refunds;

SELECT 'payout' AS kind, tenant_id AS tenant, coalesce(metadata ->> 'key', '') AS key, id, account_id AS account,
       amount, status::text, provider_reference AS reference, provider_id
FROM payments.payouts;

SELECT 'adjustment' AS kind, tenant_id AS tenant, id, coalesce(payment_id, payout_id) AS parent, amount, kind::text AS detail, provider_id,
       split_account_ids, split_amounts, shortfall_account_ids, shortfall_amounts, liable_amount
FROM payments.adjustments;

SELECT kind, tenant, request -> 'metadata' ->> 'key' AS key, id, 100 * (request ->> 'amount')::bigint AS amount
FROM public.premiums;

SELECT 'webhook_endpoint' AS kind, tenant_id AS tenant, coalesce(metadata ->> 'key', '') AS key, id,
       CASE WHEN operator_url IS NULL THEN '' ELSE 'operator' END AS detail, event_types
FROM payments.webhook_endpoints
