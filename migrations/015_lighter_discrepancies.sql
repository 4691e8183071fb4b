-- +goose Up

-- Indexes are most of what a discrepancy costs to write. They are found by entity and by partition, and for an entity that is
-- not partitioned the two are the same. So the discrepancies of such a whole partition are in two indexes fewer.

-- A partition that bears its entity's name is whole, and is filed under the entity's id, negated. Any other is under its own id.
ALTER TABLE partitions ADD filed_under integer;
UPDATE partitions p SET filed_under = CASE WHEN p.name = e.name THEN -e.id ELSE p.id END
FROM entities e WHERE e.link_id = p.link_id AND e.id = p.entity_id;
ALTER TABLE partitions ALTER filed_under SET NOT NULL;

DROP INDEX discrepancies_by_standing, discrepancies_by_uid, discrepancies_by_object, discrepancies_by_change;
ALTER TABLE discrepancies DROP CONSTRAINT discrepancies_pkey, ADD filed_under integer;
UPDATE discrepancies d SET filed_under = p.filed_under FROM partitions p WHERE p.link_id = d.link_id AND p.id = d.partition_id;
-- A record may now be packed, in place of JSON.
ALTER TABLE discrepancies ALTER filed_under SET NOT NULL, ALTER record TYPE bytea USING convert_to(record, 'UTF8');

ALTER TABLE discrepancies ADD PRIMARY KEY (link_id, entity_id, standing, id);
CREATE INDEX discrepancies_by_uid ON discrepancies (link_id, filed_under, resolved, uid);
CREATE INDEX discrepancies_by_partition ON discrepancies (link_id, partition_id, id) WHERE filed_under > 0;
CREATE INDEX discrepancies_by_object ON discrepancies (link_id, entity_id, uid) WHERE filed_under > 0;

-- The feed of changes finds a discrepancy that is as it was opened through these: the ids in a row that one call gave in one entity.
CREATE TABLE openings (
    link_id   bigint NOT NULL,
    change    bigint NOT NULL,
    first_id  bigint NOT NULL,
    last_id   bigint NOT NULL,
    entity_id integer NOT NULL,
    PRIMARY KEY (link_id, change, last_id)
);
ALTER TABLE discrepancies ADD as_opened boolean NOT NULL DEFAULT false;
CREATE INDEX discrepancies_by_change ON discrepancies (link_id, change, id) WHERE NOT as_opened;

-- An object's discrepancies in all partitions. The planner inlines this. Each ORDER BY picks its index while sorts are off.
-- +goose StatementBegin
CREATE FUNCTION discrepancies_of_object(of_link bigint, of_entity integer, of_uid text) RETURNS SETOF discrepancies
LANGUAGE sql STABLE AS $$
    (SELECT * FROM discrepancies x
     WHERE x.link_id = of_link AND x.entity_id = of_entity AND x.filed_under > 0 AND x.uid BETWEEN of_uid AND of_uid ORDER BY x.uid)
    UNION ALL
    (SELECT * FROM discrepancies x
     WHERE x.link_id = of_link AND x.filed_under = -of_entity AND NOT x.resolved AND x.uid BETWEEN of_uid AND of_uid ORDER BY x.uid)
    UNION ALL
    (SELECT * FROM discrepancies x
     WHERE x.link_id = of_link AND x.filed_under = -of_entity AND x.resolved AND x.uid BETWEEN of_uid AND of_uid ORDER BY x.uid)
$$;
-- +goose StatementEnd
