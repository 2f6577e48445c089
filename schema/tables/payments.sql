-- Generated from a migrated database by `make generate`, for reading. To change a table, write a migration.

-- Processing: the outcome is unknown. Pending: the provider awaits the payer. Succeeded and failed are final.
CREATE TYPE payments.status AS ENUM ('processing', 'pending', 'succeeded', 'failed', 'needs_review');

-- The intent to charge a payer through the provider, and what came of it.
CREATE TABLE payments.payments (
    tenant_id                   text COLLATE "C" NOT NULL,
    id                          uuid NOT NULL,
    -- The account that it credits with what its splits leave.
    account_id                  uuid NOT NULL,
    order_id                    uuid,
    -- The order, until the payment fails.
    live_order_id               uuid GENERATED ALWAYS AS (CASE WHEN status <> 'failed' THEN order_id ELSE NULL::uuid END) STORED,
    amount                      bigint NOT NULL,
    -- The sum of its refunds that succeeded, less those that failed afterwards.
    amount_refunded             bigint NOT NULL DEFAULT 0,
    -- The sum of its refunds that are unsettled.
    amount_refunding            bigint NOT NULL DEFAULT 0,
    currency                    text COLLATE "C" NOT NULL,
    -- The provider's token, which is erased once the payment is final. Only the name shopeepay is kept.
    payment_method              text NOT NULL,
    -- What the payer must do, while it is pending.
    next_action                 jsonb NOT NULL DEFAULT '{}',
    status                      payments.status NOT NULL DEFAULT 'processing',
    -- Why it failed or needs review, as a stable code.
    reason                      text NOT NULL DEFAULT '',
    -- The provider's explanation of the reason.
    message                     text NOT NULL DEFAULT '',
    -- SHA-256 of its idempotency key, which it outlives.
    key_hash                    bytea NOT NULL,
    -- Its number among the payments that have used that key. It skips a number whose reference the provider has for a lost payment.
    key_sequence                bigint NOT NULL,
    -- The only provider that is ever asked about it.
    provider                    text NOT NULL,
    -- Our name and idempotency key for it at the provider, derived from the salt, the key and the sequence.
    provider_reference          text COLLATE "C" NOT NULL,
    -- The provider's name for it, once known.
    provider_id                 text NOT NULL DEFAULT '',
    -- When to ask the provider again: while it is pending, and after it failed without a decline from the provider.
    check_at                    timestamptz,
    -- When to cancel it at the provider if it is still pending. It begins as the request's expires_at.
    deadline                    timestamptz,
    reference                   text COLLATE "C",
    metadata                    jsonb NOT NULL DEFAULT '{}',
    created_at                  timestamptz NOT NULL DEFAULT now(),
    -- A keyed hash of what the client asked for, which the provider stores too. Empty if none was sent.
    digest                      text NOT NULL DEFAULT '',
    -- The accounts that get parts of the amount. An array can have no foreign key, so move_money checks them, and AuditParts again.
    split_account_ids           uuid[] NOT NULL DEFAULT '{}',
    -- Those parts, in the same order.
    split_amounts               bigint[] NOT NULL DEFAULT '{}',
    -- The provider's name for the owner of a saved payment method.
    customer                    text NOT NULL DEFAULT '',
    -- Whether the payer is not there to confirm it.
    off_session                 boolean NOT NULL DEFAULT false,
    -- Whether its tenant has asked to cancel it.
    cancel_requested            boolean NOT NULL DEFAULT false,
    -- The sum of its disputes, won disputes and reversal, with their signs.
    amount_adjusted             bigint NOT NULL DEFAULT 0,
    -- The sum of its refunds that were made at the provider, which no limit here can refuse.
    amount_refunded_at_provider bigint NOT NULL DEFAULT 0,
    -- When Sekali recorded its success.
    succeeded_at                timestamptz,
    -- When the provider undid it for good. A dispute can still be won, and so does not count.
    returned_at                 timestamptz,
    -- Gives what account_id no longer has when money goes back. It has no foreign key, since check_payment checks it and no account
    -- is deleted.
    liable_account_id           uuid,
    CONSTRAINT payments_pkey PRIMARY KEY (tenant_id, id),
    -- Is the target of the foreign keys that keep refunds and adjustments in their payment's currency.
    CONSTRAINT payments_with_currency UNIQUE (tenant_id, id, currency),
    -- A payment that has not failed is for exactly its order's total, which therefore cannot change.
    CONSTRAINT payments_are_for_the_orders_total FOREIGN KEY (tenant_id, live_order_id, amount, currency) REFERENCES payments.orders(tenant_id, id, total, currency),
    CONSTRAINT payments_belong_to_an_order FOREIGN KEY (tenant_id, order_id) REFERENCES payments.orders(tenant_id, id),
    CONSTRAINT payments_credit_an_account_in_their_currency FOREIGN KEY (tenant_id, account_id, currency) REFERENCES payments.accounts(tenant_id, id, currency),
    -- A pending payment always has a next check and a deadline, so it cannot be forgotten.
    CONSTRAINT payments_are_polled_while_pending CHECK (status <> 'pending' OR check_at IS NOT NULL AND deadline IS NOT NULL),
    CONSTRAINT payments_have_a_valid_amount CHECK (amount >= 1 AND amount <= '1000000000000000'),
    -- Refunds, settled or not, add up to at most the amount. Only those that were made at the provider can go past it.
    CONSTRAINT payments_refund_at_most_their_amount CHECK (amount_refunded >= 0 AND amount_refunding >= 0 AND (amount_refunded + amount_refunding) <= (amount + amount_refunded_at_provider)),
    CONSTRAINT payments_refund_only_once_paid CHECK (status = 'succeeded' OR (amount_refunded + amount_refunding) = 0)
) WITH (autovacuum_vacuum_scale_factor=0.05, autovacuum_analyze_scale_factor=0.02);

