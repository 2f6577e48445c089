-- Migration 82 puts this in the place of refunds_of_payment. It must be the file's only statement.
CREATE INDEX CONCURRENTLY IF NOT EXISTS refunds_of_payment_next ON payments.refunds (payment_id)
