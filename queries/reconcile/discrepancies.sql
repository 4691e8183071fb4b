-- An ORDER BY inside a lookup picks its index: see links.sql.

-- An id does not tell its standing, so each of the standings is tried until one has it.
-- name: FindDiscrepancies :many
SELECT d.* FROM (SELECT unnest(@entity_ids::integer[]) AS entity_id, unnest(@ids::bigint[]) AS id) k, LATERAL (
    SELECT y.* FROM (SELECT unnest(@standings::smallint[]) AS standing) s, LATERAL (
        SELECT * FROM discrepancies x
        WHERE x.link_id = @link_id AND x.entity_id = k.entity_id AND x.standing = s.standing AND x.id BETWEEN k.id AND k.id
        ORDER BY x.id
    ) y
    LIMIT 1
) d;

-- name: FindUnresolved :many
SELECT d.* FROM (SELECT unnest(@filed_under::integer[]) AS filed_under) k, LATERAL (
    SELECT * FROM discrepancies x
    WHERE x.link_id = @link_id AND x.filed_under = k.filed_under AND NOT x.resolved
        AND x.uid BETWEEN @first_uid::text AND @last_uid::text
        AND (@standings::smallint[] IS NULL OR x.standing = ANY (@standings::smallint[]))
    ORDER BY x.uid
) d;

-- The uid of a partition's n-th unresolved discrepancy of an object, counted from a uid on. Without so many there is no row.
-- name: FindNthUnresolved :many
SELECT uid FROM discrepancies
WHERE link_id = @link_id AND filed_under = @filed_under AND NOT resolved AND uid >= @first_uid::text AND uid <> ''
ORDER BY uid LIMIT 1 OFFSET @skip;

-- name: ListUnresolvedUIDs :many
SELECT id, uid, standing FROM discrepancies
WHERE link_id = @link_id AND filed_under = @filed_under AND NOT resolved AND uid > @after_uid::text
    AND standing + 0 = ANY (@standings::smallint[]) -- the sum keeps the planner off the index of standings
ORDER BY uid LIMIT @page_size;

-- Of each object, only the rows that bear on its new faults: where uids repeat from partition to partition, it has thousands.
-- name: FindRelatives :many
SELECT d.* FROM (
    SELECT unnest(@entity_ids::integer[]) AS entity_id, unnest(@uids::text[]) AS uid,
        unnest(@first_partitions::integer[]) AS first, unnest(@last_partitions::integer[]) AS last,
        unnest(@want_missing::boolean[]) AS want_missing, unnest(@want_extra::boolean[]) AS want_extra
) k, discrepancies_of_object(@link_id, k.entity_id, k.uid) d
WHERE d.partition_id BETWEEN k.first AND k.last OR d.standing = ANY (@always::smallint[])
    OR k.want_missing AND d.standing = ANY (@missing::smallint[]) OR k.want_extra AND d.standing = ANY (@extra::smallint[]);

-- The faults of partitions as a whole, resolved ones too.
-- name: FindOfPartitions :many
SELECT d.* FROM (SELECT unnest(@filed_under::integer[]) AS filed_under) k,
    (SELECT unnest(ARRAY[false, true]) AS resolved) r, LATERAL (
    SELECT * FROM discrepancies x
    WHERE x.link_id = @link_id AND x.filed_under = k.filed_under AND x.resolved = r.resolved AND x.uid <= '' ORDER BY x.uid
) d;

-- A changed row is deleted and copied in again. Either way all its index entries are new, and this is a third faster than an update.
-- name: DeleteDiscrepancies :execrows
DELETE FROM discrepancies d WHERE d.ctid = ANY (ARRAY(
    SELECT (
        SELECT x.ctid FROM discrepancies x
        WHERE x.link_id = @link_id AND x.entity_id = k.entity_id AND x.standing = k.standing AND x.id BETWEEN k.id AND k.id
        ORDER BY x.id LIMIT 1
    ) FROM (SELECT unnest(@entity_ids::integer[]) AS entity_id, unnest(@standings::smallint[]) AS standing, unnest(@ids::bigint[]) AS id) k
));

