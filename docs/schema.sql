-- Generated from the migrations by `make generate`, for reading. Install with the migrations.

CREATE SCHEMA idempotency;

CREATE SCHEMA payments;

CREATE TYPE idempotency.claim_result AS (
	verdict text,
	status integer,
	body text,
	content_type text,
	location text,
	headers text,
	bytes bytea,
	request_id text,
	expires_at timestamp with time zone
);

COMMENT ON TYPE idempotency.claim_result IS 'What claim returns. All but the verdict are NULL unless that is replay.';

CREATE TYPE payments.account_state AS (
	tenant_id text,
	id uuid,
	currency text,
	allow_negative boolean,
	clearing boolean,
	balance bigint,
	reserved bigint,
	incoming bigint,
	owed bigint,
	entry_count bigint,
	last_entry_at timestamp with time zone
);

CREATE TYPE payments.adjustment_kind AS ENUM (
    'dispute',
    'dispute_won',
    'reversal',
    'refund_failed',
    'payout_returned'
);

COMMENT ON TYPE payments.adjustment_kind IS 'A dispute and a reversal take money from a tenant. The others give it back.';

CREATE TYPE payments.hold_ending AS (
	tenant_id text,
	id uuid,
	capture boolean,
	amount bigint,
	split_account_ids uuid[],
	split_amounts bigint[]
);

CREATE TYPE payments.hold_status AS ENUM (
    'held',
    'captured',
    'voided',
    'expired'
);

COMMENT ON TYPE payments.hold_status IS 'A hold leaves the first status once, for one of the others.';

CREATE TYPE payments.source AS ENUM (
    'transfer',
    'payment',
    'refund',
    'payout',
    'adjustment'
);

COMMENT ON TYPE payments.source IS 'The kind of row that caused a pair of entries.';

CREATE TYPE payments.movement AS (
	tenant_id text,
	request integer,
	action text,
	source payments.source,
	id uuid,
	from_account_id uuid,
	to_account_id uuid,
	amount bigint,
	currency text,
	transaction_id uuid,
	index integer,
	reference text,
	metadata jsonb,
	created_at timestamp with time zone
);

CREATE TYPE payments.order_status AS ENUM (
    'open',
    'paying',
    'paid',
    'cancelled'
);

COMMENT ON TYPE payments.order_status IS 'An order is paying while its payment is unsettled, and open again if that fails.';

CREATE TYPE payments.outcome AS ENUM (
    'unknown',
    'succeeded',
    'pending',
    'declined',
    'not_done'
);

COMMENT ON TYPE payments.outcome IS 'What a provider said. Not done is certain, and only about one attempt; unknown may have moved money.';

CREATE TYPE payments.posting AS (
	tenant_id text,
	account_id uuid,
	number bigint,
	amount bigint,
	balance bigint,
	source payments.source,
	source_id uuid,
	created_at timestamp with time zone
);

CREATE TYPE payments.status AS ENUM (
    'processing',
    'pending',
    'succeeded',
    'failed',
    'needs_review'
);

COMMENT ON TYPE payments.status IS 'Processing: the outcome is unknown. Pending: the provider awaits the payer. Succeeded and failed are final.';

CREATE TYPE payments.settlement AS (
	tenant_id text,
	source payments.source,
	id uuid,
	status payments.status,
	reason text,
	message text,
	provider_id text,
	next_action jsonb,
	check_at timestamp with time zone,
	deadline timestamp with time zone,
	succeeded_at timestamp with time zone
);

CREATE FUNCTION idempotency.begin_on_citus(tenant text, move_wait_ms bigint, lock_wait_ms bigint) RETURNS text
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM set_config('citus.propagate_set_commands', 'local', true), idempotency.pin_shard(tenant, move_wait_ms);
    EXECUTE format('SET LOCAL lock_timeout = %s', lock_wait_ms); -- Citus passes this on to the workers, and not set_config
    RETURN lock_wait_ms;
END $$;

COMMENT ON FUNCTION idempotency.begin_on_citus(tenant text, move_wait_ms bigint, lock_wait_ms bigint) IS 'Pins a tenant''s shards, and then sets the transaction''s lock timeout on every node, and returns it.';

CREATE FUNCTION idempotency.cancel(scope text, endpoint text, key text, retention interval DEFAULT '24:00:00'::interval, OUT outcome text, OUT response_status integer, OUT location text) RETURNS record
    LANGUAGE plpgsql
    AS $$
BEGIN
    -- It races the request for the key, so exactly one of them gets it.
    CASE (idempotency.claim(scope, endpoint, key, NULL, fingerprint => 'cancelled')).verdict
    WHEN 'won' THEN
        PERFORM idempotency.finish(scope, endpoint, key, 422, '', retention);
        outcome := 'cancelled';
    WHEN 'cancelled' THEN
        outcome := 'cancelled';
    ELSE
        SELECT k.response_status, nullif(k.location, '') INTO response_status, location
        FROM idempotency.keys k WHERE k.tenant_id = scope AND k.key = cancel.key AND k.endpoint = cancel.endpoint;
        outcome := CASE WHEN FOUND AND response_status IS NULL THEN 'unsettled' ELSE 'answered' END;
    END CASE;
END $$;

COMMENT ON FUNCTION idempotency.cancel(scope text, endpoint text, key text, retention interval, OUT outcome text, OUT response_status integer, OUT location text) IS 'Gives up on a request that may still be on its way. With the outcome cancelled, nothing was done, and claim refuses the key for the retention. With answered it is too late, and nothing is undone. With unsettled, an outside call has no outcome yet.';

CREATE FUNCTION idempotency.claim(scope text, endpoint text, key text, request jsonb, fingerprint bytea DEFAULT NULL::bytea, request_id text DEFAULT ''::text) RETURNS idempotency.claim_result
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
#variable_conflict use_column
DECLARE
    digest CONSTANT bytea := coalesce(fingerprint, idempotency.fingerprint(request));
    stored idempotency.keys;
    result idempotency.claim_result;
BEGIN
    IF NOT (idempotency.is_name(scope) AND idempotency.is_name(endpoint) AND idempotency.is_name(key) AND digest IS NOT NULL) THEN
        PERFORM idempotency.explain_bad_claim(scope, endpoint, key);
    END IF;
    LOOP
        -- A key that has committed decides the verdict. This takes no lock, so a replay writes no WAL.
        SELECT * INTO stored FROM idempotency.keys WHERE tenant_id = scope AND key = claim.key AND endpoint = claim.endpoint;
        IF FOUND THEN
            result := idempotency.judge(stored, digest, fingerprint IS NULL);
            EXIT WHEN result.verdict <> 'expired';
            DELETE FROM idempotency.keys
            WHERE tenant_id = scope AND key = claim.key AND endpoint = claim.endpoint AND expires_at <= statement_timestamp();
        END IF;

        -- A duplicate waits here for a first attempt that has not committed. If that commits, this inserts nothing,
        -- and the next round reads its answer. If it rolls back, the duplicate wins.
        INSERT INTO idempotency.keys (tenant_id, key, endpoint, fingerprint, fingerprint_version, request_id, unanswered)
        VALUES (scope, claim.key, claim.endpoint, digest, 1, claim.request_id, '')
        ON CONFLICT (tenant_id, key, endpoint) DO NOTHING;
        IF FOUND THEN
            result.verdict := 'won';
            EXIT;
        END IF;
    END LOOP;
    RETURN result;
END $$;

COMMENT ON FUNCTION idempotency.claim(scope text, endpoint text, key text, request jsonb, fingerprint bytea, request_id text) IS 'Claims a key for a request, after waiting for a first attempt that has not committed. On the verdict won, make the effect and call finish in the same transaction. On replay, send the answer. On mismatch or cancelled, refuse. On in_flight, ask again later. A caller whose request is not JSON passes NULL and a fingerprint of its own, and gets the body as bytes.';

CREATE FUNCTION idempotency.claim_all(scope text, scopes text[], endpoint text, keys text[], fingerprints bytea[], request_ids text[], retention interval, statuses integer[], content_types text[], locations text[], headers text[], bodies bytea[]) RETURNS SETOF idempotency.claim_result
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
#variable_conflict use_column
DECLARE
    expiry CONSTANT timestamptz := statement_timestamp() + retention;
    inserted text[];
    result idempotency.claim_result;
    stored record;
BEGIN
    IF NOT current_setting('transaction_read_only')::boolean THEN -- replays work on a standby too
        WITH won AS (
            INSERT INTO idempotency.keys (
                tenant_id, key, endpoint, fingerprint, fingerprint_version, request_id,
                unanswered, response_status, expires_at, content_type, location, headers, body
            )
            SELECT coalesce(scope, scopes[place]), keys[place], claim_all.endpoint, fingerprints[place], 1, request_ids[place],
                   CASE WHEN statuses[place] = 0 THEN '' END, nullif(statuses[place], 0), CASE WHEN statuses[place] <> 0 THEN expiry END,
                   content_types[place], locations[place], claim_all.headers[place], coalesce(bodies[place], '')
            FROM generate_subscripts(keys, 1) AS place
            ORDER BY 1, 2 -- so that two groups cannot deadlock
            ON CONFLICT (tenant_id, key, endpoint) DO NOTHING
            RETURNING tenant_id, key
        )
        SELECT array_agg(ARRAY[tenant_id, key]::text) INTO inserted FROM won;
    END IF;

    IF cardinality(inserted) = cardinality(keys) THEN
        result.verdict := 'won';
        FOR place IN 1 .. cardinality(keys) LOOP
            result.expires_at := CASE WHEN statuses[place] <> 0 THEN expiry END;
            RETURN NEXT result;
        END LOOP;
        RETURN;
    END IF;

    FOR stored IN
        SELECT place, k.* FROM generate_subscripts(keys, 1) AS place LEFT JOIN LATERAL (
            SELECT idempotency.judge(ROW(k.*)::idempotency.keys, fingerprints[place]) AS result, expires_at, ARRAY[tenant_id, key]::text = ANY (inserted) AS is_won
            FROM idempotency.keys k WHERE tenant_id = coalesce(scope, scopes[place]) AND key = keys[place] AND endpoint = claim_all.endpoint LIMIT 1
        ) AS k ON true ORDER BY place
    LOOP
        result := stored.result;
        IF stored.is_won THEN
            result := NULL;
            result.verdict := 'won';
            result.expires_at := stored.expires_at;
        ELSIF result.verdict IS NULL OR result.verdict = 'expired' THEN -- it has just been swept, or must be deleted first
            result := idempotency.claim(coalesce(scope, scopes[stored.place]), endpoint, keys[stored.place], NULL, fingerprints[stored.place], request_ids[stored.place]);
        END IF;
        RETURN NEXT result;
    END LOOP;
END $$;

COMMENT ON FUNCTION idempotency.claim_all(scope text, scopes text[], endpoint text, keys text[], fingerprints bytea[], request_ids text[], retention interval, statuses integer[], content_types text[], locations text[], headers text[], bodies bytea[]) IS 'Is claim for one of the engine''s groups, and returns a row for each key, in order. scope is NULL if they have several, which Citus does not allow. A status other than 0 is the answer that the engine expects to give. If that is stored with the claim, the verdict won comes with an expiry, and the key needs no finish.';

CREATE FUNCTION idempotency.explain_bad_claim(scope text, endpoint text, key text) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    argument text := CASE false WHEN idempotency.is_name(scope) THEN 'scope' WHEN idempotency.is_name(endpoint) THEN 'endpoint' WHEN idempotency.is_name(key) THEN 'key' END;
BEGIN
    IF argument IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'the request is NULL', HINT = 'Pass it as JSON, or ''{}'' if it has no body.';
    END IF;
    RAISE invalid_parameter_value USING MESSAGE = format('the %s must have 1 to 255 characters, and not be blank or NULL', argument);
END $$;

COMMENT ON FUNCTION idempotency.explain_bad_claim(scope text, endpoint text, key text) IS 'Raises the error that names the argument of claim at fault.';

CREATE FUNCTION idempotency.fingerprint(request jsonb) RETURNS bytea
    LANGUAGE plpgsql STABLE STRICT
    AS $$
DECLARE
    normal text := request; -- jsonb has sorted the members, and dropped the white space and the exponents
BEGIN
    IF normal ~ '\.\d*0\M' THEN -- it keeps the zeros at the end of a fraction, so drop those that are outside strings
        normal := regexp_replace(normal, '("(?:[^"\\]|\\.)*")|(\.\d*[1-9])0+\M|\.0+\M', '\1\2', 'g');
    END IF;
    RETURN sha256(convert_to(normal, 'UTF8'));
END $$;

COMMENT ON FUNCTION idempotency.fingerprint(request jsonb) IS 'Returns the same digest for every spelling of one JSON value. Stored keys depend on it, so its results must never change.';

CREATE FUNCTION idempotency.finish(scope text, endpoint text, key text, status integer, body text, retention interval DEFAULT '24:00:00'::interval, content_type text DEFAULT ''::text, location text DEFAULT ''::text, headers text DEFAULT ''::text, bytes bytea DEFAULT NULL::bytea, intent text DEFAULT NULL::text) RETURNS timestamp with time zone
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
#variable_conflict use_column
DECLARE
    expiry CONSTANT timestamptz := statement_timestamp() + retention;
    answer CONSTANT bytea := coalesce(bytes, convert_to(body, 'UTF8'), '');
BEGIN
    IF (status BETWEEN 200 AND 499 AND status NOT IN (408, 425, 429)) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = format('the status %s cannot be stored, since it is no final answer', coalesce(status::text, 'NULL')),
            HINT = 'For 408, 425, 429 or 5xx, roll back, so that a retry runs again.';
    ELSIF (retention >= '1 second') IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = format('the retention is %s, and must be at least a second', coalesce(retention::text, 'NULL'));
    END IF;

    -- No other transaction can see a key that is unanswered, so this changes only one that the caller has won.
    UPDATE idempotency.keys
    SET response_status = status, body = answer, expires_at = expiry,
        content_type = coalesce(finish.content_type, ''), location = coalesce(finish.location, ''), headers = coalesce(finish.headers, ''),
        unanswered = NULL, attempting = false, lease_until = NULL
    WHERE tenant_id = scope AND key = finish.key AND endpoint = finish.endpoint AND (unanswered IS NOT NULL OR (intent = finish.intent AND expires_at IS NULL));
    IF NOT FOUND THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'this transaction has not won the key, or has finished it already',
            HINT = 'Call finish once, after claim has returned won in the same transaction for the same scope, endpoint and key.';
    END IF;
    RETURN expiry;
END $$;

COMMENT ON FUNCTION idempotency.finish(scope text, endpoint text, key text, status integer, body text, retention interval, content_type text, location text, headers text, bytes bytea, intent text) IS 'Stores the answer of a key that this transaction has won, and returns when it expires. It never changes a stored answer. A body that is not text goes in bytes. The engine names an intent to finish the key of an outside call, which it has locked.';

CREATE FUNCTION idempotency.is_name(name text) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT coalesce(btrim(name, E' \t\r\n') <> '' AND length(name) <= 255, false)
$$;

COMMENT ON FUNCTION idempotency.is_name(name text) IS 'Reports whether a text can be a scope, an endpoint or a key.';

CREATE TABLE idempotency.keys (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    endpoint text NOT NULL COLLATE pg_catalog."C",
    fingerprint bytea NOT NULL,
    fingerprint_version smallint NOT NULL,
    request_id text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone,
    response_status smallint,
    content_type text DEFAULT ''::text NOT NULL,
    location text DEFAULT ''::text NOT NULL,
    headers text DEFAULT ''::text NOT NULL,
    body bytea DEFAULT '\x'::bytea NOT NULL,
    intent text COLLATE pg_catalog."C",
    fence integer DEFAULT 0 NOT NULL,
    attempting boolean DEFAULT false NOT NULL,
    lease_until timestamp with time zone,
    step text DEFAULT ''::text NOT NULL,
    unanswered text COLLATE pg_catalog."C",
    CONSTRAINT keys_expire_once_finished CHECK (((expires_at IS NULL) = (response_status IS NULL))),
    CONSTRAINT keys_have_a_tenant CHECK ((tenant_id <> ''::text)),
    CONSTRAINT keys_lease_unfinished_intents CHECK (((lease_until IS NULL) OR ((intent IS NOT NULL) AND (expires_at IS NULL))))
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_cost_limit='1000', vacuum_truncate='false');

COMMENT ON TABLE idempotency.keys IS 'One row for each claimed key, with the answer that its retries get.';

COMMENT ON COLUMN idempotency.keys.tenant_id IS 'The scope within which keys are unique: a tenant, a user or an account.';

COMMENT ON COLUMN idempotency.keys.endpoint IS 'The method and route template, or the name of a job.';

COMMENT ON COLUMN idempotency.keys.fingerprint IS 'SHA-256 of the normalised request. The request itself is not kept.';

COMMENT ON COLUMN idempotency.keys.fingerprint_version IS 'Which normalisation made the fingerprint.';

COMMENT ON COLUMN idempotency.keys.request_id IS 'The request that claimed the key.';

COMMENT ON COLUMN idempotency.keys.expires_at IS 'When the key is new again, swept or not. NULL while unfinished: such a key never expires.';

COMMENT ON COLUMN idempotency.keys.response_status IS 'The status of the stored answer. NULL while unfinished.';

COMMENT ON COLUMN idempotency.keys.headers IS 'Other kept headers, URL-encoded.';

COMMENT ON COLUMN idempotency.keys.body IS 'The exact bytes of the answer; jsonb would reorder them.';

COMMENT ON COLUMN idempotency.keys.intent IS 'For an effect outside the database: the id of the row that describes it.';

COMMENT ON COLUMN idempotency.keys.fence IS 'Counts attempts at the intent. An attempt holds the lease only while the count is its own.';

COMMENT ON COLUMN idempotency.keys.attempting IS 'Whether the latest attempt has yet to report.';

COMMENT ON COLUMN idempotency.keys.lease_until IS 'When the next attempt may start. NULL when finished, or when only an operator can finish it.';

COMMENT ON COLUMN idempotency.keys.step IS 'For an intent with several steps: the one to attempt next. Empty for the first.';

COMMENT ON COLUMN idempotency.keys.unanswered IS 'The empty string from claim until finish, and so NULL in every committed row.';

CREATE FUNCTION idempotency.judge(stored idempotency.keys, fingerprint bytea, as_text boolean DEFAULT false) RETURNS idempotency.claim_result
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    result idempotency.claim_result;
BEGIN
    result.verdict := CASE
        WHEN stored.expires_at <= statement_timestamp() THEN 'expired' -- it is new again, though it has not been swept
        WHEN stored.fingerprint = 'cancelled' THEN 'cancelled'
        WHEN stored.fingerprint_version > 1 THEN 'in_flight' -- only a later release can tell whether it is the same request
        WHEN stored.fingerprint <> fingerprint THEN 'mismatch'
        WHEN stored.expires_at IS NULL THEN 'in_flight' -- its effect is outside the database, and has not settled
        ELSE 'replay'
    END;
    IF result.verdict = 'replay' THEN
        RETURN (result.verdict, stored.response_status::integer, CASE WHEN as_text THEN convert_from(stored.body, 'UTF8') END, stored.content_type,
            stored.location, stored.headers, CASE WHEN NOT as_text THEN stored.body END, stored.request_id, stored.expires_at);
    END IF;
    RETURN result;
END $$;

COMMENT ON FUNCTION idempotency.judge(stored idempotency.keys, fingerprint bytea, as_text boolean) IS 'Decides what a stored key means for a request. Every caller gets its verdict from here. On Citus, cast a shard''s row to its type.';

CREATE FUNCTION idempotency.once(scope text, consumer text, message_id text, retention interval DEFAULT '24:00:00'::interval) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    -- The fingerprint and the status are those of the engine's Once.
    CASE (idempotency.claim(scope, consumer, message_id, NULL, fingerprint => decode(repeat('00', 32), 'hex'))).verdict
    WHEN 'won' THEN
        PERFORM idempotency.finish(scope, consumer, message_id, 204, '', retention);
        RETURN true;
    WHEN 'in_flight' THEN
        RAISE lock_not_available USING MESSAGE = 'the message''s key is in flight', HINT = 'Let the message be delivered again.';
    ELSE
        RETURN false;
    END CASE;
END $$;

COMMENT ON FUNCTION idempotency.once(scope text, consumer text, message_id text, retention interval) IS 'Returns true the first time, and false for a message whose transaction has committed. Make the effect in the same transaction. It needs no finish.';

CREATE FUNCTION idempotency.pin_shard(tenant text, wait_ms bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NOT current_setting('transaction_read_only')::boolean AND has_table_privilege('idempotency.keys', 'DELETE') THEN
        PERFORM set_config('lock_timeout', wait_ms::text, true);
        DELETE FROM idempotency.keys WHERE tenant_id = tenant AND key IS NULL; -- a write that matches no row
    END IF;
END $$;

COMMENT ON FUNCTION idempotency.pin_shard(tenant text, wait_ms bigint) IS 'On Citus, keeps a tenant''s shards on their worker until the transaction ends.';

CREATE FUNCTION idempotency.sweep(max_rows integer) RETURNS integer
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    AS $$
DECLARE
    deleted integer;
BEGIN
    IF (max_rows > 0) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'max_rows must be at least 1';
    ELSIF current_setting('citus.version', true) IS NOT NULL THEN
        RETURN idempotency.sweep_shards(max_rows);
    END IF;
    DELETE FROM idempotency.keys WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM idempotency.keys WHERE expires_at <= statement_timestamp() ORDER BY expires_at LIMIT max_rows FOR UPDATE SKIP LOCKED
    ));
    GET DIAGNOSTICS deleted = ROW_COUNT;
    RETURN deleted;
END $$;

COMMENT ON FUNCTION idempotency.sweep(max_rows integer) IS 'Deletes up to max_rows expired keys, oldest first, and returns how many. It passes over those that are locked, so it waits for nothing. Only disk space depends on it: an expired key is new again whether or not it has been swept.';

CREATE FUNCTION idempotency.sweep_shards(max_rows integer) RETURNS integer
    LANGUAGE plpgsql
    AS $$
DECLARE
    due record;
    deleted integer;
    total integer := 0;
