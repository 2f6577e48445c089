-- Says what each index is for, why each rule that is not obvious exists, and what checks a column that has no foreign key.

COMMENT ON TABLE payments.skewed_rows IS
    'The rows whose id does not tell their time. A list reads a range of times as a range of ids, and finds these few here. Only the '
    'functions add to it, so a row that is inserted or dated by hand needs one too.';
COMMENT ON COLUMN payments.skewed_rows.resource IS 'The kind of row, such as transfer.';
COMMENT ON COLUMN payments.skewed_rows.id IS
    'The row''s id. It has no foreign key, since it may be in any listed table. One whose row has gone only makes a list read a little more.';
COMMENT ON TYPE payments.movement IS
    'One action on two accounts, for move_money. The action reserve sets the amount aside, release undoes that, and post moves it. The '
    'movements of one request are next to each other, and are made all or none.';
COMMENT ON TYPE payments.account_state IS 'What move_money keeps of an account that it has locked.';
COMMENT ON TYPE payments.posting IS 'An entry that move_money has decided on, and has yet to write.';
COMMENT ON TYPE payments.hold_ending IS 'A request to end_holds.';
COMMENT ON TYPE payments.settlement IS 'A request to settle_intents.';

COMMENT ON CONSTRAINT accounts_are_not_overdrawn ON payments.accounts IS
    'Is why a balance cannot go negative, or below what is reserved. check_movement refuses that first, under the row''s lock, and this stops '
    'any other writer.';
COMMENT ON CONSTRAINT accounts_have_room_for_holds ON payments.accounts IS
    'Keeps room in a bigint for all that is reserved or incoming, so that posting it later cannot overflow.';
COMMENT ON CONSTRAINT accounts_with_currency ON payments.accounts IS 'Is the target of the foreign keys that keep money in its account''s currency.';
COMMENT ON INDEX payments.accounts_use_a_reference_once IS 'Stops a second account with one reference, and finds the first.';
COMMENT ON INDEX payments.accounts_that_owe IS 'Finds the accounts among which a payment to the shortfall account is shared.';
COMMENT ON CONSTRAINT transfers_leave_an_account_in_their_currency ON payments.transfers IS
    'The account exists, is the same tenant''s, and has the transfer''s currency.';
COMMENT ON INDEX payments.transfers_use_a_reference_once IS
    'Stops a second transfer with one reference, long after the first one''s key has expired, and finds the first.';
COMMENT ON COLUMN payments.transfers.transaction_id IS
    'The transaction that it is part of, if any. It has no foreign key, since that row is written after it. AuditTransactionMembers checks '
    'it.';
COMMENT ON CONSTRAINT entries_pkey ON payments.entries IS 'Is an account''s statement, in order. Two writers that did not take turns would collide here.';
COMMENT ON INDEX payments.entries_by_source IS 'Leads from a transfer, payment, refund, payout or adjustment to its entries.';
COMMENT ON INDEX payments.entries_by_type IS 'Lists a statement''s entries of one type. It leaves out transfers, which would each add two rows to it.';
COMMENT ON COLUMN payments.entries.account_id IS
    'It has no foreign key, which would cost each transfer two more look-ups. move_money writes entries only for accounts that it has locked, '
    'and AuditPairs checks them.';
COMMENT ON COLUMN payments.entries.source_id IS
    'The id of the transfer, payment, refund, payout or adjustment. No foreign key can name five tables, so AuditSources checks it.';
COMMENT ON INDEX payments.transactions_use_a_reference_once IS 'Stops a second transaction, or a second reversal, with one reference, and finds the first.';
COMMENT ON INDEX payments.transactions_that_reverse IS 'Lists the reversals.';
COMMENT ON COLUMN payments.transactions.transfer_ids IS
    'Its transfers, in the order in which they applied. An array can have no foreign key, so AuditTransactions checks them.';
COMMENT ON COLUMN payments.transactions.reversed_transfer_id IS
    'What it moves back, if that is one transfer. It has no foreign key, since post_reversal has locked that row. AuditReversals checks it.';
COMMENT ON COLUMN payments.transactions.reversed_transaction_id IS 'What it moves back, if that is a transaction. It is checked as reversed_transfer_id is.';
COMMENT ON CONSTRAINT reversed_transfers_pkey ON payments.reversed_transfers IS 'Is why a transfer is reversed once.';
COMMENT ON COLUMN payments.reversed_transfers.transfer_id IS 'It has no foreign key, since post_reversal has locked that row. AuditReversals checks it.';
COMMENT ON CONSTRAINT holds_move_money_when_captured ON payments.holds IS
    'A hold has a captured amount and a transaction if it was captured, and otherwise has neither.';
