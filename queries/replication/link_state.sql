-- The update takes the row FOR NO KEY UPDATE. The time is read once the lock is held.
-- name: LockLinkState :one
INSERT INTO lanes (link_id) VALUES (@link_id)
ON CONFLICT (link_id) DO UPDATE SET clock = lanes.clock + 1
RETURNING sqlc.embed(lanes), clock_timestamp()::timestamptz AS now;

-- name: SaveLinkState :exec
UPDATE lanes SET sequence = @sequence, packet_out = @packet_out, consumer = @consumer,
    handed_at = @handed_at, renewed_at = @renewed_at, pace = @pace
WHERE link_id = @link_id;

-- name: ListQueues :many
SELECT link_id, count(*) AS packets,
    coalesce(sum((counts ->> 'queued')::bigint), 0)::bigint AS objects,
    extract(epoch FROM now() - min(created_at))::float8 AS age_seconds
FROM packets WHERE status IN ('open', 'ready')
GROUP BY link_id ORDER BY link_id;
