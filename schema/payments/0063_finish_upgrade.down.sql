CREATE TYPE payments.locked_account AS (
    tenant_id text, id uuid, currency text, allow_negative boolean, clearing boolean,
    balance bigint, reserved bigint, incoming bigint, entry_count bigint, last_entry_at timestamptz
);
