-- +goose Up

-- protocol.ColumnSet: the columns in which the two copies differ.
ALTER TABLE discrepancies ADD changed_columns text COLLATE "C" NOT NULL DEFAULT '';

-- How many of a group's unresolved discrepancies name each column.
CREATE TABLE column_totals (
    link_id   bigint NOT NULL,
    total     bigint NOT NULL,
    entity_id integer NOT NULL,
    standing  smallint NOT NULL,
    name      text COLLATE "C" NOT NULL,
    PRIMARY KEY (link_id, entity_id, standing, name)
);
