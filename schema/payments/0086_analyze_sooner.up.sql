-- A filtered list may read all the rows of a tenant that the statistics do not know yet. This keeps those rows few.
ALTER TABLE payments.payments SET (autovacuum_analyze_scale_factor = 0.02);
ALTER TABLE payments.refunds SET (autovacuum_analyze_scale_factor = 0.02);
ALTER TABLE payments.payouts SET (autovacuum_analyze_scale_factor = 0.02);
ALTER TABLE payments.adjustments SET (autovacuum_analyze_scale_factor = 0.02);
ALTER TABLE payments.holds SET (autovacuum_analyze_scale_factor = 0.02);
ALTER TABLE payments.orders SET (autovacuum_analyze_scale_factor = 0.02);
ALTER TABLE payments.events SET (autovacuum_analyze_scale_factor = 0.02);
