-- name: ListOpenFunctions :many
-- Lists the functions of a track that every role may call with their owner's rights. PostgreSQL gives that right to
-- PUBLIC by default, so they are open after a restore that has left the grants out.
SELECT (n.nspname || '.' || p.proname)::text AS name
FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace
WHERE n.nspname = @track::text AND p.prosecdef AND has_function_privilege('public', p.oid, 'EXECUTE')
ORDER BY p.proname;

-- name: OwnsTrack :one
-- Reports whether the session's role can grant and revoke on a track.
SELECT EXISTS (SELECT FROM pg_catalog.pg_namespace WHERE nspname = @track::text AND pg_has_role(nspowner, 'USAGE'));
