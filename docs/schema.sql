-- Generated from the migrations by `make generate`, for reading. Install with the migrations.

CREATE SCHEMA idempotency;

CREATE SCHEMA payments;

CREATE TYPE payments.order_status AS ENUM (
    'open',
    'paying',
    'paid',
    'cancelled'
);

COMMENT ON TYPE payments.order_status IS 'An order is paying while its payment is unsettled, and open again if that fails.';

CREATE TYPE payments.outcome AS ENUM (
    'unknown',
    'succeeded',
    'pending',
    'declined',
    'not_done'
);

COMMENT ON TYPE payments.outcome IS 'What a provider said. Not done is certain, and only about one attempt; unknown may have moved money.';

CREATE TYPE payments.source AS ENUM (
    'transfer',
    'payment',
    'refund'
);

COMMENT ON TYPE payments.source IS 'The kind of row that caused a pair of entries.';

CREATE TYPE payments.status AS ENUM (
    'processing',
    'pending',
    'succeeded',
    'failed',
    'needs_review'
);

COMMENT ON TYPE payments.status IS 'Processing: the outcome is unknown. Pending: the provider awaits the payer. Succeeded and failed are final.';

CREATE VIEW idempotency.compatibility AS
 SELECT (2)::bigint AS oldest_version;

COMMENT ON VIEW idempotency.compatibility IS 'Which earlier releases can run on this version of the track.';

COMMENT ON COLUMN idempotency.compatibility.oldest_version IS 'The oldest version of the track that a program may have been built for.';

CREATE TABLE idempotency.keys (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    endpoint text NOT NULL COLLATE pg_catalog."C",
    fingerprint bytea NOT NULL,
    fingerprint_version smallint NOT NULL,
    request_id text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone,
    response_status smallint,
    content_type text DEFAULT ''::text NOT NULL,
    location text DEFAULT ''::text NOT NULL,
    headers text DEFAULT ''::text NOT NULL,
    body bytea DEFAULT '\x'::bytea NOT NULL,
    intent text COLLATE pg_catalog."C",
    fence integer DEFAULT 0 NOT NULL,
    attempting boolean DEFAULT false NOT NULL,
    lease_until timestamp with time zone,
    step text DEFAULT ''::text NOT NULL,
    CONSTRAINT keys_expire_once_finished CHECK (((expires_at IS NULL) = (response_status IS NULL))),
    CONSTRAINT keys_have_a_tenant CHECK ((tenant_id <> ''::text)),
    CONSTRAINT keys_lease_unfinished_intents CHECK (((lease_until IS NULL) OR ((intent IS NOT NULL) AND (expires_at IS NULL))))
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_cost_limit='1000', vacuum_truncate='false');

COMMENT ON TABLE idempotency.keys IS 'One row for each claimed key, with the answer that its retries get.';

COMMENT ON COLUMN idempotency.keys.tenant_id IS 'The scope within which keys are unique: a tenant, a user or an account.';

COMMENT ON COLUMN idempotency.keys.endpoint IS 'The method and route template, or the name of a job.';

COMMENT ON COLUMN idempotency.keys.fingerprint IS 'SHA-256 of the normalised request. The request itself is not kept.';

COMMENT ON COLUMN idempotency.keys.fingerprint_version IS 'Which normalisation made the fingerprint.';

COMMENT ON COLUMN idempotency.keys.request_id IS 'The request that claimed the key.';

COMMENT ON COLUMN idempotency.keys.expires_at IS 'When the key is new again, swept or not. NULL while unfinished: such a key never expires.';

COMMENT ON COLUMN idempotency.keys.response_status IS 'The status of the stored answer. NULL while unfinished.';

COMMENT ON COLUMN idempotency.keys.headers IS 'Other kept headers, URL-encoded.';

COMMENT ON COLUMN idempotency.keys.body IS 'The exact bytes of the answer; jsonb would reorder them.';

COMMENT ON COLUMN idempotency.keys.intent IS 'For an effect outside the database: the id of the row that describes it.';

COMMENT ON COLUMN idempotency.keys.fence IS 'Counts attempts at the intent. An attempt holds the lease only while the count is its own.';

