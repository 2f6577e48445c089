SELECT set_config('lock_timeout', '1s', true); -- give up, rather than queue traffic behind this

ALTER TABLE payments.tenants DROP webhook_gets_all_events;
