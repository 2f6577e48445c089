-- Returns the definition of each table, view and type, for a person to read: with its comments, its indexes and its grants.
WITH relation AS (
    SELECT c.*, c.oid::regclass::text AS name FROM pg_class c
    WHERE c.relnamespace IN ('idempotency'::regnamespace, 'payments'::regnamespace) AND c.relkind IN ('r', 'v', 'c')
), member AS (
    SELECT attrelid AS relation, attnum AS place, attname AS name, col_description(attrelid, attnum) AS comment, concat_ws(' ',
        rpad(attname, max(length(attname)) OVER (PARTITION BY attrelid)), format_type(atttypid, atttypmod),
        (SELECT 'COLLATE "C"' FROM pg_collation WHERE oid = attcollation AND collname = 'C'),
        CASE WHEN attnotnull THEN 'NOT NULL' END,
        (SELECT format(CASE attgenerated WHEN 's' THEN 'GENERATED ALWAYS AS (%s) STORED' ELSE 'DEFAULT %s' END,
             btrim(regexp_replace(pg_get_expr(adbin, adrelid, true), '\s+', ' ', 'g')))
         FROM pg_attrdef WHERE adrelid = attrelid AND adnum = attnum)) AS definition
    FROM pg_attribute WHERE attrelid IN (SELECT oid FROM relation) AND attnum > 0 AND NOT attisdropped
    UNION ALL
    SELECT conrelid, 1000 + position(contype::text IN 'pufc'), conname, obj_description(oid, 'pg_constraint'),
           format('CONSTRAINT %s %s', conname, pg_get_constraintdef(oid, true))
    FROM pg_constraint
), privilege AS (
    SELECT r.oid AS relation, grantee, privilege_type AS text FROM relation r, aclexplode(relacl) WHERE grantee <> relowner
    UNION ALL
    SELECT attrelid, grantee, format('%s (%s)', privilege_type, string_agg(attname, ', ' ORDER BY attnum))
    FROM pg_attribute, aclexplode(attacl) WHERE NOT attisdropped GROUP BY attrelid, grantee, privilege_type
)
SELECT r.name, concat_ws(E'\n',
    '-- ' || coalesce(obj_description(r.oid, 'pg_class'), obj_description(r.reltype, 'pg_type')),
    CASE r.relkind
        WHEN 'v' THEN format(E'CREATE VIEW %s%s AS\n%s', r.name, ' WITH (' || array_to_string(r.reloptions, ', ') || ')', pg_get_viewdef(r.oid, 150))
        ELSE format(E'CREATE %s (\n%s\n)%s;', format(CASE r.relkind WHEN 'r' THEN 'TABLE %s' ELSE 'TYPE %s AS' END, r.name),
            (SELECT string_agg(concat('    -- ' || comment || E'\n', '    ', definition), E',\n' ORDER BY place, name) FROM member WHERE relation = r.oid),
            ' WITH (' || array_to_string(r.reloptions, ', ') || ')')
    END,
    (SELECT E'\n' || string_agg(concat('-- ' || obj_description(indexrelid, 'pg_class') || E'\n',
         regexp_replace(replace(pg_get_indexdef(indexrelid, 0, true), ' USING btree', ''), '\s+', ' ', 'g'), ';'), E'\n' ORDER BY indexrelid::regclass::text COLLATE "C")
     FROM pg_index WHERE indrelid = r.oid AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid AND contype IN ('p', 'u'))),
    (SELECT E'\n' || string_agg(statement, E'\n' ORDER BY role DESC) FROM (
         SELECT role, format('GRANT %s ON %s TO %s;', string_agg(text, ', ' ORDER BY text NOT LIKE 'SELECT%', text), r.name, role) AS statement
         FROM privilege, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC') AS role WHERE relation = r.oid GROUP BY role) AS grants)
)
FROM relation r
UNION ALL
SELECT t.oid::regtype::text, format(E'-- %s\nCREATE TYPE %s AS ENUM (%s);', obj_description(t.oid, 'pg_type'), t.oid::regtype,
    (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid))
FROM pg_type t WHERE t.typtype = 'e';
