CREATE OR REPLACE FUNCTION payments.default_splits(p payments.payments, total bigint, OUT account_ids uuid[], OUT amounts bigint[]) LANGUAGE plpgsql AS $$
DECLARE
    unit bigint := payments.share_unit(p);
BEGIN
    WITH has AS (
        SELECT array_agg(r.account_id) AS ids, array_agg(r.amount) AS weights, least(total, coalesce(sum(r.amount), 0))::bigint AS amount
        FROM payments.refundable(p) AS r WHERE r.amount > 0
    ), got AS (
        SELECT array_agg(g.account_id) AS ids, array_agg(g.amount) AS weights
        FROM payments.parts(p.account_id, p.amount, p.split_account_ids, p.split_amounts) AS g
    ), gives AS (
        SELECT share.* FROM has, payments.apportion(has.amount, has.ids, has.weights, unit) AS share
        UNION ALL
        SELECT share.* FROM has, got, payments.apportion(total - has.amount, got.ids, got.weights, unit) AS share
    )
    SELECT coalesce(array_agg(account_id ORDER BY account_id), '{}'), coalesce(array_agg(amount ORDER BY account_id), '{}') INTO account_ids, amounts
    FROM (SELECT account_id, sum(amount)::bigint AS amount FROM gives WHERE account_id <> p.account_id GROUP BY account_id) AS split;
END $$;

COMMENT ON FUNCTION payments.default_splits IS
    'Returns the splits with which a total comes back out of the payment p. Each account gives in proportion to what it still '
    'has. If the provider has taken more than that, each gives the rest in proportion to what it got.';