COMMENT ON COLUMN idempotency.keys.attempting IS 'Whether the latest attempt has yet to report.';

COMMENT ON COLUMN idempotency.keys.lease_until IS 'When the next attempt may start. NULL when finished, or when only an operator can finish it.';

COMMENT ON COLUMN idempotency.keys.step IS 'For an intent with several steps: the one to attempt next. Empty for the first.';

CREATE TABLE payments.accounts (
    id uuid NOT NULL,
    balance bigint DEFAULT 0 NOT NULL,
    reserved bigint DEFAULT 0 NOT NULL,
    incoming bigint DEFAULT 0 NOT NULL,
    entry_count bigint DEFAULT 0 NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    allow_negative boolean NOT NULL,
    clearing boolean DEFAULT false NOT NULL,
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    key_hash bytea,
    CONSTRAINT accounts_are_not_overdrawn CHECK ((allow_negative OR (balance >= reserved))),
    CONSTRAINT accounts_have_room_for_holds CHECK (((balance >= (reserved - '9223372036854775807'::bigint)) AND (balance <= ('9223372036854775807'::bigint - incoming)))),
    CONSTRAINT accounts_hold_no_negative_amount CHECK (((reserved >= 0) AND (incoming >= 0)))
)
WITH (fillfactor='70', autovacuum_vacuum_scale_factor='0.05');

COMMENT ON TABLE payments.accounts IS 'A balance in one currency. Every amount in this schema is in minor units.';

COMMENT ON COLUMN payments.accounts.balance IS 'The sum of the account''s entries.';

COMMENT ON COLUMN payments.accounts.reserved IS 'What unsettled payments and refunds may take out. It cannot be spent meanwhile.';

COMMENT ON COLUMN payments.accounts.incoming IS 'What unsettled payments and refunds may bring in.';

COMMENT ON COLUMN payments.accounts.entry_count IS 'The number of its latest entry.';

COMMENT ON COLUMN payments.accounts.clearing IS 'Whether it stands for the money at the provider. The API never shows or moves it.';

COMMENT ON COLUMN payments.accounts.reference IS 'The client''s own name for it, which outlives any idempotency key.';

COMMENT ON COLUMN payments.accounts.key_hash IS 'SHA-256 of the idempotency key that made it, if that is known. Unlike the id, it is the same when the account is made again after a restore.';

CREATE TABLE payments.api_keys (
    hash bytea NOT NULL,
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    revoked_at timestamp with time zone,
    CONSTRAINT api_keys_are_hashed CHECK ((length(hash) = 32))
);

COMMENT ON TABLE payments.api_keys IS 'A bearer credential. It is read before the tenant is known, so it is never sharded.';

COMMENT ON COLUMN payments.api_keys.hash IS 'SHA-256 of the key, which is random and too long to guess.';

COMMENT ON COLUMN payments.api_keys.revoked_at IS 'When it stops working: in the future during the grace period of a rotation.';

CREATE TABLE payments.attempts (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    intent_id uuid NOT NULL,
    number integer NOT NULL,
    send_by timestamp with time zone NOT NULL,
    outcome payments.outcome DEFAULT 'unknown'::payments.outcome NOT NULL,
    message text DEFAULT ''::text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
)
WITH (fillfactor='90');

COMMENT ON TABLE payments.attempts IS 'One attempt to send a payment or refund. The row commits before the call.';

COMMENT ON COLUMN payments.attempts.intent_id IS 'The payment or refund.';

COMMENT ON COLUMN payments.attempts.number IS 'The fence of the lease under which it was made.';

COMMENT ON COLUMN payments.attempts.send_by IS 'Nothing is sent for this attempt after this time.';

COMMENT ON COLUMN payments.attempts.outcome IS 'Unknown until the attempt reports. It stays unknown if its server died.';

CREATE VIEW payments.compatibility AS
 SELECT (7)::bigint AS oldest_version;

COMMENT ON VIEW payments.compatibility IS 'Which earlier releases can run on this version of the track.';

COMMENT ON COLUMN payments.compatibility.oldest_version IS 'The oldest version of the track that a program may have been built for.';

