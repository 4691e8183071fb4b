-- name: CountPartitions :many
SELECT phase, (since < @overdue::timestamptz)::boolean AS old, requested, count(*) AS total FROM partitions
WHERE link_id = @link_id AND name BETWEEN @first_name::text AND @last_name::text AND name LIKE @pattern::text
    AND (@name_search::text = '' OR name ~ @name_search::text) AND @entity_id::integer IN (0, entity_id) AND phase <> 'forgotten'
GROUP BY 1, 2, 3;

-- A requested partition always asks for something, so the index of those that do will serve.
-- name: CountRequestedPartitions :one
SELECT count(*) FROM partitions WHERE link_id = @link_id AND asks <> 0 AND requested;

-- name: CountDiscrepancies :many
SELECT d.entity_id, d.standing, count(*) AS total
FROM partitions p, LATERAL (
    SELECT x.entity_id, x.standing FROM discrepancies x
    WHERE x.link_id = p.link_id AND x.filed_under = p.filed_under AND @run_id::text IN ('', x.run_id)
        AND x.entity_id::bigint << 16 | x.standing = ANY (@in_groups::bigint[])
        AND (@any_column::text[] IS NULL OR string_to_array(x.changed_columns, ',') && @any_column::text[])
        AND (@search::text = '' OR x.uid ~ @search::text OR x.label ~ @search::text
            OR @segment_search::text <> '' AND p.name ~ @segment_search::text)
    ORDER BY x.resolved, x.uid
) d
WHERE p.link_id = @link_id AND p.name BETWEEN @first_name::text AND @last_name::text AND p.name LIKE @pattern::text
    AND (@name_search::text = '' OR p.name ~ @name_search::text)
GROUP BY 1, 2;
