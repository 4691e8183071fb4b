-- name: PutCheckpoint :exec
INSERT INTO checkpoints (link_id, name, value) VALUES (@link_id, @name, @value)
ON CONFLICT (link_id, name) DO UPDATE SET value = excluded.value;

-- name: GetCheckpoint :one
SELECT value FROM checkpoints WHERE link_id = @link_id AND name = @name;

-- name: PutNote :one
INSERT INTO notes (link_id, side, name, value) VALUES (@link_id, @side, @name, @value)
ON CONFLICT (link_id, side, name) DO UPDATE SET value = excluded.value, revision = notes.revision + 1, updated_at = now()
RETURNING revision, updated_at;

-- name: GetNote :one
SELECT revision, value, updated_at FROM notes
WHERE link_id = @link_id AND side = @side AND name = @name AND revision > @after;
