-- Writes the schema reference, in Markdown, from the catalog.
WITH relation AS (
    SELECT c.oid, c.relname, c.reloptions, n.nspname || '.' || c.relname AS name
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname IN ('idempotency', 'payments') AND c.relkind IN ('r', 'v')
), link AS (
    SELECT DISTINCT format('    %s ||--o{ %s : ""', parent.relname, child.relname) AS line
    FROM pg_constraint k JOIN relation child ON child.oid = k.conrelid JOIN relation parent ON parent.oid = k.confrelid
), section AS (
    SELECT r.name, concat_ws(E'\n\n',
        '## ' || r.name,
        obj_description(r.oid, 'pg_class'),
        (SELECT E'| Column | Type | Meaning |\n| --- | --- | --- |\n' || string_agg(format('| `%s` | %s%s | %s |',
             a.attname, replace(format_type(a.atttypid, a.atttypmod), 'timestamp with time zone', 'timestamptz'),
             CASE WHEN NOT a.attnotnull AND a.attrelid IN (SELECT indrelid FROM pg_index) THEN ', or NULL' END,
             col_description(r.oid, a.attnum)), E'\n' ORDER BY a.attnum)
         FROM pg_attribute a WHERE a.attrelid = r.oid AND a.attnum > 0 AND NOT a.attisdropped),
        (SELECT E'| Constraint or index | Definition |\n| --- | --- |\n' || string_agg(format('| `%s` | `%s` |', name, definition), E'\n' ORDER BY name)
         FROM (
             SELECT conname::text AS name, pg_get_constraintdef(oid, true) AS definition FROM pg_constraint WHERE conrelid = r.oid
             UNION ALL
             SELECT c.relname, regexp_replace(pg_get_indexdef(i.indexrelid, 0, true), '^CREATE (.*INDEX) .* USING btree', '\1')
             FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
             WHERE i.indrelid = r.oid AND NOT EXISTS (SELECT FROM pg_constraint WHERE conname = c.relname)
         ) rule),
        'Settings: `' || array_to_string(r.reloptions, '`, `') || '`.'
    ) AS text
    FROM relation r
)
SELECT concat_ws(E'\n\n',
    E'<!-- Generated from the migrations by `make generate`. -->\n# Schema reference',
    'The same schema as one file is [schema.sql](schema.sql). [database.md](database.md) says how it is used.',
    (SELECT E'```mermaid\nerDiagram\n' || string_agg(line, E'\n' ORDER BY line) FROM link) || E'\n' ||
    (SELECT string_agg('    ' || relname, E'\n' ORDER BY name) FROM relation r
     WHERE NOT EXISTS (SELECT FROM pg_constraint WHERE contype = 'f' AND r.oid IN (conrelid, confrelid))) || E'\n```',
    'The lines are foreign keys. A table with none names a payment or a refund alike, or belongs to the other track.',
    (SELECT string_agg(text, E'\n\n' ORDER BY name) FROM section),
    (SELECT E'## Types\n\n| Type | Values | Meaning |\n| --- | --- | --- |\n' || string_agg(format('| `%s` | %s | %s |', t.oid::regtype,
         (SELECT string_agg(enumlabel, ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid), obj_description(t.oid, 'pg_type')),
         E'\n' ORDER BY t.typname)
     FROM pg_type t WHERE t.typtype = 'e')
) || E'\n';
