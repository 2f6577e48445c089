CREATE OR REPLACE FUNCTION payments.name_once(named text[], tenant text, id uuid) RETURNS text[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF id::text || tenant = ANY (named) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s is named by two requests of one call', id);
    END IF;
    RETURN named || (id::text || tenant);
END $$;

COMMENT ON FUNCTION payments.name_once IS
    'Adds a row to those that a list of requests has named, and raises an error if it is there already.';

CREATE OR REPLACE FUNCTION payments.check_metadata(metadata jsonb) RETURNS jsonb LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF jsonb_typeof(metadata) <> 'object' OR metadata @? 'strict $.* ? (@.type() != "string")' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'metadata must be a JSON object whose values are strings';
    END IF;
    RETURN coalesce(metadata, '{}');
END $$;

COMMENT ON FUNCTION payments.check_metadata IS
    'Returns metadata as it is stored. Anything but an object of strings could not be read back.';

CREATE OR REPLACE FUNCTION payments.check_splits(account_ids uuid[], amounts bigint[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF cardinality(account_ids) IS DISTINCT FROM cardinality(amounts) OR cardinality(amounts) > 100
        OR array_ndims(account_ids) > 1 OR array_ndims(amounts) > 1
        OR (cardinality(amounts) > 0 AND (1 <= ALL (amounts) AND 1000000000000000 >= ALL (amounts) AND array_position(account_ids, NULL) IS NULL) IS NOT TRUE) THEN
        RAISE invalid_parameter_value USING MESSAGE = 'splits are at most 100 accounts, each with 1 to 10^15 minor units';
    END IF;
END $$;

COMMENT ON FUNCTION payments.check_splits IS
    'Raises an error unless the arrays pair up to 100 accounts with valid amounts. Both may be NULL.';
