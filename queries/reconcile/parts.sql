-- name: FindParts :many
SELECT step, serial, data FROM round_parts WHERE link_id = @link_id AND step = ANY (@steps::bigint[]);

-- name: SaveParts :copyfrom
INSERT INTO round_parts (link_id, step, serial, first_uid, data) VALUES (@link_id, @step, @serial, @first_uid, @data);

-- The first uid of the n-th block of the lists together, counted from a uid on. Without so many blocks there is no row.
-- name: FindNthBlock :many
SELECT b.first_uid FROM (SELECT unnest(@steps::bigint[]) AS step) k, LATERAL (
    SELECT x.first_uid FROM round_parts x WHERE x.link_id = @link_id AND x.step = k.step AND x.first_uid >= @first_uid::text
    ORDER BY x.first_uid LIMIT @n::integer
) b
ORDER BY b.first_uid LIMIT 1 OFFSET @skip;

-- name: TakeBlocks :many
DELETE FROM round_parts
WHERE link_id = @link_id AND step = ANY (@steps::bigint[]) AND first_uid BETWEEN @first_uid::text AND @last_uid::text
RETURNING step, data;

-- name: DropParts :exec
DELETE FROM round_parts WHERE link_id = @link_id AND step = ANY (@steps::bigint[]);

-- name: SaveBodies :exec
INSERT INTO object_bodies (link_id, received_at, partition_id, uid, side, body)
SELECT @link_id, @received_at, unnest(@partition_ids::integer[]), unnest(@uids::text[]), unnest(@sides::text[]), unnest(@bodies::bytea[])
ON CONFLICT (link_id, partition_id, uid, side) DO UPDATE SET received_at = excluded.received_at, body = excluded.body;

-- name: FindBodies :many
SELECT b.partition_id, b.uid, b.side, b.body, b.received_at
FROM (SELECT unnest(@partition_ids::integer[]) AS partition_id, unnest(@uids::text[]) AS uid) k, LATERAL (
    SELECT * FROM object_bodies x WHERE x.link_id = @link_id AND x.partition_id = k.partition_id AND x.uid = k.uid ORDER BY x.side
) b;

-- name: PruneBodies :exec
DELETE FROM object_bodies WHERE link_id = @link_id AND received_at <= @before;
