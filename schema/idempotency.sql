-- Code generated from the migrations by "make generate". DO NOT EDIT.
--
-- Installs the idempotency protocol with psql --single-transaction, goose or Flyway. It records its version, so
-- "sekali migrate" can upgrade the database later.

-- +goose Up
-- +goose StatementBegin
SET check_function_bodies = off; -- a function may come before its table

CREATE SCHEMA idempotency;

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

CREATE FUNCTION idempotency.claim_all(scope text, scopes text[], endpoint text, keys text[], fingerprints bytea[], request_ids text[], retention interval, statuses integer[], content_types text[], locations text[], headers text[], bodies bytea[]) RETURNS idempotency.claim_result[]
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
#variable_conflict use_column
DECLARE
    expiry CONSTANT timestamptz := statement_timestamp() + retention;
    inserted text[];
    result idempotency.claim_result;
    results idempotency.claim_result[];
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
            results := results || result;
        END LOOP;
        RETURN results;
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
            IF result.verdict = 'won' AND statuses[stored.place] <> 0 THEN
                result.expires_at := idempotency.finish(coalesce(scope, scopes[stored.place]), endpoint, keys[stored.place], statuses[stored.place], NULL,
                    retention, content_types[stored.place], locations[stored.place], headers[stored.place], bodies[stored.place]);
            END IF;
        END IF;
        results := results || result;
    END LOOP;
    RETURN results;
END $$;

COMMENT ON FUNCTION idempotency.claim_all(scope text, scopes text[], endpoint text, keys text[], fingerprints bytea[], request_ids text[], retention interval, statuses integer[], content_types text[], locations text[], headers text[], bodies bytea[]) IS 'Is claim for one of the engine''s groups, and returns a result for each key, in order. scope is NULL if they have several, which Citus does not allow. A status other than 0 is the answer that the engine expects to give. That is stored with the claim, so the verdict won comes with an expiry, and the key needs no finish.';

CREATE FUNCTION idempotency.configure(scope text, timeout_ms bigint, lock_wait_ms bigint) RETURNS boolean
    LANGUAGE sql
    AS $$
    SELECT num_nonnulls(
        set_config('statement_timeout', timeout_ms::text, true),
        set_config('idle_in_transaction_session_timeout', timeout_ms::text, true),
        CASE WHEN current_setting('synchronous_commit') = 'off' THEN set_config('synchronous_commit', 'on', true) END,
        CASE WHEN current_setting('citus.version', true) IS NULL THEN set_config('lock_timeout', lock_wait_ms::text, true)
             ELSE idempotency.begin_on_citus(scope, timeout_ms / 2, lock_wait_ms) END
    ) > 0
$$;

COMMENT ON FUNCTION idempotency.configure(scope text, timeout_ms bigint, lock_wait_ms bigint) IS 'Starts each of the engine''s transactions, and returns true. It bounds each later statement, each wait for a lock, and the time that a frozen client can keep its locks. It makes the commit durable if the database has switched that off. Nothing outlives the transaction, so it is safe behind a pooler.';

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
    IF strpos(normal, '.') > 0 AND normal ~ '\.\d*0\M' THEN -- it keeps the zeros at the end of a fraction, so drop those that are outside strings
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

COMMENT ON CONSTRAINT keys_expire_once_finished ON idempotency.keys IS 'A key gets its answer and its expiry together, so one that is unfinished is never swept.';

COMMENT ON CONSTRAINT keys_lease_unfinished_intents ON idempotency.keys IS 'Only a key whose effect is outside the database, and has not settled, has a lease.';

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

CREATE VIEW idempotency.compatibility AS
 SELECT (2)::bigint AS oldest_version;

COMMENT ON VIEW idempotency.compatibility IS 'Which earlier releases can run on this version of the track.';

COMMENT ON COLUMN idempotency.compatibility.oldest_version IS 'The oldest version of the track that a program may have been built for.';

CREATE TABLE public.idempotency_migrations (
    version bigint NOT NULL,
    dirty boolean NOT NULL
);

COMMENT ON TABLE public.idempotency_migrations IS 'The version of the idempotency track, kept by golang-migrate.';

ALTER TABLE ONLY idempotency.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (tenant_id, key, endpoint);

COMMENT ON CONSTRAINT keys_pkey ON idempotency.keys IS 'Is where a duplicate waits: its INSERT in claim blocks on the first attempt''s row until that commits or rolls back.';

ALTER TABLE ONLY public.idempotency_migrations
    ADD CONSTRAINT idempotency_migrations_pkey PRIMARY KEY (version);

CREATE INDEX keys_by_expiry ON idempotency.keys USING btree (expires_at) WHERE (expires_at IS NOT NULL);

COMMENT ON INDEX idempotency.keys_by_expiry IS 'Finds the expired keys to sweep. The console also searches it for the key of a resource or a request id.';

CREATE UNIQUE INDEX keys_by_intent ON idempotency.keys USING btree (tenant_id, intent, endpoint) WHERE (intent IS NOT NULL);

COMMENT ON INDEX idempotency.keys_by_intent IS 'Leads from a provider''s notification to the key that it settles.';

CREATE INDEX keys_by_lease ON idempotency.keys USING btree (endpoint, lease_until) WHERE (lease_until IS NOT NULL);

COMMENT ON INDEX idempotency.keys_by_lease IS 'Finds the leases that have run out, for recovery.';

ALTER TABLE ONLY idempotency.keys
    ADD CONSTRAINT keys_must_call_finish_in_the_transaction_that_claims FOREIGN KEY (tenant_id, key, unanswered) REFERENCES idempotency.keys(tenant_id, key, endpoint) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED;

COMMENT ON CONSTRAINT keys_must_call_finish_in_the_transaction_that_claims ON idempotency.keys IS 'Fails the COMMIT of a transaction that has won a key and stored no answer. Otherwise that key would be in flight for ever. Until finish, the row refers to its own key under an empty endpoint, and claim never makes such a row.';

GRANT SELECT ON TABLE idempotency.compatibility TO PUBLIC;

INSERT INTO public.idempotency_migrations (version, dirty) VALUES (8, false);

RESET check_function_bodies;
-- +goose StatementEnd
