-- Run once, in Sekali's database, as its owner and with the right to create roles. Then give each role
-- a password (\password in psql), migrate as sekali_migrate, and run the grants beside this file.

CREATE ROLE sekali_migrate LOGIN; -- owns the tables: sekali migrate, tenant and webhook
CREATE ROLE sekali_run LOGIN;     -- sekali serve, payment, refund and discrepancy
CREATE ROLE sekali_read LOGIN;    -- sekali audit, and people

DO $$ BEGIN
    EXECUTE format('GRANT CREATE ON DATABASE %I TO sekali_migrate', current_database());
END $$;

-- For the two version tables.
GRANT CREATE ON SCHEMA public TO sekali_migrate;
