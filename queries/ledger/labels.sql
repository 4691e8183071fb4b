-- It probes the index as FindStandings does, and is run with sorts off for the same reason.
-- name: FindLabels :many
SELECT d.entity_id, d.uid, d.label
FROM (SELECT unnest(@entity_ids::integer[]) AS entity_id, unnest(@uids::text[]) AS uid) k, LATERAL (
    SELECT x.entity_id, x.uid, x.label FROM discrepancies x
    WHERE x.link_id = @link_id AND x.entity_id = k.entity_id AND x.uid BETWEEN k.uid AND k.uid AND x.label <> ''
    ORDER BY x.uid
) d;

-- name: ListEntityIDs :many
SELECT id, name FROM entities WHERE link_id = @link_id;