COMMENT ON INDEX payments.holds_use_a_reference_once IS 'Stops a second hold with one reference, and finds the first.';
COMMENT ON INDEX payments.holds_open IS 'Finds the holds that are due to expire, and what the audit expects to be reserved.';
COMMENT ON INDEX payments.holds_by_transaction IS 'Leads from the transaction of a capture to its hold. There is one, so the order of ids does not matter.';
COMMENT ON INDEX payments.holds_by_from_account IS 'Lists the holds that would take money from an account.';
COMMENT ON INDEX payments.holds_by_to_account IS 'Lists the holds that would bring money to an account.';
COMMENT ON INDEX payments.holds_by_status IS 'Lists the holds that have a status.';

COMMENT ON COLUMN payments.orders.tenant_id IS 'It has no foreign key, which would make all of a tenant''s new orders lock one row. create_order checks it.';
COMMENT ON COLUMN payments.orders.currency IS 'It has no foreign key, which would make all new orders lock one row. create_order checks it.';
COMMENT ON CONSTRAINT orders_with_total ON payments.orders IS 'Is the target of payments_are_for_the_orders_total.';
COMMENT ON INDEX payments.orders_use_a_reference_once IS 'Stops a second order with one reference, and finds the first.';
COMMENT ON INDEX payments.orders_by_status IS 'Lists the orders that have a status.';
COMMENT ON INDEX payments.order_additions_use_a_reference_once IS 'Stops a second addition to an order with one reference.';

COMMENT ON CONSTRAINT payments_are_for_the_orders_total ON payments.payments IS
    'A payment that has not failed is for exactly its order''s total, which therefore cannot change.';
COMMENT ON CONSTRAINT payments_refund_at_most_their_amount ON payments.payments IS
    'Refunds, settled or not, add up to at most the amount. Only those that were made at the provider can go past it.';
COMMENT ON CONSTRAINT payments_are_polled_while_pending ON payments.payments IS
    'A pending payment always has a next check and a deadline, so it cannot be forgotten.';
COMMENT ON CONSTRAINT payments_with_currency ON payments.payments IS
    'Is the target of the foreign keys that keep refunds and adjustments in their payment''s currency.';
COMMENT ON INDEX payments.payments_pay_an_order_once IS 'Is why an order has at most one payment that has not failed.';
COMMENT ON INDEX payments.payments_by_order IS 'Finds an order''s payments, failed ones too.';
COMMENT ON CONSTRAINT payouts_keep_the_number_until_final ON payments.payouts IS
    'An account number is there while it may be needed, and is erased when the payout is final.';
COMMENT ON INDEX payments.refunds_of_payment IS 'Finds a payment''s refunds, and so what each account still has of it.';
COMMENT ON INDEX payments.payments_use_a_reference_once IS
    'Stops a second payment with one reference, unless the first has failed: a failed one has its id in the last column, and so collides with '
    'no other. It also finds all the payments with a reference.';
COMMENT ON INDEX payments.payments_by_key IS
    'Numbers the payments that have used one idempotency key, so that each has its own reference at the provider. Every row meets '
    'its condition, but only a query on key_hash implies it. So the planner cannot take this index to find a payment by its id.';
COMMENT ON INDEX payments.payments_by_provider_reference IS 'Finds what a provider''s notification or record is about, before its tenant is known.';
COMMENT ON INDEX payments.payments_by_provider_id IS 'Serves the console''s search by the provider''s id.';
COMMENT ON INDEX payments.payments_by_status IS 'Lists the payments that have a status, and finds every tenant''s unsettled ones for the metrics and the console.';
COMMENT ON INDEX payments.payments_by_success IS 'Lists payments by the time of their success.';
COMMENT ON INDEX payments.payments_to_poll IS 'Finds the payments to ask the provider about next.';
COMMENT ON INDEX payments.payments_by_account IS 'Lists an account''s payments.';
COMMENT ON INDEX payments.refunds_use_a_reference_once IS 'Is payments_use_a_reference_once for refunds.';
COMMENT ON INDEX payments.refunds_by_key IS 'Is payments_by_key for refunds.';
COMMENT ON INDEX payments.refunds_by_provider_reference IS 'Is payments_by_provider_reference for refunds.';
COMMENT ON INDEX payments.refunds_by_provider_id IS 'Is payments_by_provider_id for refunds.';
COMMENT ON INDEX payments.refunds_by_status IS 'Is payments_by_status for refunds.';
COMMENT ON INDEX payments.refunds_by_success IS 'Is payments_by_success for refunds.';
COMMENT ON INDEX payments.refunds_to_poll IS 'Is payments_to_poll for refunds.';
COMMENT ON INDEX payments.payouts_use_a_reference_once IS 'Is payments_use_a_reference_once for payouts.';
COMMENT ON INDEX payments.payouts_by_key IS 'Is payments_by_key for payouts.';
COMMENT ON INDEX payments.payouts_by_provider_reference IS 'Is payments_by_provider_reference for payouts.';
COMMENT ON INDEX payments.payouts_by_provider_id IS 'Is payments_by_provider_id for payouts.';
COMMENT ON INDEX payments.payouts_by_status IS 'Is payments_by_status for payouts.';
COMMENT ON INDEX payments.payouts_by_success IS 'Is payments_by_success for payouts.';
COMMENT ON INDEX payments.payouts_to_poll IS 'Is payments_to_poll for payouts.';
COMMENT ON INDEX payments.payouts_by_account IS 'Lists an account''s payouts.';
COMMENT ON COLUMN payments.payments.split_account_ids IS
    'The accounts that get parts of the amount. An array can have no foreign key, so move_money checks them, and AuditParts again.';
