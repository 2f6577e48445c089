CREATE OR REPLACE FUNCTION payments.post_with_shortfall(source payments.source, INOUT a payments.adjustments) LANGUAGE plpgsql AS $$
DECLARE
    max_balance CONSTANT numeric := 9223372036854775807;
    clearing uuid := CASE WHEN a.payout_id IS NULL THEN payments.clearing_id(a.currency) ELSE payments.payout_clearing_id(a.currency) END;
    shortfall uuid := payments.shortfall_id(a.currency);
    part record;
    account payments.accounts;
    missing bigint;
    movements payments.movement[];
BEGIN
    SELECT '{}', '{}' INTO a.shortfall_account_ids, a.shortfall_amounts;
    FOR part IN
        SELECT p.account_id, sum(p.amount)::bigint AS amount
        FROM payments.parts(a.account_id, abs(a.amount), a.split_account_ids || a.liable_account_id, a.split_amounts || a.liable_amount) AS p
        GROUP BY 1 ORDER BY 1
    LOOP
        SELECT * INTO STRICT account FROM payments.accounts WHERE tenant_id = a.tenant_id AND id = part.account_id FOR NO KEY UPDATE;
        missing := least(part.amount, CASE WHEN a.amount < 0
            THEN greatest(0, part.amount - (max_balance * account.allow_negative::integer + account.balance - account.reserved))
            ELSE greatest(0, part.amount - (max_balance - account.balance - account.incoming), account.owed)
        END);
        IF missing > 0 THEN
            a.shortfall_account_ids := a.shortfall_account_ids || account.id;
            a.shortfall_amounts := a.shortfall_amounts || missing;
        END IF;
        movements := movements || payments.new_movement(a.tenant_id, 0, 'post', source, a.id, account.id, clearing, part.amount - missing, a.currency);
    END LOOP;
    IF a.shortfall_amounts <> '{}' THEN
        PERFORM payments.open_system_account(a.tenant_id, shortfall, 'shortfall', a.currency);
        movements := movements || payments.new_movement(a.tenant_id, 0, 'post', source, a.id, shortfall, clearing,
            (SELECT sum(amount)::bigint FROM unnest(a.shortfall_amounts) AS amount), a.currency);
    END IF;

    IF payments.move_money(ARRAY(
        SELECT CASE WHEN a.amount < 0 THEN m
            ELSE payments.new_movement(m.tenant_id, 0, 'post', m.source, m.id, m.to_account_id, m.from_account_id, m.amount, m.currency) END
        FROM unnest(movements) AS m WHERE m.amount > 0
    )) IS NOT NULL THEN
        RAISE numeric_value_out_of_range USING MESSAGE = 'the clearing account or the shortfall account would overflow';
    END IF;
    IF a.shortfall_amounts <> '{}' THEN
        PERFORM payments.update_debts(a.tenant_id, a.currency, (SELECT balance FROM payments.accounts WHERE tenant_id = a.tenant_id AND id = shortfall),
            a.shortfall_account_ids, ARRAY(SELECT CASE WHEN a.amount < 0 THEN amount ELSE -amount END FROM unnest(a.shortfall_amounts) AS amount));
    END IF;
END $$;

COMMENT ON FUNCTION payments.post_with_shortfall IS
    'Posts the parts of a, between their accounts and the clearing account. The shortfall account gives what an account '
    'cannot, and the account then owes that. A part that comes back first repays what its account still owes. It returns a '
    'with what the shortfall account gave or got for each.';
