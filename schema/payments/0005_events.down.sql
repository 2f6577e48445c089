SELECT set_config('lock_timeout', '1s', true); -- give up, rather than queue traffic behind this

DROP TABLE payments.events;
ALTER TABLE payments.tenants DROP webhook_url, DROP webhook_secret, DROP previous_secret, DROP rotated_at;
