-- Writes the schema reference, in Markdown, from the catalog.
WITH relation AS (
    SELECT c.oid, c.relname, n.nspname || '.' || c.relname AS name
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
        (SELECT E'| Constraint or index | What it is for |\n| --- | --- |\n' || string_agg(format('| `%s` | %s |', name, comment), E'\n' ORDER BY name)
         FROM (
             SELECT conname AS name, obj_description(oid, 'pg_constraint') AS comment FROM pg_constraint WHERE conrelid = r.oid
             UNION ALL
             SELECT c.relname, obj_description(c.oid, 'pg_class') FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid WHERE i.indrelid = r.oid
         ) rule WHERE comment IS NOT NULL)
    ) AS text
    FROM relation r
)
SELECT concat_ws(E'\n\n',
    E'<!-- Generated from the migrations by `make generate`. -->\n# Schema reference',
    'These are the comments in the catalog. [`schema/tables`](../schema/tables) has the definitions and the grants, and [database.md](database.md) says how they are used.',
    (SELECT E'```mermaid\nerDiagram\n' || string_agg(line, E'\n' ORDER BY line) FROM link) || E'\n' ||
    (SELECT string_agg('    ' || relname, E'\n' ORDER BY name) FROM relation r
     WHERE NOT EXISTS (SELECT FROM pg_constraint WHERE contype = 'f' AND r.oid IN (conrelid, confrelid))) || E'\n```',
    'The lines are foreign keys. A table with none names a payment or a refund alike, or belongs to the other track.',
    (SELECT string_agg(text, E'\n\n' ORDER BY name) FROM section),
    (SELECT E'## Functions\n\nThe service can call those that are in bold, and the others are their helpers.\n\n| Function | What it does |\n| --- | --- |\n'
         || string_agg(format(CASE WHEN has_function_privilege('sekali_run', oid, 'EXECUTE') THEN '| **`%s`** | %s |' ELSE '| `%s` | %s |' END,
             oid::regproc, obj_description(oid, 'pg_proc')), E'\n' ORDER BY pronamespace::regnamespace::text, proname)
     FROM pg_proc WHERE pronamespace IN ('idempotency'::regnamespace, 'payments'::regnamespace)),
    (SELECT E'## Types\n\n| Type | Values | Meaning |\n| --- | --- | --- |\n' || string_agg(format('| `%s` | %s | %s |', t.oid::regtype,
         (SELECT string_agg(enumlabel, ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid), obj_description(t.oid, 'pg_type')),
         E'\n' ORDER BY t.typname)
     FROM pg_type t WHERE t.typtype = 'e')
) || E'\n';
