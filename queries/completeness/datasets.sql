-- name: PutDataset :exec
INSERT INTO datasets (name, timezone, set_by, require_manifest, deadline_minutes)
VALUES (@name, @timezone, @set_by, @require_manifest, @deadline_minutes)
ON CONFLICT (name) DO UPDATE
SET timezone = excluded.timezone, set_by = excluded.set_by,
    require_manifest = excluded.require_manifest, deadline_minutes = excluded.deadline_minutes;

-- name: FindDataset :one
SELECT sqlc.embed(datasets), now()::timestamptz AS now FROM datasets WHERE name = @name;

-- name: ListDatasets :many
SELECT sqlc.embed(datasets), now()::timestamptz AS now FROM datasets
WHERE name > @after AND (@only_name::text = '' OR name = @only_name)
ORDER BY name
LIMIT @size;

-- name: LockDataset :exec
SELECT FROM datasets WHERE id = @id FOR NO KEY UPDATE;

-- name: HasRoster :one
SELECT EXISTS (SELECT FROM rosters WHERE dataset_id = @dataset_id);

-- name: PutRoster :exec
INSERT INTO rosters (dataset_id, effective_from, members)
VALUES (@dataset_id, @effective_from, @members)
ON CONFLICT (dataset_id, effective_from) DO UPDATE SET members = excluded.members;

-- name: RostersBetween :many
-- The one in force on the first day, and those that follow it up to the last.
SELECT r.effective_from, r.members FROM rosters r
WHERE r.dataset_id = @dataset_id AND r.effective_from <= @last_day
  AND r.effective_from >= coalesce(
      (SELECT max(e.effective_from) FROM rosters e WHERE e.dataset_id = @dataset_id AND e.effective_from <= @first_day),
      @first_day)
ORDER BY r.effective_from;
