SET LOCAL lock_timeout = '200ms'; -- give up, rather than queue traffic behind this

DROP TABLE payments.holds, payments.reversed_transfers, payments.transactions;
DROP TYPE payments.hold_status;
ALTER TABLE payments.accounts DROP last_entry_at, DROP CONSTRAINT accounts_leave_the_last_ids_for_clearing;
ALTER TABLE payments.transfers DROP transaction_id;
