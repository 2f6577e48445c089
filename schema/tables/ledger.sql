-- Generated from a migrated database by `make generate`, for reading. To change a table, write a migration.

-- A balance in one currency. Every amount in this schema is in minor units.
CREATE TABLE payments.accounts (
    id                           uuid NOT NULL,
    -- The sum of the account's entries.
    balance                      bigint NOT NULL DEFAULT 0,
    -- What open holds and unsettled payments and refunds may take out. It cannot be spent meanwhile.
    reserved                     bigint NOT NULL DEFAULT 0,
    -- What open holds and unsettled payments and refunds may bring in.
    incoming                     bigint NOT NULL DEFAULT 0,
    -- The number of its latest entry.
    entry_count                  bigint NOT NULL DEFAULT 0,
    created_at                   timestamptz NOT NULL DEFAULT now(),
    allow_negative               boolean NOT NULL,
    -- Whether it is one of Sekali's own: clearing and payout_clearing, which stand for the providers, or shortfall.
    clearing                     boolean NOT NULL DEFAULT false,
    tenant_id                    text COLLATE "C" NOT NULL,
    currency                     text COLLATE "C" NOT NULL,
    name                         text NOT NULL,
    -- The client's own name for it, which outlives any idempotency key.
    reference                    text COLLATE "C",
    metadata                     jsonb NOT NULL DEFAULT '{}',
    -- SHA-256 of the idempotency key that made it, if that is known. Unlike the id, it is the same when the account is made again
    -- after a restore.
    key_hash                     bytea,
    -- The time of its latest entry, which keeps the next from going back if the clock does.
    last_entry_at                timestamptz,
    -- What the shortfall account has paid for it and not had back. Together, the accounts owe what that account lacks.
    owed                         bigint NOT NULL DEFAULT 0,
    -- Whether requests are kept from taking its money. check_movement enforces it.
    frozen                       boolean NOT NULL DEFAULT false,
    -- The name that it was opened with, if it has been renamed. Digests use that one.
    original_name                text,
    -- Its entry_count when allow_negative last changed. The audit holds only later entries to that rule.
    allow_negative_changed_after bigint,
    -- The same for frozen.
    frozen_changed_after         bigint,
    CONSTRAINT accounts_pkey PRIMARY KEY (tenant_id, id),
    -- Is the target of the foreign keys that keep money in its account's currency.
    CONSTRAINT accounts_with_currency UNIQUE (tenant_id, id, currency),
    CONSTRAINT accounts_belong_to_a_tenant FOREIGN KEY (tenant_id) REFERENCES payments.tenants(tenant_id),
    CONSTRAINT accounts_have_a_known_currency FOREIGN KEY (currency) REFERENCES payments.currencies(code),
    -- Is why a balance cannot go negative, or below what is reserved. check_movement refuses that first, under the row's lock, and
    -- this stops any other writer.
    CONSTRAINT accounts_are_not_overdrawn CHECK (allow_negative OR balance >= reserved),
    -- Keeps room in a bigint for all that is reserved or incoming, so that posting it later cannot overflow.
    CONSTRAINT accounts_have_room_for_holds CHECK (balance >= (reserved - '9223372036854775807') AND balance <= ('9223372036854775807' - incoming)),
    CONSTRAINT accounts_hold_no_negative_amount CHECK (reserved >= 0 AND incoming >= 0)
) WITH (fillfactor=70, autovacuum_vacuum_scale_factor=0.05);

-- Finds the accounts among which a payment to the shortfall account is shared.
CREATE INDEX accounts_that_owe ON payments.accounts (tenant_id, currency) WHERE owed > 0;
-- Stops a second account with one reference, and finds the first.
CREATE UNIQUE INDEX accounts_use_a_reference_once ON payments.accounts (tenant_id, reference) WHERE reference IS NOT NULL;

GRANT SELECT, UPDATE (metadata) ON payments.accounts TO sekali_run;
GRANT SELECT ON payments.accounts TO sekali_read;

-- Money moved between two accounts of one tenant. Append-only.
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
    -- The transaction that it is part of, if any. It has no foreign key, since that row is written after it.
    -- AuditTransactionMembers checks it.
    transaction_id  uuid,
    CONSTRAINT transfers_pkey PRIMARY KEY (tenant_id, id),
    -- The account exists, is the same tenant's, and has the transfer's currency.
    CONSTRAINT transfers_leave_an_account_in_their_currency FOREIGN KEY (tenant_id, from_account_id, currency) REFERENCES payments.accounts(tenant_id, id, currency),
    CONSTRAINT transfers_reach_an_account_in_their_currency FOREIGN KEY (tenant_id, to_account_id, currency) REFERENCES payments.accounts(tenant_id, id, currency),
    CONSTRAINT transfers_have_a_valid_amount CHECK (amount >= 1 AND amount <= '1000000000000000'),
    CONSTRAINT transfers_join_two_accounts CHECK (from_account_id <> to_account_id)
) WITH (autovacuum_vacuum_insert_scale_factor=0.05);

