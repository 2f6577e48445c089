-- name: CheckReadiness :one
-- Reports whether the session is read-only, and the positions, from 1, of the grants that its role lacks.
-- The four arrays describe one grant at each position. It reads only the catalog, and takes no table's lock.
-- An object that does not exist needs no grant, and one whose schema cannot be used cannot be looked up.
SELECT current_setting('transaction_read_only')::boolean AS read_only, current_user::text AS role, ARRAY(
    SELECT position
    FROM (
        SELECT unnest(@kinds::text[]) AS kind, unnest(@objects::text[]) AS object, unnest(@columns::text[]) AS column_name,
               unnest(@privileges::text[]) AS privilege, generate_subscripts(@kinds::text[], 1) AS position
    ) needed
    WHERE NOT CASE
        WHEN kind = 'SCHEMA' THEN has_schema_privilege(object, privilege)
        WHEN NOT has_schema_privilege(split_part(object, '.', 1), 'USAGE') THEN true
        WHEN kind = 'FUNCTION' AND object LIKE '%(%' THEN has_function_privilege(to_regprocedure(object), privilege)
        WHEN kind = 'FUNCTION' THEN has_function_privilege(to_regproc(object), privilege)
        WHEN kind = 'SEQUENCE' THEN has_sequence_privilege(to_regclass(object), privilege)
        WHEN column_name <> '' THEN has_column_privilege(to_regclass(object), column_name, privilege)
        ELSE has_table_privilege(to_regclass(object), privilege)
    END
)::integer[] AS missing;

-- name: ListHiddenTables :many
-- Lists the tables on which row-level security could hide a row from the session's role, or from the table's owner,
-- as whom the functions run. Only a policy for all commands that is simply true shows that it hides none.
SELECT (n.nspname || '.' || c.relname)::text AS name, r.rolname::text AS role
FROM pg_catalog.pg_class c
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
JOIN pg_catalog.pg_roles r ON r.rolname = current_user OR r.oid = c.relowner
WHERE n.nspname IN ('idempotency', 'payments') AND c.relrowsecurity
  AND NOT r.rolsuper AND NOT r.rolbypassrls AND (c.relforcerowsecurity OR NOT pg_has_role(r.oid, c.relowner, 'USAGE'))
  AND NOT (
      SELECT coalesce(bool_or(p.polpermissive AND p.polcmd = '*' AND p.allows_all) AND bool_and(p.polpermissive OR p.allows_all), false)
      FROM (
          SELECT polpermissive, polcmd, pg_get_expr(polqual, polrelid) IS NOT DISTINCT FROM 'true' AND coalesce(pg_get_expr(polwithcheck, polrelid), 'true') = 'true' AS allows_all
          FROM pg_catalog.pg_policy
          WHERE polrelid = c.oid AND EXISTS (SELECT FROM unnest(polroles) AS grantee WHERE grantee = 0 OR pg_has_role(r.oid, grantee, 'USAGE'))
      ) p
  )
ORDER BY 1, r.rolname <> current_user;

-- name: IsCitus :one
-- Reports whether the server has loaded Citus.
SELECT (current_setting('citus.version', true) IS NOT NULL)::boolean;
