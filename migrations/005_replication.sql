-- +goose Up

-- A link's one lane towards its target. Every write of the layer locks this row first.
CREATE TABLE lanes (
    link_id     bigint PRIMARY KEY REFERENCES links,
    -- Counts writes. A packet's id and a copy's stamp are readings of it, so they tell what was posted first.
    clock       bigint NOT NULL DEFAULT 1,
    sequence    bigint NOT NULL DEFAULT 0,
    -- The batch that is out, if packet_out is not 0, has the latest sequence.
    packet_out  bigint NOT NULL DEFAULT 0,
    consumer    text NOT NULL DEFAULT '',
    handed_at   timestamptz NOT NULL DEFAULT now(),
    renewed_at  timestamptz NOT NULL DEFAULT now(),
    -- Seconds that the target takes for an object; 0 until it has been measured.
    pace        float8 NOT NULL DEFAULT 0
);

CREATE TABLE packets (
    link_id         bigint NOT NULL REFERENCES links,
    id              bigint NOT NULL,
    phase           text NOT NULL,
    policy          jsonb NOT NULL,
    assume_present  text[] NOT NULL,
    idempotency_key text COLLATE "C",
    digest          bigint NOT NULL, -- of the first call, to tell a retry from another use of the key
    status          text NOT NULL DEFAULT 'open',
    more            boolean NOT NULL,
    position        text NOT NULL DEFAULT '',
    error           text,
    revision        integer NOT NULL DEFAULT 0, -- how many entries its journal has
    last_batch      bigint NOT NULL DEFAULT 0,  -- the sequence of its latest batch
    -- Drawn from the journal, so that listing packets does not read it.
    counts          jsonb NOT NULL DEFAULT '{}',
    warnings        integer NOT NULL DEFAULT 0,
    held            bytea NOT NULL DEFAULT '[]',
    created_at      timestamptz NOT NULL DEFAULT now(),
    heard_at        timestamptz NOT NULL DEFAULT now(), -- when its source or target last spoke of it
    updated_at      timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (link_id, id)
);
CREATE INDEX packets_by_status ON packets (link_id, status, id);
CREATE INDEX packets_unfinished ON packets (link_id, id) WHERE status IN ('open', 'ready');
CREATE UNIQUE INDEX packets_by_key ON packets (link_id, idempotency_key) WHERE idempotency_key IS NOT NULL;

-- A packet's graph: an entry for each call that changed it, in the form that package closure defines, compressed.
CREATE TABLE packet_journals (
    link_id   bigint NOT NULL,
    packet_id bigint NOT NULL,
    revision  integer NOT NULL,
    entry     bytea NOT NULL,
    PRIMARY KEY (link_id, packet_id, revision),
    FOREIGN KEY (link_id, packet_id) REFERENCES packets ON DELETE CASCADE
);
ALTER TABLE packet_journals ALTER entry SET STORAGE EXTERNAL;

-- The objects of one call, end to end, as the JSON that a batch will hold. The text is cut into blocks of one size,
-- each compressed on its own, so that a batch reads only its own part.
CREATE TABLE packet_chunks (
    link_id   bigint NOT NULL,
    packet_id bigint NOT NULL,
    stamp     bigint NOT NULL,
    block     integer NOT NULL, -- from 0
    data      bytea NOT NULL,
    PRIMARY KEY (link_id, packet_id, stamp, block),
    FOREIGN KEY (link_id, packet_id) REFERENCES packets ON DELETE CASCADE
);
ALTER TABLE packet_chunks ALTER data SET STORAGE EXTERNAL;

CREATE TABLE checkpoints (
    link_id bigint NOT NULL REFERENCES links,
    name    text COLLATE "C" NOT NULL,
    value   bytea NOT NULL,
    PRIMARY KEY (link_id, name)
);

CREATE TABLE notes (
    link_id    bigint NOT NULL REFERENCES links,
    side       text COLLATE "C" NOT NULL,
    name       text COLLATE "C" NOT NULL,
    revision   bigint NOT NULL DEFAULT 1,
    value      bytea NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (link_id, side, name)
);
