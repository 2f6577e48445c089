SET LOCAL lock_timeout = '200ms'; -- give up, rather than queue traffic behind this

DROP TABLE payments.holds, payments.reversed_transfers, payments.transactions;
DROP TYPE payments.hold_status;
ALTER TABLE payments.accounts DROP last_entry_at;
ALTER TABLE payments.transfers DROP transaction_id;
