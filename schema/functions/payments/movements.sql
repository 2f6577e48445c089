CREATE OR REPLACE FUNCTION payments.new_movement(
    tenant text, request bigint, action text, source payments.source, id uuid,
    from_account_id uuid, to_account_id uuid, amount bigint, currency text, transaction_id uuid DEFAULT NULL
) RETURNS payments.movement LANGUAGE sql IMMUTABLE AS $$
    SELECT ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, NULL, NULL, NULL, NULL)::payments.movement
$$;

COMMENT ON FUNCTION payments.new_movement IS
    'Returns a movement with none of the members that only a client''s transfer has.';

CREATE OR REPLACE FUNCTION payments.hold_movement(h payments.holds, request integer, action text) RETURNS payments.movement LANGUAGE sql IMMUTABLE AS $$
    SELECT payments.new_movement(h.tenant_id, request, action, 'transfer', h.id, h.from_account_id, h.to_account_id, h.amount, h.currency)
$$;

COMMENT ON FUNCTION payments.hold_movement IS
    'Returns an action on the amount of a hold.';

CREATE OR REPLACE FUNCTION payments.intent_movements(p payments.payments, r payments.refunds, request integer, VARIADIC actions text[])
RETURNS payments.movement[] LANGUAGE plpgsql AS $$
DECLARE
    clearing uuid := payments.clearing_id(p.currency);
    account_ids uuid[] := p.account_id || coalesce(r.split_account_ids, p.split_account_ids) || r.liable_account_id;
    amounts bigint[] := payments.part_amounts(coalesce(r.amount, p.amount), coalesce(r.split_amounts, p.split_amounts) || coalesce(r.liable_amount, 0));
    action text;
    movements payments.movement[];
BEGIN
    FOR part IN 1 .. cardinality(amounts) LOOP
        CONTINUE WHEN amounts[part] = 0;
        FOREACH action IN ARRAY actions LOOP
            IF r.id IS NULL THEN
                movements := movements || payments.new_movement(p.tenant_id, request, action, 'payment', p.id, clearing, account_ids[part], amounts[part], p.currency);
            ELSE
                movements := movements || payments.new_movement(p.tenant_id, request, action, 'refund', r.id, account_ids[part], clearing, amounts[part], p.currency);
            END IF;
        END LOOP;
    END LOOP;
    RETURN movements;
END $$;

COMMENT ON FUNCTION payments.intent_movements IS
    'Returns some actions, in order, on every part of the payment p, or of its refund r if there is one.';

CREATE OR REPLACE FUNCTION payments.payout_movements(o payments.payouts, request integer, VARIADIC actions text[])
RETURNS payments.movement[] LANGUAGE plpgsql AS $$
BEGIN
    RETURN ARRAY(
        SELECT payments.new_movement(o.tenant_id, request, action, 'payout', o.id, o.account_id, payments.payout_clearing_id(o.currency), o.amount, o.currency)
        FROM unnest(actions) AS action
    );
END $$;

COMMENT ON FUNCTION payments.payout_movements IS
    'Returns some actions, in order, on the amount of a payout.';
