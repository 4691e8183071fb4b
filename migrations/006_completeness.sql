-- +goose Up

CREATE TABLE datasets (
    id               bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name             text COLLATE "C" NOT NULL UNIQUE,
    timezone         text NOT NULL,
    set_by           text NOT NULL,
    require_manifest boolean NOT NULL,
    deadline_minutes integer NOT NULL,
    created_at       timestamptz NOT NULL DEFAULT now()
);

-- A roster that holds for all past days is effective from 0001-01-01.
CREATE TABLE rosters (
    dataset_id     bigint NOT NULL REFERENCES datasets,
    effective_from date NOT NULL,
    members        jsonb NOT NULL,
    PRIMARY KEY (dataset_id, effective_from)
);

-- Every write to a day locks its row here, so writes and publishing take turns.
CREATE TABLE dataset_days (
    dataset_id bigint NOT NULL REFERENCES datasets,
    day        date NOT NULL,
    touched_at timestamptz NOT NULL DEFAULT now(),
    pruned     boolean NOT NULL DEFAULT false,
    PRIMARY KEY (dataset_id, day)
);

CREATE TABLE deliveries (
    dataset_id  bigint NOT NULL,
    day         date NOT NULL,
    delivery_id text COLLATE "C" NOT NULL,
    -- Its place among the day's deliveries in the order they were first done; 0 until then.
    done_order  bigint NOT NULL,
    delivery    jsonb NOT NULL,
    PRIMARY KEY (dataset_id, day, delivery_id),
    FOREIGN KEY (dataset_id, day) REFERENCES dataset_days
);

CREATE TABLE manifests (
    dataset_id    bigint NOT NULL,
    day           date NOT NULL,
    snapshot_id   text COLLATE "C" NOT NULL,
    -- -1 for none, so that it can be part of the key.
    close_version bigint NOT NULL,
    stored_order  bigint NOT NULL,
    manifest      jsonb NOT NULL,
    PRIMARY KEY (dataset_id, day, snapshot_id, close_version),
    FOREIGN KEY (dataset_id, day) REFERENCES dataset_days
);

CREATE TABLE waivers (
    dataset_id bigint NOT NULL,
    day        date NOT NULL,
    key        text COLLATE "C" NOT NULL,
    reason     text NOT NULL,
    waived_by  text NOT NULL,
    waived_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (dataset_id, day, key),
    FOREIGN KEY (dataset_id, day) REFERENCES dataset_days
);

-- A publication is one row, written once: a reader sees all of it or none.
CREATE TABLE publications (
    dataset_id     bigint NOT NULL,
    day            date NOT NULL,
    revision       integer NOT NULL,
    publication_id text COLLATE "C" NOT NULL,
    publication    jsonb NOT NULL,
    PRIMARY KEY (dataset_id, day, revision),
    UNIQUE (dataset_id, publication_id),
    FOREIGN KEY (dataset_id, day) REFERENCES dataset_days
);
