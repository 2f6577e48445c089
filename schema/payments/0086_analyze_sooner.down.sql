ALTER TABLE payments.payments RESET (autovacuum_analyze_scale_factor);
ALTER TABLE payments.refunds RESET (autovacuum_analyze_scale_factor);
ALTER TABLE payments.payouts RESET (autovacuum_analyze_scale_factor);
ALTER TABLE payments.adjustments RESET (autovacuum_analyze_scale_factor);
ALTER TABLE payments.holds RESET (autovacuum_analyze_scale_factor);
ALTER TABLE payments.orders RESET (autovacuum_analyze_scale_factor);
ALTER TABLE payments.events RESET (autovacuum_analyze_scale_factor);
