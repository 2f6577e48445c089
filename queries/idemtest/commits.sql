-- name: Disarm :one
-- Stops the trigger from failing a commit, and reports whether it has failed one.
SELECT (nextval('idemtest.commits') > 1)::boolean;

-- name: DropSchema :exec
DROP SCHEMA idemtest CASCADE;
