-- The reconciler writes these tables; holds only read them.

-- name: ListStandings :many
SELECT e.name AS entity, t.entity_id, t.standing, t.total
FROM discrepancy_totals t
JOIN entities e ON e.link_id = t.link_id AND e.id = t.entity_id
WHERE t.link_id = @link_id AND t.total > 0;

-- name: FindStandingTotals :many
SELECT e.name AS entity, t.entity_id, t.standing, t.total
FROM (SELECT unnest(@entities::text[]) AS name) k, LATERAL (
    SELECT x.id, x.name FROM entities x WHERE x.link_id = @link_id AND x.name >= k.name ORDER BY x.name LIMIT 1
) e, LATERAL (
    SELECT * FROM discrepancy_totals x WHERE x.link_id = @link_id AND x.entity_id = e.id AND x.total > 0 ORDER BY x.standing
) t
WHERE e.name = k.name;

-- name: SetEnableSort :exec
SELECT set_config('enable_sort', @value::text, true);

-- Run it with sorts off, for discrepancies_of_object: to a planner that takes a new link for empty,
-- any index that starts with the link is as good.
-- name: FindStandings :many
SELECT d.entity_id, d.uid, d.standing
FROM (SELECT unnest(@entity_ids::integer[]) AS entity_id, unnest(@uids::text[]) AS uid) k,
    discrepancies_of_object(@link_id, k.entity_id, k.uid) d;
