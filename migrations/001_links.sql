-- +goose Up

-- Two 1,024-byte names fit a btree entry; a third would not, so other tables hold the id.
CREATE TABLE links (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    source_id  text COLLATE "C" NOT NULL,
    target_id  text COLLATE "C" NOT NULL,
    -- Laid over the defaults when read, so a setting added later needs no migration.
    settings   jsonb NOT NULL DEFAULT '{}',
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (source_id, target_id)
);

CREATE TABLE entities (
    link_id bigint NOT NULL REFERENCES links,
    id      integer GENERATED ALWAYS AS IDENTITY,
    name    text COLLATE "C" NOT NULL,
    PRIMARY KEY (link_id, id),
    UNIQUE (link_id, name)
);

-- Who changed what on a link.
CREATE TABLE link_log (
    link_id bigint NOT NULL REFERENCES links,
    id      bigint GENERATED ALWAYS AS IDENTITY,
    at      timestamptz NOT NULL DEFAULT now(),
    actor   text NOT NULL,
    action  text NOT NULL,
    detail  text NOT NULL,
    PRIMARY KEY (link_id, id)
);
