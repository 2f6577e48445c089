CREATE OR REPLACE FUNCTION payments.check_order(id uuid, item_count integer, total numeric) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN item_count > 1000 THEN jsonb_build_object('code', 'TOO_MANY_ITEMS', 'resource', 'order', 'id', id, 'amount', item_count)
        WHEN total <= 0 THEN jsonb_build_object('code', 'TOTAL_NOT_POSITIVE', 'resource', 'order', 'id', id)
        WHEN total > 1000000000000000 THEN jsonb_build_object('code', 'BALANCE_OVERFLOW', 'resource', 'order', 'id', id)
    END
$$;

COMMENT ON FUNCTION payments.check_order IS
    'Returns the refusal of an order that would have so many items and this total, if there is one.';
