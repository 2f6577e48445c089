-- The functions that write, number and sweep events, and those that change webhook endpoints.

---------------------------------------------------------------------------------------------------------
-- Events

-- Returns the elements of an endpoint's event_types that would match a type.
CREATE FUNCTION payments.event_patterns(type text) RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY[type, split_part(type, '.', 1) || '.*', '*']
$$;

-- Gives events their ids and times, and writes them, with a delivery for each endpoint that takes one. The caller
-- has each resource locked.
CREATE FUNCTION payments.write_events(events payments.events[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    recorded_at timestamptz := clock_timestamp();
    -- The ids count up from a new one, which is cheaper than making each and keeps their order.
    first_id bytea := uuid_send(payments.new_id(recorded_at));
    high_half bytea := substr(first_id, 1, 8);
    low_half bigint := ('x' || encode(substr(first_id, 9), 'hex'))::bit(64)::bigint;
    e payments.events;
    written payments.events[];
    tenants text[];
BEGIN
    FOREACH e IN ARRAY events LOOP
        low_half := low_half + 1;
        e.id := encode(high_half || int8send(low_half), 'hex');
        e.created_at := recorded_at;
        IF e.type NOT LIKE '%.created' THEN -- the feed is numbered by time, so a resource's times must not go back even if the clock does
            SELECT greatest(recorded_at, max(earlier.created_at + interval '1 microsecond')) INTO e.created_at FROM payments.events earlier
            WHERE earlier.resource_id = e.resource_id AND earlier.type NOT LIKE 'transfer.%' AND earlier.tenant_id = ANY (ARRAY[e.tenant_id]);
        END IF;
        written := written || e;
        tenants := tenants || e.tenant_id;
    END LOOP;
    INSERT INTO payments.events SELECT * FROM unnest(written);
    -- Starting a statement costs more than running it, so this one is left out if it can be.
    IF EXISTS (SELECT FROM payments.webhook_endpoints WHERE tenant_id = ANY (tenants)) THEN
        INSERT INTO payments.deliveries (tenant_id, event_id, endpoint_id, created_at, deliver_at)
        SELECT n.tenant_id, n.id, w.id, recorded_at, recorded_at
        FROM payments.webhook_endpoints w JOIN unnest(written) AS n USING (tenant_id)
        WHERE w.tenant_id = ANY (tenants) AND w.event_types && payments.event_patterns(n.type) AND w.id <> n.resource_id;
    END IF;
END $$;

-- Writes an event for each resource, which is to_jsonb of its row after the change. types has the type of each, or one for all.
CREATE FUNCTION payments.record_events(types text[], resources jsonb[]) RETURNS void LANGUAGE plpgsql STRICT AS $$
DECLARE
    private_columns CONSTANT text[] := '{payment_method, next_action, account_number, url, operator_url, secret, previous_secret,
        key_hash, key_sequence, provider_reference, digest, check_at}';
    r jsonb;
    events payments.events[] := '{}';
BEGIN
    FOR i IN 1 .. cardinality(resources) LOOP
        r := resources[i];
        events := events || (r ->> 'tenant_id', NULL, coalesce(types[i], types[1]), r ->> 'id', coalesce(r ->> 'order_id', r ->> 'payment_id'),
            coalesce(r ->> 'status', ''), coalesce(r -> 'amount', r -> 'total', '0'), coalesce(r ->> 'currency', ''), r ->> 'reference',
            NULL, NULL, r - private_columns)::payments.events;
    END LOOP;
    PERFORM payments.write_events(events);
END $$;

CREATE FUNCTION payments.record_event(type text, resource anyelement) RETURNS void LANGUAGE sql AS $$
    SELECT payments.record_events(ARRAY[type], ARRAY[to_jsonb(resource)])
$$;

-- Numbers a tenant's events, oldest first, until a position is given out or none is left. It sees only committed
-- events, and holds its lock until its own commit. So no reader ever sees a position before all the lower ones,
-- and a writer waits for nothing.
CREATE FUNCTION payments.number_events(tenant text, through_position bigint) RETURNS void LANGUAGE plpgsql STRICT SECURITY DEFINER AS $$
DECLARE
    numbered bigint;
    event_id uuid;
BEGIN
    IF (SELECT id FROM payments.events WHERE tenant_id = tenant AND position IS NULL ORDER BY created_at LIMIT 1) IS NULL THEN
        RETURN;
    END IF;
    PERFORM payments.lock_reference(tenant, 'feed', '');
    numbered := coalesce((SELECT last_position FROM payments.feeds WHERE tenant_id = tenant), 0);
    FOR event_id IN
        SELECT id FROM payments.events WHERE tenant_id = tenant AND position IS NULL
        ORDER BY created_at, id LIMIT least(greatest(through_position - numbered, 0), 1000)
    LOOP
        numbered := numbered + 1;
        UPDATE payments.events SET position = numbered WHERE tenant_id = tenant AND id = event_id;
    END LOOP;
    IF FOUND THEN
        INSERT INTO payments.feeds (tenant_id, last_position) VALUES (tenant, numbered)
        ON CONFLICT (tenant_id) DO UPDATE SET last_position = excluded.last_position;
    END IF;
END $$;

-- Deletes a range of a tenant's events, but not those that an enabled endpoint awaits, and starts its feed after
-- them. One that was never numbered uses up a position, so that every cursor shows that it has missed something.
CREATE FUNCTION payments.sweep_events(tenant text, first_id uuid, last_id uuid) RETURNS void LANGUAGE plpgsql STRICT SECURITY DEFINER AS $$
DECLARE
    enabled uuid[] := ARRAY(SELECT id FROM payments.webhook_endpoints WHERE tenant_id = tenant AND disabled_reason = '');
    awaited uuid[] := ARRAY(
        SELECT event_id FROM payments.deliveries
        WHERE tenant_id = tenant AND event_id BETWEEN first_id AND last_id
          AND num_nonnulls(deliver_at) > 0 AND array_position(enabled, endpoint_id) > 0); -- spelt so that only the primary key serves
    unnumbered bigint;
    highest bigint;
BEGIN
    PERFORM payments.lock_reference(tenant, 'feed', '');
    WITH swept AS (
        DELETE FROM payments.events WHERE tenant_id = tenant AND id BETWEEN first_id AND last_id AND id <> ALL (awaited) RETURNING position
    )
    SELECT count(*) - count(position), max(position) INTO unnumbered, highest FROM swept;
    INSERT INTO payments.feeds AS f (tenant_id, last_position, swept_position) VALUES (tenant, unnumbered, unnumbered)
    ON CONFLICT (tenant_id) DO UPDATE
    SET last_position = f.last_position + unnumbered,
        swept_position = CASE WHEN unnumbered > 0 THEN f.last_position + unnumbered ELSE greatest(f.swept_position, highest) END;
END $$;

---------------------------------------------------------------------------------------------------------
-- Webhook endpoints

-- Adds one of a tenant's 16 endpoints.
CREATE FUNCTION payments.create_webhook_endpoint(tenant text, id uuid, url text, event_types text[], secret text, reference text, metadata jsonb)
RETURNS jsonb LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    w payments.webhook_endpoints;
BEGIN
    PERFORM payments.lock_reference(tenant, 'webhook_endpoint', ''); -- one lock for all of them, which covers the count too
    SELECT * INTO w FROM payments.webhook_endpoints h WHERE h.tenant_id = tenant AND h.reference = create_webhook_endpoint.reference;
    IF FOUND THEN
        RETURN jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'webhook_endpoint', 'id', w.id,
            'matches', w.url = url AND w.event_types = event_types);
    ELSIF (SELECT count(*) FROM payments.webhook_endpoints WHERE tenant_id = tenant) >= 16 THEN
        RETURN jsonb_build_object('code', 'TOO_MANY_ENDPOINTS', 'resource', 'webhook_endpoint', 'id', id, 'amount', 16);
    END IF;
    INSERT INTO payments.webhook_endpoints AS n (tenant_id, id, url, event_types, secret, reference, metadata)
    VALUES (tenant, id, url, event_types, secret, reference, payments.check_metadata(metadata)) RETURNING n.* INTO w;
    PERFORM payments.record_event('webhook_endpoint.created', w);
    RETURN NULL;
