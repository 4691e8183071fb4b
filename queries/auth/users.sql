-- name: InsertUser :one
INSERT INTO users (name, password_hash, roles, source_id, target_id, dataset)
VALUES (@name, @password_hash, @roles, @source_id, @target_id, @dataset)
ON CONFLICT DO NOTHING
RETURNING *;

-- name: UserByName :one
SELECT * FROM users WHERE name = @name;

-- name: ListUsers :many
SELECT * FROM users WHERE id > @after ORDER BY id LIMIT @page_size;

-- name: SetPassword :one
-- Whoever knew the old password is signed out with it.
WITH signed_out AS (
    DELETE FROM sessions WHERE user_id = (SELECT u.id FROM users u WHERE u.name = @name)
)
UPDATE users SET password_hash = @password_hash WHERE users.name = @name RETURNING id;

-- name: DeleteUser :one
DELETE FROM users WHERE name = @name RETURNING *;
