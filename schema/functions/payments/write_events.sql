CREATE OR REPLACE FUNCTION payments.write_events(events payments.events[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    recorded_at timestamptz := clock_timestamp();
    -- The ids count up from a new one, which is cheaper than making each and keeps their order.
    id_prefix text := left(payments.new_id(recorded_at)::text, 28);
    number integer := 0;
    e payments.events;
    written payments.events[];
    tenants text[];
BEGIN
    FOREACH e IN ARRAY events LOOP
        number := number + 1;
        e.id := id_prefix || encode(int4send(number), 'hex');
        e.created_at := recorded_at;
        IF e.type NOT LIKE '%.created' THEN -- the feed is numbered by time, so a resource's times must not go back even if the clock does
            SELECT greatest(recorded_at, max(earlier.created_at + interval '1 microsecond')) INTO e.created_at FROM payments.events earlier
            WHERE earlier.resource_id = e.resource_id AND earlier.type NOT LIKE 'transfer.%' AND earlier.tenant_id = ANY (ARRAY[e.tenant_id]);
            IF e.created_at > recorded_at THEN
                PERFORM payments.record_skew(e.tenant_id, 'event', e.id, e.created_at);
            END IF;
        END IF;
        written := written || e;
        tenants := tenants || e.tenant_id;
    END LOOP;
    INSERT INTO payments.events (tenant_id, id, type, resource_id, parent_id, status, amount, currency, reference, data, created_at)
    SELECT tenant_id, id, type, resource_id, parent_id, coalesce(status, ''), coalesce(amount, 0), coalesce(currency, ''), reference, data, created_at
    FROM unnest(written);
    -- Starting a statement costs more than running it, so this one is left out if it can be.
    IF EXISTS (SELECT FROM payments.webhook_endpoints WHERE tenant_id = ANY (tenants)) THEN
        INSERT INTO payments.deliveries (tenant_id, event_id, endpoint_id, created_at, deliver_at)
        SELECT n.tenant_id, n.id, w.id, recorded_at, recorded_at
        FROM payments.webhook_endpoints w JOIN unnest(written) AS n USING (tenant_id)
        WHERE w.tenant_id = ANY (tenants) AND w.event_types && payments.event_patterns(n.type) AND w.id <> n.resource_id;
    END IF;
END $$;

COMMENT ON FUNCTION payments.write_events IS
    'Gives events their ids and times, and writes them, with a delivery for each endpoint that takes one. The caller has each '
    'resource locked.';

CREATE OR REPLACE FUNCTION payments.event_patterns(type text) RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY[type, split_part(type, '.', 1) || '.*', '*']
$$;

COMMENT ON FUNCTION payments.event_patterns IS
    'Returns the elements of an endpoint''s event_types that would match a type.';
