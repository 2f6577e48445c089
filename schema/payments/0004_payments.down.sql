SELECT set_config('lock_timeout', '1s', true); -- give up, rather than queue traffic behind this

DROP TABLE payments.discrepancies, payments.reviews, payments.notifications, payments.attempts;
DROP TYPE payments.outcome;
DROP VIEW payments.intents;
DROP TABLE payments.refunds, payments.payments;
DROP TYPE payments.status;
