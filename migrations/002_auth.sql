-- +goose Up

-- In tokens and users, an empty source_id, target_id or dataset names nothing.
CREATE TABLE tokens (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    hash       bytea NOT NULL UNIQUE, -- SHA-256: a token is random, so it needs no slow hash
    name       text NOT NULL,
    roles      text[] NOT NULL,
    source_id  text NOT NULL,
    target_id  text NOT NULL,
    dataset    text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE users (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name          text COLLATE "C" NOT NULL UNIQUE,
    password_hash text NOT NULL,
    roles         text[] NOT NULL,
    source_id     text NOT NULL,
    target_id     text NOT NULL,
    dataset       text NOT NULL,
    created_at    timestamptz NOT NULL DEFAULT now()
);

-- A console sign-in, of a user or of a token's holder. Rights are looked up at each request, never copied here.
CREATE TABLE sessions (
    hash       bytea PRIMARY KEY,
    user_id    bigint REFERENCES users ON DELETE CASCADE,
    token_hash bytea,
    expires_at timestamptz NOT NULL,
    CHECK ((user_id IS NULL) <> (token_hash IS NULL))
);

-- Counted here, not in memory, so that the limit holds across replicas and restarts.
CREATE TABLE sign_in_attempts (
    subject  bytea PRIMARY KEY, -- hashed: people type passwords into the name field
    attempts integer NOT NULL,
    ends_at  timestamptz NOT NULL
);