END $$;

-- Changes what is not NULL. An endpoint that is enabled or gets a new URL starts again with no record of failure,
-- and the deliveries that were backing off are due at once.
CREATE FUNCTION payments.update_webhook_endpoint(
    tenant text, endpoint uuid, new_url text, new_event_types text[], new_metadata jsonb, new_disabled_reason text
) RETURNS void LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    was payments.webhook_endpoints;
    w payments.webhook_endpoints;
    changed_at timestamptz := now();
BEGIN
    SELECT * INTO was FROM payments.webhook_endpoints WHERE tenant_id = tenant AND id = endpoint FOR UPDATE;
    w := was;
    w.url := coalesce(new_url, w.url);
    w.event_types := coalesce(new_event_types, w.event_types);
    w.metadata := payments.check_metadata(coalesce(new_metadata, w.metadata));
    w.disabled_reason := coalesce(new_disabled_reason, w.disabled_reason);
    IF new_disabled_reason = '' OR w.url <> was.url THEN
        SELECT NULL, NULL, '' INTO w.paused_until, w.failing_since, w.last_error;
        UPDATE payments.deliveries SET deliver_at = changed_at WHERE tenant_id = tenant AND endpoint_id = endpoint AND deliver_at > changed_at;
    END IF;
    IF was.id IS NULL OR w::text = was::text THEN
        RETURN;
    END IF;
    UPDATE payments.webhook_endpoints
    SET url = w.url, event_types = w.event_types, metadata = w.metadata, disabled_reason = w.disabled_reason,
        paused_until = w.paused_until, failing_since = w.failing_since, last_error = w.last_error
    WHERE tenant_id = tenant AND id = endpoint;
    PERFORM payments.record_event(
        CASE WHEN was.disabled_reason = '' AND w.disabled_reason <> '' THEN 'webhook_endpoint.disabled' ELSE 'webhook_endpoint.updated' END, w);
END $$;

-- Deletes an endpoint. Its waiting deliveries may be many, so the service cancels them afterwards, in batches.
CREATE FUNCTION payments.delete_webhook_endpoint(tenant text, endpoint uuid) RETURNS jsonb LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    w payments.webhook_endpoints;
BEGIN
    DELETE FROM payments.webhook_endpoints WHERE tenant_id = tenant AND id = endpoint RETURNING * INTO w;
    IF NOT FOUND THEN
        RETURN jsonb_build_object('code', 'NOT_FOUND', 'resource', 'webhook_endpoint', 'id', endpoint);
    END IF;
    PERFORM payments.record_event('webhook_endpoint.deleted', w);
    RETURN NULL;
END $$;

SELECT payments.secure_functions();
