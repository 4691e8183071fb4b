-- +goose Up

-- In presence and requests, an object is the leading 128 bits of a SHA-256 over its entity and uid:
-- nothing lists them, and a short key keeps the index small.

-- What the target is known to have. A cache: forgetting a row costs one needless question to the source.
CREATE TABLE presence (
    link_id bigint NOT NULL,
    object  uuid NOT NULL,
    said_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (link_id, object)
);

-- Why a closure last asked for an object.
CREATE TABLE requests (
    link_id      bigint NOT NULL,
    object       uuid NOT NULL,
    depth        integer NOT NULL,
    requested_by text NOT NULL,
    asked_at     timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (link_id, object)
);

-- What became of attempts to send objects. A row holds all objects of one entity that met one fate in one call.
CREATE TABLE attempts (
    link_id   bigint NOT NULL,
    entity    text COLLATE "C" NOT NULL,
    id        bigint GENERATED ALWAYS AS IDENTITY,
    packet_id text NOT NULL,
    state     text NOT NULL,
    reason    text NOT NULL,
    message   text NOT NULL,
    uids      bytea NOT NULL, -- each between two NULs, which no name holds
    made_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (link_id, entity, id)
);
ALTER TABLE attempts ALTER uids SET STORAGE EXTERNAL;