CREATE TABLE payments.currencies (
    code text NOT NULL COLLATE pg_catalog."C",
    digits smallint NOT NULL
);

COMMENT ON TABLE payments.currencies IS 'What the stored minor units mean. Sekali refuses to run unless this matches its own table.';

COMMENT ON COLUMN payments.currencies.digits IS 'The number of fraction digits. With 2, an amount of 1999 is 19.99.';

CREATE TABLE payments.discrepancies (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    provider_reference text NOT NULL COLLATE pg_catalog."C",
    provider_id text NOT NULL COLLATE pg_catalog."C",
    problem text NOT NULL COLLATE pg_catalog."C",
    provider text NOT NULL,
    source payments.source NOT NULL,
    intent_id uuid,
    amount bigint NOT NULL,
    currency text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    closed_at timestamp with time zone,
    closed_because text DEFAULT ''::text NOT NULL,
    digest text DEFAULT ''::text NOT NULL,
    CONSTRAINT discrepancies_close_with_a_reason CHECK (((closed_at IS NULL) = (closed_because = ''::text)))
);

COMMENT ON TABLE payments.discrepancies IS 'Money that the provider moved and the books do not show, or the reverse, kept for a person to review.';

COMMENT ON COLUMN payments.discrepancies.tenant_id IS 'Empty when no payment or refund in the books has the reference.';

COMMENT ON COLUMN payments.discrepancies.problem IS 'unknown_reference, succeeded_after_failure, failed_after_success, duplicate or amount_mismatch.';

COMMENT ON COLUMN payments.discrepancies.amount IS 'The amount that the provider reports.';

COMMENT ON COLUMN payments.discrepancies.digest IS 'The digest in the provider''s record, if it has one.';

CREATE TABLE payments.entries (
    account_id uuid NOT NULL,
    number bigint NOT NULL,
    amount bigint NOT NULL,
    balance bigint NOT NULL,
    created_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    source_id uuid NOT NULL,
    source payments.source NOT NULL,
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    CONSTRAINT entries_move_money CHECK ((amount <> 0))
)
WITH (autovacuum_vacuum_insert_scale_factor='0.05');

COMMENT ON TABLE payments.entries IS 'One line of a statement. Each source has two, which sum to zero. Append-only.';

COMMENT ON COLUMN payments.entries.number IS 'Its place in the account''s statement, from 1 with no gaps.';

COMMENT ON COLUMN payments.entries.amount IS 'Positive into the account, negative out of it.';

COMMENT ON COLUMN payments.entries.balance IS 'The account''s balance after it.';

COMMENT ON COLUMN payments.entries.created_at IS 'When it was posted. It is never earlier than the account''s previous entry.';

COMMENT ON COLUMN payments.entries.source_id IS 'The id of the transfer, payment or refund.';

