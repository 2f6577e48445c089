CREATE OR REPLACE FUNCTION payments.lock_reference(tenant text, resource text, reference text) RETURNS void LANGUAGE sql STRICT AS $$
    SELECT pg_advisory_xact_lock(hashtextextended(concat_ws(' ', 'sekali', tenant, resource, reference), 0))
$$;

COMMENT ON FUNCTION payments.lock_reference IS
    'Makes requests with one reference take turns, so that the second finds the first before it moves anything.';
