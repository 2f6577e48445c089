-- The tables that a team would make by itself for keyed transfers, and for one keyed insert.
CREATE SCHEMA textbook;

CREATE TABLE textbook.keys (
    tenant text COLLATE "C", key text COLLATE "C", endpoint text COLLATE "C",
    hash bytea NOT NULL, answer bytea, expires_at timestamptz NOT NULL,
    PRIMARY KEY (tenant, key, endpoint)
) WITH (fillfactor = 90);
CREATE INDEX ON textbook.keys (expires_at);

CREATE TABLE textbook.accounts (
    tenant text COLLATE "C", id uuid, balance bigint NOT NULL DEFAULT 0, version bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (tenant, id)
) WITH (fillfactor = 50);

CREATE TABLE textbook.transfers (
    tenant text COLLATE "C", id uuid, from_id uuid NOT NULL, to_id uuid NOT NULL,
    amount bigint NOT NULL CHECK (amount > 0), created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (tenant, id),
    FOREIGN KEY (tenant, from_id) REFERENCES textbook.accounts,
    FOREIGN KEY (tenant, to_id) REFERENCES textbook.accounts
);

CREATE TABLE textbook.entries (
    tenant text COLLATE "C", account_id uuid, version bigint, transfer_id uuid NOT NULL, amount bigint NOT NULL, balance bigint NOT NULL,
    PRIMARY KEY (tenant, account_id, version),
    FOREIGN KEY (tenant, transfer_id) REFERENCES textbook.transfers
);

CREATE TABLE textbook.notes (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, body text NOT NULL);
