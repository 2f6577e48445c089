-- name: GetDatabase :one
-- Describes the database that the session is connected to.
SELECT current_database()::text AS name, current_setting('server_encoding') AS encoding;

-- name: TryLock :one
-- Takes an advisory lock for the session. It never waits, so no timeout of the role's can end it.
SELECT pg_try_advisory_lock(@id::bigint);

-- name: Unlock :exec
-- Releases the lock at once. Closing the connection would release it a little later.
SELECT pg_advisory_unlock_all();

-- name: ConfigureSession :exec
-- Prepares the session for migrating. It passes over a setting that this server does not have.
SELECT set_config(wanted.name, wanted.value, false)
FROM (VALUES
    -- The role's timeouts would end a long index build. A migration that could block traffic sets its own.
    ('statement_timeout', '0'), ('lock_timeout', '0'), ('transaction_timeout', '0'),
    -- Every other value waits for the disk already, and is kept.
    ('synchronous_commit', CASE current_setting('synchronous_commit') WHEN 'off' THEN 'on' ELSE current_setting('synchronous_commit') END),
    -- Citus must pass SET LOCAL on to its workers, and can mix kinds of DDL only over one connection to each.
    ('citus.propagate_set_commands', 'local'), ('citus.multi_shard_modify_mode', 'sequential')
) AS wanted (name, value)
WHERE current_setting(wanted.name, true) IS NOT NULL;

-- name: ActAsOwner :exec
-- Has a member of the role that owns a track migrate as that role, so that the track's functions can use its new tables.
SELECT set_config('role', pg_get_userbyid(nspowner), false) FROM pg_catalog.pg_namespace
WHERE nspname = @track::text AND pg_has_role(nspowner, 'USAGE');

-- name: AnnounceRemoval :exec
-- Tells the down migrations that the whole track is going, so none needs to refuse rows that it cannot convert.
SELECT set_config('sekali.removing_track', 'on', false);

-- name: ShouldGrant :one
-- Reports whether to apply a track's file in schema/roles. Roles belong to the whole cluster, so it is not
-- enough that they exist: sekali_migrate must be the user, or have the right that roles.sql gives it
-- on this database.
SELECT EXISTS (
    SELECT FROM pg_catalog.pg_database d
    WHERE d.datname = current_database() AND to_regrole('sekali_run') IS NOT NULL AND to_regrole('sekali_read') IS NOT NULL
      AND (current_user = 'sekali_migrate' OR EXISTS (
          SELECT FROM aclexplode(d.datacl) WHERE grantee = to_regrole('sekali_migrate') AND privilege_type = 'CREATE'
      ))
);
