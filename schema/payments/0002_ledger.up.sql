SELECT set_config('lock_timeout', '1s', true); -- give up, rather than queue traffic behind this

CREATE TABLE payments.accounts (
    id             uuid NOT NULL,
    balance        bigint NOT NULL DEFAULT 0,
    reserved       bigint NOT NULL DEFAULT 0,
    incoming       bigint NOT NULL DEFAULT 0,
    entry_count    bigint NOT NULL DEFAULT 0,
    created_at     timestamptz NOT NULL DEFAULT now(),
    allow_negative boolean NOT NULL,
    clearing       boolean NOT NULL DEFAULT false,
    tenant_id      text COLLATE "C" NOT NULL,
    currency       text COLLATE "C" NOT NULL,
    name           text NOT NULL,
    reference      text COLLATE "C",
    metadata       jsonb NOT NULL DEFAULT '{}',

    CONSTRAINT accounts_pkey PRIMARY KEY (tenant_id, id),
    CONSTRAINT accounts_with_currency UNIQUE (tenant_id, id, currency),
    CONSTRAINT accounts_belong_to_a_tenant FOREIGN KEY (tenant_id) REFERENCES payments.tenants,
    CONSTRAINT accounts_are_not_overdrawn CHECK (allow_negative OR balance >= reserved),
    CONSTRAINT accounts_hold_no_negative_amount CHECK (reserved >= 0 AND incoming >= 0),
    -- Whatever is held can be posted without overflowing a bigint, so settling cannot fail on it.
    CONSTRAINT accounts_have_room_for_holds CHECK (
        balance BETWEEN reserved - 9223372036854775807 AND 9223372036854775807 - incoming
    )
) WITH (
    -- No indexed column ever changes, so with room on the page every posting is a heap-only update.
    fillfactor = 70,
    autovacuum_vacuum_scale_factor = 0.05
);

CREATE UNIQUE INDEX accounts_use_a_reference_once ON payments.accounts (tenant_id, reference) WHERE reference IS NOT NULL;

COMMENT ON TABLE payments.accounts IS 'A balance in one currency. Every amount in this schema is in minor units.';
COMMENT ON COLUMN payments.accounts.balance IS 'The sum of the account''s entries.';
COMMENT ON COLUMN payments.accounts.reserved IS 'What unsettled payments and refunds may take out. It cannot be spent meanwhile.';
COMMENT ON COLUMN payments.accounts.incoming IS 'What unsettled payments and refunds may bring in.';
COMMENT ON COLUMN payments.accounts.entry_count IS 'The number of its latest entry.';
COMMENT ON COLUMN payments.accounts.clearing IS 'Whether it stands for the money at the provider. The API never shows or moves it.';
COMMENT ON COLUMN payments.accounts.reference IS 'The client''s own name for it, which outlives any idempotency key.';

CREATE TABLE payments.transfers (
    id              uuid NOT NULL,
    from_account_id uuid NOT NULL,
    to_account_id   uuid NOT NULL,
    amount          bigint NOT NULL,
    created_at      timestamptz NOT NULL DEFAULT now(),
    tenant_id       text COLLATE "C" NOT NULL,
    currency        text COLLATE "C" NOT NULL,
    reference       text COLLATE "C",
    metadata        jsonb NOT NULL DEFAULT '{}',

    CONSTRAINT transfers_pkey PRIMARY KEY (tenant_id, id),
    CONSTRAINT transfers_leave_an_account_in_their_currency FOREIGN KEY (tenant_id, from_account_id, currency)
        REFERENCES payments.accounts (tenant_id, id, currency),
    CONSTRAINT transfers_reach_an_account_in_their_currency FOREIGN KEY (tenant_id, to_account_id, currency)
        REFERENCES payments.accounts (tenant_id, id, currency),
    CONSTRAINT transfers_join_two_accounts CHECK (from_account_id <> to_account_id),
    CONSTRAINT transfers_have_a_valid_amount CHECK (amount BETWEEN 1 AND 1000000000000000)
) WITH (autovacuum_vacuum_insert_scale_factor = 0.05);

CREATE UNIQUE INDEX transfers_use_a_reference_once ON payments.transfers (tenant_id, reference) WHERE reference IS NOT NULL;

COMMENT ON TABLE payments.transfers IS 'Money moved between two accounts of one tenant. Append-only.';

CREATE TYPE payments.source AS ENUM ('transfer', 'payment', 'refund');
COMMENT ON TYPE payments.source IS 'The kind of row that caused a pair of entries.';

CREATE TABLE payments.entries (
    account_id uuid NOT NULL,
    number     bigint NOT NULL,
    amount     bigint NOT NULL,
    balance    bigint NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    source_id  uuid NOT NULL,
    source     payments.source NOT NULL,
    tenant_id  text COLLATE "C" NOT NULL,

    -- Two writers that read the same balance would pick the same number, so this also stops lost updates.
    CONSTRAINT entries_pkey PRIMARY KEY (tenant_id, account_id, number),
    CONSTRAINT entries_belong_to_an_account FOREIGN KEY (tenant_id, account_id) REFERENCES payments.accounts,
    CONSTRAINT entries_move_money CHECK (amount <> 0)
) WITH (autovacuum_vacuum_insert_scale_factor = 0.05);

-- A transfer is posted by the transaction that inserts it, so its own primary key is its guard.
CREATE UNIQUE INDEX entries_settle_a_source_once ON payments.entries (tenant_id, source_id, account_id)
    WHERE source <> 'transfer';

COMMENT ON TABLE payments.entries IS 'One line of a statement. Each source has two, which sum to zero. Append-only.';
COMMENT ON COLUMN payments.entries.number IS 'Its place in the account''s statement, from 1 with no gaps.';
COMMENT ON COLUMN payments.entries.amount IS 'Positive into the account, negative out of it.';
COMMENT ON COLUMN payments.entries.balance IS 'The account''s balance after it.';
COMMENT ON COLUMN payments.entries.source_id IS 'The id of the transfer, payment or refund.';
