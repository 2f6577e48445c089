-- Generated from a migrated database by `make generate`, for reading. To change a table, write a migration.

-- A dispute and a reversal take money from a tenant. The others give it back.
CREATE TYPE payments.adjustment_kind AS ENUM ('dispute', 'dispute_won', 'reversal', 'refund_failed', 'payout_returned');

-- Money that the provider moved by itself, after a payment, refund or payout had succeeded. Append-only.
CREATE TABLE payments.adjustments (
    tenant_id             text COLLATE "C" NOT NULL,
    id                    uuid NOT NULL,
    kind                  payments.adjustment_kind NOT NULL,
    -- The payment that it adjusts, or whose refund failed.
    payment_id            uuid,
    refund_id             uuid,
    payout_id             uuid,
    -- The payment's or the payout's account. Its part is what the splits leave. That row has the foreign key, and AuditAdjustments
    -- checks this copy.
    account_id            uuid NOT NULL,
    -- Negative if the provider took the money, and positive if it gave it back.
    amount                bigint NOT NULL,
    currency              text COLLATE "C" NOT NULL,
    -- The other accounts that have parts of the amount.
    split_account_ids     uuid[] NOT NULL,
    -- Those parts, in the same order and without a sign.
    split_amounts         bigint[] NOT NULL,
    -- The accounts for which the shortfall account gave or got some of their part.
    shortfall_account_ids uuid[] NOT NULL,
    -- How much, in the same order and without a sign.
    shortfall_amounts     bigint[] NOT NULL,
    -- The provider's name for the dispute, or for the charge, refund or payout that it undid.
    provider_id           text COLLATE "C" NOT NULL,
    created_at            timestamptz NOT NULL DEFAULT now(),
    liable_account_id     uuid,
    -- How much of the part of account_id was the liable account's instead.
    liable_amount         bigint NOT NULL DEFAULT 0,
    CONSTRAINT adjustments_pkey PRIMARY KEY (tenant_id, id),
    CONSTRAINT adjustments_adjust_a_payment_in_its_currency FOREIGN KEY (tenant_id, payment_id, currency) REFERENCES payments.payments(tenant_id, id, currency),
    CONSTRAINT adjustments_belong_to_a_payout FOREIGN KEY (tenant_id, payout_id) REFERENCES payments.payouts(tenant_id, id),
    CONSTRAINT adjustments_belong_to_a_refund FOREIGN KEY (tenant_id, refund_id) REFERENCES payments.refunds(tenant_id, id),
    -- A dispute and a reversal are negative, and the other kinds are positive.
    CONSTRAINT adjustments_have_a_valid_amount CHECK (abs(amount) >= 1 AND abs(amount) <= '1000000000000000' AND (amount < 0) = (kind = ANY (ARRAY['dispute', 'reversal']))),
    -- A returned payout names only its payout. The other kinds name their payment, and a failed refund names that refund too.
    CONSTRAINT adjustments_name_what_they_adjust CHECK ((payout_id IS NOT NULL) = (kind = 'payout_returned') AND (payment_id IS NULL) = (kind = 'payout_returned') AND (refund_id IS NOT NULL) = (kind = 'refund_failed'))
) WITH (autovacuum_analyze_scale_factor=0.02);

-- Is why what the provider did to a payment is posted once. It also finds a payment's adjustments.
CREATE UNIQUE INDEX adjustments_adjust_a_payment_once ON payments.adjustments (tenant_id, payment_id, kind, provider_id) WHERE payment_id IS NOT NULL;
-- Lists an account's adjustments.
CREATE INDEX adjustments_by_account ON payments.adjustments (account_id, tenant_id, id);
-- Lists the adjustments of one kind.
CREATE INDEX adjustments_by_kind ON payments.adjustments (kind, tenant_id, id);
-- Serves the console's search by the provider's id.
CREATE INDEX adjustments_by_provider_id ON payments.adjustments (provider_id);
-- Is why a payout comes back once. It also finds that adjustment.
CREATE UNIQUE INDEX adjustments_return_a_payout_once ON payments.adjustments (tenant_id, payout_id) WHERE payout_id IS NOT NULL;

