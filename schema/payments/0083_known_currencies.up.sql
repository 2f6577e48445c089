LOCK payments.accounts IN SHARE UPDATE EXCLUSIVE MODE; -- outwait autovacuum, blocking no traffic
SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this

-- Earlier releases let SQL open an account in any currency. Such an account must go on working, and even a constraint that
-- is NOT VALID would stop it. create_account has checked each new one since migration 56.
DO $$ BEGIN
    IF (SELECT count(*) FROM payments.accounts WHERE currency NOT IN (SELECT code FROM payments.currencies)) = 0 THEN
        ALTER TABLE payments.accounts ADD CONSTRAINT accounts_have_a_known_currency FOREIGN KEY (currency) REFERENCES payments.currencies NOT VALID;
    END IF;
END $$;
