-- The reconciler writes these tables; holds only read them.

-- name: ListStandings :many
SELECT e.name AS entity, t.entity_id, t.standing, t.total
FROM discrepancy_totals t
JOIN entities e ON e.link_id = t.link_id AND e.id = t.entity_id
WHERE t.link_id = @link_id AND t.total > 0;

-- The range and its order keep the planner on the right index while it still takes a new link for empty.
-- name: FindStandings :many
SELECT d.entity_id, d.uid, d.standing
FROM (SELECT unnest(@object_keys::bigint[]) AS key) k, LATERAL (
    SELECT x.entity_id, x.uid, x.standing FROM discrepancies x
    WHERE x.link_id = @link_id AND x.object_key BETWEEN k.key AND k.key
    ORDER BY x.object_key
) d;
