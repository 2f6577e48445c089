-- name: GetVersion :one
-- Reads the track's version without golang-migrate's session lock, so it works through a pooler.
-- No rows means that no migration is applied.
SELECT version, dirty FROM public.idempotency_migrations;
