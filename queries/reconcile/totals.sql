-- name: ListDiscrepancyTotals :many
SELECT entity_id, standing, total, status, action, reason FROM discrepancy_totals WHERE link_id = @link_id AND total > 0;

-- name: FindDiscrepancyTotals :many
SELECT t.entity_id, t.standing, t.total, t.status, t.action, t.reason FROM (SELECT unnest(@entity_ids::integer[]) AS entity_id) k, LATERAL (
    SELECT * FROM discrepancy_totals x WHERE x.link_id = @link_id AND x.entity_id = k.entity_id AND x.total > 0 ORDER BY x.standing
) t;

-- name: SaveDiscrepancyTotals :exec
INSERT INTO discrepancy_totals (link_id, entity_id, standing, total, status, action, reason)
SELECT @link_id, unnest(@entity_ids::integer[]), unnest(@standings::smallint[]), unnest(@totals::bigint[]),
    unnest(@statuses::text[]), unnest(@actions::text[]), unnest(@reasons::text[])
ON CONFLICT (link_id, entity_id, standing) DO UPDATE
SET total = excluded.total, status = excluded.status, action = excluded.action, reason = excluded.reason;

-- name: AddPartitionTotals :exec
INSERT INTO partition_totals AS t (link_id, axis, parent, name, phase, slot, partitions, unresolved)
SELECT @link_id, unnest(@axes::text[]), unnest(@parents::text[]), unnest(@names::text[]), unnest(@phases::text[]),
    unnest(@slots::bigint[]), unnest(@partitions::bigint[]), unnest(@unresolved::bigint[])
ON CONFLICT (link_id, axis, parent, name, phase, slot) DO UPDATE
SET partitions = t.partitions + excluded.partitions, unresolved = t.unresolved + excluded.unresolved;

-- name: DropSpentPartitionTotals :exec
DELETE FROM partition_totals WHERE link_id = @link_id AND partitions = 0;

-- The totals of the first page_size names after a name.
-- name: ListPartitionTotals :many
SELECT t.name, t.phase, t.slot, t.partitions, t.unresolved FROM partition_totals t
WHERE t.link_id = @link_id AND t.axis = @axis AND t.parent = @parent AND t.name > @after::text AND t.name <= (
    SELECT max(page.name) FROM (
        SELECT DISTINCT x.name FROM partition_totals x
        WHERE x.link_id = @link_id AND x.axis = @axis AND x.parent = @parent AND x.name > @after::text
        ORDER BY x.name LIMIT @page_size
    ) page)
ORDER BY t.name;
