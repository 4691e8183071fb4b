-- An ORDER BY inside a lookup picks its index: see links.sql.

-- name: FindPartitionsByName :many
SELECT p.* FROM (SELECT unnest(@names::text[]) AS name, unnest(@entity_ids::integer[]) AS entity_id) k, LATERAL (
    SELECT * FROM partitions x
    WHERE x.link_id = @link_id AND (x.name, x.entity_id) >= (k.name, k.entity_id)
    ORDER BY x.name, x.entity_id LIMIT 1
) p
WHERE p.name = k.name AND p.entity_id = k.entity_id;

-- name: FindPartitionsByID :many
SELECT p.* FROM (SELECT unnest(@ids::integer[]) AS id) k, LATERAL (
    SELECT * FROM partitions x WHERE x.link_id = @link_id AND x.id >= k.id ORDER BY x.id LIMIT 1
) p
WHERE p.id = k.id;

-- name: SavePartitions :exec
INSERT INTO partitions (link_id, id, entity_id, name, phase, since, run_id, requested, asks, outcome, round, filed_under)
SELECT @link_id, unnest(@ids::integer[]), unnest(@entity_ids::integer[]), unnest(@names::text[]), unnest(@phases::text[]),
    unnest(@sinces::timestamptz[]), unnest(@run_ids::text[]), unnest(@requested::boolean[]), unnest(@asks::smallint[]),
    unnest(@outcomes::text[]), unnest(@rounds::text[]), unnest(@filed_under::integer[])
ON CONFLICT (link_id, id) DO UPDATE SET phase = excluded.phase, since = excluded.since, run_id = excluded.run_id,
    requested = excluded.requested, asks = excluded.asks, outcome = excluded.outcome, round = excluded.round;

-- A page is merged from the head of each phase, so a rare state is found as fast as a common one.
-- The phase is a range: given an equality, the planner may walk the index of names, the whole link for each empty phase.
-- name: ListPartitions :many
SELECT p.* FROM (SELECT unnest(@phases::text[]) AS phase) k, LATERAL (
    SELECT * FROM partitions x
    WHERE x.link_id = @link_id AND x.phase <= k.phase
        AND (x.phase, x.name, x.entity_id) > (k.phase, @after_name::text, @after_entity_id::integer) AND x.name <= @last_name::text
        AND x.name LIKE @pattern::text AND (@name_search::text = '' OR x.name ~ @name_search::text)
        AND @entity_id::integer IN (0, x.entity_id) AND @run_id::text IN ('', x.run_id)
        AND (@overdue_only::boolean = (x.since < @overdue::timestamptz) OR NOT @by_age::boolean)
    ORDER BY x.phase, x.name, x.entity_id LIMIT @page_size
) p
ORDER BY p.name, p.entity_id LIMIT @page_size;

-- name: ListPartitionKeys :many
SELECT id, entity_id, filed_under FROM partitions
WHERE link_id = @link_id AND name BETWEEN @first_name::text AND @last_name::text AND name LIKE @pattern::text
    AND (@name_search::text = '' OR name ~ @name_search::text) AND @entity_id::integer IN (0, entity_id)
ORDER BY name, entity_id LIMIT @page_size;

-- name: ListOutcomes :many
SELECT name, entity_id, phase, since, requested, outcome FROM partitions
WHERE link_id = @link_id AND name BETWEEN @first_name::text AND @last_name::text AND phase <> 'forgotten';

-- name: ListAskedPartitions :many
SELECT * FROM partitions
WHERE link_id = @link_id AND asks <> 0 AND id >= @first_id
    AND (asks & @wanted::smallint <> 0 AND (@run_id::text IN ('', run_id) OR requested)
        OR phase IN ('waiting', 'needs_items') AND since < @overdue::timestamptz)
ORDER BY id LIMIT @page_size;

-- This one reads settled partitions too, and is used only while some of them are due.
-- name: ListAskedOrDuePartitions :many
SELECT * FROM partitions
WHERE link_id = @link_id AND id >= @first_id
    AND (asks & @wanted::smallint <> 0 AND (@run_id::text IN ('', run_id) OR requested)
        OR phase IN ('waiting', 'needs_items') AND since < @overdue::timestamptz
        OR phase IN ('match', 'mismatch', 'error') AND since < @due::timestamptz)
ORDER BY id LIMIT @page_size;

-- name: ListPartitionsByAge :many
SELECT p.name, p.phase, p.requested FROM (SELECT unnest(@phases::text[]) AS phase) k, LATERAL (
    SELECT x.name, x.phase, x.requested FROM partitions x
    WHERE x.link_id = @link_id AND x.phase = k.phase AND x.since >= @earliest::timestamptz AND x.since < @before::timestamptz
    ORDER BY x.since LIMIT @page_size
) p;

-- name: IsRunSettled :one
SELECT (EXISTS (
    SELECT FROM partitions p WHERE p.link_id = @link_id AND p.run_id = @run_id::text
) AND NOT EXISTS (
    SELECT FROM partitions p WHERE p.link_id = @link_id AND p.run_id = @run_id::text
        AND p.phase IN ('waiting', 'needs_items') AND p.since >= @overdue::timestamptz
))::boolean;

-- name: PruneForgottenPartitions :exec
DELETE FROM partitions p
WHERE p.link_id = @link_id AND p.phase = 'forgotten' AND p.since <= @before::timestamptz
    AND (
        SELECT d.id FROM discrepancies d WHERE d.link_id = p.link_id AND d.filed_under = p.filed_under ORDER BY d.resolved, d.uid LIMIT 1
    ) IS NULL;