-- Lists an account's payments.
CREATE INDEX payments_by_account ON payments.payments (account_id, tenant_id, id);
-- Numbers the payments that have used one idempotency key, so that each has its own reference at the provider. Every row meets
-- its condition, but only a query on key_hash implies it. So the planner cannot take this index to find a payment by its id.
CREATE UNIQUE INDEX payments_by_key ON payments.payments (tenant_id, key_hash, key_sequence) WHERE key_hash IS NOT NULL;
-- Finds an order's payments, failed ones too.
CREATE INDEX payments_by_order ON payments.payments (tenant_id, order_id) WHERE order_id IS NOT NULL;
-- Serves the console's search by the provider's id.
CREATE INDEX payments_by_provider_id ON payments.payments (provider_id) WHERE provider_id <> '';
-- Finds what a provider's notification or record is about, before its tenant is known.
CREATE INDEX payments_by_provider_reference ON payments.payments (provider_reference);
-- Lists the payments that have a status, and finds every tenant's unsettled ones for the metrics and the console.
CREATE INDEX payments_by_status ON payments.payments (status, tenant_id, id);
-- Lists payments by the time of their success.
CREATE INDEX payments_by_success ON payments.payments (tenant_id, succeeded_at, id) WHERE succeeded_at IS NOT NULL;
-- Is why an order has at most one payment that has not failed.
CREATE UNIQUE INDEX payments_pay_an_order_once ON payments.payments (tenant_id, live_order_id) WHERE live_order_id IS NOT NULL;
-- Finds the payments to ask the provider about next.
CREATE INDEX payments_to_poll ON payments.payments (check_at) WHERE check_at IS NOT NULL;
-- Stops a second payment with one reference, unless the first has failed: a failed one has its id in the last column, and so
-- collides with no other. It also finds all the payments with a reference.
CREATE UNIQUE INDEX payments_use_a_reference_once ON payments.payments (tenant_id, reference, ( CASE WHEN status = 'failed' THEN id ELSE NULL::uuid END)) NULLS NOT DISTINCT WHERE reference IS NOT NULL;

GRANT SELECT, UPDATE (key_sequence, provider_reference, check_at, cancel_requested) ON payments.payments TO sekali_run;
GRANT SELECT (tenant_id, id, account_id, order_id, live_order_id, amount, amount_refunded, amount_refunding, currency, status, reason, message, key_hash, key_sequence, provider, provider_reference, provider_id, check_at, deadline, reference, metadata, created_at, digest, split_account_ids, split_amounts, customer, off_session, cancel_requested, amount_adjusted, amount_refunded_at_provider, succeeded_at, returned_at, liable_account_id) ON payments.payments TO sekali_read;

