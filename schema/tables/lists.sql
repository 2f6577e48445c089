-- Generated from a migrated database by `make generate`, for reading. To change a table, write a migration.

-- The rows whose id does not tell their time. A list reads a range of times as a range of ids, and finds these few here. Only
-- the functions add to it, so a row that is inserted or dated by hand needs one too.
CREATE TABLE payments.skewed_rows (
    tenant_id  text COLLATE "C" NOT NULL,
    -- The kind of row, such as transfer.
    resource   text COLLATE "C" NOT NULL,
    -- The row's id. It has no foreign key, since it may be in any listed table. One whose row has gone only makes a list read a
    -- little more.
    id         uuid NOT NULL,
    created_at timestamptz NOT NULL,
    CONSTRAINT skewed_rows_pkey PRIMARY KEY (tenant_id, resource, id, created_at)
);

GRANT SELECT ON payments.skewed_rows TO sekali_run;
GRANT SELECT ON payments.skewed_rows TO sekali_read;
