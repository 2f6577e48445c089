SELECT set_config('lock_timeout', '1s', true); -- give up, rather than queue traffic behind this

CREATE TYPE payments.status AS ENUM ('processing', 'pending', 'succeeded', 'failed', 'needs_review');
COMMENT ON TYPE payments.status IS 'Processing: the outcome is unknown. Pending: the provider awaits the payer. Succeeded and failed are final.';

CREATE TABLE payments.payments (
    tenant_id          text COLLATE "C" NOT NULL,
    id                 uuid NOT NULL,
    account_id         uuid NOT NULL,
    order_id           uuid,
    live_order_id      uuid GENERATED ALWAYS AS (CASE WHEN status <> 'failed' THEN order_id END) STORED,
    amount             bigint NOT NULL,
    amount_refunded    bigint NOT NULL DEFAULT 0,
    amount_reserved    bigint NOT NULL DEFAULT 0,
    currency           text COLLATE "C" NOT NULL,
    payment_method     text NOT NULL,
    next_action        jsonb NOT NULL DEFAULT '{}',

    status             payments.status NOT NULL DEFAULT 'processing',
    reason             text NOT NULL DEFAULT '',
    message            text NOT NULL DEFAULT '',
    key_hash           bytea NOT NULL,
    key_sequence       bigint NOT NULL,
    provider           text NOT NULL,
    provider_reference text COLLATE "C" NOT NULL,
    provider_id        text NOT NULL DEFAULT '',
    check_at           timestamptz,
    deadline           timestamptz,

    reference          text COLLATE "C",
    metadata           jsonb NOT NULL DEFAULT '{}',
    created_at         timestamptz NOT NULL DEFAULT now(),

    CONSTRAINT payments_pkey PRIMARY KEY (tenant_id, id),
    CONSTRAINT payments_with_currency UNIQUE (tenant_id, id, currency),
    CONSTRAINT payments_are_numbered_under_their_key UNIQUE (tenant_id, key_hash, key_sequence),
    CONSTRAINT payments_credit_an_account_in_their_currency FOREIGN KEY (tenant_id, account_id, currency)
        REFERENCES payments.accounts (tenant_id, id, currency),
    CONSTRAINT payments_belong_to_an_order FOREIGN KEY (tenant_id, order_id) REFERENCES payments.orders,
    -- From the other side, this keeps an order's total from changing while it has a live payment.
    CONSTRAINT payments_are_for_the_orders_total FOREIGN KEY (tenant_id, live_order_id, amount, currency)
        REFERENCES payments.orders (tenant_id, id, total, currency),
    CONSTRAINT payments_have_a_valid_amount CHECK (amount BETWEEN 1 AND 1000000000000000),
    CONSTRAINT payments_refund_at_most_their_amount CHECK (
        amount_refunded >= 0 AND amount_reserved >= 0 AND amount_refunded + amount_reserved <= amount
    ),
    CONSTRAINT payments_refund_only_once_paid CHECK (status = 'succeeded' OR amount_refunded + amount_reserved = 0),
    CONSTRAINT payments_are_polled_while_pending CHECK (status <> 'pending' OR (check_at IS NOT NULL AND deadline IS NOT NULL))
) WITH (autovacuum_vacuum_scale_factor = 0.05);

CREATE UNIQUE INDEX payments_pay_an_order_once ON payments.payments (tenant_id, live_order_id) WHERE live_order_id IS NOT NULL;
CREATE UNIQUE INDEX payments_use_a_reference_once ON payments.payments (tenant_id, reference)
    WHERE reference IS NOT NULL AND status <> 'failed';
CREATE INDEX payments_by_reference ON payments.payments (tenant_id, reference, id) WHERE reference IS NOT NULL;
CREATE INDEX payments_by_order ON payments.payments (tenant_id, order_id) WHERE order_id IS NOT NULL;
CREATE INDEX payments_by_provider_reference ON payments.payments (provider_reference);
CREATE INDEX payments_to_poll ON payments.payments (check_at) WHERE check_at IS NOT NULL;
CREATE INDEX payments_unsettled ON payments.payments (status, created_at) WHERE status NOT IN ('succeeded', 'failed');