-- Stops a second transfer with one reference, long after the first one's key has expired, and finds the first.
CREATE UNIQUE INDEX transfers_use_a_reference_once ON payments.transfers (tenant_id, reference) WHERE reference IS NOT NULL;

GRANT SELECT ON payments.transfers TO sekali_run;
GRANT SELECT ON payments.transfers TO sekali_read;

-- The kind of row that caused a pair of entries.
CREATE TYPE payments.source AS ENUM ('transfer', 'payment', 'refund', 'payout', 'adjustment');

-- One line of a statement. Entries come in pairs that sum to zero: one pair for a transfer, and one for each part of a payment
-- or refund. Append-only.
CREATE TABLE payments.entries (
    -- It has no foreign key, which would cost each transfer two more look-ups. move_money writes entries only for accounts that it
    -- has locked, and AuditPairs checks them.
    account_id uuid NOT NULL,
    -- Its place in the account's statement, from 1 with no gaps.
    number     bigint NOT NULL,
    -- Positive into the account, negative out of it.
    amount     bigint NOT NULL,
    -- The account's balance after it.
    balance    bigint NOT NULL,
    -- When it was posted. It is never earlier than the account's previous entry.
    created_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    -- The id of the transfer, payment, refund, payout or adjustment. No foreign key can name five tables, so AuditSources checks
    -- it.
    source_id  uuid NOT NULL,
    source     payments.source NOT NULL,
    tenant_id  text COLLATE "C" NOT NULL,
    -- Is an account's statement, in order. Two writers that did not take turns would collide here.
    CONSTRAINT entries_pkey PRIMARY KEY (tenant_id, account_id, number),
    CONSTRAINT entries_move_money CHECK (amount <> 0)
) WITH (autovacuum_vacuum_insert_scale_factor=0.05);

-- Leads from a transfer, payment, refund, payout or adjustment to its entries.
CREATE INDEX entries_by_source ON payments.entries (tenant_id, source_id);
-- Lists a statement's entries of one type. It leaves out transfers, which would each add two rows to it.
CREATE INDEX entries_by_type ON payments.entries (tenant_id, account_id, source, number) WHERE source <> 'transfer';

GRANT SELECT ON payments.entries TO sekali_run;
GRANT SELECT ON payments.entries TO sekali_read;

-- Transfers that were posted together: all of them, or none. Append-only.
CREATE TABLE payments.transactions (
    tenant_id               text COLLATE "C" NOT NULL,
    id                      uuid NOT NULL,
    -- Its transfers, in the order in which they applied. An array can have no foreign key, so AuditTransactions checks them.
    transfer_ids            uuid[] NOT NULL,
    -- What it moves back, if that is one transfer. It has no foreign key, since post_reversal has locked that row. AuditReversals
    -- checks it.
    reversed_transfer_id    uuid,
    -- What it moves back, if that is a transaction. It is checked as reversed_transfer_id is.
    reversed_transaction_id uuid,
    -- Whether it moves a transfer or a transaction back. Reversals have references of their own.
    is_reversal             boolean NOT NULL GENERATED ALWAYS AS (num_nonnulls(reversed_transfer_id, reversed_transaction_id) > 0) STORED,
    reference               text COLLATE "C",
    metadata                jsonb NOT NULL DEFAULT '{}',
    created_at              timestamptz NOT NULL DEFAULT now(),
    CONSTRAINT transactions_pkey PRIMARY KEY (tenant_id, id),
    CONSTRAINT transactions_have_transfers CHECK (cardinality(transfer_ids) >= 1 AND cardinality(transfer_ids) <= 1000),
    CONSTRAINT transactions_reverse_one_thing CHECK (num_nonnulls(reversed_transfer_id, reversed_transaction_id) <= 1)
);

-- Lists the reversals.
CREATE INDEX transactions_that_reverse ON payments.transactions (tenant_id, id) WHERE is_reversal;
-- Stops a second transaction, or a second reversal, with one reference, and finds the first.
CREATE UNIQUE INDEX transactions_use_a_reference_once ON payments.transactions (tenant_id, reference, is_reversal) WHERE reference IS NOT NULL;

GRANT SELECT ON payments.transactions TO sekali_run;
GRANT SELECT ON payments.transactions TO sekali_read;

-- The transfers that have been moved back, each once. Append-only.
CREATE TABLE payments.reversed_transfers (
    tenant_id   text COLLATE "C" NOT NULL,
    -- It has no foreign key, since post_reversal has locked that row. AuditReversals checks it.
    transfer_id uuid NOT NULL,
    -- The transaction that moved it back.
    reversal_id uuid NOT NULL,
    -- Is why a transfer is reversed once.
    CONSTRAINT reversed_transfers_pkey PRIMARY KEY (tenant_id, transfer_id),
    CONSTRAINT reversed_transfers_belong_to_a_reversal FOREIGN KEY (tenant_id, reversal_id) REFERENCES payments.transactions(tenant_id, id)
);

