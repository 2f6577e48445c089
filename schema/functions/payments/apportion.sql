CREATE OR REPLACE FUNCTION payments.apportion(total bigint, account_ids uuid[], weights bigint[], unit bigint)
RETURNS TABLE (account_id uuid, amount bigint) LANGUAGE sql IMMUTABLE AS $$
    WITH weighed AS (
        SELECT id, sum(w) AS weight FROM unnest(account_ids, weights) AS given (id, w) WHERE w > 0 GROUP BY id
    ), step AS (
        SELECT CASE WHEN total % unit = 0 AND (total <= sum(weight - weight % unit) OR sum(weight % unit) = 0) THEN unit ELSE 1 END AS size FROM weighed
    ), in_steps AS (
        SELECT id, size, total / size AS steps, div(weight, size) AS weight, sum(div(weight, size)) OVER () AS all_weights
        FROM weighed, step WHERE weight >= size
    ), share AS (
        SELECT id, size * (whole + (row_number() OVER (ORDER BY remainder DESC, id) <= steps - sum(whole) OVER ())::integer) AS part
        FROM in_steps, div(weight * steps, all_weights) AS whole, mod(weight * steps, all_weights) AS remainder
    )
    SELECT id, part::bigint FROM share WHERE part > 0
$$;

COMMENT ON FUNCTION payments.apportion IS
    'Divides a total among accounts in proportion to their weights, passing over any that is not positive. The shares are '
    'multiples of the unit if the total is, unless that would make a share larger than its weight. What rounding leaves goes '
    'to the largest remainders.';

CREATE OR REPLACE FUNCTION payments.smallest_payable(currency text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE currency WHEN 'IDR' THEN 100 ELSE 1 END
$$;

COMMENT ON FUNCTION payments.smallest_payable IS
    'Returns the fewest minor units that can be paid out. ISO 4217 gives the rupiah two digits, but banks take only whole rupiah.';

CREATE OR REPLACE FUNCTION payments.share_unit(p payments.payments) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN bool_and(part % unit = 0) THEN min(unit) ELSE 1 END
    FROM unnest(p.amount || p.split_amounts) AS part, payments.smallest_payable(p.currency) AS unit
$$;

COMMENT ON FUNCTION payments.share_unit IS
    'Returns the unit in which to divide what comes back out of a payment: a whole rupiah if its parts are whole rupiah.';
