-- name: InsertRun :exec
INSERT INTO runs (link_id, id, kind, outcome, partial, record, results)
VALUES (@link_id, @id, @kind, 'running', false, @record, '[]')
ON CONFLICT (id) DO NOTHING;

-- name: LockRun :one
SELECT link_id, n, kind, outcome, record FROM runs WHERE id = @id FOR UPDATE;

-- name: SaveRun :exec
UPDATE runs SET outcome = @outcome, partial = @partial, heard_at = now(), record = @record, results = @results, samples = @samples
WHERE id = @id;

-- name: FindRun :one
SELECT heard_at, (heard_at < now() - make_interval(secs => @silence_seconds))::boolean AS silent, record, results, samples
FROM runs WHERE id = @id;

-- name: ListRuns :many
SELECT r.n, r.heard_at, (r.heard_at < now() - make_interval(secs => @silence_seconds))::boolean AS silent, r.record,
    (CASE WHEN @brief::boolean THEN '[]' ELSE r.results END)::bytea AS results
FROM runs r JOIN links l ON l.id = r.link_id
WHERE r.n < @before
  AND (@source_id::text = '' OR l.source_id = @source_id)
  AND (@target_id::text = '' OR l.target_id = @target_id)
  AND @outcome::text IN ('', CASE
      WHEN r.outcome = 'running' AND r.heard_at < now() - make_interval(secs => @silence_seconds) THEN 'interrupted' ELSE r.outcome END)
ORDER BY r.n DESC
LIMIT @page_size;

-- name: ListLatestRuns :many
-- The latest ended run of each kind and outcome, newest first. Each is one probe of an index, however long the history.
SELECT r.n, r.kind, r.partial, r.heard_at, r.record
FROM unnest(ARRAY['audit', 'load', 'write']) AS k (kind),
    unnest(ARRAY['running', 'equal', 'differs', 'failed', 'interrupted']) AS o (outcome),
    unnest(ARRAY[false, true]) AS p (partial),
    runs r
WHERE r.link_id = @link_id AND r.n = (
    SELECT max(s.n) FROM runs s
    WHERE s.link_id = @link_id AND s.kind = k.kind AND s.outcome = o.outcome AND s.partial = p.partial AND s.n < @before
      AND (s.outcome <> 'running' OR s.heard_at < now() - make_interval(secs => @silence_seconds))
)
ORDER BY r.n DESC;

-- name: CountRunning :one
SELECT count(*) FROM runs
WHERE link_id = @link_id AND kind IN ('audit', 'load', 'write') AND outcome = 'running'
  AND heard_at >= now() - make_interval(secs => @silence_seconds);

-- name: PruneSamples :exec
UPDATE runs SET samples = NULL WHERE samples IS NOT NULL AND heard_at < now() - make_interval(secs => @keep_seconds);

-- name: PruneRuns :exec
-- The latest of each kind and outcome stays, so that the last success is known however long ago it was.
DELETE FROM runs r
WHERE r.heard_at < now() - make_interval(secs => @keep_seconds)
  AND (r.outcome <> 'running' OR r.heard_at < now() - make_interval(secs => @silence_seconds))
  AND EXISTS (
    SELECT FROM runs s WHERE s.link_id = r.link_id AND s.kind = r.kind AND s.outcome = r.outcome AND s.partial = r.partial AND s.n > r.n
  );

-- name: SaveTableResults :exec
INSERT INTO table_results (link_id, entity, run_id, result, caveat)
SELECT @link_id, unnest(@entities::text[]), @run_id, unnest(@results::bytea[]), unnest(@caveats::text[])
ON CONFLICT (link_id, entity) DO UPDATE SET run_id = excluded.run_id, ended_at = now(), result = excluded.result, caveat = excluded.caveat;

-- name: SetCaveats :exec
-- It locks in the order of SaveTableResults.
UPDATE table_results t SET caveat = @caveat
FROM (
    SELECT r.entity FROM table_results r WHERE r.link_id = @link_id AND r.entity = ANY(@entities::text[]) ORDER BY r.entity FOR UPDATE
) locked
WHERE t.link_id = @link_id AND t.entity = locked.entity;

-- name: CountCaveats :many
SELECT caveat, count(*) AS tables FROM table_results WHERE link_id = @link_id AND caveat <> '' GROUP BY caveat;

-- name: ListTableResults :many
SELECT entity, run_id, ended_at, result, caveat FROM table_results WHERE link_id = @link_id ORDER BY entity;

-- name: DeleteTableResult :exec
DELETE FROM table_results WHERE link_id = @link_id AND entity = @entity;
