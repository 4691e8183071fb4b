-- An ORDER BY inside a lookup picks its index: see links.sql.

-- name: ListRewritten :many
SELECT * FROM discrepancies
WHERE link_id = @link_id AND NOT as_opened AND (change, id) > (@after_change::bigint, @after_id::bigint)
ORDER BY change, id LIMIT @page_size;

-- name: SaveOpenings :exec
INSERT INTO openings (link_id, change, entity_id, first_id, last_id)
SELECT @link_id, @change, unnest(@entity_ids::integer[]), unnest(@first_ids::bigint[]), unnest(@last_ids::bigint[]);

-- An opening's rows are merged from the standings of its entity.
-- name: ListAsOpened :many
SELECT d.* FROM openings o, LATERAL (
    SELECT y.* FROM (
        SELECT t.standing FROM discrepancy_totals t WHERE t.link_id = o.link_id AND t.entity_id = o.entity_id AND t.total > 0
    ) s, LATERAL (
        SELECT * FROM discrepancies x
        WHERE x.link_id = o.link_id AND x.entity_id = o.entity_id AND x.standing = s.standing AND x.as_opened
            AND x.id BETWEEN o.first_id AND o.last_id AND x.id > CASE WHEN o.change = @after_change::bigint THEN @after_id::bigint ELSE 0 END
        ORDER BY x.id LIMIT @page_size::integer
    ) y
    OFFSET 0
) d
WHERE o.link_id = @link_id AND (o.change, o.last_id) > (@after_change::bigint, @after_id::bigint) AND o.change <= @last_change::bigint
ORDER BY o.change, o.last_id, d.id LIMIT @page_size::integer;

-- name: PruneOpenings :exec
DELETE FROM openings o
WHERE o.link_id = @link_id AND (
    SELECT y.id FROM discrepancy_totals t, LATERAL (
        SELECT x.id FROM discrepancies x
        WHERE x.link_id = t.link_id AND x.entity_id = t.entity_id AND x.standing = t.standing AND x.as_opened
            AND x.id BETWEEN o.first_id AND o.last_id
        ORDER BY x.id LIMIT 1
    ) y
    WHERE t.link_id = o.link_id AND t.entity_id = o.entity_id AND t.total > 0 LIMIT 1
) IS NULL;