BEGIN
    FOR due IN
        SELECT tenant_id, array_agg(key) AS keys
        FROM (SELECT tenant_id, key FROM idempotency.keys WHERE expires_at <= statement_timestamp() ORDER BY expires_at LIMIT max_rows) AS oldest
        GROUP BY tenant_id
    LOOP
        DELETE FROM idempotency.keys WHERE tenant_id = due.tenant_id AND ctid = ANY (ARRAY(
            SELECT ctid FROM idempotency.keys WHERE tenant_id = due.tenant_id AND key = ANY (due.keys) AND expires_at <= statement_timestamp()
            LIMIT cardinality(due.keys) FOR UPDATE SKIP LOCKED
        ));
        GET DIAGNOSTICS deleted = ROW_COUNT;
        total := total + deleted;
    END LOOP;
    RETURN total;
END $$;

COMMENT ON FUNCTION idempotency.sweep_shards(max_rows integer) IS 'Is sweep for Citus, which can lock the rows of only one tenant in a statement.';

CREATE FUNCTION payments.add_order_items(tenant text, order_id uuid, items jsonb, reference text) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    o payments.orders;
    earlier payments.order_additions;
    new_total numeric;
    refusal jsonb;
BEGIN
    SELECT * INTO o FROM payments.orders WHERE tenant_id = tenant AND id = order_id FOR UPDATE;
    SELECT * INTO earlier FROM payments.order_additions a WHERE a.tenant_id = tenant AND a.order_id = o.id AND a.reference = add_order_items.reference;
    IF o.id IS NULL THEN
        RETURN jsonb_build_object('code', 'NOT_FOUND', 'resource', 'order', 'id', order_id);
    ELSIF FOUND THEN -- before the status, so that a late retry learns that it worked though the order has been paid since
        RETURN jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'order', 'id', o.id, 'matches', payments.has_items(o, earlier.first_number, items));
    ELSIF o.status <> 'open' THEN
        RETURN jsonb_build_object('code', 'ORDER_NOT_OPEN', 'resource', 'order', 'id', o.id, 'status', o.status);
    END IF;
    new_total := o.total + payments.sum_items(items);
    refusal := payments.check_order(o.id, o.item_count + jsonb_array_length(items), new_total);
    IF refusal IS NULL THEN
        INSERT INTO payments.order_additions (tenant_id, order_id, first_number, item_count, reference)
        VALUES (tenant, o.id, o.item_count + 1, jsonb_array_length(items), reference);
        UPDATE payments.orders SET total = new_total, item_count = item_count + jsonb_array_length(items)
        WHERE tenant_id = tenant AND id = o.id RETURNING * INTO o;
        PERFORM payments.write_items(o, items), payments.record_event('order.updated', o);
    END IF;
    RETURN refusal;
END $$;

COMMENT ON FUNCTION payments.add_order_items(tenant text, order_id uuid, items jsonb, reference text) IS 'Appends items to an open order. A reference names this addition, and can be used once in each order.';

CREATE FUNCTION payments.apportion(total bigint, account_ids uuid[], weights bigint[], unit bigint) RETURNS TABLE(account_id uuid, amount bigint)
    LANGUAGE sql IMMUTABLE
    AS $$
    WITH weighed AS (
        SELECT id, sum(w) AS weight FROM unnest(account_ids, weights) AS given (id, w) WHERE w > 0 GROUP BY id
    ), step AS (
        SELECT CASE WHEN total % unit = 0 AND (total <= sum(weight - weight % unit) OR sum(weight % unit) = 0) THEN unit ELSE 1 END AS size FROM weighed
    ), in_steps AS (
        SELECT id, size, total / size AS steps, div(weight, size) AS weight, sum(div(weight, size)) OVER () AS all_weights
        FROM weighed, step WHERE weight >= size
    ), share AS (
        SELECT id, size * (whole + (row_number() OVER (ORDER BY remainder DESC, id) <= steps - sum(whole) OVER ())::integer) AS part
        FROM in_steps, div(weight * steps, all_weights) AS whole, mod(weight * steps, all_weights) AS remainder
    )
    SELECT id, part::bigint FROM share WHERE part > 0
$$;

COMMENT ON FUNCTION payments.apportion(total bigint, account_ids uuid[], weights bigint[], unit bigint) IS 'Divides a total among accounts in proportion to their weights, passing over any that is not positive. The shares are multiples of the unit if the total is, unless that would make a share larger than its weight. What rounding leaves goes to the largest remainders.';

CREATE FUNCTION payments.cancel_order(tenant text, order_id uuid) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    o payments.orders;
BEGIN
    SELECT * INTO o FROM payments.orders WHERE tenant_id = tenant AND id = order_id FOR UPDATE;
    IF NOT FOUND THEN
        RETURN jsonb_build_object('code', 'NOT_FOUND', 'resource', 'order', 'id', order_id);
    ELSIF o.status = 'open' THEN
        PERFORM payments.set_order_status(tenant, o.id, 'cancelled');
    ELSIF o.status <> 'cancelled' THEN
        RETURN jsonb_build_object('code', 'ORDER_NOT_OPEN', 'resource', 'order', 'id', o.id, 'status', o.status);
    END IF;
    RETURN NULL;
END $$;

COMMENT ON FUNCTION payments.cancel_order(tenant text, order_id uuid) IS 'Cancels an open order. Cancelling it again changes nothing.';

CREATE FUNCTION payments.check_account(tenant text, account_id uuid, wanted_currency text) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE
    account_currency text := currency FROM payments.accounts WHERE tenant_id = tenant AND id = account_id AND NOT clearing;
BEGIN
    RETURN CASE
        WHEN account_currency IS NULL THEN
            jsonb_build_object('code', 'NOT_FOUND', 'resource', 'account', 'id', account_id)
        WHEN account_currency <> wanted_currency THEN
            jsonb_build_object('code', 'CURRENCY_MISMATCH', 'resource', 'account', 'id', account_id, 'currency', account_currency)
    END;
END $$;

COMMENT ON FUNCTION payments.check_account(tenant text, account_id uuid, wanted_currency text) IS 'Returns a refusal unless the account is one of the tenant''s own, in the currency.';

CREATE FUNCTION payments.check_currency(currency text) RETURNS void
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM payments.currencies WHERE code = currency) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('the currency %L is unknown', currency), HINT = 'Give a code from payments.currencies, in capitals.';
    END IF;
END $$;

COMMENT ON FUNCTION payments.check_currency(currency text) IS 'Raises an error unless payments.currencies has the code.';

CREATE FUNCTION payments.check_id_is_new(tenant text, intent_id uuid) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF EXISTS (SELECT FROM payments.intents WHERE tenant_id = tenant AND id = intent_id) THEN
        RAISE unique_violation USING MESSAGE = format('an intent has the id %s already', intent_id);
    END IF;
END $$;

COMMENT ON FUNCTION payments.check_id_is_new(tenant text, intent_id uuid) IS 'Raises an error if an intent has the id. They share one set of ids, since each is settled by its id alone.';

CREATE FUNCTION payments.check_members(list jsonb, known text[]) RETURNS jsonb
    LANGUAGE plpgsql IMMUTABLE
    AS $_$
BEGIN
    IF jsonb_typeof(list) IS DISTINCT FROM 'array' OR list @? 'strict $[*] ? (@.type() != "object")' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'the list must be a JSON array of objects';
    END IF;
    FOR place IN 0 .. jsonb_array_length(list) - 1 LOOP
        IF (list -> place) - known <> '{}' THEN
            RAISE invalid_parameter_value USING
                MESSAGE = format('element %s has the unknown member %s', place, (SELECT to_json(min(name)) FROM jsonb_object_keys((list -> place) - known) AS name)),
                HINT = format('It may have %s.', array_to_string(known, ', '));
        END IF;
    END LOOP;
    RETURN list;
END $_$;

COMMENT ON FUNCTION payments.check_members(list jsonb, known text[]) IS 'Returns a JSON array of objects, or raises an error if one has a member that is not known. A misspelt reference would otherwise be passed over, and guard nothing.';

CREATE FUNCTION payments.check_metadata(metadata jsonb) RETURNS jsonb
    LANGUAGE plpgsql IMMUTABLE
    AS $_$
BEGIN
    IF jsonb_typeof(metadata) <> 'object' OR metadata @? 'strict $.* ? (@.type() != "string")' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'metadata must be a JSON object whose values are strings';
    END IF;
    RETURN coalesce(metadata, '{}');
END $_$;

COMMENT ON FUNCTION payments.check_metadata(metadata jsonb) IS 'Returns metadata as it is stored. Anything but an object of strings could not be read back.';

CREATE FUNCTION payments.check_not_final(intent_id uuid, status payments.status) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF status IN ('succeeded', 'failed') THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('%s has %s, and that is final', intent_id, status);
    END IF;
END $$;

COMMENT ON FUNCTION payments.check_not_final(intent_id uuid, status payments.status) IS 'Raises an error if the status of an intent is final.';

CREATE FUNCTION payments.check_order(id uuid, item_count integer, total numeric) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
    SELECT CASE
        WHEN item_count > 1000 THEN jsonb_build_object('code', 'TOO_MANY_ITEMS', 'resource', 'order', 'id', id, 'amount', item_count)
        WHEN total <= 0 THEN jsonb_build_object('code', 'TOTAL_NOT_POSITIVE', 'resource', 'order', 'id', id)
        WHEN total > 1000000000000000 THEN jsonb_build_object('code', 'BALANCE_OVERFLOW', 'resource', 'order', 'id', id)
    END
$$;

COMMENT ON FUNCTION payments.check_order(id uuid, item_count integer, total numeric) IS 'Returns the refusal of an order that would have so many items and this total, if there is one.';

CREATE TABLE payments.payments (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    account_id uuid NOT NULL,
    order_id uuid,
    live_order_id uuid GENERATED ALWAYS AS (
CASE
    WHEN (status <> 'failed'::payments.status) THEN order_id
    ELSE NULL::uuid
END) STORED,
    amount bigint NOT NULL,
    amount_refunded bigint DEFAULT 0 NOT NULL,
    amount_refunding bigint DEFAULT 0 NOT NULL,
    currency text NOT NULL COLLATE pg_catalog."C",
    payment_method text NOT NULL,
    next_action jsonb DEFAULT '{}'::jsonb NOT NULL,
    status payments.status DEFAULT 'processing'::payments.status NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    message text DEFAULT ''::text NOT NULL,
    key_hash bytea NOT NULL,
    key_sequence bigint NOT NULL,
    provider text NOT NULL,
    provider_reference text NOT NULL COLLATE pg_catalog."C",
    provider_id text DEFAULT ''::text NOT NULL,
    check_at timestamp with time zone,
    deadline timestamp with time zone,
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    digest text DEFAULT ''::text NOT NULL,
    split_account_ids uuid[] DEFAULT '{}'::uuid[] NOT NULL,
    split_amounts bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    customer text DEFAULT ''::text NOT NULL,
    off_session boolean DEFAULT false NOT NULL,
    cancel_requested boolean DEFAULT false NOT NULL,
    amount_adjusted bigint DEFAULT 0 NOT NULL,
    amount_refunded_at_provider bigint DEFAULT 0 NOT NULL,
    succeeded_at timestamp with time zone,
    returned_at timestamp with time zone,
    CONSTRAINT payments_are_polled_while_pending CHECK (((status <> 'pending'::payments.status) OR ((check_at IS NOT NULL) AND (deadline IS NOT NULL)))),
    CONSTRAINT payments_have_a_valid_amount CHECK (((amount >= 1) AND (amount <= '1000000000000000'::bigint))),
    CONSTRAINT payments_refund_only_once_paid CHECK (((status = 'succeeded'::payments.status) OR ((amount_refunded + amount_refunding) = 0)))
)
WITH (autovacuum_vacuum_scale_factor='0.05');

COMMENT ON TABLE payments.payments IS 'The intent to charge a payer through the provider, and what came of it.';

COMMENT ON COLUMN payments.payments.account_id IS 'The account that it credits with what its splits leave.';

COMMENT ON COLUMN payments.payments.live_order_id IS 'The order, until the payment fails.';

COMMENT ON COLUMN payments.payments.amount_refunded IS 'The sum of its refunds that succeeded, less those that failed afterwards.';

COMMENT ON COLUMN payments.payments.amount_refunding IS 'The sum of its refunds that are unsettled.';

COMMENT ON COLUMN payments.payments.payment_method IS 'The provider''s token, which is erased once the payment is final. Only the name shopeepay is kept.';

COMMENT ON COLUMN payments.payments.next_action IS 'What the payer must do, while it is pending.';

COMMENT ON COLUMN payments.payments.reason IS 'Why it failed or needs review, as a stable code.';

COMMENT ON COLUMN payments.payments.message IS 'The provider''s explanation of the reason.';

COMMENT ON COLUMN payments.payments.key_hash IS 'SHA-256 of its idempotency key, which it outlives.';

COMMENT ON COLUMN payments.payments.key_sequence IS 'Its number among the payments that have used that key. It skips a number whose reference the provider has for a lost payment.';

COMMENT ON COLUMN payments.payments.provider IS 'The only provider that is ever asked about it.';

COMMENT ON COLUMN payments.payments.provider_reference IS 'Our name and idempotency key for it at the provider, derived from the salt, the key and the sequence.';

COMMENT ON COLUMN payments.payments.provider_id IS 'The provider''s name for it, once known.';

COMMENT ON COLUMN payments.payments.check_at IS 'When to ask the provider again: while it is pending, and after it failed without a decline from the provider.';

COMMENT ON COLUMN payments.payments.deadline IS 'When to cancel it at the provider if it is still pending. It begins as the request''s expires_at.';

COMMENT ON COLUMN payments.payments.digest IS 'A keyed hash of what the client asked for, which the provider stores too. Empty if none was sent.';

COMMENT ON COLUMN payments.payments.split_account_ids IS 'The accounts that get parts of the amount.';

COMMENT ON COLUMN payments.payments.split_amounts IS 'Those parts, in the same order.';

COMMENT ON COLUMN payments.payments.customer IS 'The provider''s name for the owner of a saved payment method.';

COMMENT ON COLUMN payments.payments.off_session IS 'Whether the payer is not there to confirm it.';

COMMENT ON COLUMN payments.payments.cancel_requested IS 'Whether its tenant has asked to cancel it.';

COMMENT ON COLUMN payments.payments.amount_adjusted IS 'The sum of its disputes, won disputes and reversal, with their signs.';

COMMENT ON COLUMN payments.payments.amount_refunded_at_provider IS 'The sum of its refunds that were made at the provider, which no limit here can refuse.';

COMMENT ON COLUMN payments.payments.succeeded_at IS 'When Sekali recorded its success.';

COMMENT ON COLUMN payments.payments.returned_at IS 'When the provider undid it for good. A dispute can still be won, and so does not count.';

CREATE FUNCTION payments.check_payment(p payments.payments) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE
    holder payments.payments;
    o payments.orders;
BEGIN
    PERFORM payments.check_id_is_new(p.tenant_id, p.id), payments.check_splits(p.split_account_ids, p.split_amounts),
        payments.lock_reference(p.tenant_id, 'payment', p.reference);
    IF p.order_id IS NOT NULL THEN
        SELECT * INTO o FROM payments.orders WHERE tenant_id = p.tenant_id AND id = p.order_id FOR UPDATE;
    END IF;
    IF p.reference IS NOT NULL THEN
        SELECT * INTO holder FROM payments.payments h WHERE h.tenant_id = p.tenant_id AND h.reference = p.reference AND h.status <> 'failed';
    END IF;
    RETURN CASE
        WHEN p.order_id IS NOT NULL AND o.id IS NULL THEN
            jsonb_build_object('code', 'NOT_FOUND', 'resource', 'order', 'id', p.order_id)
        -- This comes before the order's status, since a request that was sent under two keys is why that is not open.
        WHEN holder.id IS NOT NULL THEN
            payments.refuse_duplicate_intent('payment', holder.id, holder.returned_at, matches =>
                (holder.account_id, holder.order_id, holder.amount, holder.currency, holder.split_account_ids, holder.split_amounts)
                IS NOT DISTINCT FROM (p.account_id, p.order_id, p.amount, p.currency, p.split_account_ids, p.split_amounts))
        WHEN o.status <> 'open' THEN
            jsonb_build_object('code', 'ORDER_NOT_OPEN', 'resource', 'order', 'id', o.id, 'status', o.status)
        WHEN o.currency <> p.currency THEN
            jsonb_build_object('code', 'CURRENCY_MISMATCH', 'resource', 'order', 'id', o.id, 'currency', o.currency)
        WHEN o.total <> p.amount THEN
            jsonb_build_object('code', 'AMOUNT_MISMATCH', 'resource', 'order', 'id', o.id, 'amount', o.total, 'currency', o.currency)
        -- move_money does not see the payment's own account when the splits take the whole amount.
        ELSE payments.check_account(p.tenant_id, p.account_id, p.currency)
    END;
END $$;

COMMENT ON FUNCTION payments.check_payment(p payments.payments) IS 'Locks what a new payment needs before its accounts, and returns its refusal if that shows one.';

CREATE TABLE payments.payouts (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    account_id uuid NOT NULL,
    amount bigint NOT NULL,
    currency text NOT NULL COLLATE pg_catalog."C",
    channel text NOT NULL,
    account_number text NOT NULL,
    account_number_last4 text NOT NULL,
    holder_name text NOT NULL,
    status payments.status DEFAULT 'processing'::payments.status NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    message text DEFAULT ''::text NOT NULL,
    key_hash bytea NOT NULL,
    key_sequence bigint NOT NULL,
    provider text NOT NULL,
    provider_reference text NOT NULL COLLATE pg_catalog."C",
    provider_id text DEFAULT ''::text NOT NULL,
    digest text DEFAULT ''::text NOT NULL,
    check_at timestamp with time zone,
    deadline timestamp with time zone,
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    succeeded_at timestamp with time zone,
    returned_at timestamp with time zone,
    CONSTRAINT payouts_are_polled_while_pending CHECK (((status <> 'pending'::payments.status) OR ((check_at IS NOT NULL) AND (deadline IS NOT NULL)))),
    CONSTRAINT payouts_have_a_valid_amount CHECK (((amount >= 1) AND (amount <= '1000000000000000'::bigint))),
    CONSTRAINT payouts_keep_the_number_until_final CHECK (((account_number = ''::text) = (status = ANY (ARRAY['succeeded'::payments.status, 'failed'::payments.status]))))
)
WITH (autovacuum_vacuum_scale_factor='0.05');

COMMENT ON TABLE payments.payouts IS 'The intent to send money to a bank account or a wallet, and what came of it. Its columns mean what a payment''s do.';

COMMENT ON COLUMN payments.payouts.account_id IS 'The account that it debits.';

COMMENT ON COLUMN payments.payouts.channel IS 'The provider''s code for the bank or the wallet.';

COMMENT ON COLUMN payments.payouts.account_number IS 'The number at that bank or wallet. It is erased once the payout is final.';

COMMENT ON COLUMN payments.payouts.account_number_last4 IS 'The last four characters of that number, which are kept.';

CREATE FUNCTION payments.check_payout(o payments.payouts) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE
    holder payments.payouts;
BEGIN
    PERFORM payments.check_id_is_new(o.tenant_id, o.id), payments.lock_reference(o.tenant_id, 'payout', o.reference);
    IF o.reference IS NOT NULL THEN
        SELECT * INTO holder FROM payments.payouts h WHERE h.tenant_id = o.tenant_id AND h.reference = o.reference AND h.status <> 'failed';
    END IF;
    IF holder.id IS NULL THEN
        RETURN payments.check_account(o.tenant_id, o.account_id, o.currency);
    END IF;
    -- The holder's number may have been erased. The first part of a payout's digest is a hash of its destination.
    RETURN payments.refuse_duplicate_intent('payout', holder.id, holder.returned_at, matches =>
        (holder.account_id, holder.amount, holder.currency, split_part(holder.digest, '.', 1)) = (o.account_id, o.amount, o.currency, split_part(o.digest, '.', 1)));
END $$;

COMMENT ON FUNCTION payments.check_payout(o payments.payouts) IS 'Locks a new payout''s reference, and returns its refusal if that or its account shows one.';

CREATE TABLE payments.refunds (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    payment_id uuid NOT NULL,
    amount bigint NOT NULL,
    currency text NOT NULL COLLATE pg_catalog."C",
    status payments.status DEFAULT 'processing'::payments.status NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    message text DEFAULT ''::text NOT NULL,
    key_hash bytea NOT NULL,
    key_sequence bigint NOT NULL,
    provider text NOT NULL,
    provider_reference text NOT NULL COLLATE pg_catalog."C",
    provider_id text DEFAULT ''::text NOT NULL,
    check_at timestamp with time zone,
    deadline timestamp with time zone,
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    digest text DEFAULT ''::text NOT NULL,
    asked_for_all boolean,
    split_account_ids uuid[] DEFAULT '{}'::uuid[] NOT NULL,
    split_amounts bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    made_at_provider boolean DEFAULT false NOT NULL,
    shortfall_account_ids uuid[] DEFAULT '{}'::uuid[] NOT NULL,
    shortfall_amounts bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    succeeded_at timestamp with time zone,
    returned_at timestamp with time zone,
    CONSTRAINT refunds_are_polled_while_pending CHECK (((status <> 'pending'::payments.status) OR ((check_at IS NOT NULL) AND (deadline IS NOT NULL)))),
    CONSTRAINT refunds_have_a_valid_amount CHECK (((amount >= 1) AND (amount <= '1000000000000000'::bigint)))
)
WITH (autovacuum_vacuum_scale_factor='0.05');

COMMENT ON TABLE payments.refunds IS 'The intent to return some of a payment. Its columns mean what a payment''s do, and its payment''s lock guards it.';

COMMENT ON COLUMN payments.refunds.asked_for_all IS 'Whether the request named no amount, and so asked for all that was left. NULL if that was not recorded.';

COMMENT ON COLUMN payments.refunds.split_account_ids IS 'The accounts that give back parts of the amount. The rest comes from its payment''s account.';

COMMENT ON COLUMN payments.refunds.made_at_provider IS 'Whether it was made in the provider''s dashboard. It then has no key, and its provider_reference is its provider_id.';

COMMENT ON COLUMN payments.refunds.shortfall_account_ids IS 'As an adjustment''s. Only a refund that was made at the provider has any.';

CREATE FUNCTION payments.check_refund(INOUT r payments.refunds, OUT p payments.payments, OUT refusal jsonb) RETURNS record
    LANGUAGE plpgsql
    AS $$
DECLARE
    max_refunds CONSTANT integer := 1000; -- dividing a refund reads all of the earlier ones
    holder payments.refunds;
    remaining bigint;
