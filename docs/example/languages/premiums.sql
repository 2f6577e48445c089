CREATE TABLE premiums (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, policy_number text NOT NULL, amount bigint NOT NULL);
