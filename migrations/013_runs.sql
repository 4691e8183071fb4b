-- +goose Up

CREATE TABLE runs (
    link_id   bigint NOT NULL REFERENCES links,
    n         bigint GENERATED ALWAYS AS IDENTITY,
    id        text COLLATE "C" NOT NULL UNIQUE,
    -- audit for a run that compares, load for an incremental one, write for apply and undo.
    kind      text COLLATE "C" NOT NULL,
    -- A run that has fallen silent stays 'running' here: that is worked out from heard_at.
    outcome   text COLLATE "C" NOT NULL,
    partial   boolean NOT NULL,
    heard_at  timestamptz NOT NULL DEFAULT now(),
    -- JSON: the run less its tables; the tables less their sample rows; and those, which hold users' data and go first.
    record    bytea NOT NULL,
    results   bytea NOT NULL,
    samples   bytea,
    PRIMARY KEY (link_id, n)
);
CREATE UNIQUE INDEX runs_in_order ON runs (n);
CREATE INDEX runs_by_outcome ON runs (link_id, kind, outcome, partial, n);

-- What the latest run that compared a table, or tried to, said of it.
CREATE TABLE table_results (
    link_id  bigint NOT NULL REFERENCES links,
    entity   text COLLATE "C" NOT NULL,
    run_id   text NOT NULL,
    ended_at timestamptz NOT NULL DEFAULT now(),
    result   bytea NOT NULL,
    caveat   text NOT NULL, -- a protocol.Caveat: the result's, or that the table has been written since
    PRIMARY KEY (link_id, entity)
);

-- Which database each side of a link was, when a run or an agent last said so.
CREATE TABLE endpoints (
    link_id  bigint NOT NULL REFERENCES links,
    side     text COLLATE "C" NOT NULL,
    address  text NOT NULL,
    instance text NOT NULL,
    PRIMARY KEY (link_id, side)
);

CREATE TABLE agents (
    link_id   bigint NOT NULL REFERENCES links,
    side      text COLLATE "C" NOT NULL,
    heard_at  timestamptz NOT NULL DEFAULT now(),
    -- JSON: its latest heartbeat. NULL for a client that sends none, and is known by its asking for tasks.
    heartbeat bytea,
    PRIMARY KEY (link_id, side)
);

-- The source's rows in the partitions that have been compared. Each counts for at most 2^40, so that the sum cannot overflow.
ALTER TABLE reconcile_links ADD compared_rows bigint NOT NULL DEFAULT 0;
UPDATE reconcile_links l SET compared_rows = coalesce((
    SELECT sum(least(coalesce((p.outcome::json -> 'counts' ->> 'source')::bigint, 0), 1099511627776))
    FROM partitions p
    WHERE p.link_id = l.link_id AND p.phase <> 'forgotten' AND p.outcome::json ->> 'compared_at' IS NOT NULL
), 0);
