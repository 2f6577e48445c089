SET LOCAL lock_timeout = '1s';

DROP TABLE payments.api_keys;
DROP TABLE payments.tenants;
DROP SCHEMA payments;