COMMENT ON TABLE payments.payments IS 'The intent to charge a payer through the provider, and what came of it.';
COMMENT ON COLUMN payments.payments.account_id IS 'The account that it credits.';
COMMENT ON COLUMN payments.payments.live_order_id IS 'The order, until the payment fails.';
COMMENT ON COLUMN payments.payments.amount_refunded IS 'The sum of its refunds that succeeded.';
COMMENT ON COLUMN payments.payments.amount_reserved IS 'The sum of its refunds that are unsettled.';
COMMENT ON COLUMN payments.payments.payment_method IS 'The provider''s token. It is erased once the payment is final.';
COMMENT ON COLUMN payments.payments.next_action IS 'What the payer must do, while it is pending.';
COMMENT ON COLUMN payments.payments.reason IS 'Why it failed or needs review, as a stable code.';
COMMENT ON COLUMN payments.payments.message IS 'The provider''s own words on that.';
COMMENT ON COLUMN payments.payments.key_hash IS 'SHA-256 of its idempotency key, which it outlives.';
COMMENT ON COLUMN payments.payments.key_sequence IS 'How many payments used that key before it.';
COMMENT ON COLUMN payments.payments.provider IS 'The only provider that is ever asked about it.';
COMMENT ON COLUMN payments.payments.provider_reference IS 'Our name and idempotency key for it at the provider, derived from the salt, the key and the sequence.';
COMMENT ON COLUMN payments.payments.provider_id IS 'The provider''s name for it, once known.';
COMMENT ON COLUMN payments.payments.check_at IS 'When to ask the provider again: while it is pending, and once after it failed for want of a provider.';
COMMENT ON COLUMN payments.payments.deadline IS 'When to cancel it at the provider, while it is pending.';

CREATE TABLE payments.refunds (
    tenant_id          text COLLATE "C" NOT NULL,
    id                 uuid NOT NULL,
    payment_id         uuid NOT NULL,
    amount             bigint NOT NULL,
    currency           text COLLATE "C" NOT NULL,

    status             payments.status NOT NULL DEFAULT 'processing',
    reason             text NOT NULL DEFAULT '',
    message            text NOT NULL DEFAULT '',
    key_hash           bytea NOT NULL,
    key_sequence       bigint NOT NULL,
    provider           text NOT NULL,
    provider_reference text COLLATE "C" NOT NULL,
    provider_id        text NOT NULL DEFAULT '',
    check_at           timestamptz,
    deadline           timestamptz,

    reference          text COLLATE "C",
    metadata           jsonb NOT NULL DEFAULT '{}',
    created_at         timestamptz NOT NULL DEFAULT now(),

    CONSTRAINT refunds_pkey PRIMARY KEY (tenant_id, id),
    CONSTRAINT refunds_are_numbered_under_their_key UNIQUE (tenant_id, key_hash, key_sequence),
    CONSTRAINT refunds_return_a_payment_in_its_currency FOREIGN KEY (tenant_id, payment_id, currency)
        REFERENCES payments.payments (tenant_id, id, currency),
    CONSTRAINT refunds_have_a_valid_amount CHECK (amount BETWEEN 1 AND 1000000000000000),
    CONSTRAINT refunds_are_polled_while_pending CHECK (status <> 'pending' OR (check_at IS NOT NULL AND deadline IS NOT NULL))
) WITH (autovacuum_vacuum_scale_factor = 0.05);

CREATE UNIQUE INDEX refunds_use_a_reference_once ON payments.refunds (tenant_id, reference)
    WHERE reference IS NOT NULL AND status <> 'failed';
CREATE INDEX refunds_by_reference ON payments.refunds (tenant_id, reference, id) WHERE reference IS NOT NULL;
CREATE INDEX refunds_by_payment ON payments.refunds (tenant_id, payment_id);
CREATE INDEX refunds_by_provider_reference ON payments.refunds (provider_reference);
CREATE INDEX refunds_to_poll ON payments.refunds (check_at) WHERE check_at IS NOT NULL;
CREATE INDEX refunds_unsettled ON payments.refunds (status, created_at) WHERE status NOT IN ('succeeded', 'failed');

COMMENT ON TABLE payments.refunds IS 'The intent to return some of a payment. Its columns mean what a payment''s do, and its payment''s lock guards it.';

CREATE VIEW payments.intents WITH (security_invoker) AS
SELECT 'payment'::payments.source AS source, tenant_id, id, amount, currency, status, reason, key_hash,
       provider, provider_reference, provider_id, check_at, created_at
