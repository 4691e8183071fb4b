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

-- name: FirstUsedDay :one
-- A roster that holds for all past days does not count: it names no day.
SELECT least(
    (SELECT min(d.day) FROM dataset_days d WHERE d.dataset_id = @dataset_id),
    (SELECT nullif(min(r.effective_from), '0001-01-01') FROM rosters r WHERE r.dataset_id = @dataset_id),
    '9999-12-31')::date;
