CREATE OR REPLACE FUNCTION payments.check_movement(m payments.movement, debited payments.account_state, credited payments.account_state, holder payments.movement)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    max_balance CONSTANT bigint := 9223372036854775807;
    available bigint := debited.balance - debited.reserved;
    refusal jsonb;
BEGIN
    IF (m.amount BETWEEN 1 AND 1000000000000000 AND m.currency <> '' AND num_nulls(m.tenant_id, m.from_account_id, m.to_account_id) = 0) IS NOT TRUE
        OR (debited.id = credited.id AND NOT debited.clearing) THEN -- a request that names the clearing account is refused below
        RAISE invalid_parameter_value USING MESSAGE = 'a movement needs two different accounts, a currency, and 1 to 10^15 minor units';
    END IF;
    IF (debited.clearing OR credited.clearing OR m.source <> 'transfer') IS NOT FALSE THEN -- it is not a transfer between two ordinary accounts
        refusal := payments.check_sides(m, debited, credited);
    END IF;

    IF refusal IS NOT NULL THEN
        RETURN refusal;
    ELSIF holder.id IS NOT NULL THEN
        RETURN jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'transfer', 'id', holder.id, 'matches',
            (holder.from_account_id, holder.to_account_id, holder.amount, holder.currency) = (m.from_account_id, m.to_account_id, m.amount, m.currency));
    ELSIF debited.currency <> m.currency THEN
        RETURN jsonb_build_object('code', 'CURRENCY_MISMATCH', 'resource', 'account', 'id', debited.id, 'currency', debited.currency);
    ELSIF credited.currency <> m.currency THEN
        RETURN jsonb_build_object('code', 'CURRENCY_MISMATCH', 'resource', 'account', 'id', credited.id, 'currency', credited.currency);
    ELSIF m.action = 'release' THEN
        RETURN NULL;
    -- A refund or a payout is asked for when it is reserved. Once the provider has it, it posts, and so does an adjustment.
    ELSIF debited.frozen AND (m.source = 'transfer' OR m.action = 'reserve') THEN
        RETURN jsonb_build_object('code', 'ACCOUNT_FROZEN', 'resource', 'account', 'id', debited.id);
    -- A payout must leave what its account owes.
    ELSIF debited.owed > 0 AND m.source = 'payout' AND m.action = 'reserve' AND available < m.amount::numeric + debited.owed THEN
        RETURN jsonb_build_object('code', 'INSUFFICIENT_FUNDS', 'resource', 'account', 'id', debited.id, 'currency', m.currency,
            'amount', greatest(0, available::numeric - debited.owed), 'owed', debited.owed);
    -- A balance cannot go negative, unless its account allows that. Even so, no transfer takes the shortfall account below zero.
    ELSIF available < m.amount AND (NOT debited.allow_negative OR debited.clearing AND m.source = 'transfer') THEN
        RETURN jsonb_build_object('code', 'INSUFFICIENT_FUNDS', 'resource', 'account', 'id', debited.id, 'currency', m.currency, 'amount', available);
    -- Whatever is reserved must fit too, so that posting it later cannot be refused.
    ELSIF least(available, -debited.reserved) < m.amount - max_balance THEN
        RETURN jsonb_build_object('code', 'BALANCE_OVERFLOW', 'resource', 'account', 'id', debited.id);
    ELSIF greatest(credited.balance, 0) + credited.incoming > max_balance - m.amount THEN
        RETURN jsonb_build_object('code', 'BALANCE_OVERFLOW', 'resource', 'account', 'id', credited.id);
    END IF;
    RETURN NULL;
END $$;

COMMENT ON FUNCTION payments.check_movement IS
    'Is the rule for one movement. It returns NULL if the movement may be made, and otherwise its refusal. An account is NULL if '
    'it was not locked. The holder is the transfer that has the movement''s reference already, if there is one.';

CREATE OR REPLACE FUNCTION payments.check_sides(m payments.movement, debited payments.account_state, credited payments.account_state)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    busy_id uuid;
BEGIN
    IF (debited.id IS NULL OR credited.id IS NULL) AND current_setting('sekali.skip_locked', true) = 'on' THEN
        SELECT id INTO busy_id FROM payments.accounts
        WHERE tenant_id = m.tenant_id AND id IN (m.from_account_id, m.to_account_id) AND id IS DISTINCT FROM debited.id AND id IS DISTINCT FROM credited.id
        ORDER BY id LIMIT 1;
        IF FOUND THEN
            RETURN jsonb_build_object('code', 'BUSY', 'resource', 'account', 'id', busy_id);
        END IF;
    END IF;
    IF (CASE
        WHEN debited.clearing AND debited.id = payments.shortfall_id(debited.currency) THEN m.source IN ('transfer', 'refund', 'adjustment') AND debited.id IS DISTINCT FROM credited.id
        WHEN debited.clearing THEN m.source IN ('payment', 'adjustment')
        WHEN NOT debited.clearing THEN m.source <> 'payment'
    END) IS NOT TRUE THEN
        RETURN jsonb_build_object('code', 'NOT_FOUND', 'resource', 'account', 'id', m.from_account_id);
    END IF;
    IF (CASE
        WHEN credited.clearing AND credited.id = payments.shortfall_id(credited.currency) THEN m.source IN ('transfer', 'adjustment')
        WHEN credited.clearing THEN m.source IN ('refund', 'payout', 'adjustment')
        WHEN NOT credited.clearing THEN m.source IN ('transfer', 'payment', 'adjustment')
    END) IS NOT TRUE THEN
        RETURN jsonb_build_object('code', 'NOT_FOUND', 'resource', 'account', 'id', m.to_account_id);
    END IF;
    RETURN NULL;
END $$;

COMMENT ON FUNCTION payments.check_sides IS
    'Refuses a movement unless both of its accounts are locked, and are of a kind that its source may use. A payment comes from '
    'the clearing account, a refund or a payout goes to it, and an adjustment does either. The shortfall account stands in for '
    'another in a refund or an adjustment, and transfers settle it.';
