-- +goose Up

-- What was typed into a form that was sent after its sign-in had ended. It is read once.
ALTER TABLE sessions ADD COLUMN draft bytea;

-- The forms that have made a token, so that sending one again makes no other, even if the first is revoked.
CREATE TABLE token_requests (
    key     bytea PRIMARY KEY,
    ends_at timestamptz NOT NULL
);
