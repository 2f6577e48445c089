CREATE OR REPLACE FUNCTION payments.record_events(types text[], resources jsonb[]) RETURNS void LANGUAGE plpgsql STRICT AS $$
DECLARE
    private_columns CONSTANT text[] := '{payment_method, next_action, account_number, url, operator_url, secret, previous_secret,
        key_hash, key_sequence, provider_reference, digest, check_at}';
    r jsonb;
    e payments.events;
    events payments.events[] := '{}';
BEGIN
    FOR i IN 1 .. cardinality(resources) LOOP
        r := resources[i];
        e.tenant_id := r ->> 'tenant_id';
        e.type := coalesce(types[i], types[1]);
        e.resource_id := (r ->> 'id')::uuid;
        e.parent_id := coalesce(r ->> 'order_id', r ->> 'payment_id')::uuid;
        e.status := r ->> 'status';
        e.amount := coalesce(r -> 'amount', r -> 'total');
        e.currency := r ->> 'currency';
        e.reference := r ->> 'reference';
        e.data := r - private_columns;
        events := events || e;
        IF e.type LIKE '%.created' AND payments.is_skewed(e.resource_id, (r ->> 'created_at')::timestamptz) THEN
            PERFORM payments.record_skew(e.tenant_id, split_part(e.type, '.', 1), e.resource_id, (r ->> 'created_at')::timestamptz);
        END IF;
    END LOOP;
    PERFORM payments.write_events(events);
END $$;

COMMENT ON FUNCTION payments.record_events IS
    'Writes an event for each resource, which is to_jsonb of its row after the change. types has the type of each, or one for '
    'all. Every listed resource but a transfer is created by way of this function, so it also notes those that are skewed.';

CREATE OR REPLACE FUNCTION payments.record_event(type text, resource anyelement) RETURNS void LANGUAGE sql AS $$
    SELECT payments.record_events(ARRAY[type], ARRAY[to_jsonb(resource)])
$$;

COMMENT ON FUNCTION payments.record_event IS
    'Is record_events for one row.';
