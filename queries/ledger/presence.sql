-- Both layers write presence, each under a lock of its own. This one keeps their many-row writes from deadlocking.
-- name: LockPresence :exec
SELECT pg_advisory_xact_lock(hashtextextended('presence', @link_id::bigint));

-- name: SayPresent :exec
INSERT INTO presence (link_id, object)
SELECT DISTINCT @link_id::bigint, unnest(@objects::uuid[])
ON CONFLICT (link_id, object) DO UPDATE SET said_at = now()
-- A list that repeats the last one should not rewrite every row.
WHERE presence.said_at < now() - interval '1 hour';

-- A subquery for each object probes the index. With "object = ANY", a link that the planner's statistics
-- do not know yet has all of its rows read instead.
-- name: FindPresent :many
SELECT ((SELECT true FROM presence AS p WHERE p.link_id = @link_id AND p.object = asked.object) IS NOT NULL)::boolean AS present
FROM (SELECT unnest(@objects::uuid[]) AS object) AS asked;

-- It probes as FindPresent does, unless nothing is known of the link. No row moves in between, since every writer holds the lock.
-- name: SayAbsent :exec
DELETE FROM presence WHERE ctid = ANY (ARRAY(
    SELECT (SELECT p.ctid FROM presence AS p WHERE p.link_id = @link_id AND p.object = asked.object)
    FROM (SELECT unnest(@objects::uuid[]) AS object) AS asked
    WHERE EXISTS (SELECT FROM presence AS known WHERE known.link_id = @link_id)));

-- Rows that a writer holds are being refreshed or removed anyway, and waiting for them could deadlock.
-- name: PrunePresence :exec
DELETE FROM presence WHERE (link_id, object) IN (
    SELECT link_id, object FROM presence
    WHERE said_at < now() - make_interval(secs => @seconds::float8)
    FOR UPDATE SKIP LOCKED);
