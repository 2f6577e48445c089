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

CREATE OR REPLACE FUNCTION payments.refuse_duplicate_intent(resource text, holder_id uuid, returned_at timestamptz, matches boolean)
RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', resource, 'id', holder_id)
        || CASE WHEN returned_at IS NULL THEN jsonb_build_object('matches', matches) ELSE '{"matches": false, "returned": true}' END
$$;

COMMENT ON FUNCTION payments.refuse_duplicate_intent IS
    'Returns the refusal of a reference that a payment, a refund or a payout has. One whose money came back matches nothing, '
    'since what the request asks for has not been done.';
