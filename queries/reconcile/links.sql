-- Every transaction begins with this. PostgreSQL takes a new link for empty, and keeps plans made for small tables, so to it
-- any index that starts with the link is as good as another. Each lookup therefore asks for the order that only the right
-- index gives, and without sorts the planner has no other way.
-- name: DisableSort :exec
SET LOCAL enable_sort = off;

-- The update takes the row FOR NO KEY UPDATE. The time is read once the lock is held, so it never runs backwards on a link.
-- name: LockLink :one
INSERT INTO reconcile_links (link_id) VALUES (@link_id)
ON CONFLICT (link_id) DO UPDATE SET change = reconcile_links.change + 1
RETURNING change, last_partition, last_discrepancy, last_step, partitions, open, to_delete, clock_timestamp()::timestamptz AS now;

-- name: SaveLink :exec
UPDATE reconcile_links SET
    last_partition = @last_partition, last_discrepancy = @last_discrepancy, last_step = @last_step, partitions = @partitions,
    open = @open, to_delete = @to_delete,
    source_heard_at = CASE WHEN @source_heard::boolean THEN @now::timestamptz ELSE source_heard_at END,
    target_heard_at = CASE WHEN @target_heard::boolean THEN @now::timestamptz ELSE target_heard_at END
WHERE link_id = @link_id;

-- name: Now :one
SELECT clock_timestamp()::timestamptz AS now;

-- name: ReadLastDiscrepancy :many
SELECT last_discrepancy FROM reconcile_links WHERE link_id = @link_id;

-- name: ReadHeard :many
SELECT source_heard_at, target_heard_at FROM reconcile_links WHERE link_id = @link_id;

-- name: ListLinkIDs :many
SELECT link_id FROM reconcile_links ORDER BY link_id;

-- A point follows its run as it goes on. Another run, or another hour, begins the next point.
-- name: SaveTrendPoint :exec
INSERT INTO trend_points (link_id, n, at, open, partitions, run_id)
VALUES (@link_id, coalesce((
    SELECT t.n + (t.run_id <> @run_id::text OR date_trunc('hour', t.at) <> date_trunc('hour', @at::timestamptz))::int
    FROM trend_points t WHERE t.link_id = @link_id ORDER BY t.n DESC LIMIT 1
), 0), @at, @open, @partitions, @run_id)
ON CONFLICT (link_id, n) DO UPDATE SET at = excluded.at, open = excluded.open, partitions = excluded.partitions;

-- name: ListTrend :many
SELECT at, open, partitions FROM trend_points WHERE link_id = @link_id ORDER BY n DESC LIMIT @points;

-- name: PruneTrend :exec
DELETE FROM trend_points t WHERE t.link_id = @link_id
AND t.n <= (SELECT max(l.n) FROM trend_points l WHERE l.link_id = @link_id) - @points::bigint;
