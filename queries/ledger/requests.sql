-- name: SaveRequests :exec
INSERT INTO requests (link_id, object, depth, requested_by)
SELECT @link_id::bigint, unnest(@objects::uuid[]), unnest(@depths::integer[]), unnest(@requested_by::text[])
ON CONFLICT (link_id, object) DO UPDATE
SET depth = excluded.depth, requested_by = excluded.requested_by, asked_at = now();

-- The LIMIT keeps it a probe of the index for each object; see FindPresent.
-- name: FindRequests :many
SELECT found.object, found.depth, found.requested_by
FROM (SELECT unnest(@objects::uuid[]) AS object) AS asked, LATERAL (
    SELECT r.object, r.depth, r.requested_by FROM requests AS r WHERE r.link_id = @link_id AND r.object = asked.object LIMIT 1
) AS found;

-- name: PruneRequests :exec
DELETE FROM requests WHERE (link_id, object) IN (
    SELECT link_id, object FROM requests
    WHERE asked_at < now() - make_interval(secs => @seconds::float8)
    FOR UPDATE SKIP LOCKED);
