CREATE OR REPLACE FUNCTION payments.liable_share(
    p payments.payments, total bigint, split_account_ids uuid[], split_amounts bigint[], OUT amount bigint, OUT busy_id uuid
) LANGUAGE plpgsql AS $$
DECLARE
    locked payments.account_state[];
    own payments.account_state;
BEGIN
    amount := 0;
    IF p.liable_account_id IS NULL THEN
        RETURN;
    END IF;
    locked := payments.lock_accounts(ARRAY(
        SELECT payments.new_movement(p.tenant_id, 0, 'post', 'transfer', p.id, p.account_id, other, total, p.currency)
        FROM unnest(p.liable_account_id || split_account_ids) AS other));
    own := locked[payments.place_of(payments.places_of(locked), p.tenant_id, p.account_id)];
    IF own.id IS NULL THEN
        busy_id := p.account_id;
        RETURN;
    END IF;
    -- The own account's part is what the splits leave. A split may name that account too, and takes from it first.
    SELECT greatest(0, total - coalesce(sum(split.amount), 0)
        - greatest(0, own.balance - own.reserved - coalesce(sum(split.amount) FILTER (WHERE split.account_id = own.id), 0)))
    INTO amount FROM unnest(split_account_ids, split_amounts) AS split (account_id, amount);
END $$;

COMMENT ON FUNCTION payments.liable_share IS
    'Returns how much the liable account gives when a total with these splits comes back out of the payment p. That is what the '
    'payment''s own account cannot give of its part without going below zero. It locks the accounts, so that this stays true. If '
    'lock_accounts skips the own account, it returns that one''s id instead.';
