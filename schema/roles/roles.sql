-- Run in each of Sekali's databases, as its owner. The first run in a cluster needs the right to create
-- roles. Then give each role a password (\password in psql), and migrate as sekali_migrate. It is safe to repeat.

DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY[
        'sekali_migrate', -- owns the tables: sekali migrate, tenant and webhook
        'sekali_run',     -- sekali serve, payment, refund, discrepancy and reconcile
        'sekali_read'     -- sekali audit, and people
    ] LOOP
        IF to_regrole(name) IS NULL THEN
            EXECUTE format('CREATE ROLE %I LOGIN', name);
        END IF;
    END LOOP;

    -- This grant also tells the migrator that this database uses the roles.
    EXECUTE format('GRANT CREATE ON DATABASE %I TO sekali_migrate', current_database());
END $$;

-- For the two version tables.
GRANT CREATE ON SCHEMA public TO sekali_migrate;
