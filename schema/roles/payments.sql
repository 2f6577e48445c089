-- Run as sekali_migrate after each migration of the payments track. It is safe to repeat.

GRANT USAGE ON SCHEMA payments TO sekali_run, sekali_read;
GRANT SELECT ON public.payments_migrations TO sekali_run, sekali_read;
GRANT SELECT ON ALL TABLES IN SCHEMA payments TO sekali_run;

-- Append-only: nothing that the service does can change or remove these rows.
GRANT INSERT ON payments.transfers, payments.entries, payments.order_items TO sekali_run;

GRANT INSERT, UPDATE (balance, reserved, incoming, entry_count) ON payments.accounts TO sekali_run;
GRANT INSERT, UPDATE (status, total, item_count) ON payments.orders TO sekali_run;

-- The reader sees everything but secrets.
GRANT SELECT ON payments.accounts, payments.transfers, payments.entries, payments.orders, payments.order_items
    TO sekali_read;
GRANT SELECT (tenant_id, created_at) ON payments.tenants TO sekali_read;
