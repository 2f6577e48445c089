-- Migrating the payments track applies this file. It is also safe to run by hand, as sekali_migrate.
-- /readyz reads it too, and fails for a role that lacks anything granted here to sekali_run.

GRANT USAGE ON SCHEMA payments TO sekali_run, sekali_read;
GRANT SELECT ON public.payments_migrations TO sekali_run, sekali_read;
GRANT SELECT ON ALL TABLES IN SCHEMA payments TO sekali_run;

-- Append-only: nothing that the service does can change or remove these rows.
GRANT INSERT ON payments.transfers, payments.entries, payments.order_items, payments.order_additions,
    payments.notifications, payments.reviews TO sekali_run;

GRANT INSERT, UPDATE (balance, reserved, incoming, entry_count) ON payments.accounts TO sekali_run;
GRANT INSERT, UPDATE (status, total, item_count) ON payments.orders TO sekali_run;
GRANT INSERT, UPDATE (status, reason, message, provider_id, check_at, deadline, key_sequence, provider_reference)
    ON payments.payments, payments.refunds TO sekali_run;
GRANT UPDATE (amount_refunded, amount_reserved, payment_method, next_action) ON payments.payments TO sekali_run;
GRANT INSERT, UPDATE (outcome, message) ON payments.attempts TO sekali_run;
GRANT INSERT, UPDATE (closed_at, closed_because) ON payments.discrepancies TO sekali_run;
GRANT INSERT, UPDATE (deliver_at, deliveries, delivered_at, last_error), DELETE ON payments.events TO sekali_run;

-- The reader sees all but the tenants' secrets, the API keys' hashes and what a payer pays with.
GRANT SELECT ON payments.accounts, payments.transfers, payments.entries, payments.orders, payments.order_items,
    payments.refunds, payments.intents, payments.attempts, payments.notifications, payments.reviews, payments.discrepancies,
    payments.order_additions, payments.events, payments.currencies TO sekali_read;
GRANT SELECT (tenant_id, created_at) ON payments.tenants TO sekali_read;
GRANT SELECT (tenant_id, id, account_id, order_id, live_order_id, amount, amount_refunded, amount_reserved, currency,
    status, reason, message, key_hash, key_sequence, provider, provider_reference, provider_id, check_at, deadline,
    digest, reference, metadata, created_at) ON payments.payments TO sekali_read;
