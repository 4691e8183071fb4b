-- +goose Up

-- Every write locks its link's row here, which pairs reports exactly once and numbers changes in commit order.
CREATE TABLE reconcile_links (
    link_id          bigint PRIMARY KEY REFERENCES links,
    change           bigint NOT NULL DEFAULT 1,
    last_partition   integer NOT NULL DEFAULT 0,
    last_discrepancy bigint NOT NULL DEFAULT 0,
    last_step        bigint NOT NULL DEFAULT 0,
    partitions       bigint NOT NULL DEFAULT 0,
    source_heard_at  timestamptz,
    target_heard_at  timestamptz
);

-- Columns are what queries pick by. The rest is JSON that only the layer reads, kept as text to spare the parsing.
CREATE TABLE partitions (
    link_id   bigint NOT NULL,
    since     timestamptz NOT NULL,
    id        integer NOT NULL,
    entity_id integer NOT NULL,
    -- A bit for each side and kind of task that is asked now, whatever the time.
    asks      smallint NOT NULL,
    requested boolean NOT NULL,
    name      text COLLATE "C" NOT NULL,
    -- A state other than overdue, which is worked out from since; or 'forgotten'.
    phase     text COLLATE "C" NOT NULL,
    run_id    text COLLATE "C" NOT NULL,
    outcome   text NOT NULL,
    round     text NOT NULL,
    PRIMARY KEY (link_id, id)
);
CREATE UNIQUE INDEX partitions_by_name ON partitions (link_id, name, entity_id);
CREATE INDEX partitions_by_phase ON partitions (link_id, phase, name, entity_id);
CREATE INDEX partitions_by_age ON partitions (link_id, phase, since);
CREATE INDEX partitions_by_run ON partitions (link_id, run_id, phase);
CREATE INDEX partitions_asked ON partitions (link_id, id) WHERE asks <> 0;

-- Partitions counted for the whole link, for each branch of their ids, and for each date in them.
CREATE TABLE partition_totals (
    link_id    bigint NOT NULL,
    -- Where age matters, the minute or hour of since, in Unix seconds: the late are then counted without being read.
    slot       bigint NOT NULL,
    partitions bigint NOT NULL,
    unresolved bigint NOT NULL,
    axis       text COLLATE "C" NOT NULL,
    parent     text COLLATE "C" NOT NULL,
    name       text COLLATE "C" NOT NULL,
    phase      text COLLATE "C" NOT NULL,
    PRIMARY KEY (link_id, axis, parent, name, phase, slot)
);
CREATE INDEX partition_totals_spent ON partition_totals (link_id) WHERE partitions = 0;

-- The bulky side of an unfinished round: chunks of lists, digests, and what a task asks for. Written once.
CREATE TABLE round_parts (
    link_id bigint NOT NULL,
    step    bigint NOT NULL,
    start   bigint NOT NULL,
    data    bytea NOT NULL,
    PRIMARY KEY (link_id, step, start)
);
ALTER TABLE round_parts ALTER COLUMN data SET STORAGE EXTERNAL;

CREATE TABLE discrepancies (
    link_id      bigint NOT NULL,
    id           bigint NOT NULL,
    change       bigint NOT NULL,
    -- A hash of entity and uid, so that the index stays narrow. Readers compare the uid itself too.
    object_key   bigint NOT NULL,
    created_at   timestamptz NOT NULL,
    changed_at   timestamptz NOT NULL,
    partition_id integer NOT NULL,
    entity_id    integer NOT NULL,
    -- ledger.Standing: the facts from which a policy gives status and action.
    standing     smallint NOT NULL,
    uid          text COLLATE "C" NOT NULL,
    label        text COLLATE "C" NOT NULL,
    run_id       text COLLATE "C" NOT NULL,
    -- JSON: both copies, the decision and the history.
    record       text NOT NULL,
    PRIMARY KEY (link_id, partition_id, id)
);
CREATE INDEX discrepancies_by_standing ON discrepancies (link_id, entity_id, standing, id);
CREATE INDEX discrepancies_by_object ON discrepancies (link_id, object_key);
CREATE INDEX discrepancies_by_change ON discrepancies (link_id, change, id);

-- Discrepancies of one entity and standing share their status and action, so those are kept here, once.
CREATE TABLE discrepancy_totals (
    link_id   bigint NOT NULL,
    total     bigint NOT NULL,
    entity_id integer NOT NULL,
    standing  smallint NOT NULL,
    status    text NOT NULL,
    action    text NOT NULL,
    reason    text NOT NULL,
    PRIMARY KEY (link_id, entity_id, standing)
);

-- Each side's copy of an object, for field-level diffs. An empty body says that the side lacks the object.
CREATE TABLE object_bodies (
    link_id      bigint NOT NULL,
    received_at  timestamptz NOT NULL,
    partition_id integer NOT NULL,
    uid          text COLLATE "C" NOT NULL,
    side         text COLLATE "C" NOT NULL,
    body         bytea NOT NULL,
    PRIMARY KEY (link_id, partition_id, uid, side)
);

CREATE TABLE trend_points (
    link_id    bigint NOT NULL,
    n          bigint NOT NULL,
    at         timestamptz NOT NULL,
    open       bigint NOT NULL,
    partitions bigint NOT NULL,
    run_id     text NOT NULL,
    PRIMARY KEY (link_id, n)
);
