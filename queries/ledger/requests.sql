-- name: SaveRequests :exec
INSERT INTO requests (link_id, object, depth, requested_by)
SELECT @link_id::bigint, unnest(@objects::uuid[]), unnest(@depths::integer[]), unnest(@requested_by::text[])
ON CONFLICT (link_id, object) DO UPDATE
SET depth = excluded.depth, requested_by = excluded.requested_by, asked_at = now();

-- name: FindRequests :many
SELECT object, depth, requested_by FROM requests WHERE link_id = @link_id AND object = ANY (@objects::uuid[]);

-- name: PruneRequests :exec
DELETE FROM requests WHERE (link_id, object) IN (
    SELECT link_id, object FROM requests
    WHERE asked_at < now() - make_interval(secs => @seconds::float8)
    FOR UPDATE SKIP LOCKED);
