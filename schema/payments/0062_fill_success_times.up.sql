-- Gives what has succeeded the time of its entries, and what has been returned the time of its adjustment. It must be the
-- file's only statement, since it commits after each batch so that no row stays locked for long. It is safe to repeat.
DO $$
DECLARE
    tenant text;
    last_id uuid;
    batch uuid[];
    times jsonb[];
    source record;
BEGIN
    SET enable_seqscan = off; -- whatever the statistics say, each of these statements finds a few rows by their keys
    FOR tenant IN SELECT tenant_id FROM payments.tenants LOOP
        FOR source IN VALUES
            ('payments', 'a.payment_id = i.id AND a.kind = ''reversal'''),
            ('refunds', 'a.payment_id = i.payment_id AND a.refund_id = i.id'),
            ('payouts', 'a.payout_id = i.id')
        LOOP
            last_id := NULL;
            LOOP
                EXECUTE format('SELECT array_agg(id ORDER BY id) FROM (
                    SELECT id FROM payments.%I WHERE tenant_id = $1 AND ($2 IS NULL OR id > $2) ORDER BY id LIMIT 500) AS batch', source.column1)
                INTO batch USING tenant, last_id;
                EXIT WHEN batch IS NULL;
                last_id := batch[cardinality(batch)];
                EXECUTE format($update$
                    UPDATE payments.%I i
                    SET succeeded_at = (SELECT min(e.created_at) FROM payments.entries e WHERE e.tenant_id = $1 AND e.source_id = i.id)
                    WHERE i.tenant_id = $1 AND i.id = ANY ($2) AND i.status = 'succeeded' AND i.succeeded_at IS NULL
                $update$, source.column1) USING tenant, batch;
                -- An adjustment has the time at which its transaction began, and that may have posted the success too.
                EXECUTE format($update$
                    UPDATE payments.%I i SET returned_at = greatest(a.created_at, i.succeeded_at)
                    FROM payments.adjustments a
                    WHERE i.tenant_id = $1 AND i.id = ANY ($2) AND i.returned_at IS NULL AND a.tenant_id = $1 AND %s
                $update$, source.column1, source.column2) USING tenant, batch;
                -- An event shows its resource as it stood, so one that shows a success needs that time too.
                -- Citus cannot build JSON inside an UPDATE, so that is done first.
                EXECUTE format('SELECT array_agg(jsonb_build_object(''succeeded_at'', succeeded_at) ORDER BY id) FROM payments.%I
                    WHERE tenant_id = $1 AND id = ANY ($2)', source.column1)
                INTO times USING tenant, batch;
                UPDATE payments.events SET data = data || times[array_position(batch, resource_id)]
                WHERE tenant_id = tenant AND resource_id = ANY (batch) AND type NOT LIKE 'transfer.%' AND status = 'succeeded'
                  AND data IS NOT NULL AND data ->> 'succeeded_at' IS NULL;
                COMMIT;
            END LOOP;
        END LOOP;
    END LOOP;
    RESET enable_seqscan;
END $$
