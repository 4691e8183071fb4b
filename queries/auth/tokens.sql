-- name: InsertToken :one
INSERT INTO tokens (hash, name, roles, source_id, target_id, dataset)
VALUES (@hash, @name, @roles, @source_id, @target_id, @dataset)
RETURNING *;

-- name: TokenByHash :one
SELECT * FROM tokens WHERE hash = @hash;

-- name: ListTokens :many
SELECT * FROM tokens WHERE id > @after ORDER BY id LIMIT @page_size;

-- name: DeleteToken :execrows
DELETE FROM tokens WHERE id = @id;

-- name: LockCredentials :exec
LOCK TABLE users IN SHARE ROW EXCLUSIVE MODE;

-- name: AnyCredential :one
SELECT (EXISTS (SELECT FROM tokens) OR EXISTS (SELECT FROM users))::bool;
