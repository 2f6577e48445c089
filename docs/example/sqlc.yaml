version: "2"
sql:
  - engine: postgresql
    schema: schema
    queries: queries
    gen:
      go:
        package: premiumdb
        out: premiumdb
        sql_package: pgx/v5
        omit_sqlc_version: true
        overrides:
          - { db_type: pg_catalog.numeric, go_type: string }
  - engine: postgresql
    schema: signups/schema.sql
    queries: signups/queries.sql
    gen:
      go:
        package: signupdb
        out: signups/signupdb
        sql_package: pgx/v5
        omit_sqlc_version: true
