-- name: FindLink :one
SELECT * FROM links WHERE source_id = @source_id AND target_id = @target_id;

-- name: LinkByID :one
SELECT * FROM links WHERE id = @id;

-- name: InsertLink :exec
INSERT INTO links (source_id, target_id) VALUES (@source_id, @target_id) ON CONFLICT DO NOTHING;

-- name: LockLink :one
-- FOR UPDATE would deadlock with the foreign keys that point here.
SELECT * FROM links WHERE id = @id FOR NO KEY UPDATE;

-- name: SaveSettings :exec
UPDATE links SET settings = @settings WHERE id = @id;

-- name: ListLinks :many
SELECT * FROM links
WHERE id > @after
  AND (@source_id::text = '' OR source_id = @source_id)
  AND (@target_id::text = '' OR target_id = @target_id)
ORDER BY id
LIMIT @page_size;

-- name: FindEntities :many
SELECT id, name FROM entities WHERE link_id = @link_id AND name = ANY (@names::text[]);

-- name: InsertEntities :exec
-- In one order, so that two writers with overlapping names cannot deadlock.
INSERT INTO entities (link_id, name)
SELECT @link_id, name FROM unnest(@names::text[]) AS name ORDER BY name
ON CONFLICT DO NOTHING;

-- name: ListEntities :many
SELECT id, name FROM entities WHERE link_id = @link_id ORDER BY name;
