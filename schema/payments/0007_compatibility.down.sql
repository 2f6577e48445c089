SET LOCAL lock_timeout = '200ms'; -- give up, rather than queue traffic behind this

DROP VIEW payments.compatibility;
