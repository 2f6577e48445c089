-- name: GetIdempotencyVersion :one
-- Reads the track's version without golang-migrate's session lock, so it works through a pooler.
-- No rows means that no migration is applied.
SELECT version, dirty FROM public.idempotency_migrations;

-- name: GetPaymentsVersion :one
-- Does the same for the payments track.
SELECT version, dirty FROM public.payments_migrations;

-- name: GetOldestIdempotencyVersion :one
-- Reads the oldest version of the track that a program may have been built for. It waits for a
-- migration that has replaced the view.
SELECT oldest_version FROM idempotency.compatibility;

-- name: GetOldestPaymentsVersion :one
-- Does the same for the payments track.
SELECT oldest_version FROM payments.compatibility;
