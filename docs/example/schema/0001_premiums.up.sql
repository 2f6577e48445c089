CREATE TABLE policies (
    number text PRIMARY KEY,
    due    numeric(15, 2) NOT NULL CONSTRAINT policies_are_not_overpaid CHECK (due >= 0)
);

CREATE TABLE premiums (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    policy_number text NOT NULL CONSTRAINT premiums_are_for_a_policy REFERENCES policies,
    amount        numeric(15, 2) NOT NULL CHECK (amount > 0)
);

INSERT INTO policies VALUES ('P-001', 1000000.00);
