-- An ORDER BY inside a lookup picks its index: see links.sql.

-- name: FindEntitiesByID :many
SELECT e.id, e.name FROM (SELECT unnest(@ids::integer[]) AS id) k, LATERAL (
    SELECT x.id, x.name FROM entities x WHERE x.link_id = @link_id AND x.id >= k.id ORDER BY x.id LIMIT 1
) e
WHERE e.id = k.id;

-- name: FindEntitiesByName :many
SELECT e.id, e.name FROM (SELECT unnest(@names::text[]) AS name) k, LATERAL (
    SELECT x.id, x.name FROM entities x WHERE x.link_id = @link_id AND x.name >= k.name ORDER BY x.name LIMIT 1
) e
WHERE e.name = k.name;
