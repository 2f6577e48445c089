-- name: FindSessionName :one
-- Returns the application_name, with a given prefix, of this role's newest session on this database.
-- `sekali dev` says in one where its sandbox listens.
SELECT application_name::text FROM pg_catalog.pg_stat_activity
WHERE datname = current_database() AND usename = session_user AND starts_with(application_name, @prefix::text)
ORDER BY backend_start DESC
LIMIT 1;
