CREATE OR REPLACE FUNCTION payments.refuse(refusals jsonb, place bigint, refusal jsonb) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT coalesce(refusals, '{}') || jsonb_build_object(place, refusal)
$$;

COMMENT ON FUNCTION payments.refuse IS
    'Adds the refusal of the request at a place to those of a list.';

CREATE OR REPLACE FUNCTION payments.raise_refusal(refusal jsonb) RETURNS void LANGUAGE plpgsql STRICT AS $$
BEGIN
    RAISE SQLSTATE 'SK001' USING MESSAGE = 'refused: ' || (refusal ->> 'code'), DETAIL = refusal;
END $$;

COMMENT ON FUNCTION payments.raise_refusal IS
    'Turns a refusal into an error, for a caller that sends COMMIT without reading the result. NULL does nothing.';

GRANT EXECUTE ON FUNCTION payments.raise_refusal(jsonb) TO sekali_run; -- it only raises an error
