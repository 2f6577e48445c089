CREATE OR REPLACE FUNCTION payments.liable_share(p payments.payments, total bigint, split_account_ids uuid[], split_amounts bigint[])
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    own_part bigint := total - (SELECT coalesce(sum(amount), 0) FROM unnest(split_amounts) AS amount);
    wanted uuid;
    available numeric;
BEGIN
    IF p.liable_account_id IS NULL THEN
        RETURN 0;
    END IF;
    FOR wanted IN SELECT DISTINCT unnest(ARRAY[p.account_id, p.liable_account_id] || split_account_ids) ORDER BY 1 LOOP
        PERFORM FROM payments.accounts WHERE tenant_id = p.tenant_id AND id = wanted FOR NO KEY UPDATE;
    END LOOP;
    SELECT balance - reserved - (SELECT coalesce(sum(amount), 0) FROM unnest(split_account_ids, split_amounts) AS split (account_id, amount) WHERE account_id = p.account_id)
    INTO STRICT available FROM payments.accounts WHERE tenant_id = p.tenant_id AND id = p.account_id;
    RETURN greatest(0, own_part - greatest(0, available));
END $$;

COMMENT ON FUNCTION payments.liable_share IS
    'Returns how much the liable account gives when a total with these splits comes back out of the payment p. That is what the '
    'payment''s own account cannot give of its part without going below zero. It locks the accounts, so that this stays true.';