CREATE TABLE payments.events (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    type text NOT NULL,
    resource_id uuid NOT NULL,
    parent_id uuid,
    status text NOT NULL,
    amount bigint NOT NULL,
    currency text NOT NULL,
    reference text COLLATE pg_catalog."C",
    created_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    deliver_at timestamp with time zone,
    deliveries integer DEFAULT 0 NOT NULL,
    delivered_at timestamp with time zone,
    last_error text DEFAULT ''::text NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.02', vacuum_truncate='false');

COMMENT ON TABLE payments.events IS 'A change to a payment, refund or order, written by the transaction that made it. It is its own delivery queue.';

COMMENT ON COLUMN payments.events.type IS 'The kind of resource and what happened to it, such as payment.succeeded.';

COMMENT ON COLUMN payments.events.parent_id IS 'A payment''s order, or a refund''s payment.';

COMMENT ON COLUMN payments.events.status IS 'The resource''s, after the change. So are amount, currency and reference.';

COMMENT ON COLUMN payments.events.deliver_at IS 'When to send it next. NULL once delivered, or if the tenant has no webhook. It is not swept until then.';

COMMENT ON COLUMN payments.events.deliveries IS 'How many times it has been sent.';

CREATE TABLE payments.payments (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    account_id uuid NOT NULL,
    order_id uuid,
    live_order_id uuid GENERATED ALWAYS AS (
CASE
    WHEN (status <> 'failed'::payments.status) THEN order_id
    ELSE NULL::uuid
END) STORED,
    amount bigint NOT NULL,
    amount_refunded bigint DEFAULT 0 NOT NULL,
    amount_reserved bigint DEFAULT 0 NOT NULL,
    currency text NOT NULL COLLATE pg_catalog."C",
    payment_method text NOT NULL,
    next_action jsonb DEFAULT '{}'::jsonb NOT NULL,
    status payments.status DEFAULT 'processing'::payments.status NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    message text DEFAULT ''::text NOT NULL,
    key_hash bytea NOT NULL,
    key_sequence bigint NOT NULL,
    provider text NOT NULL,
    provider_reference text NOT NULL COLLATE pg_catalog."C",
    provider_id text DEFAULT ''::text NOT NULL,
    check_at timestamp with time zone,
    deadline timestamp with time zone,
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    digest text DEFAULT ''::text NOT NULL,
    CONSTRAINT payments_are_polled_while_pending CHECK (((status <> 'pending'::payments.status) OR ((check_at IS NOT NULL) AND (deadline IS NOT NULL)))),
    CONSTRAINT payments_have_a_valid_amount CHECK (((amount >= 1) AND (amount <= '1000000000000000'::bigint))),
    CONSTRAINT payments_refund_at_most_their_amount CHECK (((amount_refunded >= 0) AND (amount_reserved >= 0) AND ((amount_refunded + amount_reserved) <= amount))),
    CONSTRAINT payments_refund_only_once_paid CHECK (((status = 'succeeded'::payments.status) OR ((amount_refunded + amount_reserved) = 0)))
)
WITH (autovacuum_vacuum_scale_factor='0.05');

COMMENT ON TABLE payments.payments IS 'The intent to charge a payer through the provider, and what came of it.';

COMMENT ON COLUMN payments.payments.account_id IS 'The account that it credits.';

COMMENT ON COLUMN payments.payments.live_order_id IS 'The order, until the payment fails.';

COMMENT ON COLUMN payments.payments.amount_refunded IS 'The sum of its refunds that succeeded.';

COMMENT ON COLUMN payments.payments.amount_reserved IS 'The sum of its refunds that are unsettled.';

COMMENT ON COLUMN payments.payments.payment_method IS 'The provider''s token. It is erased once the payment is final.';

COMMENT ON COLUMN payments.payments.next_action IS 'What the payer must do, while it is pending.';

COMMENT ON COLUMN payments.payments.reason IS 'Why it failed or needs review, as a stable code.';

COMMENT ON COLUMN payments.payments.message IS 'The provider''s explanation of the reason.';

COMMENT ON COLUMN payments.payments.key_hash IS 'SHA-256 of its idempotency key, which it outlives.';

COMMENT ON COLUMN payments.payments.key_sequence IS 'Its number among the payments that have used that key. It skips a number whose reference the provider has for a lost payment.';

COMMENT ON COLUMN payments.payments.provider IS 'The only provider that is ever asked about it.';

COMMENT ON COLUMN payments.payments.provider_reference IS 'Our name and idempotency key for it at the provider, derived from the salt, the key and the sequence.';

COMMENT ON COLUMN payments.payments.provider_id IS 'The provider''s name for it, once known.';

COMMENT ON COLUMN payments.payments.check_at IS 'When to ask the provider again: while it is pending, and after it failed without a decline from the provider.';

COMMENT ON COLUMN payments.payments.deadline IS 'When to cancel it at the provider, while it is pending.';

COMMENT ON COLUMN payments.payments.digest IS 'A keyed hash of what the client asked for, which the provider stores too. Empty if none was sent.';

CREATE TABLE payments.refunds (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    payment_id uuid NOT NULL,
    amount bigint NOT NULL,
    currency text NOT NULL COLLATE pg_catalog."C",
    status payments.status DEFAULT 'processing'::payments.status NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    message text DEFAULT ''::text NOT NULL,
    key_hash bytea NOT NULL,
    key_sequence bigint NOT NULL,
    provider text NOT NULL,
    provider_reference text NOT NULL COLLATE pg_catalog."C",
    provider_id text DEFAULT ''::text NOT NULL,
    check_at timestamp with time zone,
    deadline timestamp with time zone,
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    digest text DEFAULT ''::text NOT NULL,
    asked_for_all boolean,
    CONSTRAINT refunds_are_polled_while_pending CHECK (((status <> 'pending'::payments.status) OR ((check_at IS NOT NULL) AND (deadline IS NOT NULL)))),
    CONSTRAINT refunds_have_a_valid_amount CHECK (((amount >= 1) AND (amount <= '1000000000000000'::bigint)))
)
WITH (autovacuum_vacuum_scale_factor='0.05');

COMMENT ON TABLE payments.refunds IS 'The intent to return some of a payment. Its columns mean what a payment''s do, and its payment''s lock guards it.';

COMMENT ON COLUMN payments.refunds.asked_for_all IS 'Whether the request named no amount, and so asked for all that was left. NULL if that was not recorded.';

CREATE VIEW payments.intents WITH (security_invoker='true') AS
 SELECT 'payment'::payments.source AS source,
    payments.tenant_id,
    payments.id,
    payments.amount,
    payments.currency,
    payments.status,
    payments.reason,
    payments.key_hash,
    payments.provider,
    payments.provider_reference,
    payments.provider_id,
    payments.check_at,
    payments.created_at,
    payments.key_sequence,
    payments.digest
   FROM payments.payments
UNION ALL
 SELECT 'refund'::payments.source AS source,
    refunds.tenant_id,
    refunds.id,
    refunds.amount,
    refunds.currency,
    refunds.status,
    refunds.reason,
    refunds.key_hash,
    refunds.provider,
    refunds.provider_reference,
    refunds.provider_id,
    refunds.check_at,
    refunds.created_at,
    refunds.key_sequence,
    refunds.digest
   FROM payments.refunds;

COMMENT ON VIEW payments.intents IS 'Payments and refunds together, for the reads that treat them alike.';

CREATE TABLE payments.notifications (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    provider_reference text NOT NULL COLLATE pg_catalog."C",
    event_id text NOT NULL COLLATE pg_catalog."C",
    outcome payments.outcome NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);

COMMENT ON TABLE payments.notifications IS 'A verified webhook of the provider''s about a payment or refund, recorded with its effect. Append-only.';

CREATE TABLE payments.order_additions (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    order_id uuid NOT NULL,
    first_number integer NOT NULL,
    item_count integer NOT NULL,
    reference text COLLATE pg_catalog."C"
);

COMMENT ON TABLE payments.order_additions IS 'The items that one request added to an existing order. Append-only.';

COMMENT ON COLUMN payments.order_additions.first_number IS 'The number of its first item.';

COMMENT ON COLUMN payments.order_additions.reference IS 'The client''s own name for it, which outlives any idempotency key.';

CREATE TABLE payments.order_items (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    order_id uuid NOT NULL,
    number integer NOT NULL,
    sku text NOT NULL,
    quantity bigint NOT NULL,
    unit_price bigint NOT NULL,
    CONSTRAINT order_items_have_a_quantity CHECK ((quantity > 0))
);

COMMENT ON TABLE payments.order_items IS 'One line of an order. Append-only.';

COMMENT ON COLUMN payments.order_items.number IS 'Its place in the order, from 1.';

COMMENT ON COLUMN payments.order_items.unit_price IS 'Zero for a gift, and below zero for a discount.';

CREATE TABLE payments.orders (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    status payments.order_status DEFAULT 'open'::payments.order_status NOT NULL,
    currency text NOT NULL COLLATE pg_catalog."C",
    total bigint NOT NULL,
    item_count integer NOT NULL,
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    key_hash bytea,
    CONSTRAINT orders_have_a_valid_total CHECK (((total >= 1) AND (total <= '1000000000000000'::bigint)))
)
WITH (fillfactor='90');

COMMENT ON TABLE payments.orders IS 'A list of items that one payment pays for in full.';

COMMENT ON COLUMN payments.orders.total IS 'The sum of quantity times unit price over its items.';

COMMENT ON COLUMN payments.orders.item_count IS 'The number of its last item.';

COMMENT ON COLUMN payments.orders.key_hash IS 'SHA-256 of the idempotency key that made it, if that is known. Unlike the id, it is the same when the order is made again after a restore.';

CREATE TABLE payments.reviews (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    intent_id uuid NOT NULL,
    id uuid NOT NULL,
    action text NOT NULL,
    status payments.status NOT NULL,
    reason text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT reviews_give_a_reason CHECK ((reason <> ''::text))
);

COMMENT ON TABLE payments.reviews IS 'What an operator did to a payment or refund, and why. Append-only.';

COMMENT ON COLUMN payments.reviews.action IS 'recheck or resolve.';

COMMENT ON COLUMN payments.reviews.status IS 'The status that it was left in.';

CREATE TABLE payments.tenants (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    salt bytea NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    webhook_url text DEFAULT ''::text NOT NULL,
    webhook_secret text DEFAULT ''::text NOT NULL,
    previous_secret text DEFAULT ''::text NOT NULL,
    rotated_at timestamp with time zone,
    CONSTRAINT tenants_have_a_name CHECK ((tenant_id <> ''::text)),
    CONSTRAINT tenants_have_a_salt CHECK ((length(salt) = 32)),
    CONSTRAINT tenants_sign_their_webhooks CHECK (((webhook_url = ''::text) OR (webhook_secret <> ''::text)))
);

COMMENT ON TABLE payments.tenants IS 'An application that calls the API. Tenants share no rows.';

COMMENT ON COLUMN payments.tenants.tenant_id IS 'The name that the operator gave it.';

COMMENT ON COLUMN payments.tenants.salt IS 'Random bytes from which its references at the provider are derived. Never change them.';

COMMENT ON COLUMN payments.tenants.webhook_url IS 'Where its events are delivered. Empty for nowhere.';

COMMENT ON COLUMN payments.tenants.webhook_secret IS 'What deliveries are signed with. Signing needs it as it is, so it is not hashed.';

COMMENT ON COLUMN payments.tenants.previous_secret IS 'The secret before, which also signs for a day after rotated_at.';

CREATE TABLE payments.transfers (
    id uuid NOT NULL,
    from_account_id uuid NOT NULL,
    to_account_id uuid NOT NULL,
    amount bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL COLLATE pg_catalog."C",
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    CONSTRAINT transfers_have_a_valid_amount CHECK (((amount >= 1) AND (amount <= '1000000000000000'::bigint))),
    CONSTRAINT transfers_join_two_accounts CHECK ((from_account_id <> to_account_id))
)
WITH (autovacuum_vacuum_insert_scale_factor='0.05');

COMMENT ON TABLE payments.transfers IS 'Money moved between two accounts of one tenant. Append-only.';

CREATE TABLE public.idempotency_migrations (
    version bigint NOT NULL,
    dirty boolean NOT NULL
);

COMMENT ON TABLE public.idempotency_migrations IS 'The version of the idempotency track, kept by golang-migrate.';

CREATE TABLE public.payments_migrations (
    version bigint NOT NULL,
    dirty boolean NOT NULL
);

COMMENT ON TABLE public.payments_migrations IS 'The version of the payments track, kept by golang-migrate.';

ALTER TABLE ONLY idempotency.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (tenant_id, key, endpoint);

ALTER TABLE ONLY payments.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.accounts
    ADD CONSTRAINT accounts_with_currency UNIQUE (tenant_id, id, currency);

ALTER TABLE ONLY payments.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (hash);

ALTER TABLE ONLY payments.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (tenant_id, intent_id, number);

ALTER TABLE ONLY payments.currencies
    ADD CONSTRAINT currencies_pkey PRIMARY KEY (code);

ALTER TABLE ONLY payments.discrepancies
    ADD CONSTRAINT discrepancies_pkey PRIMARY KEY (tenant_id, provider_reference, provider_id, problem);

ALTER TABLE ONLY payments.entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (tenant_id, account_id, number);

ALTER TABLE ONLY payments.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.notifications
    ADD CONSTRAINT notifications_pkey PRIMARY KEY (tenant_id, provider_reference, event_id);

ALTER TABLE ONLY payments.order_additions
    ADD CONSTRAINT order_additions_pkey PRIMARY KEY (tenant_id, order_id, first_number);

ALTER TABLE ONLY payments.order_items
    ADD CONSTRAINT order_items_pkey PRIMARY KEY (tenant_id, order_id, number);

ALTER TABLE ONLY payments.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.orders
    ADD CONSTRAINT orders_with_total UNIQUE (tenant_id, id, total, currency);

ALTER TABLE ONLY payments.payments
    ADD CONSTRAINT payments_are_numbered_under_their_key UNIQUE (tenant_id, key_hash, key_sequence);

ALTER TABLE ONLY payments.payments
    ADD CONSTRAINT payments_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.payments
    ADD CONSTRAINT payments_with_currency UNIQUE (tenant_id, id, currency);

ALTER TABLE ONLY payments.refunds
    ADD CONSTRAINT refunds_are_numbered_under_their_key UNIQUE (tenant_id, key_hash, key_sequence);

ALTER TABLE ONLY payments.refunds
    ADD CONSTRAINT refunds_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.reviews
    ADD CONSTRAINT reviews_pkey PRIMARY KEY (tenant_id, intent_id, id);

ALTER TABLE ONLY payments.tenants
    ADD CONSTRAINT tenants_pkey PRIMARY KEY (tenant_id);

ALTER TABLE ONLY payments.transfers
    ADD CONSTRAINT transfers_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY public.idempotency_migrations
    ADD CONSTRAINT idempotency_migrations_pkey PRIMARY KEY (version);

ALTER TABLE ONLY public.payments_migrations
    ADD CONSTRAINT payments_migrations_pkey PRIMARY KEY (version);

CREATE INDEX keys_by_expiry ON idempotency.keys USING btree (expires_at) WHERE (expires_at IS NOT NULL);

CREATE UNIQUE INDEX keys_by_intent ON idempotency.keys USING btree (tenant_id, intent, endpoint) WHERE (intent IS NOT NULL);

CREATE INDEX keys_by_lease ON idempotency.keys USING btree (endpoint, lease_until) WHERE (lease_until IS NOT NULL);

CREATE UNIQUE INDEX accounts_use_a_reference_once ON payments.accounts USING btree (tenant_id, reference) WHERE (reference IS NOT NULL);

CREATE INDEX api_keys_by_tenant ON payments.api_keys USING btree (tenant_id);

CREATE INDEX discrepancies_open ON payments.discrepancies USING btree (created_at) WHERE (closed_at IS NULL);

CREATE UNIQUE INDEX entries_settle_a_source_once ON payments.entries USING btree (tenant_id, source_id, account_id) WHERE (source <> 'transfer'::payments.source);

CREATE INDEX events_by_reference ON payments.events USING btree (tenant_id, reference, id) WHERE (reference IS NOT NULL);

CREATE INDEX events_by_resource ON payments.events USING btree (resource_id);

CREATE INDEX events_to_deliver ON payments.events USING btree (tenant_id, deliver_at) WHERE (deliver_at IS NOT NULL);

CREATE UNIQUE INDEX order_additions_use_a_reference_once ON payments.order_additions USING btree (tenant_id, order_id, reference) WHERE (reference IS NOT NULL);

CREATE UNIQUE INDEX orders_use_a_reference_once ON payments.orders USING btree (tenant_id, reference) WHERE (reference IS NOT NULL);

CREATE INDEX payments_by_order ON payments.payments USING btree (tenant_id, order_id) WHERE (order_id IS NOT NULL);

CREATE INDEX payments_by_provider_reference ON payments.payments USING btree (provider_reference);

CREATE INDEX payments_by_reference ON payments.payments USING btree (tenant_id, reference, id) WHERE (reference IS NOT NULL);

CREATE UNIQUE INDEX payments_pay_an_order_once ON payments.payments USING btree (tenant_id, live_order_id) WHERE (live_order_id IS NOT NULL);

CREATE INDEX payments_to_poll ON payments.payments USING btree (check_at) WHERE (check_at IS NOT NULL);

CREATE INDEX payments_unsettled ON payments.payments USING btree (status, created_at) WHERE (status <> ALL (ARRAY['succeeded'::payments.status, 'failed'::payments.status]));

CREATE UNIQUE INDEX payments_use_a_reference_once ON payments.payments USING btree (tenant_id, reference) WHERE ((reference IS NOT NULL) AND (status <> 'failed'::payments.status));

CREATE INDEX refunds_by_payment ON payments.refunds USING btree (tenant_id, payment_id);

CREATE INDEX refunds_by_provider_reference ON payments.refunds USING btree (provider_reference);

CREATE INDEX refunds_by_reference ON payments.refunds USING btree (tenant_id, reference, id) WHERE (reference IS NOT NULL);

CREATE INDEX refunds_to_poll ON payments.refunds USING btree (check_at) WHERE (check_at IS NOT NULL);

CREATE INDEX refunds_unsettled ON payments.refunds USING btree (status, created_at) WHERE (status <> ALL (ARRAY['succeeded'::payments.status, 'failed'::payments.status]));

CREATE UNIQUE INDEX refunds_use_a_reference_once ON payments.refunds USING btree (tenant_id, reference) WHERE ((reference IS NOT NULL) AND (status <> 'failed'::payments.status));

CREATE UNIQUE INDEX transfers_use_a_reference_once ON payments.transfers USING btree (tenant_id, reference) WHERE (reference IS NOT NULL);

ALTER TABLE ONLY payments.accounts
    ADD CONSTRAINT accounts_belong_to_a_tenant FOREIGN KEY (tenant_id) REFERENCES payments.tenants(tenant_id);

ALTER TABLE ONLY payments.api_keys
    ADD CONSTRAINT api_keys_belong_to_a_tenant FOREIGN KEY (tenant_id) REFERENCES payments.tenants(tenant_id);

ALTER TABLE ONLY payments.entries
    ADD CONSTRAINT entries_belong_to_an_account FOREIGN KEY (tenant_id, account_id) REFERENCES payments.accounts(tenant_id, id);

ALTER TABLE ONLY payments.order_additions
    ADD CONSTRAINT order_additions_belong_to_an_order FOREIGN KEY (tenant_id, order_id) REFERENCES payments.orders(tenant_id, id);

ALTER TABLE ONLY payments.order_items
    ADD CONSTRAINT order_items_belong_to_an_order FOREIGN KEY (tenant_id, order_id) REFERENCES payments.orders(tenant_id, id);

ALTER TABLE ONLY payments.orders
    ADD CONSTRAINT orders_belong_to_a_tenant FOREIGN KEY (tenant_id) REFERENCES payments.tenants(tenant_id);

ALTER TABLE ONLY payments.payments
    ADD CONSTRAINT payments_are_for_the_orders_total FOREIGN KEY (tenant_id, live_order_id, amount, currency) REFERENCES payments.orders(tenant_id, id, total, currency);

ALTER TABLE ONLY payments.payments
    ADD CONSTRAINT payments_belong_to_an_order FOREIGN KEY (tenant_id, order_id) REFERENCES payments.orders(tenant_id, id);

ALTER TABLE ONLY payments.payments
    ADD CONSTRAINT payments_credit_an_account_in_their_currency FOREIGN KEY (tenant_id, account_id, currency) REFERENCES payments.accounts(tenant_id, id, currency);

ALTER TABLE ONLY payments.refunds
    ADD CONSTRAINT refunds_return_a_payment_in_its_currency FOREIGN KEY (tenant_id, payment_id, currency) REFERENCES payments.payments(tenant_id, id, currency);

ALTER TABLE ONLY payments.transfers
    ADD CONSTRAINT transfers_leave_an_account_in_their_currency FOREIGN KEY (tenant_id, from_account_id, currency) REFERENCES payments.accounts(tenant_id, id, currency);

ALTER TABLE ONLY payments.transfers
    ADD CONSTRAINT transfers_reach_an_account_in_their_currency FOREIGN KEY (tenant_id, to_account_id, currency) REFERENCES payments.accounts(tenant_id, id, currency);