GRANT SELECT ON payments.adjustments TO sekali_run;
GRANT SELECT ON payments.adjustments TO sekali_read;

-- How far a provider's books have been compared with these. A restore takes it back with them.
CREATE TABLE payments.reconciliations (
    -- Empty, since a provider's books have every tenant's money.
    tenant_id   text COLLATE "C" NOT NULL,
    provider    text COLLATE "C" NOT NULL,
    -- All that happened before this has been read. The next round starts here.
    read_until  timestamptz NOT NULL,
    -- When the latest round started.
    started_at  timestamptz NOT NULL DEFAULT now(),
    -- Where that round goes on. Empty once it has finished.
    next_page   text NOT NULL DEFAULT '',
    -- Counts the leases. Only the latest may change the row.
    fence       bigint NOT NULL DEFAULT 0,
    -- No other instance reads the provider's books before this time.
    lease_until timestamptz NOT NULL DEFAULT now(),
    -- Whether the unfinished round has skipped a record, and so must not advance read_until.
    has_skipped boolean NOT NULL DEFAULT false,
    CONSTRAINT reconciliations_pkey PRIMARY KEY (tenant_id, provider)
);

GRANT SELECT, INSERT, UPDATE (read_until, started_at, next_page, fence, lease_until, has_skipped) ON payments.reconciliations TO sekali_run;
GRANT SELECT ON payments.reconciliations TO sekali_read;

-- Money that the provider moved and the books do not show, or the reverse, kept for a person to review.
CREATE TABLE payments.discrepancies (
    -- Empty when no payment or refund in the books has the reference.
    tenant_id          text COLLATE "C" NOT NULL,
    provider_reference text COLLATE "C" NOT NULL,
    provider_id        text COLLATE "C" NOT NULL,
    -- unknown_reference, succeeded_after_failure, failed_after_success, duplicate, amount_mismatch or unposted_reversal.
    problem            text COLLATE "C" NOT NULL,
    provider           text NOT NULL,
    source             payments.source NOT NULL,
    -- The payment, refund or payout, if the books have one. It has no foreign key, since that may be in three tables, or in none.
    intent_id          uuid,
    -- The amount that the provider reports.
    amount             bigint NOT NULL,
    currency           text NOT NULL,
    created_at         timestamptz NOT NULL DEFAULT now(),
    closed_at          timestamptz,
    closed_because     text NOT NULL DEFAULT '',
    -- The digest in the provider's record, if it has one.
    digest             text NOT NULL DEFAULT '',
    -- The name that the operator gave. Empty if Sekali closed it, or if that was before this column.
    closed_by          text NOT NULL DEFAULT '',
    CONSTRAINT discrepancies_pkey PRIMARY KEY (tenant_id, provider_reference, provider_id, problem),
    CONSTRAINT discrepancies_close_with_a_reason CHECK ((closed_at IS NULL) = (closed_because = ''))
);

-- Shows whether an operator has dealt with a provider's record already.
CREATE INDEX discrepancies_by_provider_id ON payments.discrepancies (provider_id);

GRANT SELECT, INSERT, UPDATE (closed_at, closed_because, closed_by) ON payments.discrepancies TO sekali_run;
GRANT SELECT ON payments.discrepancies TO sekali_read;

-- A record in a provider's list whose id no intent had. It answers look-ups by reference, which that provider cannot.
-- Append-only.
CREATE TABLE payments.unmatched_records (
    -- Empty, since the record may be one that the books have lost.
    tenant_id          text COLLATE "C" NOT NULL,
    provider_reference text COLLATE "C" NOT NULL,
    provider_id        text COLLATE "C" NOT NULL,
    provider           text NOT NULL,
    digest             text NOT NULL,
    CONSTRAINT unmatched_records_pkey PRIMARY KEY (tenant_id, provider_reference, provider_id)
);

GRANT SELECT, INSERT ON payments.unmatched_records TO sekali_run;
GRANT SELECT ON payments.unmatched_records TO sekali_read;
