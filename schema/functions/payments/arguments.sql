CREATE OR REPLACE FUNCTION payments.check_members(list jsonb, known text[]) RETURNS jsonb LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    element jsonb;
BEGIN
    IF jsonb_typeof(list) IS DISTINCT FROM 'array' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'the list must be a JSON array of objects';
    END IF;
    FOR place IN 0 .. jsonb_array_length(list) - 1 LOOP
        element := list -> place;
        IF jsonb_typeof(element) <> 'object' THEN
            RAISE invalid_parameter_value USING MESSAGE = 'the list must be a JSON array of objects';
        ELSIF element - known <> '{}' THEN
            RAISE invalid_parameter_value USING
                MESSAGE = format('element %s has the unknown member %s', place, (SELECT to_json(min(name)) FROM jsonb_object_keys(element - known) AS name)),
                HINT = format('It may have %s.', array_to_string(known, ', '));
        END IF;
    END LOOP;
    RETURN list;
END $$;

COMMENT ON FUNCTION payments.check_members IS
    'Returns a JSON array of objects, or raises an error if one has a member that is not known. A misspelt reference would '
    'otherwise be passed over, and guard nothing.';

CREATE OR REPLACE FUNCTION payments.check_currency(currency text) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM payments.currencies WHERE code = currency) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('the currency %L is unknown', currency), HINT = 'Give a code from payments.currencies, in capitals.';
    END IF;
END $$;

COMMENT ON FUNCTION payments.check_currency IS
    'Raises an error unless payments.currencies has the code.';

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
