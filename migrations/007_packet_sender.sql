-- +goose Up

-- Who started the packet, in its own words. Its batches carry that to the target.
ALTER TABLE packets ADD COLUMN sender text NOT NULL DEFAULT '';
