-- name: HasFailedCommit :one
-- Reports whether the trigger has failed a commit. Afterwards it fails none.
SELECT (nextval('idemtest.commits') > 1)::boolean;

-- name: DropTrigger :exec
DROP SCHEMA idemtest CASCADE;
