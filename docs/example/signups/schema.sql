CREATE TABLE IF NOT EXISTS users (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    email    text NOT NULL,
    nickname text CONSTRAINT users_have_different_nicknames UNIQUE
);

CREATE TABLE IF NOT EXISTS seats (
    team text PRIMARY KEY,
    free integer NOT NULL
);

INSERT INTO seats VALUES ('design', 2) ON CONFLICT DO NOTHING;