-- The intent to return some of a payment. Its columns mean what a payment's do, and its payment's lock guards it.
CREATE TABLE payments.refunds (
    tenant_id             text COLLATE "C" NOT NULL,
    id                    uuid NOT NULL,
    payment_id            uuid NOT NULL,
    amount                bigint NOT NULL,
    currency              text COLLATE "C" NOT NULL,
    status                payments.status NOT NULL DEFAULT 'processing',
    reason                text NOT NULL DEFAULT '',
    message               text NOT NULL DEFAULT '',
    key_hash              bytea NOT NULL,
    key_sequence          bigint NOT NULL,
    provider              text NOT NULL,
    provider_reference    text COLLATE "C" NOT NULL,
    provider_id           text NOT NULL DEFAULT '',
    check_at              timestamptz,
    deadline              timestamptz,
    reference             text COLLATE "C",
    metadata              jsonb NOT NULL DEFAULT '{}',
    created_at            timestamptz NOT NULL DEFAULT now(),
    digest                text NOT NULL DEFAULT '',
    -- Whether the request named no amount, and so asked for all that was left. NULL if that was not recorded.
    asked_for_all         boolean,
    -- The accounts that give back parts of the amount. The rest comes from its payment's account.
    split_account_ids     uuid[] NOT NULL DEFAULT '{}',
    split_amounts         bigint[] NOT NULL DEFAULT '{}',
    -- Whether it was made in the provider's dashboard. It then has no key, and its provider_reference is its provider_id.
    made_at_provider      boolean NOT NULL DEFAULT false,
    -- As an adjustment's. Only a refund that was made at the provider has any.
    shortfall_account_ids uuid[] NOT NULL DEFAULT '{}',
    shortfall_amounts     bigint[] NOT NULL DEFAULT '{}',
    succeeded_at          timestamptz,
    returned_at           timestamptz,
    liable_account_id     uuid,
    -- How much of the part of the payment's own account was the liable account's instead.
    liable_amount         bigint NOT NULL DEFAULT 0,
    CONSTRAINT refunds_pkey PRIMARY KEY (tenant_id, id),
    CONSTRAINT refunds_return_a_payment_in_its_currency FOREIGN KEY (tenant_id, payment_id, currency) REFERENCES payments.payments(tenant_id, id, currency),
    CONSTRAINT refunds_are_polled_while_pending CHECK (status <> 'pending' OR check_at IS NOT NULL AND deadline IS NOT NULL),
    CONSTRAINT refunds_have_a_valid_amount CHECK (amount >= 1 AND amount <= '1000000000000000')
) WITH (autovacuum_vacuum_scale_factor=0.05, autovacuum_analyze_scale_factor=0.02);

-- Is payments_by_key for refunds.
CREATE UNIQUE INDEX refunds_by_key ON payments.refunds (tenant_id, key_hash, key_sequence) WHERE key_hash IS NOT NULL;
-- Is payments_by_provider_id for refunds.
CREATE INDEX refunds_by_provider_id ON payments.refunds (provider_id) WHERE provider_id <> '';
-- Is payments_by_provider_reference for refunds.
CREATE INDEX refunds_by_provider_reference ON payments.refunds (provider_reference);
-- Is payments_by_status for refunds.
CREATE INDEX refunds_by_status ON payments.refunds (status, tenant_id, id);
-- Is payments_by_success for refunds.
CREATE INDEX refunds_by_success ON payments.refunds (tenant_id, succeeded_at, id) WHERE succeeded_at IS NOT NULL;
-- Finds a payment's refunds, and so what each account still has of it.
CREATE INDEX refunds_of_payment ON payments.refunds (payment_id);
-- Is payments_to_poll for refunds.
CREATE INDEX refunds_to_poll ON payments.refunds (check_at) WHERE check_at IS NOT NULL;
-- Is payments_use_a_reference_once for refunds.
CREATE UNIQUE INDEX refunds_use_a_reference_once ON payments.refunds (tenant_id, reference, ( CASE WHEN status = 'failed' THEN id ELSE NULL::uuid END)) NULLS NOT DISTINCT WHERE reference IS NOT NULL;

GRANT SELECT, UPDATE (key_sequence, provider_reference, check_at) ON payments.refunds TO sekali_run;
GRANT SELECT ON payments.refunds TO sekali_read;

