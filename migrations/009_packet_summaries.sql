-- +goose Up

-- Drawn from the journal, as counts is. It is null for an older packet until that is first read.
ALTER TABLE packets ADD COLUMN summary jsonb;

-- What people call the objects of one call, if the source said so: compressed JSON. Unlike bodies, they last as long as the packet.
CREATE TABLE packet_labels (
    link_id   bigint NOT NULL,
    packet_id bigint NOT NULL,
    stamp     bigint NOT NULL,
    labels    bytea NOT NULL,
    PRIMARY KEY (link_id, packet_id, stamp),
    FOREIGN KEY (link_id, packet_id) REFERENCES packets ON DELETE CASCADE
);