COMMENT ON COLUMN payments.attempts.intent_id IS
    'The payment, refund or payout. No foreign key can name three tables. The row is written with that one, or under the lock of its key.';
COMMENT ON COLUMN payments.reviews.intent_id IS 'The payment, refund or payout. No foreign key can name three tables. The row is written under that one''s lock.';
COMMENT ON COLUMN payments.discrepancies.intent_id IS
    'The payment, refund or payout, if the books have one. It has no foreign key, since that may be in three tables, or in none.';
COMMENT ON INDEX payments.discrepancies_by_provider_id IS 'Shows whether an operator has dealt with a provider''s record already.';
COMMENT ON CONSTRAINT adjustments_have_a_valid_amount ON payments.adjustments IS 'A dispute and a reversal are negative, and the other kinds are positive.';
COMMENT ON CONSTRAINT adjustments_name_what_they_adjust ON payments.adjustments IS
    'A returned payout names only its payout. The other kinds name their payment, and a failed refund names that refund too.';
COMMENT ON COLUMN payments.adjustments.account_id IS
    'The payment''s or the payout''s account. Its part is what the splits leave. That row has the foreign key, and AuditAdjustments checks this '
    'copy.';
COMMENT ON INDEX payments.adjustments_adjust_a_payment_once IS 'Is why what the provider did to a payment is posted once. It also finds a payment''s adjustments.';
COMMENT ON INDEX payments.adjustments_return_a_payout_once IS 'Is why a payout comes back once. It also finds that adjustment.';
COMMENT ON INDEX payments.adjustments_by_account IS 'Lists an account''s adjustments.';
COMMENT ON INDEX payments.adjustments_by_kind IS 'Lists the adjustments of one kind.';
COMMENT ON INDEX payments.adjustments_by_provider_id IS 'Serves the console''s search by the provider''s id.';

COMMENT ON COLUMN payments.events.resource_id IS
    'What has changed. It has no foreign key, since it may be in any table. The function that makes the change writes the event.';
COMMENT ON INDEX payments.events_by_type IS 'Lists the events of one type, and finds a transfer''s event for the console.';
COMMENT ON INDEX payments.events_by_reference IS 'Lists the events of the resources with a reference.';
COMMENT ON INDEX payments.events_of_resource IS 'Finds a resource''s events. It leaves out transfers, which have one each and are the most common.';
COMMENT ON INDEX payments.events_to_number IS 'Finds the events that have no position in the feed yet, oldest first.';
COMMENT ON INDEX payments.events_by_position IS 'Is the feed, and is why a position is given out once.';
COMMENT ON COLUMN payments.feeds.tenant_id IS 'It has no foreign key. The functions that write it are called on the tenant''s row.';
COMMENT ON COLUMN payments.deliveries.endpoint_id IS
    'It has no foreign key, which would make all of a tenant''s writers lock one row. A delivery whose endpoint has gone is never sent, and is '
    'swept with its event.';
COMMENT ON INDEX payments.deliveries_to_send IS 'Is each endpoint''s queue.';
COMMENT ON COLUMN payments.webhook_endpoints.tenant_id IS 'It has no foreign key. The functions that write it are called on the tenant''s row.';
COMMENT ON INDEX payments.webhook_endpoints_use_a_reference_once IS 'Stops a second endpoint with one reference.';
COMMENT ON INDEX payments.webhook_endpoints_have_one_of_the_operators IS 'Is why `sekali webhook` manages at most one endpoint for each tenant.';