BEGIN
    PERFORM payments.check_id_is_new(r.tenant_id, r.id), payments.check_splits(r.split_account_ids, r.split_amounts),
        payments.lock_reference(r.tenant_id, 'refund', r.reference);
    SELECT * INTO p FROM payments.payments o WHERE o.tenant_id = r.tenant_id AND o.id = r.payment_id FOR NO KEY UPDATE;
    SELECT * INTO holder FROM payments.refunds h WHERE h.tenant_id = r.tenant_id AND h.reference = r.reference AND h.status <> 'failed';
    remaining := greatest(0, p.amount + p.amount_adjusted - p.amount_refunded - p.amount_refunding);
    r.currency := p.currency;
    r.asked_for_all := r.amount IS NULL;
    r.amount := coalesce(r.amount, remaining);
    refusal := CASE
        WHEN p.id IS NULL THEN
            jsonb_build_object('code', 'NOT_FOUND', 'resource', 'payment', 'id', r.payment_id)
        WHEN holder.id IS NOT NULL THEN
            payments.refuse_duplicate_intent('refund', holder.id, holder.returned_at, matches =>
                holder.payment_id = p.id AND CASE WHEN r.asked_for_all THEN coalesce(holder.asked_for_all, remaining = 0) ELSE holder.amount = r.amount END
                AND (r.split_amounts IS NULL OR (holder.split_account_ids, holder.split_amounts) = (r.split_account_ids, r.split_amounts)))
        WHEN p.status <> 'succeeded' THEN
            jsonb_build_object('code', 'PAYMENT_NOT_REFUNDABLE', 'resource', 'payment', 'id', p.id, 'status', p.status)
        WHEN p.provider <> r.provider THEN
            jsonb_build_object('code', 'PAYMENT_NOT_REFUNDABLE', 'resource', 'payment', 'id', p.id, 'status', p.status, 'provider', p.provider)
        WHEN remaining = 0 OR r.amount > remaining THEN
            jsonb_build_object('code', 'REFUND_EXCEEDS_PAYMENT', 'resource', 'payment', 'id', p.id, 'amount', remaining, 'currency', p.currency)
        WHEN r.amount < remaining AND p.amount_refunded + p.amount_refunding > 0 AND max_refunds <= (
            SELECT count(*) FROM payments.refunds o WHERE o.tenant_id = p.tenant_id AND o.payment_id = p.id AND o.status <> 'failed'
        ) THEN
            jsonb_build_object('code', 'TOO_MANY_REFUNDS', 'resource', 'payment', 'id', p.id, 'amount', remaining, 'currency', p.currency)
    END;
    IF refusal IS NOT NULL THEN
        RETURN;
    END IF;

    IF r.split_amounts IS NOT NULL THEN
        SELECT jsonb_build_object('code', 'REFUND_EXCEEDS_PAYMENT', 'resource', 'account', 'id', part.account_id, 'amount', greatest(has.amount, 0), 'currency', p.currency)
        INTO refusal
        FROM payments.parts(p.account_id, r.amount, r.split_account_ids, r.split_amounts) AS part
        LEFT JOIN payments.refundable(p) AS has USING (account_id)
        GROUP BY part.account_id, has.amount HAVING sum(part.amount) > coalesce(has.amount, 0);
    ELSIF p.split_amounts = '{}' THEN
        SELECT '{}', '{}' INTO r.split_account_ids, r.split_amounts;
    ELSE
        SELECT * INTO r.split_account_ids, r.split_amounts FROM payments.default_splits(p, r.amount);
    END IF;
END $$;

COMMENT ON FUNCTION payments.check_refund(INOUT r payments.refunds, OUT p payments.payments, OUT refusal jsonb) IS 'Locks a new refund''s payment p, and fills in the refund r or refuses it. With no amount it refunds all that is left, which a dispute lowers. With NULL splits it gets the default ones.';

