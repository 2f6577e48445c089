DROP INDEX CONCURRENTLY IF EXISTS payments.refunds_of_payment_next
