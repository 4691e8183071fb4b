-- +goose Up

-- The objects of each batch that a target has taken and not acknowledged. No decision can stop their writes any more.
CREATE TABLE batches_out (
    link_id    bigint NOT NULL REFERENCES links ON DELETE CASCADE,
    packet_id  text COLLATE "C" NOT NULL,
    entity     text COLLATE "C" NOT NULL,
    uids       bytea NOT NULL, -- each followed by a NUL
    -- Set when the packet is cancelled: the target may be writing the batch still.
    expires_at timestamptz,
    PRIMARY KEY (link_id, packet_id, entity)
);
ALTER TABLE batches_out ALTER uids SET STORAGE EXTERNAL;

-- One call's decision on one link.
CREATE TABLE decisions (
    link_id bigint NOT NULL REFERENCES links ON DELETE CASCADE,
    id      bigint GENERATED ALWAYS AS IDENTITY,
    -- Of the call, if it had an Idempotency-Key. A repeat gets the same answer.
    digest  bytea,
    answer  bytea NOT NULL,
    PRIMARY KEY (link_id, id),
    UNIQUE (link_id, digest)
);

-- The discrepancies that a decision named, in chunks. start counts those of the earlier chunks.
CREATE TABLE decided_discrepancies (
    link_id       bigint NOT NULL,
    decision_id   bigint NOT NULL,
    start         bigint NOT NULL,
    partition_ids integer[] NOT NULL,
    ids           bigint[] NOT NULL,
    PRIMARY KEY (link_id, decision_id, start),
    FOREIGN KEY (link_id, decision_id) REFERENCES decisions ON DELETE CASCADE
);

-- Entries from before these columns have neither.
ALTER TABLE link_log ADD actor_kind text NOT NULL DEFAULT '', ADD decision_id text NOT NULL DEFAULT '';
