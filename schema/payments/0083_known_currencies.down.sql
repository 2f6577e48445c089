SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this

ALTER TABLE payments.accounts DROP CONSTRAINT IF EXISTS accounts_have_a_known_currency;
