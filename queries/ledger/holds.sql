-- The reconciler writes these tables; holds only read them.

-- name: ListStandings :many
SELECT e.name AS entity, t.entity_id, t.standing, t.total
FROM discrepancy_totals t
JOIN entities e ON e.link_id = t.link_id AND e.id = t.entity_id
WHERE t.link_id = @link_id AND t.total > 0;

-- name: SetEnableSort :exec
SELECT set_config('enable_sort', @value::text, true);

-- Only the right index gives this order. Run it with sorts off: to a planner that takes a new link for empty,
-- any index that starts with the link is as good.
-- name: FindStandings :many
SELECT d.entity_id, d.uid, d.standing
FROM (SELECT unnest(@object_keys::bigint[]) AS key) k, LATERAL (
    SELECT x.entity_id, x.uid, x.standing FROM discrepancies x
    WHERE x.link_id = @link_id AND x.object_key BETWEEN k.key AND k.key
    ORDER BY x.object_key
) d;
