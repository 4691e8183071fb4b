-- It probes the index as FindStandings does, and is run with sorts off for the same reason.
-- name: FindLabels :many
SELECT d.entity_id, d.uid, d.label
FROM (SELECT unnest(@object_keys::bigint[]) AS key) k, LATERAL (
    SELECT x.entity_id, x.uid, x.label FROM discrepancies x
    WHERE x.link_id = @link_id AND x.object_key BETWEEN k.key AND k.key AND x.label <> ''
    ORDER BY x.object_key
) d;

-- name: ListEntityIDs :many
SELECT id, name FROM entities WHERE link_id = @link_id;
