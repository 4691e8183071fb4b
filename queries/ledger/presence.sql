-- Both layers write presence, each under a lock of its own. This one keeps their many-row writes from deadlocking.
-- name: LockPresence :exec
SELECT pg_advisory_xact_lock(hashtextextended('presence', @link_id::bigint));

-- name: SayPresent :exec
INSERT INTO presence (link_id, object)
SELECT DISTINCT @link_id::bigint, unnest(@objects::uuid[])
ON CONFLICT (link_id, object) DO UPDATE SET said_at = now()
-- A list that repeats the last one should not rewrite every row.
WHERE presence.said_at < now() - interval '1 hour';

-- name: SayAbsent :exec
DELETE FROM presence WHERE link_id = @link_id AND object = ANY (@objects::uuid[]);

-- name: FindPresent :many
SELECT object FROM presence WHERE link_id = @link_id AND object = ANY (@objects::uuid[]);

-- Rows that a writer holds are being refreshed or removed anyway, and waiting for them could deadlock.
-- name: PrunePresence :exec
DELETE FROM presence WHERE (link_id, object) IN (
    SELECT link_id, object FROM presence
    WHERE said_at < now() - make_interval(secs => @seconds::float8)
    FOR UPDATE SKIP LOCKED);
