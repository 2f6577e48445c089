CREATE OR REPLACE FUNCTION payments.parts(account_id uuid, amount bigint, split_account_ids uuid[], split_amounts bigint[])
RETURNS TABLE (account_id uuid, amount bigint) LANGUAGE sql IMMUTABLE AS $$
    SELECT * FROM unnest($1 || $3, payments.part_amounts($2, $4)) AS part (account_id, amount) WHERE part.amount <> 0
$$;

COMMENT ON FUNCTION payments.parts IS
    'Returns who gets or gives each part of an amount: first the usual account with the rest, then the splits.';

CREATE OR REPLACE FUNCTION payments.part_amounts(amount bigint, split_amounts bigint[]) RETURNS bigint[] LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    split bigint;
BEGIN
    FOREACH split IN ARRAY coalesce(split_amounts, '{}') LOOP
        amount := amount - coalesce(split, 0);
    END LOOP;
    RETURN amount || split_amounts;
END $$;

COMMENT ON FUNCTION payments.part_amounts IS
    'Returns what the splits leave of an amount, and then the splits.';
