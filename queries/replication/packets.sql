-- name: InsertPacket :one
INSERT INTO packets (link_id, id, phase, policy, assume_present, idempotency_key, digest, more, sender)
VALUES (@link_id, @id, @phase, @policy, @assume_present, @idempotency_key, @digest, @more, @sender)
RETURNING *;

-- name: GetPacket :one
SELECT * FROM packets WHERE link_id = @link_id AND id = @id;

-- The lock keeps retention from removing a packet under a late acknowledgement.
-- name: LockPacket :one
SELECT * FROM packets WHERE link_id = @link_id AND id = @id FOR KEY SHARE;

-- name: FindPacketByKey :one
SELECT * FROM packets WHERE link_id = @link_id AND idempotency_key = @idempotency_key::text;

-- name: OldestReadyPacket :one
SELECT id FROM packets WHERE link_id = @link_id AND status = 'ready' ORDER BY id LIMIT 1;

-- The unfinished packets that could hold a copy posted before the call of this number, or that miss something.
-- name: ListConcernedPackets :many
SELECT * FROM packets
WHERE link_id = @link_id AND status IN ('open', 'ready') AND id <> @other_than
    AND (id < @stamp OR counts ->> 'missing' IS NOT NULL)
ORDER BY id;

-- name: ListPacketsThatMiss :many
SELECT id FROM packets
WHERE link_id = @link_id AND status = 'open' AND id >= @first AND counts ->> 'missing' IS NOT NULL
ORDER BY id LIMIT @page_size;

-- name: ListOldestPackets :many
SELECT * FROM packets WHERE link_id = @link_id AND status = ANY (@statuses::text[]) AND id > @after
ORDER BY id LIMIT @page_size;

-- name: ListNewestPackets :many
SELECT * FROM packets WHERE link_id = @link_id AND status = ANY (@statuses::text[]) AND id < @before
ORDER BY id DESC LIMIT @page_size;

-- held can be long, and is null when it has not changed.
-- name: SavePacket :exec
UPDATE packets SET status = @status, more = @more, position = @position, error = @error, revision = @revision,
    last_batch = @last_batch, counts = @counts, warnings = @warnings, held = coalesce(sqlc.narg(held), held),
    summary = @summary, heard_at = @heard_at, updated_at = @updated_at
WHERE link_id = @link_id AND id = @id;

-- name: FillSummary :exec
UPDATE packets SET summary = @summary WHERE link_id = @link_id AND id = @id AND summary IS NULL;

-- Readers run this too, so that a time-out, once seen, stands. It locks the link's state only if there is something to do.
-- name: ExpirePackets :exec
WITH lane AS (
    SELECT FROM lanes WHERE lanes.link_id = @link_id AND EXISTS (
        SELECT FROM packets AS p
        WHERE p.link_id = @link_id AND p.status = 'open' AND p.heard_at < now() - make_interval(secs => @seconds::float8))
    FOR NO KEY UPDATE
)
UPDATE packets SET status = 'failed', error = @error::text, updated_at = now()
WHERE packets.link_id = @link_id AND status = 'open' AND heard_at < now() - make_interval(secs => @seconds::float8)
    AND EXISTS (SELECT FROM lane);

-- name: ListLinksWithOpenPackets :many
SELECT DISTINCT link_id FROM packets WHERE status = 'open';

-- name: PrunePackets :exec
DELETE FROM packets
WHERE status IN ('delivered', 'partial', 'failed') AND updated_at < now() - make_interval(secs => @seconds::float8);
