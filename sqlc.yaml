version: "2"

sql:
  - engine: postgresql
    schema: schema/idempotency
    queries: queries/idempotency
    rules: &rules [no-unbounded-writes]
    gen:
      go:
        package: keydb
        out: db/keydb
        sql_package: pgx/v5
        emit_pointers_for_null_types: true
        omit_sqlc_version: true
        rename:
          idempotency_compatibility: Compatibility
          idempotency_key: Key
          idempotency_migration: Migration

  # The engine's own queries can break the protocol, so no other module may import them.
  - engine: postgresql
    schema: schema/idempotency
    queries: queries/engine
    rules: *rules
    gen:
      go:
        package: enginedb
        out: db/idempotency/internal/enginedb
        sql_package: pgx/v5
        emit_pointers_for_null_types: true
        omit_sqlc_version: true
        omit_unused_structs: true

  - engine: postgresql
    schema: schema/payments
    queries: queries/payments
    rules: *rules
    gen:
      go:
        package: paydb
        out: db/paydb
        sql_package: pgx/v5
        emit_pointers_for_null_types: true
        omit_sqlc_version: true
        initialisms: [id, sku, url]
        overrides:
          - { column: payments.events.data, go_type: { type: byte, slice: true } }
        rename:
          payments_account: Account
          payments_adjustment: Adjustment
          payments_adjustment_kind: AdjustmentKind
          payments_adjustment_kind_dispute: AdjustmentDispute
          payments_adjustment_kind_dispute_won: AdjustmentDisputeWon
          payments_adjustment_kind_payout_returned: AdjustmentPayoutReturned
          payments_adjustment_kind_refund_failed: AdjustmentRefundFailed
          payments_adjustment_kind_reversal: AdjustmentReversal
          payments_api_key: APIKey
          payments_attempt: Attempt
          payments_compatibility: Compatibility
          payments_currency: Currency
          payments_delivery: Delivery
          payments_discrepancy: Discrepancy
          payments_entry: Entry
          payments_event: Event
          payments_feed: Feed
          payments_hold: Hold
          payments_hold_status: HoldStatus
          payments_hold_status_captured: HoldCaptured
          payments_hold_status_expired: HoldExpired
          payments_hold_status_held: HoldHeld
          payments_hold_status_voided: HoldVoided
          payments_intent: Intent
          payments_migration: Migration
          payments_notification: Notification
          payments_order: Order
          payments_order_addition: OrderAddition
          payments_order_item: OrderItem
          payments_order_status: OrderStatus
          payments_order_status_cancelled: OrderCancelled
          payments_order_status_open: OrderOpen
          payments_order_status_paid: OrderPaid
          payments_order_status_paying: OrderPaying
          payments_outcome: Outcome
          payments_outcome_declined: OutcomeDeclined
          payments_outcome_not_done: OutcomeNotDone
          payments_outcome_pending: OutcomePending
          payments_outcome_succeeded: OutcomeSucceeded
          payments_outcome_unknown: OutcomeUnknown
          payments_payment: Payment
          payments_payout: Payout
          payments_reconciliation: Reconciliation
          payments_refund: Refund
          payments_reversed_transfer: ReversedTransfer
          payments_review: Review
          payments_source: Source
          payments_source_adjustment: SourceAdjustment
          payments_source_payment: SourcePayment
          payments_source_payout: SourcePayout
          payments_source_refund: SourceRefund
          payments_source_transfer: SourceTransfer
          payments_status: Status
          payments_status_failed: StatusFailed
          payments_status_needs_review: StatusNeedsReview
          payments_status_pending: StatusPending
          payments_status_processing: StatusProcessing
          payments_status_succeeded: StatusSucceeded
          payments_tenant: Tenant
          payments_transaction: Transaction
          payments_transfer: Transfer
          payments_unmatched_record: UnmatchedRecord
          payments_webhook_endpoint: WebhookEndpoint

  # The migrator reads both tracks' versions, and compiles in neither's queries.
  - engine: postgresql
    schema: [schema/idempotency, schema/payments]
    queries: queries/migrator
    gen:
      go:
        package: migratordb
        out: db/migrator/internal/migratordb
        sql_package: pgx/v5
        omit_sqlc_version: true
        omit_unused_structs: true

  - engine: postgresql
    schema: [schema/idempotency, schema/idemtest.sql]
    queries: queries/idemtest
    gen:
      go:
        package: faultdb
        out: db/idempotency/idemtest/internal/faultdb
        sql_package: pgx/v5
        omit_sqlc_version: true
        omit_unused_structs: true

  # The benchmark's baselines and fixtures, which are no part of the product.
  - engine: postgresql
    schema: [schema/idempotency, schema/payments, internal/tools/bench/textbook.sql]
    queries: internal/tools/bench/sql
    gen:
      go:
        package: benchdb
        out: internal/tools/bench/benchdb
        sql_package: pgx/v5
        emit_pointers_for_null_types: true
        omit_sqlc_version: true
        omit_unused_structs: true

overrides:
  go:
    overrides:
      - { db_type: uuid, go_type: github.com/google/uuid.UUID }
      - { db_type: uuid, nullable: true, go_type: { import: github.com/google/uuid, type: UUID, pointer: true } }
      - { db_type: timestamptz, go_type: time.Time }
      - { db_type: timestamptz, nullable: true, go_type: { import: time, type: Time, pointer: true } }
      - { db_type: pg_catalog.interval, go_type: time.Duration }
      - { db_type: jsonb, go_type: { type: "map[string]string" } }

rules:
  - name: no-unbounded-writes
    message: an UPDATE or a DELETE must name one tenant
    rule: query.sql.matches("(?m)^ *(UPDATE|DELETE) ") && !query.sql.matches("tenant_id = ([$]|'')")
