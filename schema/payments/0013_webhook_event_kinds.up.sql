SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this

ALTER TABLE payments.tenants ADD webhook_gets_all_events boolean NOT NULL DEFAULT false;

COMMENT ON COLUMN payments.tenants.webhook_gets_all_events IS 'False for a webhook that was set when only payments, refunds and orders had events. It gets only those.';
