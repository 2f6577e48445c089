CREATE OR REPLACE FUNCTION payments.parts(account_id uuid, amount bigint, split_account_ids uuid[], split_amounts bigint[])
RETURNS TABLE (account_id uuid, amount bigint) LANGUAGE sql IMMUTABLE AS $$
    SELECT * FROM unnest($1 || $3, ($2 - (SELECT coalesce(sum(split), 0) FROM unnest($4) AS split))::bigint || $4) AS part (account_id, amount)
    WHERE part.amount <> 0
$$;

COMMENT ON FUNCTION payments.parts IS
    'Returns who gets or gives each part of an amount: first the usual account with the rest, then the splits.';
