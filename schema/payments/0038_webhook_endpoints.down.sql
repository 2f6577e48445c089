DROP TABLE payments.deliveries, payments.webhook_endpoints;
