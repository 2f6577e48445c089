CREATE OR REPLACE FUNCTION payments.read_transfers(tenant text, ids uuid[]) RETURNS SETOF payments.transfers LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY
    SELECT t.* FROM unnest(ids) WITH ORDINALITY AS wanted (id, place),
        LATERAL (SELECT * FROM payments.transfers l WHERE l.tenant_id = tenant AND l.id = wanted.id LIMIT 1) AS t
    ORDER BY wanted.place;
END $$;

COMMENT ON FUNCTION payments.read_transfers IS
    'Returns transfers in the order of their ids in the array.';