GRANT SELECT ON payments.reversed_transfers TO sekali_run;
GRANT SELECT ON payments.reversed_transfers TO sekali_read;

-- A hold leaves the first status once, for one of the others.
CREATE TYPE payments.hold_status AS ENUM ('held', 'captured', 'voided', 'expired');

-- Money that is reserved in one account for another, until it is captured, voided or expires.
CREATE TABLE payments.holds (
    tenant_id       text COLLATE "C" NOT NULL,
    id              uuid NOT NULL,
    from_account_id uuid NOT NULL,
    to_account_id   uuid NOT NULL,
    amount          bigint NOT NULL,
    amount_captured bigint NOT NULL DEFAULT 0,
    currency        text COLLATE "C" NOT NULL,
    status          payments.hold_status NOT NULL DEFAULT 'held',
    -- The transaction that its capture posted.
    transaction_id  uuid,
    -- From when it cannot be captured. NULL for never.
    expires_at      timestamptz,
    reference       text COLLATE "C",
    metadata        jsonb NOT NULL DEFAULT '{}',
    created_at      timestamptz NOT NULL DEFAULT now(),
    CONSTRAINT holds_pkey PRIMARY KEY (tenant_id, id),
    CONSTRAINT holds_are_captured_by_a_transaction FOREIGN KEY (tenant_id, transaction_id) REFERENCES payments.transactions(tenant_id, id),
    CONSTRAINT holds_leave_an_account_in_their_currency FOREIGN KEY (tenant_id, from_account_id, currency) REFERENCES payments.accounts(tenant_id, id, currency),
    CONSTRAINT holds_reach_an_account_in_their_currency FOREIGN KEY (tenant_id, to_account_id, currency) REFERENCES payments.accounts(tenant_id, id, currency),
    CONSTRAINT holds_capture_at_most_their_amount CHECK (amount_captured >= 0 AND amount_captured <= amount),
    CONSTRAINT holds_expire_at_a_finite_time CHECK (isfinite(expires_at)),
    -- A hold has a captured amount and a transaction if it was captured, and otherwise has neither.
    CONSTRAINT holds_move_money_when_captured CHECK ((status = 'captured') = (amount_captured > 0) AND (status = 'captured') = (transaction_id IS NOT NULL))
) WITH (autovacuum_vacuum_scale_factor=0.05, autovacuum_analyze_scale_factor=0.02);

-- Lists the holds that would take money from an account.
CREATE INDEX holds_by_from_account ON payments.holds (from_account_id, tenant_id, id);
-- Lists the holds that have a status.
CREATE INDEX holds_by_status ON payments.holds (status, tenant_id, id);
-- Lists the holds that would bring money to an account.
CREATE INDEX holds_by_to_account ON payments.holds (to_account_id, tenant_id, id);
-- Leads from the transaction of a capture to its hold. There is one, so the order of ids does not matter.
CREATE INDEX holds_by_transaction ON payments.holds (tenant_id, transaction_id, id NULLS FIRST) WHERE transaction_id IS NOT NULL;
-- Finds the holds that are due to expire, and what the audit expects to be reserved.
CREATE INDEX holds_open ON payments.holds (expires_at, id) WHERE status = 'held';
-- Stops a second hold with one reference, and finds the first.
CREATE UNIQUE INDEX holds_use_a_reference_once ON payments.holds (tenant_id, reference) WHERE reference IS NOT NULL;

GRANT SELECT ON payments.holds TO sekali_run;
GRANT SELECT ON payments.holds TO sekali_read;

-- One action on two accounts, for move_money. The action reserve sets the amount aside, release undoes that, and post moves it.
-- The movements of one request are next to each other, and are made all or none.
CREATE TYPE payments.movement AS (
    tenant_id       text,
    request         integer,
    action          text,
    source          payments.source,
    id              uuid,
    from_account_id uuid,
    to_account_id   uuid,
    amount          bigint,
    currency        text,
    transaction_id  uuid,
    index           integer,
    reference       text,
    metadata        jsonb,
    created_at      timestamptz
);

-- What move_money keeps of an account that it has locked.
CREATE TYPE payments.account_state AS (
    tenant_id      text,
    id             uuid,
    currency       text,
    allow_negative boolean,
    clearing       boolean,
    frozen         boolean,
    balance        bigint,
    reserved       bigint,
    incoming       bigint,
    owed           bigint,
    entry_count    bigint,
    last_entry_at  timestamptz
);

-- An entry that move_money has decided on, and has yet to write.
CREATE TYPE payments.posting AS (
    tenant_id  text,
    account_id uuid,
    number     bigint,
    amount     bigint,
    balance    bigint,
    source     payments.source,
    source_id  uuid,
    created_at timestamptz
);

-- A request to end_holds.
CREATE TYPE payments.hold_ending AS (
    tenant_id         text,
    id                uuid,
    capture           boolean,
    amount            bigint,
    split_account_ids uuid[],
    split_amounts     bigint[]
);
