-- An ORDER BY inside a lookup picks its index: see links.sql.

-- name: FindEntitiesByID :many
SELECT id, name FROM entities WHERE link_id = @link_id AND id = ANY (@ids::integer[]) ORDER BY id;

-- name: FindEntitiesByName :many
SELECT id, name FROM entities WHERE link_id = @link_id AND name = ANY (@names::text[]) ORDER BY name;
