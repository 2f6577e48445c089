-- Run as sekali_migrate after each migration of the idempotency track. It is safe to repeat.

GRANT USAGE ON SCHEMA idempotency TO sekali_run, sekali_read;
GRANT SELECT ON public.idempotency_migrations, idempotency.keys TO sekali_run, sekali_read;
GRANT INSERT, UPDATE, DELETE ON idempotency.keys TO sekali_run;
