CREATE OR REPLACE FUNCTION idempotency.fingerprint(request jsonb) RETURNS bytea LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
    normal text := request; -- jsonb has sorted the members, and dropped the white space and the exponents
BEGIN
    IF strpos(normal, '.') > 0 AND normal ~ '\.\d*0\M' THEN -- it keeps the zeros at the end of a fraction, so drop those that are outside strings
        normal := regexp_replace(normal, '("(?:[^"\\]|\\.)*")|(\.\d*[1-9])0+\M|\.0+\M', '\1\2', 'g');
    END IF;
    RETURN sha256(convert_to(normal, 'UTF8'));
END $$;

COMMENT ON FUNCTION idempotency.fingerprint IS
    'Returns the same digest for every spelling of one JSON value. Stored keys depend on it, so its results must never change.';

CREATE OR REPLACE FUNCTION idempotency.is_name(name text) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(btrim(name, E' \t\r\n') <> '' AND length(name) <= 255, false)
$$;

COMMENT ON FUNCTION idempotency.is_name IS
    'Reports whether a text can be a scope, an endpoint or a key.';

CREATE OR REPLACE FUNCTION idempotency.explain_bad_claim(scope text, endpoint text, key text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    argument text := CASE false WHEN idempotency.is_name(scope) THEN 'scope' WHEN idempotency.is_name(endpoint) THEN 'endpoint' WHEN idempotency.is_name(key) THEN 'key' END;
BEGIN
    IF argument IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'the request is NULL', HINT = 'Pass it as JSON, or ''{}'' if it has no body.';
    END IF;
    RAISE invalid_parameter_value USING MESSAGE = format('the %s must have 1 to 255 characters, and not be blank or NULL', argument);
END $$;

COMMENT ON FUNCTION idempotency.explain_bad_claim IS
    'Raises the error that names the argument of claim at fault.';