FROM payments.payments
UNION ALL
SELECT 'refund', tenant_id, id, amount, currency, status, reason, key_hash,
       provider, provider_reference, provider_id, check_at, created_at
FROM payments.refunds;

COMMENT ON VIEW payments.intents IS 'Payments and refunds together, for the reads that treat them alike.';

CREATE TYPE payments.outcome AS ENUM ('unknown', 'succeeded', 'pending', 'declined', 'not_done');
COMMENT ON TYPE payments.outcome IS 'What a provider said. Not done is certain, and only about one attempt; unknown may have moved money.';

CREATE TABLE payments.attempts (
    tenant_id  text COLLATE "C" NOT NULL,
    intent_id  uuid NOT NULL,
    number     integer NOT NULL,
    send_by    timestamptz NOT NULL,
    outcome    payments.outcome NOT NULL DEFAULT 'unknown',
    message    text NOT NULL DEFAULT '',
    created_at timestamptz NOT NULL DEFAULT now(),

    CONSTRAINT attempts_pkey PRIMARY KEY (tenant_id, intent_id, number)
) WITH (fillfactor = 90);

COMMENT ON TABLE payments.attempts IS 'Leave to send a payment or refund to the provider once. It commits before the call.';
COMMENT ON COLUMN payments.attempts.intent_id IS 'The payment or refund.';
COMMENT ON COLUMN payments.attempts.number IS 'The fence of the lease under which it was made.';
COMMENT ON COLUMN payments.attempts.send_by IS 'Nothing is sent for this attempt after this time.';
COMMENT ON COLUMN payments.attempts.outcome IS 'Unknown until it reports, and so for ever if its server died.';

CREATE TABLE payments.notifications (
    tenant_id          text COLLATE "C" NOT NULL,
    provider_reference text COLLATE "C" NOT NULL,
    event_id           text COLLATE "C" NOT NULL,
    outcome            payments.outcome NOT NULL,
    created_at         timestamptz NOT NULL DEFAULT now(),

    CONSTRAINT notifications_pkey PRIMARY KEY (tenant_id, provider_reference, event_id)
);

COMMENT ON TABLE payments.notifications IS 'A verified webhook of the provider''s about a payment or refund, recorded with its effect. Append-only.';

CREATE TABLE payments.reviews (
    tenant_id  text COLLATE "C" NOT NULL,
    intent_id  uuid NOT NULL,
    id         uuid NOT NULL,
    action     text NOT NULL,
    status     payments.status NOT NULL,
    reason     text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),

    CONSTRAINT reviews_pkey PRIMARY KEY (tenant_id, intent_id, id),
    CONSTRAINT reviews_give_a_reason CHECK (reason <> '')
);

COMMENT ON TABLE payments.reviews IS 'What an operator did to a payment or refund, and why. Append-only.';
COMMENT ON COLUMN payments.reviews.action IS 'recheck or resolve.';
COMMENT ON COLUMN payments.reviews.status IS 'The status that it was left in.';

CREATE TABLE payments.discrepancies (
    tenant_id          text COLLATE "C" NOT NULL,
    provider_reference text COLLATE "C" NOT NULL,
    provider_id        text COLLATE "C" NOT NULL,
    problem            text COLLATE "C" NOT NULL,
    provider           text NOT NULL,
    source             payments.source NOT NULL,
    intent_id          uuid,
    amount             bigint NOT NULL,
    currency           text NOT NULL,
    created_at         timestamptz NOT NULL DEFAULT now(),
    closed_at          timestamptz,
    closed_because     text NOT NULL DEFAULT '',

    CONSTRAINT discrepancies_pkey PRIMARY KEY (tenant_id, provider_reference, provider_id, problem),
    CONSTRAINT discrepancies_close_with_a_reason CHECK ((closed_at IS NULL) = (closed_because = ''))
);

CREATE INDEX discrepancies_open ON payments.discrepancies (created_at) WHERE closed_at IS NULL;

COMMENT ON TABLE payments.discrepancies IS 'Money that the provider moved and the books do not show, or the reverse, kept for a person to review.';
COMMENT ON COLUMN payments.discrepancies.tenant_id IS 'Empty when the reference is not one of ours.';
COMMENT ON COLUMN payments.discrepancies.problem IS 'unknown_reference, succeeded_after_failure, failed_after_success, duplicate or amount_mismatch.';
COMMENT ON COLUMN payments.discrepancies.amount IS 'The amount by the provider''s account.';
