DO $$ BEGIN
    EXECUTE (SELECT 'DROP FUNCTION ' || string_agg(oid::regprocedure::text, ', ') FROM pg_proc WHERE pronamespace = 'payments'::regnamespace);
END $$;

DROP TYPE payments.movement, payments.locked_account;