-- Their status or action has changed with nothing of their own changing, and the feed must say so.
-- name: TouchGroups :exec
UPDATE discrepancies d SET change = @change, as_opened = false
FROM (SELECT unnest(@entity_ids::integer[]) AS entity_id, unnest(@standings::smallint[]) AS standing) g
WHERE d.link_id = @link_id AND d.entity_id = g.entity_id AND d.standing = g.standing AND d.change <> @change;

-- A page is merged from the heads of ordered runs: of groups, of partitions or of objects, whichever the filter makes few.
-- No row is in two runs. in_groups holds entity_id << 16 | standing.
-- name: MatchDiscrepancies :many
WITH matching AS NOT MATERIALIZED (
    SELECT x.partition_id, x.id, x.entity_id, x.standing, x.uid, x.changed_at, x.changed_columns, x.filed_under FROM discrepancies x
    WHERE x.link_id = @link_id AND x.id > @after::bigint AND x.id <= @until::bigint AND @run_id::text IN ('', x.run_id)
        AND hashint8(x.id) <= @last_rank::integer
        AND (@any_column::text[] IS NULL OR string_to_array(x.changed_columns, ',') && @any_column::text[])
        AND (@search::text = '' OR x.uid ~ @search::text OR x.label ~ @search::text OR @segment_search::text <> '' AND (
            SELECT p.name ~ @segment_search::text
            FROM partitions p WHERE p.link_id = x.link_id AND p.id >= x.partition_id ORDER BY p.id LIMIT 1))
        AND (NOT @by_name::boolean OR (
            SELECT p.name BETWEEN @first_name::text AND @last_name::text AND p.name LIKE @pattern::text
                AND (@name_search::text = '' OR p.name ~ @name_search::text)
            FROM partitions p WHERE p.link_id = x.link_id AND p.id >= x.partition_id ORDER BY p.id LIMIT 1))
)
SELECT found.partition_id, found.id, found.entity_id, found.standing, found.uid, found.changed_at, found.changed_columns,
    hashint8(found.id)::integer AS rank
FROM (
    SELECT a.* FROM (SELECT unnest(@by_groups::bigint[]) AS g) k, LATERAL (
        SELECT * FROM matching m WHERE m.entity_id = (k.g >> 16)::integer AND m.standing = (k.g & 65535)::smallint
        ORDER BY m.id LIMIT @page_size::bigint
    ) a
    UNION ALL
    SELECT b.* FROM (SELECT unnest(@by_partitions::integer[]) AS partition_id) k, LATERAL (
        SELECT * FROM matching m
        WHERE m.partition_id = k.partition_id AND m.filed_under > 0 AND m.entity_id::bigint << 16 | m.standing = ANY (@in_groups::bigint[])
        ORDER BY m.id LIMIT @page_size::bigint
    ) b
    UNION ALL
    SELECT c.* FROM (SELECT unnest(@by_uid_in::integer[]) AS entity_id) k, discrepancies_of_object(@link_id, k.entity_id, @uid::text) o, LATERAL (
        SELECT * FROM matching m
        WHERE m.entity_id = o.entity_id AND m.standing = o.standing AND m.id BETWEEN o.id AND o.id
            AND m.entity_id::bigint << 16 | m.standing = ANY (@in_groups::bigint[])
        ORDER BY m.id
    ) c
) found
ORDER BY found.id LIMIT @page_size::bigint;

-- name: PruneDiscrepancies :execrows
DELETE FROM discrepancies d WHERE d.ctid = ANY (ARRAY(
    SELECT x.ctid FROM discrepancies x
    WHERE x.link_id = @link_id AND x.entity_id = @entity_id AND x.standing = @standing AND x.changed_at <= @before
    ORDER BY x.id LIMIT @batch_size
));
