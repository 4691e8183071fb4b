-- It probes the index as FindStandings does, and is run with sorts off for the same reason.
-- name: FindLabels :many
SELECT d.entity_id, d.uid, d.label
FROM (SELECT unnest(@entity_ids::integer[]) AS entity_id, unnest(@uids::text[]) AS uid) k,
    discrepancies_of_object(@link_id, k.entity_id, k.uid) d
WHERE d.label <> '';

-- name: ListEntityIDs :many
SELECT id, name FROM entities WHERE link_id = @link_id;