-- The intent to send money to a bank account or a wallet, and what came of it. Its columns mean what a payment's do.
CREATE TABLE payments.payouts (
    tenant_id            text COLLATE "C" NOT NULL,
    id                   uuid NOT NULL,
    -- The account that it debits.
    account_id           uuid NOT NULL,
    amount               bigint NOT NULL,
    currency             text COLLATE "C" NOT NULL,
    -- The provider's code for the bank or the wallet.
    channel              text NOT NULL,
    -- The number at that bank or wallet. It is erased once the payout is final.
    account_number       text NOT NULL,
    -- The last four characters of that number, which are kept.
    account_number_last4 text NOT NULL,
    holder_name          text NOT NULL,
    status               payments.status NOT NULL DEFAULT 'processing',
    reason               text NOT NULL DEFAULT '',
    message              text NOT NULL DEFAULT '',
    key_hash             bytea NOT NULL,
    key_sequence         bigint NOT NULL,
    provider             text NOT NULL,
    provider_reference   text COLLATE "C" NOT NULL,
    provider_id          text NOT NULL DEFAULT '',
    digest               text NOT NULL DEFAULT '',
    check_at             timestamptz,
    deadline             timestamptz,
    reference            text COLLATE "C",
    metadata             jsonb NOT NULL DEFAULT '{}',
    created_at           timestamptz NOT NULL DEFAULT now(),
    succeeded_at         timestamptz,
    returned_at          timestamptz,
    CONSTRAINT payouts_pkey PRIMARY KEY (tenant_id, id),
    CONSTRAINT payouts_debit_an_account_in_their_currency FOREIGN KEY (tenant_id, account_id, currency) REFERENCES payments.accounts(tenant_id, id, currency),
    CONSTRAINT payouts_are_polled_while_pending CHECK (status <> 'pending' OR check_at IS NOT NULL AND deadline IS NOT NULL),
    CONSTRAINT payouts_have_a_valid_amount CHECK (amount >= 1 AND amount <= '1000000000000000'),
    -- An account number is there while it may be needed, and is erased when the payout is final.
    CONSTRAINT payouts_keep_the_number_until_final CHECK ((account_number = '') = (status = ANY (ARRAY['succeeded', 'failed'])))
) WITH (autovacuum_vacuum_scale_factor=0.05, autovacuum_analyze_scale_factor=0.02);

-- Lists an account's payouts.
CREATE INDEX payouts_by_account ON payments.payouts (account_id, tenant_id, id);
-- Is payments_by_key for payouts.
CREATE UNIQUE INDEX payouts_by_key ON payments.payouts (tenant_id, key_hash, key_sequence) WHERE key_hash IS NOT NULL;
-- Is payments_by_provider_id for payouts.
CREATE INDEX payouts_by_provider_id ON payments.payouts (provider_id) WHERE provider_id <> '';
-- Is payments_by_provider_reference for payouts.
CREATE INDEX payouts_by_provider_reference ON payments.payouts (provider_reference);
-- Is payments_by_status for payouts.
CREATE INDEX payouts_by_status ON payments.payouts (status, tenant_id, id);
-- Is payments_by_success for payouts.
CREATE INDEX payouts_by_success ON payments.payouts (tenant_id, succeeded_at, id) WHERE succeeded_at IS NOT NULL;
-- Is payments_to_poll for payouts.
CREATE INDEX payouts_to_poll ON payments.payouts (check_at) WHERE check_at IS NOT NULL;
-- Is payments_use_a_reference_once for payouts.
CREATE UNIQUE INDEX payouts_use_a_reference_once ON payments.payouts (tenant_id, reference, ( CASE WHEN status = 'failed' THEN id ELSE NULL::uuid END)) NULLS NOT DISTINCT WHERE reference IS NOT NULL;

GRANT SELECT, UPDATE (key_sequence, provider_reference, check_at) ON payments.payouts TO sekali_run;
GRANT SELECT (tenant_id, id, account_id, amount, currency, channel, account_number_last4, holder_name, status, reason, message, key_hash, key_sequence, provider, provider_reference, provider_id, digest, check_at, deadline, reference, metadata, created_at, succeeded_at, returned_at) ON payments.payouts TO sekali_read;

-- Payments, refunds and payouts together, for the reads that treat them alike.
CREATE VIEW payments.intents WITH (security_invoker=true) AS
 SELECT 'payment' AS source, payments.tenant_id, payments.id, payments.amount, payments.currency, payments.status, payments.reason,
    payments.key_hash, payments.provider, payments.provider_reference, payments.provider_id, payments.check_at, payments.created_at,
    payments.key_sequence, payments.digest
   FROM payments.payments
