-- Migrating the payments track applies this file. It is also safe to run by hand, as sekali_migrate.
-- /readyz reads it too, and fails for a role that lacks anything granted here to sekali_run.

SET citus.multi_shard_modify_mode = sequential; -- Citus needs it to grant on accounts and currencies together; others ignore it

GRANT USAGE ON SCHEMA payments TO sekali_run, sekali_read;
GRANT SELECT ON public.payments_migrations TO sekali_run, sekali_read;
GRANT SELECT ON ALL TABLES IN SCHEMA payments TO sekali_run;

-- Locking a row needs the right to update some column of it.
GRANT UPDATE (metadata) ON payments.accounts TO sekali_run;
GRANT UPDATE (check_at, key_sequence, provider_reference) ON payments.payments, payments.refunds, payments.payouts TO sekali_run;
GRANT UPDATE (cancel_requested) ON payments.payments TO sekali_run;
GRANT INSERT ON payments.notifications, payments.reviews TO sekali_run;
GRANT INSERT ON payments.unmatched_records TO sekali_run;
GRANT INSERT, UPDATE (read_until, started_at, next_page, has_skipped, fence, lease_until) ON payments.reconciliations TO sekali_run;
GRANT INSERT, UPDATE (closed_at, closed_because, closed_by) ON payments.discrepancies TO sekali_run;
GRANT INSERT, UPDATE (outcome, message, rate_limited) ON payments.attempts TO sekali_run;
GRANT UPDATE (deliver_at, delivered_at, attempts, last_error) ON payments.deliveries TO sekali_run;
GRANT UPDATE (paused_until, failing_since, last_error) ON payments.webhook_endpoints TO sekali_run;

-- The reader sees all but the tenants' secrets, the API keys' hashes, what a payer pays with and a payee's account number.
GRANT SELECT ON payments.accounts, payments.transfers, payments.entries, payments.orders, payments.order_items,
    payments.refunds, payments.intents, payments.attempts, payments.notifications, payments.reviews, payments.discrepancies,
    payments.order_additions, payments.events, payments.currencies, payments.transactions, payments.reversed_transfers,
    payments.holds, payments.adjustments, payments.reconciliations, payments.unmatched_records TO sekali_read;
GRANT SELECT ON payments.feeds, payments.deliveries, payments.skewed_rows TO sekali_read;
GRANT SELECT (tenant_id, created_at) ON payments.tenants TO sekali_read;
GRANT SELECT (tenant_id, id, event_types, rotated_at, disabled_reason, paused_until, failing_since, last_error, reference, metadata,
    created_at) ON payments.webhook_endpoints TO sekali_read;
GRANT SELECT (tenant_id, id, account_id, order_id, live_order_id, amount, amount_refunded, amount_refunding, currency,
    status, reason, message, key_hash, key_sequence, provider, provider_reference, provider_id, check_at, deadline,
    split_account_ids, split_amounts, customer, off_session, cancel_requested, amount_adjusted, amount_refunded_at_provider,
    digest, reference, metadata, created_at, succeeded_at, returned_at, liable_account_id) ON payments.payments TO sekali_read;
GRANT SELECT (tenant_id, id, account_id, amount, currency, channel, account_number_last4, holder_name,
    status, reason, message, key_hash, key_sequence, provider, provider_reference, provider_id, check_at, deadline,
    digest, reference, metadata, created_at, succeeded_at, returned_at) ON payments.payouts TO sekali_read;

-- `make generate` writes the rest of this file from schema/functions.
GRANT EXECUTE ON FUNCTION payments.add_order_items(text, uuid, jsonb, text) TO sekali_run;
GRANT EXECUTE ON FUNCTION payments.cancel_order(text, uuid) TO sekali_run;
GRANT EXECUTE ON FUNCTION payments.create_account(text, uuid, text, text, boolean, text, jsonb, bytea) TO sekali_run;
GRANT EXECUTE ON FUNCTION payments.create_order(text, uuid, text, jsonb, text, jsonb, bytea, timestamptz) TO sekali_run;
GRANT EXECUTE ON FUNCTION payments.create_orders(text, jsonb) TO sekali_run;
GRANT EXECUTE ON FUNCTION payments.create_payments(text, jsonb) TO sekali_run;
GRANT EXECUTE ON FUNCTION payments.create_payouts(text, jsonb) TO sekali_run;
GRANT EXECUTE ON FUNCTION payments.create_refunds(text, jsonb) TO sekali_run;
GRANT EXECUTE ON FUNCTION payments.create_webhook_endpoint(text, uuid, text, text[], text, text, jsonb) TO sekali_run;
GRANT EXECUTE ON FUNCTION payments.delete_webhook_endpoint(text, uuid) TO sekali_run;
GRANT EXECUTE ON FUNCTION payments.end_holds(text, jsonb) TO sekali_run;
GRANT EXECUTE ON FUNCTION payments.expire_holds(text, uuid[]) TO sekali_run;
GRANT EXECUTE ON FUNCTION payments.number_events(text, bigint) TO sekali_run;
GRANT EXECUTE ON FUNCTION payments.place_holds(text, jsonb) TO sekali_run;
GRANT EXECUTE ON FUNCTION payments.post_adjustment(text, uuid, payments.adjustment_kind, text, bigint) TO sekali_run;
GRANT EXECUTE ON FUNCTION payments.post_claimed_transfers(anyarray, text, text[], text, text[], text[], uuid, boolean) TO sekali_run; -- it has only its caller's rights
GRANT EXECUTE ON FUNCTION payments.post_reversal(text, uuid, uuid, uuid, text, jsonb) TO sekali_run;
GRANT EXECUTE ON FUNCTION payments.post_transaction(text, jsonb, uuid, text, jsonb, timestamptz) TO sekali_run;
GRANT EXECUTE ON FUNCTION payments.post_transfers(text, jsonb) TO sekali_run;
GRANT EXECUTE ON FUNCTION payments.record_provider_refund(text, uuid, text, bigint) TO sekali_run;
GRANT EXECUTE ON FUNCTION payments.raise_refusal(jsonb) TO sekali_run; -- it only raises an error
GRANT EXECUTE ON FUNCTION payments.settle_intents(text, jsonb) TO sekali_run;
GRANT EXECUTE ON FUNCTION payments.is_skewed(uuid, timestamptz) TO sekali_run; -- the previous release calls it during a rolling upgrade
GRANT EXECUTE ON FUNCTION payments.sweep_events(text, uuid, uuid) TO sekali_run;
GRANT EXECUTE ON FUNCTION payments.update_account(text, uuid, text, jsonb, boolean, boolean) TO sekali_run;
GRANT EXECUTE ON FUNCTION payments.update_webhook_endpoint(text, uuid, text, text[], jsonb, text) TO sekali_run;
