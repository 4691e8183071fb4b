-- name: PutCheckpoint :exec
INSERT INTO checkpoints (link_id, name, value) VALUES (@link_id, @name, @value)
ON CONFLICT (link_id, name) DO UPDATE SET value = excluded.value;

-- name: GetCheckpoint :one
SELECT value FROM checkpoints WHERE link_id = @link_id AND name = @name;

-- No row comes back if the note has moved on from if_revision, unless to this very value.
-- name: PutNote :one
INSERT INTO notes (link_id, side, name, value) VALUES (@link_id, @side, @name, @value)
ON CONFLICT (link_id, side, name) DO UPDATE SET value = excluded.value, updated_at = now(),
    revision = coalesce(sqlc.narg(if_revision)::bigint, notes.revision) + 1
WHERE notes.revision = coalesce(sqlc.narg(if_revision), notes.revision)
    OR notes.revision = sqlc.narg(if_revision) + 1 AND notes.value = excluded.value
RETURNING revision, updated_at;

-- name: GetNote :one
SELECT revision, value, updated_at FROM notes
WHERE link_id = @link_id AND side = @side AND name = @name AND revision > @after;