UNION ALL
 SELECT 'refund' AS source, refunds.tenant_id, refunds.id, refunds.amount, refunds.currency, refunds.status, refunds.reason,
    refunds.key_hash, refunds.provider, refunds.provider_reference, refunds.provider_id, refunds.check_at, refunds.created_at, refunds.key_sequence,
    refunds.digest
   FROM payments.refunds
UNION ALL
 SELECT 'payout' AS source, payouts.tenant_id, payouts.id, payouts.amount, payouts.currency, payouts.status, payouts.reason,
    payouts.key_hash, payouts.provider, payouts.provider_reference, payouts.provider_id, payouts.check_at, payouts.created_at, payouts.key_sequence,
    payouts.digest
   FROM payments.payouts;

GRANT SELECT ON payments.intents TO sekali_run;
GRANT SELECT ON payments.intents TO sekali_read;

-- What a provider said. Not done is certain, and only about one attempt; unknown may have moved money.
CREATE TYPE payments.outcome AS ENUM ('unknown', 'succeeded', 'pending', 'declined', 'not_done');

-- One attempt to send a payment or refund. The row commits before the call.
CREATE TABLE payments.attempts (
    tenant_id        text COLLATE "C" NOT NULL,
    -- The payment, refund or payout. No foreign key can name three tables. The row is written with that one, or under the lock of
    -- its key.
    intent_id        uuid NOT NULL,
    -- The fence of the lease under which it was made.
    number           integer NOT NULL,
    -- Nothing is sent for this attempt after this time.
    send_by          timestamptz NOT NULL,
    -- Unknown until the attempt reports. It stays unknown if its server died.
    outcome          payments.outcome NOT NULL DEFAULT 'unknown',
    message          text NOT NULL DEFAULT '',
    created_at       timestamptz NOT NULL DEFAULT now(),
    -- The mode and a hash of the API key in use. The first attempt's is the intent's. Empty if it was not recorded.
    provider_account text NOT NULL DEFAULT '',
    -- Whether a rate limit kept it from doing anything. Such an attempt does not count towards giving up.
    rate_limited     boolean NOT NULL DEFAULT false,
    CONSTRAINT attempts_pkey PRIMARY KEY (tenant_id, intent_id, number)
) WITH (fillfactor=90);

GRANT SELECT, INSERT, UPDATE (outcome, message, rate_limited) ON payments.attempts TO sekali_run;
GRANT SELECT ON payments.attempts TO sekali_read;

-- A verified webhook of the provider's about a payment or refund, recorded with its effect. Append-only.
CREATE TABLE payments.notifications (
    tenant_id          text COLLATE "C" NOT NULL,
    provider_reference text COLLATE "C" NOT NULL,
    event_id           text COLLATE "C" NOT NULL,
    outcome            payments.outcome NOT NULL,
    created_at         timestamptz NOT NULL DEFAULT now(),
    CONSTRAINT notifications_pkey PRIMARY KEY (tenant_id, provider_reference, event_id)
);

GRANT SELECT, INSERT ON payments.notifications TO sekali_run;
GRANT SELECT ON payments.notifications TO sekali_read;

-- What an operator did to a payment or refund, and why. Append-only.
CREATE TABLE payments.reviews (
    tenant_id  text COLLATE "C" NOT NULL,
    -- The payment, refund or payout. No foreign key can name three tables. The row is written under that one's lock.
    intent_id  uuid NOT NULL,
    id         uuid NOT NULL,
    -- recheck or resolve.
    action     text NOT NULL,
    -- The status that it was left in.
    status     payments.status NOT NULL,
    reason     text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    -- The name that the operator gave. Empty for a review from before this column.
    reviewer   text NOT NULL DEFAULT '',
    CONSTRAINT reviews_pkey PRIMARY KEY (tenant_id, intent_id, id),
    CONSTRAINT reviews_give_a_reason CHECK (reason <> '')
);

GRANT SELECT, INSERT ON payments.reviews TO sekali_run;
GRANT SELECT ON payments.reviews TO sekali_read;

-- A request to settle_intents.
CREATE TYPE payments.settlement AS (
    tenant_id    text,
    source       payments.source,
    id           uuid,
    status       payments.status,
    reason       text,
    message      text,
    provider_id  text,
    next_action  jsonb,
    check_at     timestamptz,
    deadline     timestamptz,
    succeeded_at timestamptz
);
