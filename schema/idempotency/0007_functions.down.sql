-- Code generated from schema/functions by `make generate`. DO NOT EDIT.

SET LOCAL check_function_bodies = off; -- a function may come before one that it calls

DROP FUNCTION idempotency.begin_on_citus(text,bigint,bigint);

DROP FUNCTION idempotency.cancel(text,text,text,interval);

DROP FUNCTION idempotency.claim(text,text,text,jsonb,bytea,text);

DROP FUNCTION idempotency.claim_all(text,text[],text,text[],bytea[],text[],interval,integer[],text[],text[],text[],bytea[]);

DROP FUNCTION idempotency.configure(text,bigint,bigint);

DROP FUNCTION idempotency.explain_bad_claim(text,text,text);

DROP FUNCTION idempotency.fingerprint(jsonb);

DROP FUNCTION idempotency.finish(text,text,text,integer,text,interval,text,text,text,bytea,text);

DROP FUNCTION idempotency.is_name(text);

DROP FUNCTION idempotency.judge(idempotency.keys,bytea,boolean);

DROP FUNCTION idempotency.once(text,text,text,interval);

DROP FUNCTION idempotency.sweep(integer);

DROP FUNCTION idempotency.sweep_shards(integer);