CREATE FUNCTION payments.check_splits(account_ids uuid[], amounts bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF cardinality(account_ids) IS DISTINCT FROM cardinality(amounts) OR cardinality(amounts) > 100
        OR array_ndims(account_ids) > 1 OR array_ndims(amounts) > 1
        OR (cardinality(amounts) > 0 AND (1 <= ALL (amounts) AND 1000000000000000 >= ALL (amounts) AND array_position(account_ids, NULL) IS NULL) IS NOT TRUE) THEN
        RAISE invalid_parameter_value USING MESSAGE = 'splits are at most 100 accounts, each with 1 to 10^15 minor units';
    END IF;
END $$;

COMMENT ON FUNCTION payments.check_splits(account_ids uuid[], amounts bigint[]) IS 'Raises an error unless the arrays pair up to 100 accounts with valid amounts. Both may be NULL.';

CREATE FUNCTION payments.clearing_id(currency text) RETURNS uuid
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT (repeat('f', 26) || encode(currency::bytea, 'hex'))::uuid
$$;

COMMENT ON FUNCTION payments.clearing_id(currency text) IS 'The id of a tenant''s clearing account. It sorts after every other, so the account that all payments share is locked last.';

CREATE TABLE payments.holds (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    from_account_id uuid NOT NULL,
    to_account_id uuid NOT NULL,
    amount bigint NOT NULL,
    amount_captured bigint DEFAULT 0 NOT NULL,
    currency text NOT NULL COLLATE pg_catalog."C",
    status payments.hold_status DEFAULT 'held'::payments.hold_status NOT NULL,
    transaction_id uuid,
    expires_at timestamp with time zone,
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT holds_capture_at_most_their_amount CHECK (((amount_captured >= 0) AND (amount_captured <= amount))),
    CONSTRAINT holds_expire_at_a_finite_time CHECK (isfinite(expires_at)),
    CONSTRAINT holds_move_money_when_captured CHECK ((((status = 'captured'::payments.hold_status) = (amount_captured > 0)) AND ((status = 'captured'::payments.hold_status) = (transaction_id IS NOT NULL))))
)
WITH (autovacuum_vacuum_scale_factor='0.05');

COMMENT ON TABLE payments.holds IS 'Money that is reserved in one account for another, until it is captured, voided or expires.';

COMMENT ON COLUMN payments.holds.transaction_id IS 'The transaction that its capture posted.';

COMMENT ON COLUMN payments.holds.expires_at IS 'From when it cannot be captured. NULL for never.';

CREATE FUNCTION payments.close_holds(holds payments.holds[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    h payments.holds;
    types text[];
    ended jsonb[];
BEGIN
    FOREACH h IN ARRAY holds LOOP
        types := types || ('hold.' || h.status);
        ended := ended || to_jsonb(h);
    END LOOP;
    -- They all exist, so only the SET counts. See the upsert in move_money.
    INSERT INTO payments.holds (tenant_id, id, from_account_id, to_account_id, amount, currency, status, amount_captured, transaction_id)
    SELECT tenant_id, id, from_account_id, to_account_id, amount, currency, status, amount_captured, transaction_id FROM unnest(holds)
    ON CONFLICT (tenant_id, id) DO UPDATE SET status = excluded.status, amount_captured = excluded.amount_captured, transaction_id = excluded.transaction_id;
    PERFORM payments.record_events(types, ended);
END $$;

COMMENT ON FUNCTION payments.close_holds(holds payments.holds[]) IS 'Writes how some holds have ended, once their money has moved.';

CREATE TABLE payments.accounts (
    id uuid NOT NULL,
    balance bigint DEFAULT 0 NOT NULL,
    reserved bigint DEFAULT 0 NOT NULL,
    incoming bigint DEFAULT 0 NOT NULL,
    entry_count bigint DEFAULT 0 NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    allow_negative boolean NOT NULL,
    clearing boolean DEFAULT false NOT NULL,
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    key_hash bytea,
    last_entry_at timestamp with time zone,
    owed bigint DEFAULT 0 NOT NULL,
    CONSTRAINT accounts_are_not_overdrawn CHECK ((allow_negative OR (balance >= reserved))),
    CONSTRAINT accounts_have_room_for_holds CHECK (((balance >= (reserved - '9223372036854775807'::bigint)) AND (balance <= ('9223372036854775807'::bigint - incoming)))),
    CONSTRAINT accounts_hold_no_negative_amount CHECK (((reserved >= 0) AND (incoming >= 0)))
)
WITH (fillfactor='70', autovacuum_vacuum_scale_factor='0.05');

COMMENT ON TABLE payments.accounts IS 'A balance in one currency. Every amount in this schema is in minor units.';

COMMENT ON COLUMN payments.accounts.balance IS 'The sum of the account''s entries.';

COMMENT ON COLUMN payments.accounts.reserved IS 'What open holds and unsettled payments and refunds may take out. It cannot be spent meanwhile.';

COMMENT ON COLUMN payments.accounts.incoming IS 'What open holds and unsettled payments and refunds may bring in.';

COMMENT ON COLUMN payments.accounts.entry_count IS 'The number of its latest entry.';

COMMENT ON COLUMN payments.accounts.clearing IS 'Whether it is one of Sekali''s own: clearing and payout_clearing, which stand for the providers, or shortfall.';

COMMENT ON COLUMN payments.accounts.reference IS 'The client''s own name for it, which outlives any idempotency key.';

COMMENT ON COLUMN payments.accounts.key_hash IS 'SHA-256 of the idempotency key that made it, if that is known. Unlike the id, it is the same when the account is made again after a restore.';

COMMENT ON COLUMN payments.accounts.last_entry_at IS 'The time of its latest entry, which keeps the next from going back if the clock does.';

COMMENT ON COLUMN payments.accounts.owed IS 'What the shortfall account has paid for it and not had back. Together, the accounts owe what that account lacks.';

CREATE FUNCTION payments.create_account(tenant text, id uuid, name text, currency text, allow_negative boolean, reference text DEFAULT NULL::text, metadata jsonb DEFAULT '{}'::jsonb, key_hash bytea DEFAULT NULL::bytea) RETURNS SETOF payments.accounts
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
#variable_conflict use_column
DECLARE
    account payments.accounts;
BEGIN
    IF id >= 'ffffffff-ffff-ffff-ffff-ffffff000000' THEN -- such an account would block its currency's payments
        RAISE invalid_parameter_value USING MESSAGE = 'the last ids are kept for clearing accounts';
    END IF;
    PERFORM payments.check_currency(currency);
    INSERT INTO payments.accounts (tenant_id, id, name, currency, allow_negative, reference, metadata, key_hash)
    VALUES (tenant, id, name, currency, allow_negative, reference, payments.check_metadata(metadata), key_hash)
    ON CONFLICT (tenant_id, reference) WHERE reference IS NOT NULL DO NOTHING
    RETURNING * INTO account;
    IF FOUND THEN
        PERFORM payments.record_event('account.created', account);
        RETURN NEXT account;
    END IF;
END $$;

COMMENT ON FUNCTION payments.create_account(tenant text, id uuid, name text, currency text, allow_negative boolean, reference text, metadata jsonb, key_hash bytea) IS 'Opens an empty account and returns it, unless its reference is taken. A grant of INSERT on only these columns would not do: Citus names every column that has a default, the balance too.';

CREATE FUNCTION payments.create_order(tenant text, id uuid, currency text, items jsonb, reference text DEFAULT NULL::text, metadata jsonb DEFAULT NULL::jsonb, key_hash bytea DEFAULT NULL::bytea, created_at timestamp with time zone DEFAULT NULL::timestamp with time zone) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    total numeric := payments.sum_items(items);
    refusal jsonb := payments.check_order(id, jsonb_array_length(items), total);
    o payments.orders;
BEGIN
    PERFORM payments.check_currency(currency);
    IF refusal IS NOT NULL THEN
        RETURN refusal;
    END IF;
    SELECT t.tenant_id INTO STRICT tenant FROM payments.tenants t WHERE t.tenant_id = tenant;
    IF reference IS NOT NULL THEN
        PERFORM payments.lock_reference(tenant, 'order', reference);
        SELECT * INTO o FROM payments.orders h WHERE h.tenant_id = tenant AND h.reference = create_order.reference;
        IF FOUND THEN
            RETURN jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'order', 'id', o.id,
                'matches', o.currency = currency AND payments.has_items(o, 1, items));
        END IF;
    END IF;
    INSERT INTO payments.orders AS n (tenant_id, id, currency, total, item_count, reference, metadata, key_hash, created_at)
    VALUES (tenant, id, currency, total, jsonb_array_length(items), reference, payments.check_metadata(metadata), key_hash, coalesce(created_at, now()))
    RETURNING n.* INTO o;
    PERFORM payments.write_items(o, items), payments.record_event('order.created', o);
    RETURN NULL;
END $$;

COMMENT ON FUNCTION payments.create_order(tenant text, id uuid, currency text, items jsonb, reference text, metadata jsonb, key_hash bytea, created_at timestamp with time zone) IS 'Creates an open order.';

CREATE FUNCTION payments.create_payments(tenant text, requests jsonb) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    p payments.payments;
    asked payments.payments[];
    movements payments.movement[];
    refusal jsonb;
    refusals jsonb;
    created payments.payments[];
BEGIN
    requests := payments.check_members(requests, '{tenant_id, id, key_hash, key_sequence, provider, provider_reference, digest, reference, metadata,
        account_id, order_id, amount, currency, split_account_ids, split_amounts, payment_method, customer, off_session, deadline}');
    FOR place IN 0 .. jsonb_array_length(requests) - 1 LOOP
        p := jsonb_populate_record(NULL::payments.payments, requests -> place);
        p.tenant_id := coalesce(p.tenant_id, tenant);
        asked := asked || p;
        refusal := payments.check_payment(p);
        IF refusal IS NOT NULL THEN
            refusals := payments.refuse(refusals, place, refusal);
            CONTINUE;
        END IF;
        PERFORM payments.open_system_account(p.tenant_id, payments.clearing_id(p.currency), 'clearing', p.currency);
        movements := movements || payments.intent_movements(p, NULL, place, 'reserve');
    END LOOP;
    refusals := payments.move_money(movements, refusals);

    WITH inserted AS (
        INSERT INTO payments.payments (
            tenant_id, id, account_id, order_id, amount, currency, split_account_ids, split_amounts, payment_method,
            customer, off_session, deadline, key_hash, key_sequence, provider, provider_reference, digest, reference, metadata
        )
        SELECT a.tenant_id, a.id, a.account_id, a.order_id, a.amount, a.currency, a.split_account_ids, a.split_amounts, a.payment_method,
               coalesce(a.customer, ''), coalesce(a.off_session, false), a.deadline,
               a.key_hash, a.key_sequence, a.provider, a.provider_reference, a.digest, a.reference, payments.check_metadata(a.metadata)
        FROM unnest(asked) WITH ORDINALITY AS a WHERE refusals -> (a.ordinality - 1)::text IS NULL
        RETURNING *
    )
    SELECT array_agg(ROW(inserted.*)::payments.payments) INTO created FROM inserted;
    PERFORM payments.set_order_status(c.tenant_id, c.order_id, 'paying') FROM unnest(created) AS c;
    PERFORM payments.record_events('{payment.created}', array_agg(to_jsonb(c))) FROM unnest(created) AS c;
    RETURN refusals;
END $$;

COMMENT ON FUNCTION payments.create_payments(tenant text, requests jsonb) IS 'Records each intent to charge that it can, and reserves its order and room for its amount. Their members are named as the columns of payments.payments are.';

CREATE FUNCTION payments.create_payouts(tenant text, requests jsonb) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    o payments.payouts;
    asked payments.payouts[];
    movements payments.movement[];
    refusal jsonb;
    refusals jsonb;
    created jsonb[];
BEGIN
    requests := payments.check_members(requests, '{tenant_id, id, key_hash, key_sequence, provider, provider_reference, digest, reference, metadata,
        account_id, amount, currency, channel, account_number, holder_name}');
    FOR place IN 0 .. jsonb_array_length(requests) - 1 LOOP
        o := jsonb_populate_record(NULL::payments.payouts, requests -> place);
        o.tenant_id := coalesce(o.tenant_id, tenant);
        asked := asked || o;
        refusal := payments.check_payout(o);
        IF refusal IS NOT NULL THEN
            refusals := payments.refuse(refusals, place, refusal);
            CONTINUE;
        END IF;
        PERFORM payments.open_system_account(o.tenant_id, payments.payout_clearing_id(o.currency), 'payout_clearing', o.currency);
        movements := movements || payments.payout_movements(o, place, 'reserve');
    END LOOP;
    refusals := payments.move_money(movements, refusals);

    WITH inserted AS (
        INSERT INTO payments.payouts (
            tenant_id, id, account_id, amount, currency, channel, account_number, account_number_last4, holder_name,
            key_hash, key_sequence, provider, provider_reference, digest, reference, metadata
        )
        SELECT a.tenant_id, a.id, a.account_id, a.amount, a.currency, a.channel, a.account_number, right(a.account_number, 4), a.holder_name,
               a.key_hash, a.key_sequence, a.provider, a.provider_reference, a.digest, a.reference, payments.check_metadata(a.metadata)
        FROM unnest(asked) WITH ORDINALITY AS a WHERE refusals -> (a.ordinality - 1)::text IS NULL
        RETURNING *
    )
    SELECT array_agg(to_jsonb(inserted)) INTO created FROM inserted;
    PERFORM payments.record_events('{payout.created}', created);
    RETURN refusals;
END $$;

COMMENT ON FUNCTION payments.create_payouts(tenant text, requests jsonb) IS 'Records each intent to pay out that it can, and reserves its amount. Their members are named as the columns of payments.payouts are.';

CREATE FUNCTION payments.create_refunds(tenant text, requests jsonb) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    r payments.refunds;
    checked record;
    named text[];
    asked payments.refunds[] := '{}';
    movements payments.movement[];
    refusals jsonb;
BEGIN
    requests := payments.check_members(requests, '{tenant_id, id, key_hash, key_sequence, provider, provider_reference, digest, reference, metadata,
        payment_id, amount, split_account_ids, split_amounts}');
    FOR place IN 0 .. jsonb_array_length(requests) - 1 LOOP
        r := jsonb_populate_record(NULL::payments.refunds, requests -> place);
        r.tenant_id := coalesce(r.tenant_id, tenant);
        checked := payments.check_refund(r);
        named := payments.name_once(named, r.tenant_id, (checked.p).id); -- NULL if there is no such payment
        asked := asked || checked.r;
        IF checked.refusal IS NULL THEN
            movements := movements || payments.intent_movements(checked.p, checked.r, place, 'reserve');
        ELSE
            refusals := payments.refuse(refusals, place, checked.refusal);
        END IF;
    END LOOP;
    refusals := payments.move_money(movements, refusals);

    FOR place IN 0 .. cardinality(asked) - 1 LOOP
        CONTINUE WHEN refusals ? place::text;
        r := asked[place + 1];
        INSERT INTO payments.refunds (
            tenant_id, id, payment_id, amount, asked_for_all, currency, split_account_ids, split_amounts,
            key_hash, key_sequence, provider, provider_reference, digest, reference, metadata
        ) VALUES (
            r.tenant_id, r.id, r.payment_id, r.amount, r.asked_for_all, r.currency, r.split_account_ids, r.split_amounts,
            r.key_hash, r.key_sequence, r.provider, r.provider_reference, r.digest, r.reference, payments.check_metadata(r.metadata)
        ) RETURNING * INTO r;
        UPDATE payments.payments SET amount_refunding = amount_refunding + r.amount WHERE tenant_id = r.tenant_id AND id = r.payment_id;
        PERFORM payments.record_event('refund.created', r);
    END LOOP;
    RETURN refusals;
END $$;

COMMENT ON FUNCTION payments.create_refunds(tenant text, requests jsonb) IS 'Records each intent to refund that it can, and reserves its amount. Their members are named as the columns of payments.refunds are.';

CREATE FUNCTION payments.create_webhook_endpoint(tenant text, id uuid, url text, event_types text[], secret text, reference text, metadata jsonb) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

COMMENT ON FUNCTION payments.create_webhook_endpoint(tenant text, id uuid, url text, event_types text[], secret text, reference text, metadata jsonb) IS 'Adds one of a tenant''s 16 endpoints.';

CREATE FUNCTION payments.default_splits(p payments.payments, total bigint, OUT account_ids uuid[], OUT amounts bigint[]) RETURNS record
    LANGUAGE plpgsql
    AS $$
DECLARE
    unit bigint := payments.share_unit(p);
BEGIN
    WITH has AS (
        SELECT array_agg(r.account_id) AS ids, array_agg(r.amount) AS weights, least(total, coalesce(sum(r.amount), 0))::bigint AS amount
        FROM payments.refundable(p) AS r WHERE r.amount > 0
    ), got AS (
        SELECT array_agg(g.account_id) AS ids, array_agg(g.amount) AS weights
        FROM payments.parts(p.account_id, p.amount, p.split_account_ids, p.split_amounts) AS g
    ), gives AS (
        SELECT share.* FROM has, payments.apportion(has.amount, has.ids, has.weights, unit) AS share
        UNION ALL
        SELECT share.* FROM has, got, payments.apportion(total - has.amount, got.ids, got.weights, unit) AS share
    )
    SELECT coalesce(array_agg(account_id ORDER BY account_id), '{}'), coalesce(array_agg(amount ORDER BY account_id), '{}') INTO account_ids, amounts
    FROM (SELECT account_id, sum(amount)::bigint AS amount FROM gives WHERE account_id <> p.account_id GROUP BY account_id) AS split;
END $$;

COMMENT ON FUNCTION payments.default_splits(p payments.payments, total bigint, OUT account_ids uuid[], OUT amounts bigint[]) IS 'Returns the splits with which a total comes back out of the payment p. Each account gives in proportion to what it still has. If the provider has taken more than that, each gives the rest in proportion to what it got.';

CREATE FUNCTION payments.delete_webhook_endpoint(tenant text, endpoint uuid) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

COMMENT ON FUNCTION payments.delete_webhook_endpoint(tenant text, endpoint uuid) IS 'Deletes an endpoint. Its waiting deliveries may be many, so the service cancels them afterwards, in batches.';

CREATE FUNCTION payments.end_holds(tenant text, endings jsonb) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    e payments.hold_ending;
    h payments.holds;
    t payments.transactions;
    holds payments.holds[];               -- by place
    transactions payments.transactions[]; -- by place
    named text[];
    transfers payments.movement[];
    movements payments.movement[];
    refusal jsonb;
    refusals jsonb;
BEGIN
    endings := payments.check_members(endings, '{tenant_id, id, capture, amount, split_account_ids, split_amounts}');
    PERFORM payments.pin_shard(tenant);
    FOR place IN 0 .. jsonb_array_length(endings) - 1 LOOP
        e := jsonb_populate_record(NULL::payments.hold_ending, endings -> place);
        e.tenant_id := coalesce(e.tenant_id, tenant);
        IF e.capture IS NULL OR e.amount < 1 THEN
            RAISE invalid_parameter_value USING MESSAGE = 'capture must be true or false, and its amount at least 1';
        END IF;
        named := payments.name_once(named, e.tenant_id, e.id);
        IF num_nonnulls(e.split_account_ids, e.split_amounts) > 0 THEN
            PERFORM payments.check_splits(e.split_account_ids, e.split_amounts);
        END IF;
        SELECT * INTO h FROM payments.holds o WHERE o.tenant_id = e.tenant_id AND o.id = e.id FOR NO KEY UPDATE;
        refusal := CASE
            WHEN h.id IS NULL THEN
                jsonb_build_object('code', 'NOT_FOUND', 'resource', 'hold', 'id', e.id)
            WHEN h.status <> 'held' OR h.expires_at <= clock_timestamp() THEN
                jsonb_build_object('code', 'HOLD_NOT_OPEN', 'resource', 'hold', 'id', h.id, 'status', coalesce(nullif(h.status, 'held'), 'expired'))
            WHEN e.amount > h.amount THEN
                jsonb_build_object('code', 'CAPTURE_EXCEEDS_HOLD', 'resource', 'hold', 'id', h.id, 'amount', h.amount, 'currency', h.currency)
        END;
        IF refusal IS NOT NULL THEN
            refusals := payments.refuse(refusals, place, refusal);
            CONTINUE;
        END IF;

        movements := movements || payments.hold_movement(h, place, 'release');
        h.status := CASE WHEN e.capture THEN 'captured' ELSE 'voided' END;
        IF e.capture THEN
            h.amount_captured := coalesce(e.amount, h.amount);
            h.transaction_id := payments.new_id();
            SELECT h.tenant_id, h.transaction_id, array_agg(part.id), array_agg(payments.new_movement(
                h.tenant_id, place, 'post', 'transfer', part.id, h.from_account_id, part.account_id, part.amount, h.currency, h.transaction_id))
            INTO t.tenant_id, t.id, t.transfer_ids, transfers
            FROM (SELECT payments.new_id() AS id, * FROM payments.parts(h.to_account_id, h.amount_captured, e.split_account_ids, e.split_amounts)) AS part;
            movements := movements || transfers;
            transactions[place] := t;
        END IF;
        holds[place] := h;
    END LOOP;
    refusals := payments.move_money(movements, refusals);
    PERFORM payments.insert_transactions(VARIADIC ARRAY(
        SELECT transactions[place] FROM generate_subscripts(transactions, 1) AS place WHERE transactions[place].id IS NOT NULL AND refusals -> place::text IS NULL));
    PERFORM payments.close_holds(ARRAY(SELECT holds[place] FROM generate_subscripts(holds, 1) AS place WHERE refusals -> place::text IS NULL));
    RETURN refusals;
END $$;

COMMENT ON FUNCTION payments.end_holds(tenant text, endings jsonb) IS 'Ends open holds. Each request has the members of hold_ending. With capture it moves the amount, by default all, and releases the rest. Without, it voids the hold.';

CREATE FUNCTION payments.event_patterns(type text) RETURNS text[]
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT ARRAY[type, split_part(type, '.', 1) || '.*', '*']
$$;

COMMENT ON FUNCTION payments.event_patterns(type text) IS 'Returns the elements of an endpoint''s event_types that would match a type.';

CREATE FUNCTION payments.expire_holds(tenant text, hold_ids uuid[]) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET lock_timeout TO '250ms'
    AS $$
DECLARE
    checked_at timestamptz := clock_timestamp();
    h payments.holds;
    expired payments.holds[] := '{}';
    movements payments.movement[];
BEGIN
    PERFORM payments.pin_shard(tenant);
    FOR h IN
        SELECT locked.* FROM (SELECT DISTINCT unnest(hold_ids) AS id) AS wanted,
            LATERAL (SELECT * FROM payments.holds o WHERE o.tenant_id = tenant AND o.id = wanted.id LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED) AS locked
        WHERE locked.status = 'held' AND locked.expires_at <= checked_at
    LOOP
        h.status := 'expired';
        expired := expired || h;
        movements := movements || payments.hold_movement(h, 0, 'release');
    END LOOP;
    PERFORM payments.move_money(movements);
    PERFORM payments.close_holds(expired);
END $$;

COMMENT ON FUNCTION payments.expire_holds(tenant text, hold_ids uuid[]) IS 'Releases those of the holds that are open and past their time. It passes over one that is being ended, and waits only briefly for an account.';

CREATE FUNCTION payments.find_busy(m payments.movement, VARIADIC locked_ids uuid[]) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
    SELECT jsonb_build_object('code', 'BUSY', 'resource', 'account', 'id', id) FROM payments.accounts
    WHERE tenant_id = m.tenant_id AND id IN (m.from_account_id, m.to_account_id) AND array_position(locked_ids, id) IS NULL ORDER BY id LIMIT 1
$$;

COMMENT ON FUNCTION payments.find_busy(m payments.movement, VARIADIC locked_ids uuid[]) IS 'Returns the refusal BUSY if an account of a movement exists, and is not among those that were locked.';

CREATE TABLE payments.transactions (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    transfer_ids uuid[] NOT NULL,
    reversed_transfer_id uuid,
    reversed_transaction_id uuid,
    is_reversal boolean GENERATED ALWAYS AS ((num_nonnulls(reversed_transfer_id, reversed_transaction_id) > 0)) STORED NOT NULL,
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT transactions_have_transfers CHECK (((cardinality(transfer_ids) >= 1) AND (cardinality(transfer_ids) <= 1000))),
    CONSTRAINT transactions_reverse_one_thing CHECK ((num_nonnulls(reversed_transfer_id, reversed_transaction_id) <= 1))
);

COMMENT ON TABLE payments.transactions IS 'Transfers that were posted together: all of them, or none. Append-only.';

COMMENT ON COLUMN payments.transactions.transfer_ids IS 'Its transfers, in the order in which they applied.';

COMMENT ON COLUMN payments.transactions.is_reversal IS 'Whether it moves a transfer or a transaction back. Reversals have references of their own.';

CREATE FUNCTION payments.find_transaction(tenant text, reference text, is_reversal boolean, OUT holder payments.transactions) RETURNS payments.transactions
    LANGUAGE plpgsql STRICT
    AS $$
BEGIN
    SELECT * INTO holder FROM payments.transactions h
    WHERE h.tenant_id = tenant AND h.reference = find_transaction.reference AND h.is_reversal IS NOT DISTINCT FROM find_transaction.is_reversal;
END $$;

COMMENT ON FUNCTION payments.find_transaction(tenant text, reference text, is_reversal boolean, OUT holder payments.transactions) IS 'Returns the transaction, or the reversal, that has a reference. No index serves IS NOT DISTINCT FROM, so the one on references is chosen even while the table is empty.';

CREATE TABLE payments.orders (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    status payments.order_status DEFAULT 'open'::payments.order_status NOT NULL,
    currency text NOT NULL COLLATE pg_catalog."C",
    total bigint NOT NULL,
    item_count integer NOT NULL,
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    key_hash bytea,
    CONSTRAINT orders_have_a_valid_total CHECK (((total >= 1) AND (total <= '1000000000000000'::bigint)))
)
WITH (fillfactor='90');

COMMENT ON TABLE payments.orders IS 'A list of items that one payment pays for in full.';

COMMENT ON COLUMN payments.orders.total IS 'The sum of quantity times unit price over its items.';

COMMENT ON COLUMN payments.orders.item_count IS 'The number of its last item.';

COMMENT ON COLUMN payments.orders.key_hash IS 'SHA-256 of the idempotency key that made it, if that is known. Unlike the id, it is the same when the order is made again after a restore.';

CREATE FUNCTION payments.has_items(o payments.orders, first_number integer, items jsonb) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
DECLARE
    last_number integer := coalesce(min(a.first_number) - 1, o.item_count)
        FROM payments.order_additions a WHERE a.tenant_id = o.tenant_id AND a.order_id = o.id AND a.first_number > has_items.first_number;
BEGIN
    RETURN items = jsonb_agg(jsonb_build_object('sku', i.sku, 'quantity', i.quantity, 'unit_price', i.unit_price) ORDER BY i.number)
    FROM payments.order_items i WHERE i.tenant_id = o.tenant_id AND i.order_id = o.id AND i.number BETWEEN first_number AND last_number;
END $$;

COMMENT ON FUNCTION payments.has_items(o payments.orders, first_number integer, items jsonb) IS 'Reports whether the items that one request gave an order, from first_number on, are these.';

CREATE FUNCTION payments.hold_movement(h payments.holds, request integer, action text) RETURNS payments.movement
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT payments.new_movement(h.tenant_id, request, action, 'transfer', h.id, h.from_account_id, h.to_account_id, h.amount, h.currency)
$$;

COMMENT ON FUNCTION payments.hold_movement(h payments.holds, request integer, action text) IS 'Returns an action on the amount of a hold.';

CREATE FUNCTION payments.insert_transactions(VARIADIC transactions payments.transactions[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    created jsonb[];
BEGIN
    WITH inserted AS (
        INSERT INTO payments.transactions (tenant_id, id, transfer_ids, reversed_transfer_id, reversed_transaction_id, reference, metadata, created_at)
        SELECT t.tenant_id, t.id, t.transfer_ids, t.reversed_transfer_id, t.reversed_transaction_id, t.reference,
               payments.check_metadata(t.metadata), coalesce(t.created_at, now())
        FROM unnest(transactions) AS t
        RETURNING *
    )
    SELECT array_agg(to_jsonb(inserted)) INTO created FROM inserted;
    PERFORM payments.record_events('{transaction.created}', created);
END $$;

COMMENT ON FUNCTION payments.insert_transactions(VARIADIC transactions payments.transactions[]) IS 'Records transactions whose transfers have been posted.';

CREATE FUNCTION payments.intent_movements(p payments.payments, r payments.refunds, request integer, VARIADIC actions text[]) RETURNS payments.movement[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    clearing uuid := payments.clearing_id(p.currency);
    part record;
    action text;
    movements payments.movement[];
BEGIN
    FOR part IN SELECT * FROM payments.parts(
        p.account_id, coalesce(r.amount, p.amount), coalesce(r.split_account_ids, p.split_account_ids), coalesce(r.split_amounts, p.split_amounts)
    ) LOOP
        FOREACH action IN ARRAY actions LOOP
            movements := movements || CASE WHEN r.id IS NULL
                THEN payments.new_movement(p.tenant_id, request, action, 'payment', p.id, clearing, part.account_id, part.amount, p.currency)
                ELSE payments.new_movement(p.tenant_id, request, action, 'refund', r.id, part.account_id, clearing, part.amount, p.currency)
            END;
        END LOOP;
    END LOOP;
    RETURN movements;
END $$;

COMMENT ON FUNCTION payments.intent_movements(p payments.payments, r payments.refunds, request integer, VARIADIC actions text[]) IS 'Returns some actions, in order, on every part of the payment p, or of its refund r if there is one.';

CREATE FUNCTION payments.is_skewed(id uuid, created_at timestamp with time zone) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$
    SELECT abs(date_part('epoch', created_at AT TIME ZONE 'UTC') * 1000 - ('x' || encode(uuid_send(id), 'hex'))::bit(48)::bigint) > 1000
$$;

COMMENT ON FUNCTION payments.is_skewed(id uuid, created_at timestamp with time zone) IS 'Reports whether the time in a row''s UUIDv7 differs from its own by more than a second: after a long wait, with clocks that disagree, or when a caller chose either. A list finds a range of times through the ids, and these rows through a partial index.';

CREATE FUNCTION payments.lock_debtors(movements payments.movement[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    repayment record;
    tenants text[];
    debtors uuid[];
    wanted record;
BEGIN
    FOR repayment IN
        SELECT tenant_id, currency, from_account_id, sum(amount) AS amount FROM unnest(movements)
        WHERE action = 'post' AND to_account_id = payments.shortfall_id(currency) GROUP BY 1, 2, 3
    LOOP
        CONTINUE WHEN repayment.amount <= (SELECT owed FROM payments.accounts WHERE tenant_id = repayment.tenant_id AND id = repayment.from_account_id);
        SELECT tenants || array_agg(tenant_id), debtors || array_agg(id) INTO tenants, debtors
        FROM payments.accounts WHERE tenant_id = repayment.tenant_id AND currency = repayment.currency AND owed > 0;
    END LOOP;
    IF debtors IS NULL THEN
        RETURN;
    END IF;
    FOR wanted IN
        SELECT tenant_id COLLATE "C", unnest(ARRAY[from_account_id, to_account_id]) AS id FROM unnest(movements)
        UNION SELECT * FROM unnest(tenants, debtors)
        ORDER BY 1, 2
    LOOP
        PERFORM FROM payments.accounts WHERE tenant_id = wanted.tenant_id AND id = wanted.id FOR NO KEY UPDATE;
    END LOOP;
END $$;

COMMENT ON FUNCTION payments.lock_debtors(movements payments.movement[]) IS 'Locks the accounts whose debts some movements will lower by paying the shortfall account more than their senders owe. It locks the movements'' own accounts with them, to keep to the order of ids.';

CREATE FUNCTION payments.lock_reference(tenant text, resource text, reference text) RETURNS void
    LANGUAGE sql STRICT
    AS $$
    SELECT pg_advisory_xact_lock(hashtextextended(concat_ws(' ', 'sekali', tenant, resource, reference), 0))
$$;

COMMENT ON FUNCTION payments.lock_reference(tenant text, resource text, reference text) IS 'Makes requests with one reference take turns, so that the second finds the first before it moves anything.';

CREATE FUNCTION payments.move_money(movements payments.movement[], INOUT refusals jsonb DEFAULT NULL::jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE
    max_balance CONSTANT bigint := 9223372036854775807;
    only_tenant text := movements[1].tenant_id; -- NULL if there are several; Citus needs it to find the shard
    skips_locked CONSTANT boolean := current_setting('sekali.skip_locked', true) = 'on';
    has_references boolean := false;
    repays_shortfall boolean := false;
    locked_accounts payments.account_state[];
    accounts payments.account_state[];
    account_places jsonb;                -- from an account's id and tenant to its place in accounts
    holders payments.movement[];         -- the transfer that has each reference, if any
    holder_places jsonb;                 -- from a tenant and a reference to its place in holders
    m payments.movement;
    holder payments.movement;
    debited payments.account_state;
    credited payments.account_state;
    debited_place integer;
    credited_place integer;
    holder_place integer;
    next_place integer := 1;
    refusal jsonb;
    transfers payments.movement[];
    entries payments.posting[];
    event payments.events;
    events payments.events[];
    posted_at timestamptz;
    -- A request that is refused halfway is undone by going back to the last saved state, and on without it.
    -- The state is saved again where it was refused, so that no movement is decided more than twice.
    applied_request integer;
    place_to_save integer := 1;
    saved_place integer;
    saved_accounts payments.account_state[];
    saved_holders payments.movement[];
    saved_transfers payments.movement[];
    saved_entries payments.posting[];
BEGIN
    IF coalesce(cardinality(movements), 0) = 0 THEN
        RETURN;
    END IF;
    FOREACH m IN ARRAY movements LOOP
        only_tenant := CASE WHEN m.tenant_id = only_tenant THEN only_tenant END;
        has_references := has_references OR m.reference IS NOT NULL;
        -- Sekali's own accounts have the last ids, and a transfer can reach no other of them.
        repays_shortfall := repays_shortfall OR (m.to_account_id > 'ffffffff-ffff-ffff-ffff-ffffff000000' AND m.source = 'transfer');
    END LOOP;

    PERFORM payments.pin_shard(only_tenant);
    IF repays_shortfall THEN
        PERFORM payments.lock_debtors(movements);
    END IF;
    IF skips_locked THEN
        SELECT array_agg(locked.account ORDER BY wanted.place), jsonb_object_agg(wanted.id::text || wanted.tenant_id, wanted.place)
        INTO locked_accounts, account_places
        FROM (
            SELECT tenant_id, id, row_number() OVER (ORDER BY tenant_id COLLATE "C", id) AS place
            FROM (SELECT DISTINCT tenant_id COLLATE "C", unnest(ARRAY[from_account_id, to_account_id]) AS id FROM unnest(movements)) AS ids
            WHERE id IS NOT NULL AND tenant_id IS NOT NULL
        ) AS wanted
        LEFT JOIN LATERAL (
            SELECT (a.tenant_id, a.id, a.currency, a.allow_negative, a.clearing,
                    a.balance, a.reserved, a.incoming, a.owed, a.entry_count, a.last_entry_at)::payments.account_state AS account
            FROM payments.accounts a WHERE a.tenant_id = coalesce(only_tenant, wanted.tenant_id) AND a.id = wanted.id FOR NO KEY UPDATE SKIP LOCKED
        ) AS locked ON true;
    ELSE
        SELECT array_agg(locked.account ORDER BY wanted.place), jsonb_object_agg(wanted.id::text || wanted.tenant_id, wanted.place)
        INTO locked_accounts, account_places
        FROM (
            SELECT tenant_id, id, row_number() OVER (ORDER BY tenant_id COLLATE "C", id) AS place
            FROM (SELECT DISTINCT tenant_id COLLATE "C", unnest(ARRAY[from_account_id, to_account_id]) AS id FROM unnest(movements)) AS ids
            WHERE id IS NOT NULL AND tenant_id IS NOT NULL
        ) AS wanted
        LEFT JOIN LATERAL (
            SELECT (a.tenant_id, a.id, a.currency, a.allow_negative, a.clearing,
                    a.balance, a.reserved, a.incoming, a.owed, a.entry_count, a.last_entry_at)::payments.account_state AS account
            FROM payments.accounts a WHERE a.tenant_id = coalesce(only_tenant, wanted.tenant_id) AND a.id = wanted.id FOR NO KEY UPDATE
        ) AS locked ON true;
    END IF;
    -- References are read after the locks, so that a duplicate which they waited for is seen as one.
    IF has_references THEN
        SELECT array_agg(existing.transfer ORDER BY wanted.place), jsonb_object_agg(ARRAY[wanted.tenant_id, wanted.reference]::text, wanted.place)
        INTO holders, holder_places
        FROM (SELECT tenant_id, reference, row_number() OVER () AS place FROM unnest(movements) WHERE reference IS NOT NULL GROUP BY 1, 2) AS wanted
        LEFT JOIN LATERAL (
            SELECT payments.new_movement(t.tenant_id, 0, 'post', 'transfer', t.id, t.from_account_id, t.to_account_id, t.amount, t.currency) AS transfer
            FROM payments.transfers t WHERE t.tenant_id = coalesce(only_tenant, wanted.tenant_id) AND t.reference = wanted.reference LIMIT 1
        ) AS existing ON true;
    END IF;
    posted_at := clock_timestamp();
    accounts := locked_accounts;

    WHILE next_place <= cardinality(movements) LOOP
        IF next_place = place_to_save THEN
            saved_place := next_place;
            saved_accounts := accounts;
            saved_holders := holders;
            saved_transfers := transfers;
            saved_entries := entries;
        END IF;
        m := movements[next_place];
        next_place := next_place + 1;
        CONTINUE WHEN refusals ? m.request::text;
        debited_place := account_places ->> (m.from_account_id::text || m.tenant_id);
        credited_place := account_places ->> (m.to_account_id::text || m.tenant_id);
        holder_place := CASE WHEN m.reference IS NOT NULL THEN holder_places ->> ARRAY[m.tenant_id, m.reference]::text END;
        debited := accounts[debited_place];
        credited := accounts[credited_place];
        holder := holders[holder_place];
        IF (m.amount BETWEEN 1 AND 1000000000000000 AND m.currency <> '' AND num_nulls(debited_place, credited_place) = 0) IS NOT TRUE
            OR (debited.id = credited.id AND NOT debited.clearing) THEN -- a request that names the clearing account is refused below
            RAISE invalid_parameter_value USING MESSAGE = 'a movement needs two different accounts, a currency, and 1 to 10^15 minor units';
        END IF;

        refusal := CASE
            -- A payment comes from the clearing account, a refund or a payout goes to it, and an adjustment does either.
            -- The shortfall account stands in for another in a refund or an adjustment, and transfers settle it.
            WHEN (CASE WHEN debited.clearing AND debited.id = payments.shortfall_id(debited.currency)
                THEN m.source IN ('payment', 'payout') OR debited.id = credited.id
                ELSE debited.clearing IS DISTINCT FROM (m.source = 'payment') AND m.source <> 'adjustment' END) THEN
                jsonb_build_object('code', 'NOT_FOUND', 'resource', 'account', 'id', m.from_account_id)
            WHEN (CASE WHEN credited.clearing AND credited.id = payments.shortfall_id(credited.currency)
                THEN m.source NOT IN ('transfer', 'adjustment')
                ELSE credited.clearing IS DISTINCT FROM (m.source IN ('refund', 'payout')) AND m.source <> 'adjustment' END) THEN
                jsonb_build_object('code', 'NOT_FOUND', 'resource', 'account', 'id', m.to_account_id)
            WHEN holder.id IS NOT NULL THEN
                jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'transfer', 'id', holder.id, 'matches',
                    (holder.from_account_id, holder.to_account_id, holder.amount, holder.currency) = (m.from_account_id, m.to_account_id, m.amount, m.currency))
            WHEN debited.currency <> m.currency THEN
                jsonb_build_object('code', 'CURRENCY_MISMATCH', 'resource', 'account', 'id', debited.id, 'currency', debited.currency)
            WHEN credited.currency <> m.currency THEN
                jsonb_build_object('code', 'CURRENCY_MISMATCH', 'resource', 'account', 'id', credited.id, 'currency', credited.currency)
            WHEN m.action = 'release' THEN
                NULL
            WHEN debited.owed > 0 AND m.source = 'payout' AND m.action = 'reserve' AND debited.balance - debited.reserved < m.amount::numeric + debited.owed THEN
                jsonb_build_object('code', 'INSUFFICIENT_FUNDS', 'resource', 'account', 'id', debited.id, 'currency', m.currency,
                    'amount', greatest(0, debited.balance::numeric - debited.reserved - debited.owed), 'owed', debited.owed)
            WHEN debited.balance - debited.reserved < m.amount AND (NOT debited.allow_negative OR debited.clearing AND m.source = 'transfer') THEN
                jsonb_build_object('code', 'INSUFFICIENT_FUNDS', 'resource', 'account', 'id', debited.id, 'currency', m.currency, 'amount', debited.balance - debited.reserved)
            -- Whatever is reserved must fit too, so that posting it later cannot be refused.
            WHEN debited.balance - debited.reserved < m.amount - max_balance OR debited.reserved > max_balance - m.amount THEN
                jsonb_build_object('code', 'BALANCE_OVERFLOW', 'resource', 'account', 'id', debited.id)
            WHEN credited.balance + credited.incoming > max_balance - m.amount OR credited.incoming > max_balance - m.amount THEN
                jsonb_build_object('code', 'BALANCE_OVERFLOW', 'resource', 'account', 'id', credited.id)
        END;
        IF skips_locked AND (debited.id IS NULL OR credited.id IS NULL) THEN
            refusal := coalesce(payments.find_busy(m, debited.id, credited.id), refusal);
        END IF;
        IF refusal IS NOT NULL THEN
            refusals := payments.refuse(refusals, m.request, refusal || jsonb_strip_nulls(jsonb_build_object('index', m.index)));
            IF m.request = applied_request THEN
                place_to_save := next_place;
                next_place := saved_place;
                accounts := saved_accounts;
                holders := saved_holders;
                transfers := saved_transfers;
                entries := saved_entries;
            END IF;
            CONTINUE;
        END IF;

        applied_request := m.request;
        CASE m.action
        WHEN 'reserve' THEN
            debited.reserved := debited.reserved + m.amount;
            credited.incoming := credited.incoming + m.amount;
        WHEN 'release' THEN
            debited.reserved := debited.reserved - m.amount;
            credited.incoming := credited.incoming - m.amount;
        WHEN 'post' THEN
            debited.balance := debited.balance - m.amount;
            debited.entry_count := debited.entry_count + 1;
            debited.last_entry_at := greatest(debited.last_entry_at, posted_at);
            entries := entries || (m.tenant_id, debited.id, debited.entry_count, -m.amount, debited.balance, m.source, m.id, debited.last_entry_at)::payments.posting;
            credited.balance := credited.balance + m.amount;
            credited.entry_count := credited.entry_count + 1;
            credited.last_entry_at := greatest(credited.last_entry_at, posted_at);
            entries := entries || (m.tenant_id, credited.id, credited.entry_count, m.amount, credited.balance, m.source, m.id, credited.last_entry_at)::payments.posting;
            IF m.source = 'transfer' THEN
                transfers := transfers || m;
            END IF;
        END CASE;
        accounts[debited_place] := debited;
        accounts[credited_place] := credited;
        IF holder_place IS NOT NULL THEN
            holders[holder_place] := m;
        END IF;
    END LOOP;

    IF accounts = locked_accounts THEN
        RETURN;
    END IF;
    WITH new_transfers AS (
        INSERT INTO payments.transfers (tenant_id, id, from_account_id, to_account_id, amount, currency, reference, metadata, created_at, transaction_id)
        SELECT t.tenant_id, t.id, t.from_account_id, t.to_account_id, t.amount, t.currency, t.reference,
               payments.check_metadata(t.metadata), coalesce(t.created_at, posted_at), t.transaction_id
        FROM unnest(transfers) AS t
    ), new_entries AS (
        INSERT INTO payments.entries (tenant_id, account_id, number, amount, balance, source, source_id, created_at)
        SELECT e.tenant_id, e.account_id, e.number, e.amount, e.balance, e.source, e.source_id, e.created_at FROM unnest(entries) AS e
    )
    -- Every one of these rows exists, so only the SET counts. An upsert finds each through the primary key
    -- whatever the planner believes, where an UPDATE ... FROM may read all of the tenant's accounts.
    INSERT INTO payments.accounts (tenant_id, id, name, currency, allow_negative, clearing, balance, reserved, incoming, entry_count, last_entry_at)
    SELECT a.tenant_id, a.id, '', a.currency, a.allow_negative, a.clearing, a.balance, a.reserved, a.incoming, a.entry_count, a.last_entry_at
    FROM unnest(accounts) AS a WHERE a.id IS NOT NULL
    ON CONFLICT (tenant_id, id) DO UPDATE
    SET balance = excluded.balance, reserved = excluded.reserved, incoming = excluded.incoming,
        entry_count = excluded.entry_count, last_entry_at = excluded.last_entry_at;
    IF transfers IS NOT NULL THEN -- a transfer never changes, so its event only names it
        event.type := 'transfer.created';
        FOREACH m IN ARRAY transfers LOOP
            event.tenant_id := m.tenant_id;
            event.resource_id := m.id;
            event.reference := m.reference;
            events := events || event;
        END LOOP;
        PERFORM payments.write_events(events);
    END IF;
    IF repays_shortfall THEN
        FOR place IN 1 .. coalesce(cardinality(transfers), 0) LOOP -- a call that has transfers posts nothing else
            m := transfers[place];
            CONTINUE WHEN m.to_account_id <> payments.shortfall_id(m.currency);
            PERFORM payments.update_debts(m.tenant_id, m.currency, entries[2 * place].balance, ARRAY[m.from_account_id], ARRAY[-m.amount]);
        END LOOP;
    END IF;
END $$;

COMMENT ON FUNCTION payments.move_money(movements payments.movement[], INOUT refusals jsonb) IS 'Locks the accounts, decides each movement as the earlier ones have left them, and writes the movements of the requests that were not refused. It returns the others'' refusals, added to those that it was given.';

CREATE FUNCTION payments.name_once(named text[], tenant text, id uuid) RETURNS text[]
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    IF id::text || tenant = ANY (named) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s is named by two requests of one call', id);
    END IF;
    RETURN named || (id::text || tenant);
END $$;

COMMENT ON FUNCTION payments.name_once(named text[], tenant text, id uuid) IS 'Adds a row to those that a list of requests has named, and raises an error if it is there already.';

CREATE FUNCTION payments.new_id(made_at timestamp with time zone DEFAULT clock_timestamp()) RETURNS uuid
    LANGUAGE plpgsql
    AS $$
DECLARE
    micros bigint := extract(epoch FROM made_at) * 1000000;
BEGIN
    RETURN lpad(to_hex(micros / 1000), 12, '0') || '7' || lpad(to_hex(micros % 1000 * 4096 / 1000), 3, '0') || right(gen_random_uuid()::text, 17);
END $$;

COMMENT ON FUNCTION payments.new_id(made_at timestamp with time zone) IS 'Returns a UUIDv7 whose time has microseconds, so that ids made one after another sort in that order.';

CREATE FUNCTION payments.new_movement(tenant text, request bigint, action text, source payments.source, id uuid, from_account_id uuid, to_account_id uuid, amount bigint, currency text, transaction_id uuid DEFAULT NULL::uuid) RETURNS payments.movement
    LANGUAGE sql IMMUTABLE
    AS $_$
    SELECT ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, NULL, NULL, NULL, NULL)::payments.movement
$_$;

COMMENT ON FUNCTION payments.new_movement(tenant text, request bigint, action text, source payments.source, id uuid, from_account_id uuid, to_account_id uuid, amount bigint, currency text, transaction_id uuid) IS 'Returns a movement with none of the members that only a client''s transfer has.';

CREATE FUNCTION payments.number_events(tenant text, through_position bigint) RETURNS void
    LANGUAGE plpgsql STRICT SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

COMMENT ON FUNCTION payments.number_events(tenant text, through_position bigint) IS 'Numbers a tenant''s events, oldest first, until a position is given out or none is left. It sees only committed events, and holds its lock until its own commit. So no reader ever sees a position before all the lower ones, and a writer waits for nothing.';

CREATE FUNCTION payments.open_system_account(tenant text, account_id uuid, name text, currency text) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM payments.accounts WHERE tenant_id = tenant AND id = account_id) THEN
        INSERT INTO payments.accounts (tenant_id, id, name, currency, allow_negative, clearing)
        VALUES (tenant, account_id, name, currency, true, true) ON CONFLICT DO NOTHING;
    END IF;
END $$;

COMMENT ON FUNCTION payments.open_system_account(tenant text, account_id uuid, name text, currency text) IS 'Opens one of Sekali''s own accounts, unless it is open already.';

CREATE FUNCTION payments.parse_transfers(tenant text, transfers jsonb, transaction_id uuid DEFAULT NULL::uuid) RETURNS payments.movement[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    is_transaction boolean := transaction_id IS NOT NULL;
BEGIN
    transfers := payments.check_members(transfers, '{tenant_id, id, from_account_id, to_account_id, amount, currency, reference, metadata, created_at}');
    RETURN ARRAY(
        SELECT (CASE WHEN is_transaction THEN tenant ELSE coalesce(t.tenant_id, tenant) END, CASE WHEN is_transaction THEN 0 ELSE t.ordinality - 1 END,
                'post', 'transfer', coalesce(t.id, payments.new_id()), t.from_account_id, t.to_account_id, t.amount, t.currency,
                parse_transfers.transaction_id, CASE WHEN is_transaction THEN t.ordinality - 1 END, t.reference, t.metadata, t.created_at)::payments.movement
        FROM jsonb_populate_recordset(NULL::payments.transfers, transfers) WITH ORDINALITY AS t
    );
END $$;

COMMENT ON FUNCTION payments.parse_transfers(tenant text, transfers jsonb, transaction_id uuid) IS 'Reads a JSON array of transfers, whose members are named as the columns of payments.transfers are. Each is a request of its own, unless they are a transaction''s.';

CREATE FUNCTION payments.parts(account_id uuid, amount bigint, split_account_ids uuid[], split_amounts bigint[]) RETURNS TABLE(account_id uuid, amount bigint)
    LANGUAGE sql IMMUTABLE
    AS $_$
    SELECT * FROM unnest($1 || $3, ($2 - (SELECT coalesce(sum(split), 0) FROM unnest($4) AS split))::bigint || $4) AS part (account_id, amount)
    WHERE part.amount <> 0
$_$;

COMMENT ON FUNCTION payments.parts(account_id uuid, amount bigint, split_account_ids uuid[], split_amounts bigint[]) IS 'Returns who gets or gives each part of an amount: first the usual account with the rest, then the splits.';

CREATE FUNCTION payments.payout_clearing_id(currency text) RETURNS uuid
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT payments.clearing_id(initcap(currency COLLATE "C"))
$$;

COMMENT ON FUNCTION payments.payout_clearing_id(currency text) IS 'The id of the account that payouts go to. They may have another provider than payments, and so do not share theirs.';

CREATE FUNCTION payments.payout_movements(o payments.payouts, request integer, VARIADIC actions text[]) RETURNS payments.movement[]
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN ARRAY(
        SELECT payments.new_movement(o.tenant_id, request, action, 'payout', o.id, o.account_id, payments.payout_clearing_id(o.currency), o.amount, o.currency)
        FROM unnest(actions) AS action
    );
END $$;

COMMENT ON FUNCTION payments.payout_movements(o payments.payouts, request integer, VARIADIC actions text[]) IS 'Returns some actions, in order, on the amount of a payout.';

CREATE FUNCTION payments.pin_shard(tenant text) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF current_setting('citus.version', true) IS NOT NULL THEN
        IF has_function_privilege('public', 'payments.pin_shard(text)', 'EXECUTE') THEN
            RAISE insufficient_privilege USING MESSAGE = 'every role may call the functions on this node, so they move no money here',
                HINT = 'Run `sekali migrate distribute`.';
        END IF;
        DELETE FROM payments.accounts WHERE tenant_id = tenant AND id IS NULL; -- a write that matches no row
    END IF;
END $$;

COMMENT ON FUNCTION payments.pin_shard(tenant text) IS 'Is idempotency.pin_shard for the ledger, which can be used without the engine. It comes before a row lock, because Citus waits only for writers when it moves a shard, and the lock would stay behind on the old copy. Citus also opens the functions to every role on a new worker, so this refuses to run there until they have been closed.';

CREATE FUNCTION payments.place_holds(tenant text, holds jsonb) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    h payments.holds;
    holder payments.holds;
    asked payments.holds[];
    movements payments.movement[];
    refusals jsonb;
    created jsonb[];
BEGIN
    holds := payments.check_members(holds, '{tenant_id, id, from_account_id, to_account_id, amount, currency, expires_at, reference, metadata, created_at}');
    FOR place IN 0 .. jsonb_array_length(holds) - 1 LOOP
        h := jsonb_populate_record(NULL::payments.holds, holds -> place);
        h.tenant_id := coalesce(h.tenant_id, tenant);
        h.id := coalesce(h.id, payments.new_id());
        asked := asked || h;
        movements := movements || payments.hold_movement(h, place, 'reserve');
        CONTINUE WHEN h.reference IS NULL;
        PERFORM payments.lock_reference(h.tenant_id, 'hold', h.reference);
        SELECT * INTO holder FROM payments.holds o WHERE o.tenant_id = h.tenant_id AND o.reference = h.reference;
        IF FOUND THEN
            refusals := payments.refuse(refusals, place, jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'hold', 'id', holder.id, 'matches',
                (holder.from_account_id, holder.to_account_id, holder.amount, holder.currency) = (h.from_account_id, h.to_account_id, h.amount, h.currency)));
        END IF;
    END LOOP;
    refusals := payments.move_money(movements, refusals);
    WITH inserted AS (
        INSERT INTO payments.holds (tenant_id, id, from_account_id, to_account_id, amount, currency, expires_at, reference, metadata, created_at)
        SELECT a.tenant_id, a.id, a.from_account_id, a.to_account_id, a.amount, a.currency, a.expires_at, a.reference,
               payments.check_metadata(a.metadata), coalesce(a.created_at, now())
        FROM unnest(asked) WITH ORDINALITY AS a WHERE refusals -> (a.ordinality - 1)::text IS NULL
        RETURNING *
    )
    SELECT array_agg(to_jsonb(inserted)) INTO created FROM inserted;
    PERFORM payments.record_events('{hold.created}', created);
    RETURN refusals;
END $$;

COMMENT ON FUNCTION payments.place_holds(tenant text, holds jsonb) IS 'Reserves the amount of each hold that it can, in order. Their members are named as the columns of payments.holds are.';

CREATE FUNCTION payments.post_adjustment(tenant text, intent_id uuid, kind payments.adjustment_kind, provider_id text, amount bigint) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    a payments.adjustments;
    p payments.payments;
    refund payments.refunds;
    payout payments.payouts;
    dispute payments.adjustments;
BEGIN
    IF kind IS NULL OR provider_id IS NULL OR (kind IN ('dispute', 'dispute_won') AND (amount BETWEEN 1 AND 1000000000000000) IS NOT TRUE) THEN
        RAISE invalid_parameter_value USING MESSAGE = 'an adjustment needs a kind and a provider_id, and a dispute 1 to 10^15 minor units';
    END IF;
    SELECT tenant, kind, provider_id, '{}', '{}' INTO a.tenant_id, a.kind, a.provider_id, a.split_account_ids, a.split_amounts;
    IF kind = 'payout_returned' THEN
        SELECT o.id, o.account_id, o.amount, o.currency INTO STRICT a.payout_id, a.account_id, a.amount, a.currency
        FROM payments.payouts o WHERE o.tenant_id = tenant AND o.id = intent_id AND o.status = 'succeeded' FOR NO KEY UPDATE;
        PERFORM FROM payments.adjustments o WHERE o.tenant_id = tenant AND o.payout_id = a.payout_id;
    ELSE
        SELECT r.payment_id INTO a.payment_id FROM payments.refunds r WHERE r.tenant_id = tenant AND r.id = intent_id AND a.kind = 'refund_failed';
        SELECT * INTO STRICT p FROM payments.payments o
        WHERE o.tenant_id = tenant AND o.id = coalesce(a.payment_id, intent_id) AND o.status = 'succeeded' FOR NO KEY UPDATE;
        SELECT p.id, p.account_id, p.currency INTO a.payment_id, a.account_id, a.currency;
        PERFORM FROM payments.adjustments o WHERE o.tenant_id = tenant AND o.payment_id = p.id AND o.kind = a.kind AND o.provider_id = a.provider_id;
    END IF;
    IF FOUND THEN
        RETURN;
    END IF;

    IF kind IN ('dispute', 'reversal') THEN
        a.amount := -CASE kind WHEN 'dispute' THEN amount ELSE greatest(0, p.amount - p.amount_refunded + p.amount_adjusted) END;
        SELECT * INTO a.split_account_ids, a.split_amounts FROM payments.default_splits(p, -a.amount);
    ELSIF kind = 'dispute_won' THEN
        SELECT * INTO dispute FROM payments.adjustments o WHERE o.tenant_id = tenant AND o.payment_id = p.id AND o.kind = 'dispute' AND o.provider_id = a.provider_id;
        a.amount := least(amount, coalesce(-dispute.amount, 0));
        SELECT coalesce(array_agg(share.account_id ORDER BY share.account_id), '{}'), coalesce(array_agg(share.amount ORDER BY share.account_id), '{}')
        INTO a.split_account_ids, a.split_amounts
        FROM (
            SELECT array_agg(g.account_id) AS ids, array_agg(g.amount) AS weights
            FROM payments.parts(p.account_id, -dispute.amount, dispute.split_account_ids, dispute.split_amounts) AS g
        ) AS gave, payments.apportion(a.amount, gave.ids, gave.weights, payments.share_unit(p)) AS share
        WHERE share.account_id <> p.account_id;
    ELSIF kind = 'refund_failed' THEN
        SELECT r.id, r.amount, r.split_account_ids, r.split_amounts INTO a.refund_id, a.amount, a.split_account_ids, a.split_amounts
        FROM payments.refunds r
        WHERE r.tenant_id = tenant AND r.payment_id = p.id AND r.provider_id = a.provider_id AND r.status = 'succeeded' AND intent_id IN (r.id, p.id);
    END IF;
    IF coalesce(a.amount, 0) = 0 THEN
        RETURN;
    END IF;

    SELECT payments.new_id(), clock_timestamp() INTO a.id, a.created_at;
    a := payments.post_with_shortfall('adjustment', a);
    INSERT INTO payments.adjustments (
        tenant_id, id, kind, payment_id, refund_id, payout_id, account_id, amount, currency,
        split_account_ids, split_amounts, shortfall_account_ids, shortfall_amounts, provider_id, created_at
    ) VALUES (
        a.tenant_id, a.id, a.kind, a.payment_id, a.refund_id, a.payout_id, a.account_id, a.amount, a.currency,
        a.split_account_ids, a.split_amounts, a.shortfall_account_ids, a.shortfall_amounts, a.provider_id, a.created_at
    );

    CASE kind
    WHEN 'payout_returned' THEN
        UPDATE payments.payouts o SET returned_at = a.created_at WHERE o.tenant_id = tenant AND o.id = a.payout_id RETURNING * INTO payout;
        PERFORM payments.record_event('payout.updated', payout);
    WHEN 'refund_failed' THEN
        UPDATE payments.payments o SET amount_refunded = o.amount_refunded - a.amount WHERE o.tenant_id = tenant AND o.id = p.id RETURNING * INTO p;
        UPDATE payments.refunds o SET returned_at = a.created_at WHERE o.tenant_id = tenant AND o.id = a.refund_id RETURNING * INTO refund;
        PERFORM payments.record_event('payment.updated', p), payments.record_event('refund.updated', refund);
    ELSE
        UPDATE payments.payments o
        SET amount_adjusted = o.amount_adjusted + a.amount, returned_at = coalesce(o.returned_at, CASE WHEN a.kind = 'reversal' THEN a.created_at END)
        WHERE o.tenant_id = tenant AND o.id = p.id RETURNING * INTO p;
        PERFORM payments.record_event('payment.updated', p);
    END CASE;
    PERFORM payments.record_event('adjustment.created', a);
END $$;

COMMENT ON FUNCTION payments.post_adjustment(tenant text, intent_id uuid, kind payments.adjustment_kind, provider_id text, amount bigint) IS 'Records an adjustment of a payment, refund or payout that has succeeded. Only a dispute and a won dispute take an amount. For refund_failed, intent_id is the refund or its payment. A won dispute or a failed refund gives back to those who gave, and so does nothing if that dispute or refund is not in the books.';

CREATE FUNCTION payments.post_reversal(tenant text, transfer_id uuid DEFAULT NULL::uuid, transaction_id uuid DEFAULT NULL::uuid, id uuid DEFAULT NULL::uuid, reference text DEFAULT NULL::text, metadata jsonb DEFAULT NULL::jsonb) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    t payments.transactions;
    holder payments.transactions;
    originals uuid[];
    earlier_id uuid;
    refusal jsonb;
BEGIN
    IF num_nonnulls(transfer_id, transaction_id) <> 1 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a reversal needs a transfer_id or a transaction_id, not both';
    END IF;
    SELECT tenant, coalesce(id, payments.new_id()), transfer_id, transaction_id, reference, metadata
    INTO t.tenant_id, t.id, t.reversed_transfer_id, t.reversed_transaction_id, t.reference, t.metadata;
    PERFORM payments.lock_reference(tenant, 'reversal', t.reference);

    -- Locking the transfers makes two reversals of them take turns.
    PERFORM payments.pin_shard(tenant);
    SELECT array_agg(original.id ORDER BY wanted.place) INTO originals
    FROM unnest(coalesce(
            (SELECT o.transfer_ids FROM payments.transactions o WHERE o.tenant_id = tenant AND o.id = t.reversed_transaction_id),
            ARRAY[t.reversed_transfer_id])) WITH ORDINALITY AS wanted (id, place),
        LATERAL (SELECT l.id FROM payments.transfers l WHERE l.tenant_id = tenant AND l.id = wanted.id FOR NO KEY UPDATE) AS original;
    IF originals IS NULL THEN
        RETURN jsonb_build_object('code', 'NOT_FOUND', 'resource', CASE WHEN transfer_id IS NULL THEN 'transaction' ELSE 'transfer' END,
            'id', coalesce(transfer_id, transaction_id));
    END IF;
    holder := payments.find_transaction(tenant, t.reference, is_reversal => true);
    IF holder.id IS NOT NULL THEN
        RETURN jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'transaction', 'id', holder.id, 'matches',
            coalesce(holder.reversed_transfer_id, holder.reversed_transaction_id) = coalesce(transfer_id, transaction_id));
    END IF;
    SELECT earlier.reversal_id INTO earlier_id
    FROM unnest(originals) AS original (id),
        LATERAL (SELECT r.reversal_id FROM payments.reversed_transfers r WHERE r.tenant_id = tenant AND r.transfer_id = original.id LIMIT 1) AS earlier
    LIMIT 1;
    IF FOUND THEN
        RETURN jsonb_build_object('code', 'ALREADY_REVERSED', 'resource', 'transaction', 'id', earlier_id);
    END IF;

    refusal := payments.write_transaction(t, ARRAY(
        SELECT payments.new_movement(tenant, 0, 'post', 'transfer', payments.new_id(), o.to_account_id, o.from_account_id, o.amount, o.currency, t.id)
        FROM payments.read_transfers(tenant, originals) WITH ORDINALITY AS o ORDER BY o.ordinality DESC));
    IF refusal IS NULL THEN
        INSERT INTO payments.reversed_transfers (tenant_id, transfer_id, reversal_id) SELECT tenant, unnest(originals), t.id;
        SELECT * INTO t FROM payments.transactions r WHERE r.tenant_id = tenant AND r.id = t.id;
        PERFORM payments.record_event('reversal.created', t);
    END IF;
    RETURN refusal;
END $$;

COMMENT ON FUNCTION payments.post_reversal(tenant text, transfer_id uuid, transaction_id uuid, id uuid, reference text, metadata jsonb) IS 'Moves a transfer, or all of a transaction, back. The new transaction has the transfers in reverse order.';

CREATE FUNCTION payments.post_transaction(tenant text, transfers jsonb, id uuid DEFAULT NULL::uuid, reference text DEFAULT NULL::text, metadata jsonb DEFAULT NULL::jsonb, created_at timestamp with time zone DEFAULT NULL::timestamp with time zone) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    movements payments.movement[];
    t payments.transactions;
    holder payments.transactions;
    earlier_ids uuid[]; -- the transfers of the request that used the reference
    refusal jsonb;
BEGIN
    SELECT tenant, coalesce(id, payments.new_id()), reference, metadata, created_at INTO t.tenant_id, t.id, t.reference, t.metadata, t.created_at;
    movements := payments.parse_transfers(tenant, transfers, t.id);
    PERFORM payments.lock_reference(tenant, 'transaction', t.reference);
    holder := payments.find_transaction(tenant, t.reference, is_reversal => false);
    IF holder.id IS NOT NULL THEN
        refusal := jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'transaction', 'id', holder.id);
        earlier_ids := holder.transfer_ids;
    ELSE
        refusal := payments.write_transaction(t, movements);
        IF refusal ->> 'code' IS DISTINCT FROM 'DUPLICATE_REFERENCE' THEN
            RETURN refusal;
        END IF;
        -- One transfer's reference is taken. That it matches does not show that the others were ever posted.
        earlier_ids := ARRAY[refusal ->> 'id'];
        SELECT transaction_id INTO holder.id FROM payments.read_transfers(tenant, earlier_ids);
        earlier_ids := coalesce((SELECT h.transfer_ids FROM payments.transactions h WHERE h.tenant_id = tenant AND h.id = holder.id), earlier_ids);
    END IF;
    RETURN refusal || jsonb_build_object('matches',
        ARRAY(SELECT (m.from_account_id, m.to_account_id, m.amount, m.currency) FROM unnest(movements) AS m)::text =
        ARRAY(SELECT (m.from_account_id, m.to_account_id, m.amount, m.currency) FROM payments.read_transfers(tenant, earlier_ids) AS m)::text);
END $$;

COMMENT ON FUNCTION payments.post_transaction(tenant text, transfers jsonb, id uuid, reference text, metadata jsonb, created_at timestamp with time zone) IS 'Posts 1 to 1,000 transfers in order, all or none.';

CREATE FUNCTION payments.post_transfers(tenant text, transfers jsonb) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
    RETURN payments.move_money(payments.parse_transfers(tenant, transfers));
END $$;

COMMENT ON FUNCTION payments.post_transfers(tenant text, transfers jsonb) IS 'Posts each transfer that it can, in order.';

CREATE TABLE payments.adjustments (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    kind payments.adjustment_kind NOT NULL,
    payment_id uuid,
    refund_id uuid,
    payout_id uuid,
    account_id uuid NOT NULL,
    amount bigint NOT NULL,
    currency text NOT NULL COLLATE pg_catalog."C",
    split_account_ids uuid[] NOT NULL,
    split_amounts bigint[] NOT NULL,
    shortfall_account_ids uuid[] NOT NULL,
    shortfall_amounts bigint[] NOT NULL,
    provider_id text NOT NULL COLLATE pg_catalog."C",
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT adjustments_have_a_valid_amount CHECK ((((abs(amount) >= 1) AND (abs(amount) <= '1000000000000000'::bigint)) AND ((amount < 0) = (kind = ANY (ARRAY['dispute'::payments.adjustment_kind, 'reversal'::payments.adjustment_kind]))))),
    CONSTRAINT adjustments_name_what_they_adjust CHECK ((((payout_id IS NOT NULL) = (kind = 'payout_returned'::payments.adjustment_kind)) AND ((payment_id IS NULL) = (kind = 'payout_returned'::payments.adjustment_kind)) AND ((refund_id IS NOT NULL) = (kind = 'refund_failed'::payments.adjustment_kind))))
);

COMMENT ON TABLE payments.adjustments IS 'Money that the provider moved by itself, after a payment, refund or payout had succeeded. Append-only.';

COMMENT ON COLUMN payments.adjustments.payment_id IS 'The payment that it adjusts, or whose refund failed.';

COMMENT ON COLUMN payments.adjustments.account_id IS 'The payment''s or the payout''s account. Its part is what the splits leave.';

COMMENT ON COLUMN payments.adjustments.amount IS 'Negative if the provider took the money, and positive if it gave it back.';

COMMENT ON COLUMN payments.adjustments.split_account_ids IS 'The other accounts that have parts of the amount.';

COMMENT ON COLUMN payments.adjustments.split_amounts IS 'Those parts, in the same order and without a sign.';

COMMENT ON COLUMN payments.adjustments.shortfall_account_ids IS 'The accounts for which the shortfall account gave or got some of their part.';

COMMENT ON COLUMN payments.adjustments.shortfall_amounts IS 'How much, in the same order and without a sign.';

COMMENT ON COLUMN payments.adjustments.provider_id IS 'The provider''s name for the dispute, or for the charge, refund or payout that it undid.';

CREATE FUNCTION payments.post_with_shortfall(source payments.source, INOUT a payments.adjustments) RETURNS payments.adjustments
    LANGUAGE plpgsql
    AS $$
DECLARE
    max_balance CONSTANT numeric := 9223372036854775807;
    clearing uuid := CASE WHEN a.payout_id IS NULL THEN payments.clearing_id(a.currency) ELSE payments.payout_clearing_id(a.currency) END;
    shortfall uuid := payments.shortfall_id(a.currency);
    part record;
    account payments.accounts;
    missing bigint;
    movements payments.movement[];
BEGIN
    SELECT '{}', '{}' INTO a.shortfall_account_ids, a.shortfall_amounts;
    FOR part IN
        SELECT p.account_id, sum(p.amount)::bigint AS amount
        FROM payments.parts(a.account_id, abs(a.amount), a.split_account_ids, a.split_amounts) AS p GROUP BY 1 ORDER BY 1
    LOOP
        SELECT * INTO STRICT account FROM payments.accounts WHERE tenant_id = a.tenant_id AND id = part.account_id FOR NO KEY UPDATE;
        missing := least(part.amount, CASE WHEN a.amount < 0
            THEN greatest(0, part.amount - (max_balance * account.allow_negative::integer + account.balance - account.reserved))
            ELSE greatest(0, part.amount - (max_balance - account.balance - account.incoming), account.owed)
        END);
        IF missing > 0 THEN
            a.shortfall_account_ids := a.shortfall_account_ids || account.id;
            a.shortfall_amounts := a.shortfall_amounts || missing;
        END IF;
        movements := movements || payments.new_movement(a.tenant_id, 0, 'post', source, a.id, account.id, clearing, part.amount - missing, a.currency);
    END LOOP;
    IF a.shortfall_amounts <> '{}' THEN
        PERFORM payments.open_system_account(a.tenant_id, shortfall, 'shortfall', a.currency);
        movements := movements || payments.new_movement(a.tenant_id, 0, 'post', source, a.id, shortfall, clearing,
            (SELECT sum(amount)::bigint FROM unnest(a.shortfall_amounts) AS amount), a.currency);
    END IF;

    IF payments.move_money(ARRAY(
        SELECT CASE WHEN a.amount < 0 THEN m
            ELSE payments.new_movement(m.tenant_id, 0, 'post', m.source, m.id, m.to_account_id, m.from_account_id, m.amount, m.currency) END
        FROM unnest(movements) AS m WHERE m.amount > 0
    )) IS NOT NULL THEN
        RAISE numeric_value_out_of_range USING MESSAGE = 'the clearing account or the shortfall account would overflow';
    END IF;
    IF a.shortfall_amounts <> '{}' THEN
        PERFORM payments.update_debts(a.tenant_id, a.currency, (SELECT balance FROM payments.accounts WHERE tenant_id = a.tenant_id AND id = shortfall),
            a.shortfall_account_ids, ARRAY(SELECT CASE WHEN a.amount < 0 THEN amount ELSE -amount END FROM unnest(a.shortfall_amounts) AS amount));
    END IF;
END $$;

COMMENT ON FUNCTION payments.post_with_shortfall(source payments.source, INOUT a payments.adjustments) IS 'Posts the parts of a, between their accounts and the clearing account. The shortfall account gives what an account cannot, and the account then owes that. A part that comes back first repays what its account still owes. It returns a with what the shortfall account gave or got for each.';

CREATE FUNCTION payments.raise_refusal(refusal jsonb) RETURNS void
    LANGUAGE plpgsql STRICT
    AS $$
BEGIN
    RAISE SQLSTATE 'SK001' USING MESSAGE = 'refused: ' || (refusal ->> 'code'), DETAIL = refusal;
END $$;

COMMENT ON FUNCTION payments.raise_refusal(refusal jsonb) IS 'Turns a refusal into an error, for a caller that sends COMMIT without reading the result. NULL does nothing.';

CREATE TABLE payments.transfers (
    id uuid NOT NULL,
    from_account_id uuid NOT NULL,
    to_account_id uuid NOT NULL,
    amount bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL COLLATE pg_catalog."C",
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    transaction_id uuid,
    CONSTRAINT transfers_have_a_valid_amount CHECK (((amount >= 1) AND (amount <= '1000000000000000'::bigint))),
    CONSTRAINT transfers_join_two_accounts CHECK ((from_account_id <> to_account_id))
)
WITH (autovacuum_vacuum_insert_scale_factor='0.05');

COMMENT ON TABLE payments.transfers IS 'Money moved between two accounts of one tenant. Append-only.';

COMMENT ON COLUMN payments.transfers.transaction_id IS 'The transaction that it is part of, if any.';

CREATE FUNCTION payments.read_transfers(tenant text, ids uuid[]) RETURNS SETOF payments.transfers
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN QUERY
    SELECT t.* FROM unnest(ids) WITH ORDINALITY AS wanted (id, place),
        LATERAL (SELECT * FROM payments.transfers l WHERE l.tenant_id = tenant AND l.id = wanted.id LIMIT 1) AS t
    ORDER BY wanted.place;
END $$;

COMMENT ON FUNCTION payments.read_transfers(tenant text, ids uuid[]) IS 'Returns transfers in the order of their ids in the array.';

CREATE FUNCTION payments.record_event(type text, resource anyelement) RETURNS void
    LANGUAGE sql
    AS $$
    SELECT payments.record_events(ARRAY[type], ARRAY[to_jsonb(resource)])
$$;

COMMENT ON FUNCTION payments.record_event(type text, resource anyelement) IS 'Is record_events for one row.';

CREATE FUNCTION payments.record_events(types text[], resources jsonb[]) RETURNS void
    LANGUAGE plpgsql STRICT
    AS $$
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
    END LOOP;
    PERFORM payments.write_events(events);
END $$;

COMMENT ON FUNCTION payments.record_events(types text[], resources jsonb[]) IS 'Writes an event for each resource, which is to_jsonb of its row after the change. types has the type of each, or one for all.';

CREATE FUNCTION payments.record_provider_refund(tenant text, payment_id uuid, provider_id text, amount bigint) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    p payments.payments;
    a payments.adjustments; -- its money moves as a dispute's does
    r payments.refunds;
BEGIN
    IF (provider_id <> '' AND amount BETWEEN 1 AND 1000000000000000) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a refund needs a provider_id, and 1 to 10^15 minor units';
    END IF;
    SELECT * INTO STRICT p FROM payments.payments o WHERE o.tenant_id = tenant AND o.id = payment_id AND o.status = 'succeeded' FOR NO KEY UPDATE;
    SELECT tenant, payments.new_id(), p.account_id, -amount, p.currency, provider_id INTO a.tenant_id, a.id, a.account_id, a.amount, a.currency, a.provider_id;
    IF EXISTS (SELECT FROM payments.refunds o WHERE o.tenant_id = tenant AND o.payment_id = p.id AND o.provider_id = a.provider_id) THEN
        RETURN;
    END IF;

    SELECT * INTO a.split_account_ids, a.split_amounts FROM payments.default_splits(p, amount);
    a := payments.post_with_shortfall('refund', a);
    INSERT INTO payments.refunds (
        tenant_id, id, payment_id, amount, currency, split_account_ids, split_amounts, shortfall_account_ids, shortfall_amounts,
        made_at_provider, status, succeeded_at, key_hash, key_sequence, provider, provider_reference, provider_id
    ) VALUES (
        tenant, a.id, p.id, -a.amount, p.currency, a.split_account_ids, a.split_amounts, a.shortfall_account_ids, a.shortfall_amounts,
        true, 'succeeded', clock_timestamp(), uuid_send(a.id), 0, p.provider, a.provider_id, a.provider_id
    ) RETURNING * INTO r;
    UPDATE payments.payments o
    SET amount_refunded = o.amount_refunded + r.amount, amount_refunded_at_provider = o.amount_refunded_at_provider + r.amount
    WHERE o.tenant_id = tenant AND o.id = p.id RETURNING * INTO p;
    PERFORM payments.record_events('{payment.updated,refund.created,refund.succeeded}', ARRAY[to_jsonb(p), to_jsonb(r), to_jsonb(r)]);
END $$;

COMMENT ON FUNCTION payments.record_provider_refund(tenant text, payment_id uuid, provider_id text, amount bigint) IS 'Records a refund that was made in the provider''s dashboard, of a payment that has succeeded.';

CREATE FUNCTION payments.refundable(p payments.payments) RETURNS TABLE(account_id uuid, amount bigint)
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN QUERY
    SELECT change.account_id, sum(change.amount)::bigint
    FROM (
        SELECT * FROM payments.parts(p.account_id, p.amount, p.split_account_ids, p.split_amounts)
        UNION ALL
        SELECT part.account_id, -part.amount
        FROM payments.refunds r, payments.parts(p.account_id, r.amount, r.split_account_ids, r.split_amounts) AS part
        WHERE r.tenant_id = p.tenant_id AND r.payment_id = p.id AND r.status <> 'failed'
        UNION ALL
        SELECT part.account_id, CASE WHEN a.amount < 0 THEN -part.amount ELSE part.amount END
        FROM payments.adjustments a, payments.parts(p.account_id, abs(a.amount), a.split_account_ids, a.split_amounts) AS part
        WHERE a.tenant_id = p.tenant_id AND a.payment_id = p.id
    ) AS change
    GROUP BY change.account_id;
END $$;

COMMENT ON FUNCTION payments.refundable(p payments.payments) IS 'Returns what each account still has of a payment, after its adjustments and the refunds that have not failed. That is below zero if the provider has taken back more than was left.';

CREATE FUNCTION payments.refuse(refusals jsonb, place bigint, refusal jsonb) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
    SELECT coalesce(refusals, '{}') || jsonb_build_object(place, refusal)
$$;

COMMENT ON FUNCTION payments.refuse(refusals jsonb, place bigint, refusal jsonb) IS 'Adds the refusal of the request at a place to those of a list.';

CREATE FUNCTION payments.refuse_duplicate_intent(resource text, holder_id uuid, returned_at timestamp with time zone, matches boolean) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
    SELECT jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', resource, 'id', holder_id)
        || CASE WHEN returned_at IS NULL THEN jsonb_build_object('matches', matches) ELSE '{"matches": false, "returned": true}' END
$$;

COMMENT ON FUNCTION payments.refuse_duplicate_intent(resource text, holder_id uuid, returned_at timestamp with time zone, matches boolean) IS 'Returns the refusal of a reference that a payment, a refund or a payout has. One whose money came back matches nothing, since what the request asks for has not been done.';

CREATE FUNCTION payments.secure_functions() RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    f regprocedure;
BEGIN
    REVOKE EXECUTE ON ALL FUNCTIONS IN SCHEMA payments FROM PUBLIC;
    FOR f IN
        SELECT oid FROM pg_proc
        WHERE pronamespace = 'payments'::regnamespace AND 'plan_cache_mode=force_generic_plan' = ANY (proconfig) AND to_regclass('pg_dist_partition') IS NOT NULL
    LOOP
        EXECUTE format('ALTER FUNCTION %s RESET plan_cache_mode SET citus.allow_nested_distributed_execution = on', f);
    END LOOP;
END $$;

COMMENT ON FUNCTION payments.secure_functions() IS 'Takes from PUBLIC the right to execute, which PostgreSQL gives it on each new function. On Citus it also prepares the functions to run on a tenant''s worker, which cannot route a generic plan. Every migration of functions ends by calling it.';

CREATE FUNCTION payments.set_order_status(tenant text, order_id uuid, new_status payments.order_status) RETURNS void
    LANGUAGE plpgsql STRICT
    AS $$
DECLARE
    o payments.orders;
BEGIN
    UPDATE payments.orders SET status = new_status WHERE tenant_id = tenant AND id = order_id RETURNING * INTO STRICT o;
    PERFORM payments.record_event('order.' || o.status, o);
END $$;

COMMENT ON FUNCTION payments.set_order_status(tenant text, order_id uuid, new_status payments.order_status) IS 'Changes the status of an order, if one is named, and writes its event.';

CREATE FUNCTION payments.settle_intents(tenant text, settlements jsonb) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    s payments.settlement;
    is_final boolean;
    succeeded boolean;
    p payments.payments;
    r payments.refunds;
    o payments.payouts;
    actions text[];
    old_status payments.status;
    has_changed boolean; -- in a way that the API shows
    resource jsonb;
    movements payments.movement[];
    types text[];
    resources jsonb[];
BEGIN
    settlements := payments.check_members(settlements, '{tenant_id, source, id, status, reason, message, provider_id, next_action, check_at, deadline, succeeded_at}');
    FOR place IN 0 .. jsonb_array_length(settlements) - 1 LOOP
        s := jsonb_populate_record(NULL::payments.settlement, settlements -> place);
        s.tenant_id := coalesce(s.tenant_id, tenant);
        is_final := s.status IN ('succeeded', 'failed');
        succeeded := s.status = 'succeeded';
        s.succeeded_at := CASE WHEN succeeded THEN coalesce(s.succeeded_at, clock_timestamp()) END;
        IF NOT isfinite(s.succeeded_at) THEN
            RAISE invalid_parameter_value USING MESSAGE = 'succeeded_at must be a finite time';
        END IF;
        CASE s.source
        WHEN 'payment' THEN
            r := NULL;
            s.next_action := payments.check_metadata(s.next_action);
            SELECT status, (reason, message, provider_id, next_action) <> (s.reason, s.message, s.provider_id, s.next_action) OR (status = 'pending' AND deadline <> s.deadline)
            INTO STRICT old_status, has_changed FROM payments.payments WHERE tenant_id = s.tenant_id AND id = s.id FOR NO KEY UPDATE;
            PERFORM payments.check_not_final(s.id, old_status);
            UPDATE payments.payments
            SET status = s.status, reason = s.reason, message = s.message, provider_id = s.provider_id, check_at = s.check_at,
                deadline = s.deadline, succeeded_at = s.succeeded_at, next_action = s.next_action,
                -- A token is a secret, and is erased. The name of this wallet is none, and limits the payment's refunds.
                payment_method = CASE WHEN is_final AND payment_method <> 'shopeepay' THEN '' ELSE payment_method END
            WHERE tenant_id = s.tenant_id AND id = s.id RETURNING * INTO p;
            resource := to_jsonb(p);
            IF is_final AND p.order_id IS NOT NULL THEN
                PERFORM payments.set_order_status(p.tenant_id, p.order_id, CASE WHEN succeeded THEN 'paid'::payments.order_status ELSE 'open' END);
            END IF;
        WHEN 'refund' THEN
            SELECT * INTO STRICT r FROM payments.refunds WHERE tenant_id = s.tenant_id AND id = s.id;
            SELECT * INTO p FROM payments.payments WHERE tenant_id = s.tenant_id AND id = r.payment_id FOR NO KEY UPDATE;
            SELECT status, (reason, message, provider_id) <> (s.reason, s.message, s.provider_id)
            INTO old_status, has_changed FROM payments.refunds WHERE tenant_id = s.tenant_id AND id = s.id; -- its payment's lock guards it
            PERFORM payments.check_not_final(s.id, old_status);
            UPDATE payments.refunds
            SET status = s.status, reason = s.reason, message = s.message, provider_id = s.provider_id, check_at = s.check_at,
                deadline = s.deadline, succeeded_at = s.succeeded_at
            WHERE tenant_id = s.tenant_id AND id = s.id RETURNING * INTO r;
            resource := to_jsonb(r);
            IF is_final THEN
                UPDATE payments.payments
                SET amount_refunding = amount_refunding - r.amount, amount_refunded = amount_refunded + CASE WHEN succeeded THEN r.amount ELSE 0 END
                WHERE tenant_id = s.tenant_id AND id = p.id RETURNING * INTO p;
            END IF;
            IF succeeded THEN
                types := types || text 'payment.updated';
                resources := resources || to_jsonb(p);
            END IF;
        WHEN 'payout' THEN
            SELECT status, (reason, message, provider_id) <> (s.reason, s.message, s.provider_id)
            INTO STRICT old_status, has_changed FROM payments.payouts WHERE tenant_id = s.tenant_id AND id = s.id FOR NO KEY UPDATE;
            PERFORM payments.check_not_final(s.id, old_status);
            UPDATE payments.payouts
            SET status = s.status, reason = s.reason, message = s.message, provider_id = s.provider_id, check_at = s.check_at,
                deadline = s.deadline, succeeded_at = s.succeeded_at, account_number = CASE WHEN is_final THEN '' ELSE account_number END
            WHERE tenant_id = s.tenant_id AND id = s.id RETURNING * INTO o;
            resource := to_jsonb(o);
        END CASE;

        IF is_final THEN
            actions := CASE WHEN succeeded THEN '{release,post}' ELSE '{release}' END;
            movements := movements || CASE s.source
                WHEN 'payout' THEN payments.payout_movements(o, place, VARIADIC actions)
                ELSE payments.intent_movements(p, r, place, VARIADIC actions)
            END;
        END IF;
        IF s.status <> old_status OR has_changed THEN
            types := types || concat(s.source, '.', CASE WHEN s.status = old_status THEN 'updated' ELSE s.status::text END);
            resources := resources || resource;
        END IF;
    END LOOP;
    IF payments.move_money(movements) IS NOT NULL THEN
        RAISE data_corrupted USING MESSAGE = 'the money of an intent was not reserved';
    END IF;
    PERFORM payments.record_events(types, resources);
END $$;

COMMENT ON FUNCTION payments.settle_intents(tenant text, settlements jsonb) IS 'Changes the states of intents that are not final. Each request has the members of settlement. A final status posts or releases the intent''s money, and ends its claim on its order or its payment. That was all reserved, so it is never refused.';

CREATE FUNCTION payments.share_unit(p payments.payments) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE WHEN bool_and(part % unit = 0) THEN min(unit) ELSE 1 END
    FROM unnest(p.amount || p.split_amounts) AS part, payments.smallest_payable(p.currency) AS unit
$$;

COMMENT ON FUNCTION payments.share_unit(p payments.payments) IS 'Returns the unit in which to divide what comes back out of a payment: a whole rupiah if its parts are whole rupiah.';

CREATE FUNCTION payments.shortfall_id(currency text) RETURNS uuid
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT (repeat('f', 26) || encode(lower(currency COLLATE "C")::bytea, 'hex'))::uuid
$$;

COMMENT ON FUNCTION payments.shortfall_id(currency text) IS 'The id of a tenant''s shortfall account. It is among the last ids, as the clearing account''s is.';

CREATE FUNCTION payments.smallest_payable(currency text) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE currency WHEN 'IDR' THEN 100 ELSE 1 END
$$;

COMMENT ON FUNCTION payments.smallest_payable(currency text) IS 'Returns the fewest minor units that can be paid out. ISO 4217 gives the rupiah two digits, but banks take only whole rupiah.';

CREATE FUNCTION payments.sum_items(items jsonb, OUT total numeric) RETURNS numeric
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    items := payments.check_members(items, '{sku, quantity, unit_price}');
    total := CASE WHEN items <> '[]' THEN 0 END;
    FOR i IN 0 .. jsonb_array_length(items) - 1 LOOP
        total := total + (items -> i ->> 'quantity')::bigint::numeric * (items -> i ->> 'unit_price')::bigint;
    END LOOP;
END $$;

COMMENT ON FUNCTION payments.sum_items(items jsonb, OUT total numeric) IS 'Returns what a JSON array of items costs. The members of each are sku, quantity and unit_price. With no items, or a member missing, it returns NULL, which no order accepts as its total.';

CREATE FUNCTION payments.sweep_events(tenant text, first_id uuid, last_id uuid) RETURNS void
    LANGUAGE plpgsql STRICT SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

COMMENT ON FUNCTION payments.sweep_events(tenant text, first_id uuid, last_id uuid) IS 'Deletes a range of a tenant''s events, but not those that an enabled endpoint awaits, and starts its feed after them. One that was never numbered uses up a position, so that every cursor shows that it has missed something.';

CREATE FUNCTION payments.update_debts(tenant text, debt_currency text, shortfall_balance bigint, account_ids uuid[], changes bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    -- The accounts owed what the shortfall account lacked before, and must come to owe what it lacks now.
    balance_before numeric := shortfall_balance + (SELECT sum(change) FROM unnest(changes) AS change);
    excess numeric := greatest(0, -balance_before) - greatest(0, -shortfall_balance);
    was_owed bigint;
    debtors uuid[];
    debts bigint[];
    share record;
BEGIN
    FOR i IN 1 .. cardinality(account_ids) LOOP
        SELECT owed INTO STRICT was_owed FROM payments.accounts WHERE tenant_id = tenant AND id = account_ids[i] FOR NO KEY UPDATE;
        UPDATE payments.accounts SET owed = greatest(0, was_owed + changes[i]) WHERE tenant_id = tenant AND id = account_ids[i];
        excess := excess + greatest(-was_owed, changes[i]);
    END LOOP;
    IF excess <= 0 THEN
        RETURN;
    END IF;
    SELECT array_agg(id), array_agg(owed) INTO debtors, debts FROM payments.accounts WHERE tenant_id = tenant AND currency = debt_currency AND owed > 0;
    FOR share IN SELECT * FROM payments.apportion(excess::bigint, debtors, debts, payments.smallest_payable(debt_currency)) ORDER BY account_id LOOP
        UPDATE payments.accounts SET owed = greatest(0, owed - share.amount) WHERE tenant_id = tenant AND id = share.account_id;
    END LOOP;
END $$;

COMMENT ON FUNCTION payments.update_debts(tenant text, debt_currency text, shortfall_balance bigint, account_ids uuid[], changes bigint[]) IS 'Is the only writer of accounts.owed. The caller has locked the shortfall account, and has posted one entry that left it with a balance. Each change is what that entry paid for an account, or is negative for what it got from one. What it got beyond an account''s debt lowers the others'' in proportion, and what it had to spare makes a new debt smaller.';

CREATE FUNCTION payments.update_webhook_endpoint(tenant text, endpoint uuid, new_url text, new_event_types text[], new_metadata jsonb, new_disabled_reason text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

COMMENT ON FUNCTION payments.update_webhook_endpoint(tenant text, endpoint uuid, new_url text, new_event_types text[], new_metadata jsonb, new_disabled_reason text) IS 'Changes what is not NULL. An endpoint that is enabled or gets a new URL starts again with no record of failure, and the deliveries that were backing off are due at once.';

CREATE TABLE payments.events (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    type text NOT NULL,
    resource_id uuid NOT NULL,
    parent_id uuid,
    status text NOT NULL,
    amount bigint NOT NULL,
    currency text NOT NULL,
    reference text COLLATE pg_catalog."C",
    created_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    "position" bigint,
    data jsonb
)
WITH (autovacuum_vacuum_scale_factor='0.02', vacuum_truncate='false');

COMMENT ON TABLE payments.events IS 'A change to a resource, written by the transaction that made it.';

COMMENT ON COLUMN payments.events.type IS 'The kind of resource and what happened to it, such as payment.succeeded.';

COMMENT ON COLUMN payments.events.parent_id IS 'A payment''s order, or a refund''s payment.';

COMMENT ON COLUMN payments.events.status IS 'The resource''s, after the change. So are amount, currency and reference.';

COMMENT ON COLUMN payments.events."position" IS 'Its place in its tenant''s feed. It is NULL until a reader of the feed needs it, which is after it has committed.';

COMMENT ON COLUMN payments.events.data IS 'The resource''s row after the change, without its private columns. It is NULL for a transfer, which never changes, and for an event from before this column.';

CREATE FUNCTION payments.write_events(events payments.events[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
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

COMMENT ON FUNCTION payments.write_events(events payments.events[]) IS 'Gives events their ids and times, and writes them, with a delivery for each endpoint that takes one. The caller has each resource locked.';

CREATE FUNCTION payments.write_items(o payments.orders, items jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO payments.order_items (tenant_id, order_id, number, sku, quantity, unit_price)
    SELECT o.tenant_id, o.id, o.item_count - jsonb_array_length(items) + item.ordinality, item.sku, item.quantity, item.unit_price
    FROM jsonb_populate_recordset(NULL::payments.order_items, items) WITH ORDINALITY AS item;
END $$;

COMMENT ON FUNCTION payments.write_items(o payments.orders, items jsonb) IS 'Writes the last items of the order o, whose row counts them already.';

CREATE FUNCTION payments.write_transaction(t payments.transactions, movements payments.movement[]) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE
    refusal jsonb;
BEGIN
    t.transfer_ids := ARRAY(SELECT m.id FROM unnest(movements) AS m);
    IF cardinality(t.transfer_ids) NOT BETWEEN 1 AND 1000 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a transaction needs 1 to 1000 transfers';
    END IF;
    refusal := payments.move_money(movements) -> '0';
    IF refusal IS NULL THEN
        PERFORM payments.insert_transactions(t);
    END IF;
    RETURN refusal;
END $$;

COMMENT ON FUNCTION payments.write_transaction(t payments.transactions, movements payments.movement[]) IS 'Posts the movements of request 0, all or none, as the transaction t.';

CREATE VIEW idempotency.compatibility AS
 SELECT (2)::bigint AS oldest_version;

COMMENT ON VIEW idempotency.compatibility IS 'Which earlier releases can run on this version of the track.';

COMMENT ON COLUMN idempotency.compatibility.oldest_version IS 'The oldest version of the track that a program may have been built for.';

CREATE TABLE payments.api_keys (
    hash bytea NOT NULL,
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    revoked_at timestamp with time zone,
    CONSTRAINT api_keys_are_hashed CHECK ((length(hash) = 32))
);

COMMENT ON TABLE payments.api_keys IS 'A bearer credential. It is read before the tenant is known, so it is never sharded.';

COMMENT ON COLUMN payments.api_keys.hash IS 'SHA-256 of the key, which is random and too long to guess.';

COMMENT ON COLUMN payments.api_keys.revoked_at IS 'When it stops working: in the future during the grace period of a rotation.';

CREATE TABLE payments.attempts (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    intent_id uuid NOT NULL,
    number integer NOT NULL,
    send_by timestamp with time zone NOT NULL,
    outcome payments.outcome DEFAULT 'unknown'::payments.outcome NOT NULL,
    message text DEFAULT ''::text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    provider_account text DEFAULT ''::text NOT NULL,
    rate_limited boolean DEFAULT false NOT NULL
)
WITH (fillfactor='90');

COMMENT ON TABLE payments.attempts IS 'One attempt to send a payment or refund. The row commits before the call.';

COMMENT ON COLUMN payments.attempts.intent_id IS 'The payment or refund.';

COMMENT ON COLUMN payments.attempts.number IS 'The fence of the lease under which it was made.';

COMMENT ON COLUMN payments.attempts.send_by IS 'Nothing is sent for this attempt after this time.';

COMMENT ON COLUMN payments.attempts.outcome IS 'Unknown until the attempt reports. It stays unknown if its server died.';

COMMENT ON COLUMN payments.attempts.provider_account IS 'The mode and a hash of the API key in use. The first attempt''s is the intent''s. Empty if it was not recorded.';

COMMENT ON COLUMN payments.attempts.rate_limited IS 'Whether a rate limit kept it from doing anything. Such an attempt does not count towards giving up.';

CREATE VIEW payments.compatibility AS
 SELECT (40)::bigint AS oldest_version;

COMMENT ON VIEW payments.compatibility IS 'Which earlier releases can run on this version of the track.';

COMMENT ON COLUMN payments.compatibility.oldest_version IS 'The oldest version of the track that a program may have been built for.';

CREATE TABLE payments.currencies (
    code text NOT NULL COLLATE pg_catalog."C",
    digits smallint NOT NULL
);

COMMENT ON TABLE payments.currencies IS 'What the stored minor units mean. Sekali refuses to run unless this matches its own table.';

COMMENT ON COLUMN payments.currencies.digits IS 'The number of fraction digits. With 2, an amount of 1999 is 19.99.';

CREATE TABLE payments.deliveries (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    event_id uuid NOT NULL,
    endpoint_id uuid NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    deliver_at timestamp with time zone,
    delivered_at timestamp with time zone,
    attempts integer DEFAULT 0 NOT NULL,
    last_error text DEFAULT ''::text NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.02', vacuum_truncate='false');

COMMENT ON TABLE payments.deliveries IS 'One event for one webhook endpoint. It is written with its event, and swept with it.';

COMMENT ON COLUMN payments.deliveries.endpoint_id IS 'It has no foreign key, which would make all of a tenant''s writers lock one row.';

COMMENT ON COLUMN payments.deliveries.created_at IS 'When it began to wait.';

COMMENT ON COLUMN payments.deliveries.deliver_at IS 'When to send it next. NULL once it is delivered, or its endpoint is deleted.';

CREATE TABLE payments.discrepancies (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    provider_reference text NOT NULL COLLATE pg_catalog."C",
    provider_id text NOT NULL COLLATE pg_catalog."C",
    problem text NOT NULL COLLATE pg_catalog."C",
    provider text NOT NULL,
    source payments.source NOT NULL,
    intent_id uuid,
    amount bigint NOT NULL,
    currency text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    closed_at timestamp with time zone,
    closed_because text DEFAULT ''::text NOT NULL,
    digest text DEFAULT ''::text NOT NULL,
    closed_by text DEFAULT ''::text NOT NULL,
    CONSTRAINT discrepancies_close_with_a_reason CHECK (((closed_at IS NULL) = (closed_because = ''::text)))
);

COMMENT ON TABLE payments.discrepancies IS 'Money that the provider moved and the books do not show, or the reverse, kept for a person to review.';

COMMENT ON COLUMN payments.discrepancies.tenant_id IS 'Empty when no payment or refund in the books has the reference.';

COMMENT ON COLUMN payments.discrepancies.problem IS 'unknown_reference, succeeded_after_failure, failed_after_success, duplicate, amount_mismatch or unposted_reversal.';

COMMENT ON COLUMN payments.discrepancies.amount IS 'The amount that the provider reports.';

COMMENT ON COLUMN payments.discrepancies.digest IS 'The digest in the provider''s record, if it has one.';

COMMENT ON COLUMN payments.discrepancies.closed_by IS 'The name that the operator gave. Empty if Sekali closed it, or if that was before this column.';

CREATE TABLE payments.entries (
    account_id uuid NOT NULL,
    number bigint NOT NULL,
    amount bigint NOT NULL,
    balance bigint NOT NULL,
    created_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    source_id uuid NOT NULL,
    source payments.source NOT NULL,
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    CONSTRAINT entries_move_money CHECK ((amount <> 0))
)
WITH (autovacuum_vacuum_insert_scale_factor='0.05');

COMMENT ON TABLE payments.entries IS 'One line of a statement. Entries come in pairs that sum to zero: one pair for a transfer, and one for each part of a payment or refund. Append-only.';

COMMENT ON COLUMN payments.entries.number IS 'Its place in the account''s statement, from 1 with no gaps.';

COMMENT ON COLUMN payments.entries.amount IS 'Positive into the account, negative out of it.';

COMMENT ON COLUMN payments.entries.balance IS 'The account''s balance after it.';

COMMENT ON COLUMN payments.entries.created_at IS 'When it was posted. It is never earlier than the account''s previous entry.';

COMMENT ON COLUMN payments.entries.source_id IS 'The id of the transfer, payment or refund.';

CREATE TABLE payments.feeds (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    last_position bigint NOT NULL,
    swept_position bigint DEFAULT 0 NOT NULL,
    CONSTRAINT feeds_sweep_only_what_they_had CHECK (((swept_position >= 0) AND (swept_position <= last_position)))
)
WITH (fillfactor='70');

COMMENT ON TABLE payments.feeds IS 'Where a tenant''s feed starts and ends. A tenant has no row until one of its events is numbered or swept.';

COMMENT ON COLUMN payments.feeds.last_position IS 'The last position that has been given out.';

COMMENT ON COLUMN payments.feeds.swept_position IS 'The highest position that has been swept. The feed starts after it.';

CREATE VIEW payments.intents WITH (security_invoker='true') AS
 SELECT 'payment'::payments.source AS source,
    payments.tenant_id,
    payments.id,
    payments.amount,
    payments.currency,
    payments.status,
    payments.reason,
    payments.key_hash,
    payments.provider,
    payments.provider_reference,
    payments.provider_id,
    payments.check_at,
    payments.created_at,
    payments.key_sequence,
    payments.digest
   FROM payments.payments
UNION ALL
 SELECT 'refund'::payments.source AS source,
    refunds.tenant_id,
    refunds.id,
    refunds.amount,
    refunds.currency,
    refunds.status,
    refunds.reason,
    refunds.key_hash,
    refunds.provider,
    refunds.provider_reference,
    refunds.provider_id,
    refunds.check_at,
    refunds.created_at,
    refunds.key_sequence,
    refunds.digest
   FROM payments.refunds
UNION ALL
 SELECT 'payout'::payments.source AS source,
    payouts.tenant_id,
    payouts.id,
    payouts.amount,
    payouts.currency,
    payouts.status,
    payouts.reason,
    payouts.key_hash,
    payouts.provider,
    payouts.provider_reference,
    payouts.provider_id,
    payouts.check_at,
    payouts.created_at,
    payouts.key_sequence,
    payouts.digest
   FROM payments.payouts;

COMMENT ON VIEW payments.intents IS 'Payments, refunds and payouts together, for the reads that treat them alike.';

CREATE TABLE payments.notifications (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    provider_reference text NOT NULL COLLATE pg_catalog."C",
    event_id text NOT NULL COLLATE pg_catalog."C",
    outcome payments.outcome NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);

COMMENT ON TABLE payments.notifications IS 'A verified webhook of the provider''s about a payment or refund, recorded with its effect. Append-only.';

CREATE TABLE payments.order_additions (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    order_id uuid NOT NULL,
    first_number integer NOT NULL,
    item_count integer NOT NULL,
    reference text COLLATE pg_catalog."C"
);

COMMENT ON TABLE payments.order_additions IS 'The items that one request added to an existing order. Append-only.';

COMMENT ON COLUMN payments.order_additions.first_number IS 'The number of its first item.';

COMMENT ON COLUMN payments.order_additions.reference IS 'The client''s own name for it, which outlives any idempotency key.';

CREATE TABLE payments.order_items (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    order_id uuid NOT NULL,
    number integer NOT NULL,
    sku text NOT NULL,
    quantity bigint NOT NULL,
    unit_price bigint NOT NULL,
    CONSTRAINT order_items_have_a_quantity CHECK ((quantity > 0))
);

COMMENT ON TABLE payments.order_items IS 'One line of an order. Append-only.';

COMMENT ON COLUMN payments.order_items.number IS 'Its place in the order, from 1.';

COMMENT ON COLUMN payments.order_items.unit_price IS 'Zero for a gift, and below zero for a discount.';

CREATE TABLE payments.reconciliations (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    provider text NOT NULL COLLATE pg_catalog."C",
    read_until timestamp with time zone NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    next_page text DEFAULT ''::text NOT NULL,
    fence bigint DEFAULT 0 NOT NULL,
    lease_until timestamp with time zone DEFAULT now() NOT NULL,
    has_skipped boolean DEFAULT false NOT NULL
);

COMMENT ON TABLE payments.reconciliations IS 'How far a provider''s books have been compared with these. A restore takes it back with them.';

COMMENT ON COLUMN payments.reconciliations.tenant_id IS 'Empty, since a provider''s books have every tenant''s money.';

COMMENT ON COLUMN payments.reconciliations.read_until IS 'All that happened before this has been read. The next round starts here.';

COMMENT ON COLUMN payments.reconciliations.started_at IS 'When the latest round started.';

COMMENT ON COLUMN payments.reconciliations.next_page IS 'Where that round goes on. Empty once it has finished.';

COMMENT ON COLUMN payments.reconciliations.fence IS 'Counts the leases. Only the latest may change the row.';

COMMENT ON COLUMN payments.reconciliations.lease_until IS 'No other instance reads the provider''s books before this time.';

COMMENT ON COLUMN payments.reconciliations.has_skipped IS 'Whether the unfinished round has skipped a record, and so must not advance read_until.';

CREATE TABLE payments.reversed_transfers (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    transfer_id uuid NOT NULL,
    reversal_id uuid NOT NULL
);

COMMENT ON TABLE payments.reversed_transfers IS 'The transfers that have been moved back, each once. Append-only.';

COMMENT ON COLUMN payments.reversed_transfers.reversal_id IS 'The transaction that moved it back.';

CREATE TABLE payments.reviews (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    intent_id uuid NOT NULL,
    id uuid NOT NULL,
    action text NOT NULL,
    status payments.status NOT NULL,
    reason text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    reviewer text DEFAULT ''::text NOT NULL,
    CONSTRAINT reviews_give_a_reason CHECK ((reason <> ''::text))
);

COMMENT ON TABLE payments.reviews IS 'What an operator did to a payment or refund, and why. Append-only.';

COMMENT ON COLUMN payments.reviews.action IS 'recheck or resolve.';

COMMENT ON COLUMN payments.reviews.status IS 'The status that it was left in.';

COMMENT ON COLUMN payments.reviews.reviewer IS 'The name that the operator gave. Empty for a review from before this column.';

CREATE TABLE payments.tenants (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    salt bytea NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    webhook_secret text DEFAULT ''::text NOT NULL,
    CONSTRAINT tenants_have_a_name CHECK ((tenant_id <> ''::text)),
    CONSTRAINT tenants_have_a_salt CHECK ((length(salt) = 32))
);

COMMENT ON TABLE payments.tenants IS 'An application that calls the API. Tenants share no rows.';

COMMENT ON COLUMN payments.tenants.tenant_id IS 'The name that the operator gave it.';

COMMENT ON COLUMN payments.tenants.salt IS 'Random bytes from which its references at the provider are derived. Never change them.';

COMMENT ON COLUMN payments.tenants.webhook_secret IS 'The secret that `sekali webhook set` gives its endpoint. It outlasts `sekali webhook remove`.';

CREATE TABLE payments.unmatched_records (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    provider_reference text NOT NULL COLLATE pg_catalog."C",
    provider_id text NOT NULL COLLATE pg_catalog."C",
    provider text NOT NULL,
    digest text NOT NULL
);

COMMENT ON TABLE payments.unmatched_records IS 'A record in a provider''s list whose id no intent had. It answers look-ups by reference, which that provider cannot. Append-only.';

COMMENT ON COLUMN payments.unmatched_records.tenant_id IS 'Empty, since the record may be one that the books have lost.';

CREATE TABLE payments.webhook_endpoints (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    url text NOT NULL,
    operator_url text,
    event_types text[] NOT NULL,
    secret text NOT NULL,
    previous_secret text DEFAULT ''::text NOT NULL,
    rotated_at timestamp with time zone,
    disabled_reason text DEFAULT ''::text NOT NULL,
    paused_until timestamp with time zone,
    failing_since timestamp with time zone,
    last_error text DEFAULT ''::text NOT NULL,
    reference text COLLATE pg_catalog."C",
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT webhook_endpoints_are_disabled_for_a_reason CHECK ((disabled_reason = ANY (ARRAY[''::text, 'requested'::text, 'gone'::text, 'failing'::text]))),
    CONSTRAINT webhook_endpoints_are_signed CHECK ((secret <> ''::text))
);

COMMENT ON TABLE payments.webhook_endpoints IS 'A URL to which a tenant''s events are posted.';

COMMENT ON COLUMN payments.webhook_endpoints.operator_url IS 'The URL that `sekali webhook set` gave it, if that made it. While url equals this, it may reach private addresses.';

COMMENT ON COLUMN payments.webhook_endpoints.event_types IS 'The events that it gets. Each is a type, all the types of a resource such as payment.*, or *.';

COMMENT ON COLUMN payments.webhook_endpoints.secret IS 'What deliveries are signed with. Signing needs it as it is, so it is not hashed.';

COMMENT ON COLUMN payments.webhook_endpoints.previous_secret IS 'The secret before, which also signs for a day after rotated_at.';

COMMENT ON COLUMN payments.webhook_endpoints.disabled_reason IS 'Empty while it is enabled. A disabled endpoint''s deliveries wait until their events are swept.';

COMMENT ON COLUMN payments.webhook_endpoints.paused_until IS 'Nothing is sent before this time, which its Retry-After asked for.';

COMMENT ON COLUMN payments.webhook_endpoints.failing_since IS 'When the first delivery failed after the last one that succeeded.';

CREATE TABLE public.idempotency_migrations (
    version bigint NOT NULL,
    dirty boolean NOT NULL
);

COMMENT ON TABLE public.idempotency_migrations IS 'The version of the idempotency track, kept by golang-migrate.';

CREATE TABLE public.payments_migrations (
    version bigint NOT NULL,
    dirty boolean NOT NULL
);

COMMENT ON TABLE public.payments_migrations IS 'The version of the payments track, kept by golang-migrate.';

ALTER TABLE ONLY idempotency.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (tenant_id, key, endpoint);

ALTER TABLE ONLY payments.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.accounts
    ADD CONSTRAINT accounts_with_currency UNIQUE (tenant_id, id, currency);

ALTER TABLE ONLY payments.adjustments
    ADD CONSTRAINT adjustments_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (hash);

ALTER TABLE ONLY payments.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (tenant_id, intent_id, number);

ALTER TABLE ONLY payments.currencies
    ADD CONSTRAINT currencies_pkey PRIMARY KEY (code);

ALTER TABLE ONLY payments.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (tenant_id, event_id, endpoint_id);

ALTER TABLE ONLY payments.discrepancies
    ADD CONSTRAINT discrepancies_pkey PRIMARY KEY (tenant_id, provider_reference, provider_id, problem);

ALTER TABLE ONLY payments.entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (tenant_id, account_id, number);

ALTER TABLE ONLY payments.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.feeds
    ADD CONSTRAINT feeds_pkey PRIMARY KEY (tenant_id);

ALTER TABLE ONLY payments.holds
    ADD CONSTRAINT holds_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.notifications
    ADD CONSTRAINT notifications_pkey PRIMARY KEY (tenant_id, provider_reference, event_id);

ALTER TABLE ONLY payments.order_additions
    ADD CONSTRAINT order_additions_pkey PRIMARY KEY (tenant_id, order_id, first_number);

ALTER TABLE ONLY payments.order_items
    ADD CONSTRAINT order_items_pkey PRIMARY KEY (tenant_id, order_id, number);

ALTER TABLE ONLY payments.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.orders
    ADD CONSTRAINT orders_with_total UNIQUE (tenant_id, id, total, currency);

ALTER TABLE ONLY payments.payments
    ADD CONSTRAINT payments_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE payments.payments
    ADD CONSTRAINT payments_refund_at_most_their_amount CHECK (((amount_refunded >= 0) AND (amount_refunding >= 0) AND ((amount_refunded + amount_refunding) <= (amount + amount_refunded_at_provider)))) NOT VALID;

ALTER TABLE ONLY payments.payments
    ADD CONSTRAINT payments_with_currency UNIQUE (tenant_id, id, currency);

ALTER TABLE ONLY payments.payouts
    ADD CONSTRAINT payouts_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.reconciliations
    ADD CONSTRAINT reconciliations_pkey PRIMARY KEY (tenant_id, provider);

ALTER TABLE ONLY payments.refunds
    ADD CONSTRAINT refunds_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.reversed_transfers
    ADD CONSTRAINT reversed_transfers_pkey PRIMARY KEY (tenant_id, transfer_id);

ALTER TABLE ONLY payments.reviews
    ADD CONSTRAINT reviews_pkey PRIMARY KEY (tenant_id, intent_id, id);

ALTER TABLE ONLY payments.tenants
    ADD CONSTRAINT tenants_pkey PRIMARY KEY (tenant_id);

ALTER TABLE ONLY payments.transactions
    ADD CONSTRAINT transactions_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.transfers
    ADD CONSTRAINT transfers_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY payments.unmatched_records
    ADD CONSTRAINT unmatched_records_pkey PRIMARY KEY (tenant_id, provider_reference, provider_id);

ALTER TABLE ONLY payments.webhook_endpoints
    ADD CONSTRAINT webhook_endpoints_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY public.idempotency_migrations
    ADD CONSTRAINT idempotency_migrations_pkey PRIMARY KEY (version);

ALTER TABLE ONLY public.payments_migrations
    ADD CONSTRAINT payments_migrations_pkey PRIMARY KEY (version);

CREATE INDEX keys_by_expiry ON idempotency.keys USING btree (expires_at) WHERE (expires_at IS NOT NULL);

CREATE UNIQUE INDEX keys_by_intent ON idempotency.keys USING btree (tenant_id, intent, endpoint) WHERE (intent IS NOT NULL);

CREATE INDEX keys_by_lease ON idempotency.keys USING btree (endpoint, lease_until) WHERE (lease_until IS NOT NULL);

CREATE INDEX accounts_skewed ON payments.accounts USING btree (tenant_id, id NULLS FIRST, created_at) WHERE payments.is_skewed(id, created_at);

CREATE INDEX accounts_that_owe ON payments.accounts USING btree (tenant_id, currency) WHERE (owed > 0);

CREATE UNIQUE INDEX accounts_use_a_reference_once ON payments.accounts USING btree (tenant_id, reference) WHERE (reference IS NOT NULL);

CREATE UNIQUE INDEX adjustments_adjust_a_payment_once ON payments.adjustments USING btree (tenant_id, payment_id, kind, provider_id) WHERE (payment_id IS NOT NULL);

CREATE INDEX adjustments_by_account ON payments.adjustments USING btree (tenant_id, account_id, id NULLS FIRST) WHERE ((account_id IS NOT NULL) AND (created_at IS NOT NULL));

CREATE INDEX adjustments_by_kind ON payments.adjustments USING btree (tenant_id, kind, id NULLS FIRST) WHERE ((kind IS NOT NULL) AND (created_at IS NOT NULL));

CREATE INDEX adjustments_by_provider_id ON payments.adjustments USING btree (provider_id);

CREATE UNIQUE INDEX adjustments_return_a_payout_once ON payments.adjustments USING btree (tenant_id, payout_id) WHERE (payout_id IS NOT NULL);

CREATE INDEX adjustments_skewed ON payments.adjustments USING btree (tenant_id, id NULLS FIRST, created_at) WHERE payments.is_skewed(id, created_at);

CREATE INDEX api_keys_by_tenant ON payments.api_keys USING btree (tenant_id);

CREATE INDEX deliveries_to_send ON payments.deliveries USING btree (tenant_id, endpoint_id, deliver_at) WHERE (deliver_at IS NOT NULL);

CREATE INDEX discrepancies_by_provider_id ON payments.discrepancies USING btree (provider_id);

CREATE INDEX discrepancies_open ON payments.discrepancies USING btree (created_at) WHERE (closed_at IS NULL);

CREATE INDEX entries_by_source ON payments.entries USING btree (tenant_id, source_id);

CREATE INDEX entries_by_type ON payments.entries USING btree (tenant_id, account_id, source, number NULLS FIRST) WHERE ((source <> 'transfer'::payments.source) AND (number IS NOT NULL));

CREATE INDEX entries_skewed ON payments.entries USING btree (tenant_id, account_id, number NULLS FIRST, source_id) WHERE ((source = 'transfer'::payments.source) AND payments.is_skewed(source_id, created_at));

CREATE UNIQUE INDEX events_by_position ON payments.events USING btree (tenant_id, "position") WHERE ("position" IS NOT NULL);

CREATE INDEX events_by_reference ON payments.events USING btree (tenant_id, reference, id) WHERE (reference IS NOT NULL);

CREATE INDEX events_by_type ON payments.events USING btree (tenant_id, type, id NULLS FIRST) WHERE (type <> 'transfer.created'::text);

CREATE INDEX events_of_resource ON payments.events USING btree (resource_id) WHERE (type !~~ 'transfer.%'::text);

CREATE INDEX events_of_transfers ON payments.events USING btree (tenant_id, id NULLS FIRST) WHERE (type = 'transfer.created'::text);

CREATE INDEX events_skewed ON payments.events USING btree (tenant_id, id NULLS FIRST, created_at) WHERE ((type <> 'transfer.created'::text) AND payments.is_skewed(id, created_at));

CREATE INDEX events_to_number ON payments.events USING btree (tenant_id, created_at, id) WHERE ("position" IS NULL);

CREATE INDEX holds_by_from_account ON payments.holds USING btree (tenant_id, from_account_id, id NULLS FIRST) WHERE (from_account_id IS NOT NULL);

CREATE INDEX holds_by_status ON payments.holds USING btree (tenant_id, status, id NULLS FIRST) WHERE ((status IS NOT NULL) AND (created_at IS NOT NULL));

CREATE INDEX holds_by_to_account ON payments.holds USING btree (tenant_id, to_account_id, id NULLS FIRST) WHERE (to_account_id IS NOT NULL);

CREATE INDEX holds_by_transaction ON payments.holds USING btree (tenant_id, transaction_id, id NULLS FIRST) WHERE (transaction_id IS NOT NULL);

CREATE INDEX holds_open ON payments.holds USING btree (expires_at, id) WHERE (status = 'held'::payments.hold_status);

CREATE INDEX holds_skewed ON payments.holds USING btree (tenant_id, id NULLS FIRST, created_at) WHERE payments.is_skewed(id, created_at);

CREATE UNIQUE INDEX holds_use_a_reference_once ON payments.holds USING btree (tenant_id, reference) WHERE (reference IS NOT NULL);

CREATE UNIQUE INDEX order_additions_use_a_reference_once ON payments.order_additions USING btree (tenant_id, order_id, reference) WHERE (reference IS NOT NULL);

CREATE INDEX orders_by_status ON payments.orders USING btree (tenant_id, status, id NULLS FIRST) WHERE ((status IS NOT NULL) AND (created_at IS NOT NULL));

CREATE INDEX orders_skewed ON payments.orders USING btree (tenant_id, id NULLS FIRST, created_at) WHERE payments.is_skewed(id, created_at);

CREATE UNIQUE INDEX orders_use_a_reference_once ON payments.orders USING btree (tenant_id, reference) WHERE (reference IS NOT NULL);

CREATE INDEX payments_by_account ON payments.payments USING btree (tenant_id, account_id, id NULLS FIRST) WHERE (account_id IS NOT NULL);

CREATE UNIQUE INDEX payments_by_key ON payments.payments USING btree (tenant_id, key_hash, key_sequence) WHERE (key_hash IS NOT NULL);

CREATE INDEX payments_by_order ON payments.payments USING btree (tenant_id, order_id) WHERE (order_id IS NOT NULL);

CREATE INDEX payments_by_provider_id ON payments.payments USING btree (provider_id) WHERE (provider_id <> ''::text);

CREATE INDEX payments_by_provider_reference ON payments.payments USING btree (provider_reference);

CREATE INDEX payments_by_reference ON payments.payments USING btree (tenant_id, reference, id) WHERE (reference IS NOT NULL);

CREATE INDEX payments_by_status ON payments.payments USING btree (tenant_id, status, id NULLS FIRST) WHERE ((status IS NOT NULL) AND (created_at IS NOT NULL));

CREATE INDEX payments_by_success ON payments.payments USING btree (tenant_id, succeeded_at, id) WHERE (succeeded_at IS NOT NULL);

CREATE UNIQUE INDEX payments_pay_an_order_once ON payments.payments USING btree (tenant_id, live_order_id) WHERE (live_order_id IS NOT NULL);

CREATE INDEX payments_skewed ON payments.payments USING btree (tenant_id, id NULLS FIRST, created_at) WHERE payments.is_skewed(id, created_at);

CREATE INDEX payments_to_poll ON payments.payments USING btree (check_at) WHERE (check_at IS NOT NULL);

CREATE INDEX payments_unsettled ON payments.payments USING btree (status, created_at) WHERE (status <> ALL (ARRAY['succeeded'::payments.status, 'failed'::payments.status]));

CREATE UNIQUE INDEX payments_use_a_reference_once ON payments.payments USING btree (tenant_id, reference) WHERE ((reference IS NOT NULL) AND (status <> 'failed'::payments.status));

CREATE INDEX payouts_by_account ON payments.payouts USING btree (tenant_id, account_id, id NULLS FIRST) WHERE (account_id IS NOT NULL);

CREATE UNIQUE INDEX payouts_by_key ON payments.payouts USING btree (tenant_id, key_hash, key_sequence) WHERE (key_hash IS NOT NULL);

CREATE INDEX payouts_by_provider_id ON payments.payouts USING btree (provider_id) WHERE (provider_id <> ''::text);

CREATE INDEX payouts_by_provider_reference ON payments.payouts USING btree (provider_reference);

CREATE INDEX payouts_by_reference ON payments.payouts USING btree (tenant_id, reference, id) WHERE (reference IS NOT NULL);

CREATE INDEX payouts_by_status ON payments.payouts USING btree (tenant_id, status, id NULLS FIRST) WHERE ((status IS NOT NULL) AND (created_at IS NOT NULL));

CREATE INDEX payouts_by_success ON payments.payouts USING btree (tenant_id, succeeded_at, id) WHERE (succeeded_at IS NOT NULL);

CREATE INDEX payouts_skewed ON payments.payouts USING btree (tenant_id, id NULLS FIRST, created_at) WHERE payments.is_skewed(id, created_at);

CREATE INDEX payouts_to_poll ON payments.payouts USING btree (check_at) WHERE (check_at IS NOT NULL);

CREATE INDEX payouts_unsettled ON payments.payouts USING btree (status, created_at) WHERE (status <> ALL (ARRAY['succeeded'::payments.status, 'failed'::payments.status]));

CREATE UNIQUE INDEX payouts_use_a_reference_once ON payments.payouts USING btree (tenant_id, reference) WHERE ((reference IS NOT NULL) AND (status <> 'failed'::payments.status));

CREATE UNIQUE INDEX refunds_by_key ON payments.refunds USING btree (tenant_id, key_hash, key_sequence) WHERE (key_hash IS NOT NULL);

CREATE INDEX refunds_by_provider_id ON payments.refunds USING btree (provider_id) WHERE (provider_id <> ''::text);

CREATE INDEX refunds_by_provider_reference ON payments.refunds USING btree (provider_reference);

CREATE INDEX refunds_by_reference ON payments.refunds USING btree (tenant_id, reference, id) WHERE (reference IS NOT NULL);

CREATE INDEX refunds_by_status ON payments.refunds USING btree (tenant_id, status, id NULLS FIRST) WHERE ((status IS NOT NULL) AND (created_at IS NOT NULL));

CREATE INDEX refunds_by_success ON payments.refunds USING btree (tenant_id, succeeded_at, id) WHERE (succeeded_at IS NOT NULL);

CREATE INDEX refunds_of_payment ON payments.refunds USING btree (tenant_id, payment_id) WHERE (payment_id IS NOT NULL);

CREATE INDEX refunds_skewed ON payments.refunds USING btree (tenant_id, id NULLS FIRST, created_at) WHERE payments.is_skewed(id, created_at);

CREATE INDEX refunds_to_poll ON payments.refunds USING btree (check_at) WHERE (check_at IS NOT NULL);

CREATE INDEX refunds_unsettled ON payments.refunds USING btree (status, created_at) WHERE (status <> ALL (ARRAY['succeeded'::payments.status, 'failed'::payments.status]));

CREATE UNIQUE INDEX refunds_use_a_reference_once ON payments.refunds USING btree (tenant_id, reference) WHERE ((reference IS NOT NULL) AND (status <> 'failed'::payments.status));

CREATE INDEX transactions_skewed ON payments.transactions USING btree (tenant_id, id NULLS FIRST, created_at) WHERE payments.is_skewed(id, created_at);

CREATE INDEX transactions_that_reverse ON payments.transactions USING btree (tenant_id, id NULLS FIRST) WHERE is_reversal;

CREATE UNIQUE INDEX transactions_use_a_reference_once ON payments.transactions USING btree (tenant_id, reference, is_reversal) WHERE (reference IS NOT NULL);

CREATE INDEX transfers_skewed ON payments.transfers USING btree (tenant_id, id NULLS FIRST, created_at) WHERE payments.is_skewed(id, created_at);

CREATE UNIQUE INDEX transfers_use_a_reference_once ON payments.transfers USING btree (tenant_id, reference) WHERE (reference IS NOT NULL);

CREATE UNIQUE INDEX webhook_endpoints_have_one_of_the_operators ON payments.webhook_endpoints USING btree (tenant_id) WHERE (operator_url IS NOT NULL);

CREATE UNIQUE INDEX webhook_endpoints_use_a_reference_once ON payments.webhook_endpoints USING btree (tenant_id, reference) WHERE (reference IS NOT NULL);

ALTER TABLE ONLY idempotency.keys
    ADD CONSTRAINT keys_must_call_finish_in_the_transaction_that_claims FOREIGN KEY (tenant_id, key, unanswered) REFERENCES idempotency.keys(tenant_id, key, endpoint) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED;

COMMENT ON CONSTRAINT keys_must_call_finish_in_the_transaction_that_claims ON idempotency.keys IS 'Fails the COMMIT of a transaction that has won a key and stored no answer. Otherwise that key would be in flight for ever. Until finish, the row refers to its own key under an empty endpoint, and claim never makes such a row.';

ALTER TABLE ONLY payments.accounts
    ADD CONSTRAINT accounts_belong_to_a_tenant FOREIGN KEY (tenant_id) REFERENCES payments.tenants(tenant_id);

ALTER TABLE ONLY payments.adjustments
    ADD CONSTRAINT adjustments_adjust_a_payment_in_its_currency FOREIGN KEY (tenant_id, payment_id, currency) REFERENCES payments.payments(tenant_id, id, currency);

ALTER TABLE ONLY payments.adjustments
    ADD CONSTRAINT adjustments_belong_to_a_payout FOREIGN KEY (tenant_id, payout_id) REFERENCES payments.payouts(tenant_id, id);

ALTER TABLE ONLY payments.adjustments
    ADD CONSTRAINT adjustments_belong_to_a_refund FOREIGN KEY (tenant_id, refund_id) REFERENCES payments.refunds(tenant_id, id);

ALTER TABLE ONLY payments.api_keys
    ADD CONSTRAINT api_keys_belong_to_a_tenant FOREIGN KEY (tenant_id) REFERENCES payments.tenants(tenant_id);

ALTER TABLE ONLY payments.deliveries
    ADD CONSTRAINT deliveries_belong_to_an_event FOREIGN KEY (tenant_id, event_id) REFERENCES payments.events(tenant_id, id) ON DELETE CASCADE NOT VALID;

ALTER TABLE ONLY payments.holds
    ADD CONSTRAINT holds_are_captured_by_a_transaction FOREIGN KEY (tenant_id, transaction_id) REFERENCES payments.transactions(tenant_id, id);

ALTER TABLE ONLY payments.holds
    ADD CONSTRAINT holds_leave_an_account_in_their_currency FOREIGN KEY (tenant_id, from_account_id, currency) REFERENCES payments.accounts(tenant_id, id, currency);

ALTER TABLE ONLY payments.holds
    ADD CONSTRAINT holds_reach_an_account_in_their_currency FOREIGN KEY (tenant_id, to_account_id, currency) REFERENCES payments.accounts(tenant_id, id, currency);

ALTER TABLE ONLY payments.order_additions
    ADD CONSTRAINT order_additions_belong_to_an_order FOREIGN KEY (tenant_id, order_id) REFERENCES payments.orders(tenant_id, id);

ALTER TABLE ONLY payments.order_items
    ADD CONSTRAINT order_items_belong_to_an_order FOREIGN KEY (tenant_id, order_id) REFERENCES payments.orders(tenant_id, id);

ALTER TABLE ONLY payments.payments
    ADD CONSTRAINT payments_are_for_the_orders_total FOREIGN KEY (tenant_id, live_order_id, amount, currency) REFERENCES payments.orders(tenant_id, id, total, currency);

ALTER TABLE ONLY payments.payments
    ADD CONSTRAINT payments_belong_to_an_order FOREIGN KEY (tenant_id, order_id) REFERENCES payments.orders(tenant_id, id);

ALTER TABLE ONLY payments.payments
    ADD CONSTRAINT payments_credit_an_account_in_their_currency FOREIGN KEY (tenant_id, account_id, currency) REFERENCES payments.accounts(tenant_id, id, currency);

ALTER TABLE ONLY payments.payouts
    ADD CONSTRAINT payouts_debit_an_account_in_their_currency FOREIGN KEY (tenant_id, account_id, currency) REFERENCES payments.accounts(tenant_id, id, currency);

ALTER TABLE ONLY payments.refunds
    ADD CONSTRAINT refunds_return_a_payment_in_its_currency FOREIGN KEY (tenant_id, payment_id, currency) REFERENCES payments.payments(tenant_id, id, currency);

ALTER TABLE ONLY payments.reversed_transfers
    ADD CONSTRAINT reversed_transfers_belong_to_a_reversal FOREIGN KEY (tenant_id, reversal_id) REFERENCES payments.transactions(tenant_id, id);

ALTER TABLE ONLY payments.transfers
    ADD CONSTRAINT transfers_leave_an_account_in_their_currency FOREIGN KEY (tenant_id, from_account_id, currency) REFERENCES payments.accounts(tenant_id, id, currency);

ALTER TABLE ONLY payments.transfers
    ADD CONSTRAINT transfers_reach_an_account_in_their_currency FOREIGN KEY (tenant_id, to_account_id, currency) REFERENCES payments.accounts(tenant_id, id, currency);
