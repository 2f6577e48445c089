CREATE OR REPLACE FUNCTION payments.secure_functions() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    f regprocedure;
BEGIN
    REVOKE EXECUTE ON ALL FUNCTIONS IN SCHEMA payments FROM PUBLIC;
    FOR f IN
        SELECT oid FROM pg_proc
        WHERE pronamespace = 'payments'::regnamespace AND 'plan_cache_mode=force_generic_plan' = ANY (proconfig) AND to_regclass('pg_dist_partition') IS NOT NULL
    LOOP
        EXECUTE format('ALTER FUNCTION %s RESET plan_cache_mode SET citus.allow_nested_distributed_execution = on', f);
    END LOOP;
END $$;

COMMENT ON FUNCTION payments.secure_functions IS
    'Takes from PUBLIC the right to execute, which PostgreSQL gives it on each new function. On Citus it also prepares the '
    'functions to run on a tenant''s worker, which cannot route a generic plan. Every migration of functions ends by calling it.';
