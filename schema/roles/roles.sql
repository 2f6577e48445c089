-- Run in each of Sekali's databases, as its owner, who need not be a superuser. The first run in a cluster needs the
-- right to create roles. Then give each role a password (\password in psql), and migrate as sekali_migrate.
-- It is safe to repeat, and to run in a database that has been migrated or restored without the roles.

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

    -- Only a member of a role can give it a table, as pg_restore and the block below do.
    BEGIN
        IF NOT pg_has_role('sekali_migrate', 'USAGE') THEN
            GRANT sekali_migrate TO CURRENT_USER;
        END IF;
    EXCEPTION WHEN insufficient_privilege THEN
        RAISE NOTICE '% is no member of sekali_migrate, so it cannot restore this database', current_user;
    END;

    -- This grant also tells the migrator that this database uses the roles.
    EXECUTE format('GRANT CREATE ON DATABASE %I TO sekali_migrate', current_database());
END $$;

-- For the two version tables.
GRANT CREATE ON SCHEMA public TO sekali_migrate;

-- Gives sekali_migrate whatever another role has migrated or restored. A table takes its indexes and its row type with it.
DO $$
DECLARE
    object text;
BEGIN
    FOR object IN
        WITH schemas AS (SELECT oid, nspowner FROM pg_namespace WHERE nspname IN ('idempotency', 'payments'))
        SELECT name FROM (
            SELECT 1, 'SCHEMA ' || oid::regnamespace, nspowner FROM schemas
            UNION ALL
            SELECT 2, 'TABLE ' || oid::regclass, relowner FROM pg_class
            WHERE relkind IN ('r', 'v') AND (relnamespace IN (SELECT oid FROM schemas)
                OR oid IN (to_regclass('public.idempotency_migrations'), to_regclass('public.payments_migrations')))
            UNION ALL
            SELECT 3, 'TYPE ' || t.oid::regtype, typowner FROM pg_type t LEFT JOIN pg_class c ON c.oid = typrelid
            WHERE typnamespace IN (SELECT oid FROM schemas) AND (typtype IN ('d', 'e') OR c.relkind = 'c')
            UNION ALL
            SELECT 4, 'FUNCTION ' || oid::regprocedure, proowner FROM pg_proc WHERE pronamespace IN (SELECT oid FROM schemas)
        ) AS objects (step, name, owner)
        WHERE owner <> 'sekali_migrate'::regrole ORDER BY step
    LOOP
        EXECUTE format('ALTER %s OWNER TO sekali_migrate', object);
    END LOOP;
END $$;
