-- name: InsertToken :one
INSERT INTO tokens (hash, name, roles, source_id, target_id, dataset)
VALUES (@hash, @name, @roles, @source_id, @target_id, @dataset)
RETURNING *;

-- name: TokenByHash :one
SELECT * FROM tokens WHERE hash = @hash;

-- name: ListTokens :many
SELECT * FROM tokens WHERE id > @after ORDER BY id LIMIT @page_size;

-- name: DeleteToken :one
DELETE FROM tokens WHERE id = @id RETURNING *;

-- name: ClaimTokenRequest :execrows
INSERT INTO token_requests (key, ends_at) VALUES (@key, now() + make_interval(secs => @lifetime_seconds))
ON CONFLICT DO NOTHING;

-- Only an admin of everything can make tokens and users.
-- name: CountAdmins :one
SELECT
    (SELECT count(*) FROM users u WHERE 'admin' = ANY (u.roles) AND u.source_id || u.target_id || u.dataset = '') AS users,
    (SELECT count(*) FROM tokens t WHERE 'admin' = ANY (t.roles) AND t.source_id || t.target_id || t.dataset = '') AS tokens;

-- name: LockCredentials :exec
LOCK TABLE users IN SHARE ROW EXCLUSIVE MODE;

-- name: AnyCredential :one
SELECT (EXISTS (SELECT FROM tokens) OR EXISTS (SELECT FROM users))::bool;
