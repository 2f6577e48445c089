CREATE OR REPLACE FUNCTION payments.apportion(total bigint, account_ids uuid[], weights bigint[])
RETURNS TABLE (account_id uuid, amount bigint) LANGUAGE sql IMMUTABLE AS $$
    SELECT * FROM (
        SELECT id, (whole + (row_number() OVER (ORDER BY remainder DESC, id) <= $1 - sum(whole) OVER ())::integer)::bigint AS part
        FROM (SELECT id, sum(w) AS weight, sum(sum(w)) OVER () AS all_weights FROM unnest($2, $3) AS given (id, w) WHERE w > 0 GROUP BY id) AS weighed,
            div(weight * $1, all_weights) AS whole, mod(weight * $1, all_weights) AS remainder
    ) AS share WHERE part > 0
$$;

COMMENT ON FUNCTION payments.apportion IS
    'Divides a total among accounts in proportion to their weights, passing over any that is not positive. The minor units '
    'that rounding leaves go to the largest remainders.';
