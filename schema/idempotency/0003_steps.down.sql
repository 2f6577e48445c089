SELECT set_config('lock_timeout', '1s', true); -- give up, rather than queue traffic behind this

ALTER TABLE idempotency.keys DROP step;
