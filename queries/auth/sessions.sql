-- name: InsertSession :exec
INSERT INTO sessions (hash, user_id, token_hash, expires_at)
VALUES (@hash, sqlc.narg(user_id), @token_hash, now() + make_interval(secs => @lifetime_seconds));

-- name: LiveSession :one
SELECT s.token_hash, u.name, u.roles, u.source_id, u.target_id, u.dataset
FROM sessions s LEFT JOIN users u ON u.id = s.user_id
WHERE s.hash = @hash AND s.expires_at > now();

-- name: DeleteSession :exec
DELETE FROM sessions WHERE hash = @hash;

-- name: CountAttempt :one
INSERT INTO sign_in_attempts AS a (subject, attempts, ends_at)
VALUES (@subject, 1, now() + make_interval(secs => @window_seconds))
ON CONFLICT (subject) DO UPDATE SET
    attempts = CASE WHEN a.ends_at > now() THEN a.attempts + 1 ELSE 1 END,
    ends_at  = CASE WHEN a.ends_at > now() THEN a.ends_at ELSE excluded.ends_at END
RETURNING attempts, ceil(extract(epoch FROM ends_at - now()))::int AS seconds_left;

-- name: RefundAttempt :exec
UPDATE sign_in_attempts SET attempts = attempts - 1 WHERE subject = @subject AND attempts > 0;

-- name: PruneSignIns :exec
WITH lapsed AS (DELETE FROM sessions WHERE expires_at <= now()),
    spent AS (DELETE FROM token_requests WHERE token_requests.ends_at <= now())
DELETE FROM sign_in_attempts WHERE sign_in_attempts.ends_at <= now();

-- name: SaveDraft :exec
UPDATE sessions SET draft = @draft WHERE hash = @hash;

-- The join gives the value from before the update.
-- name: TakeDraft :one
UPDATE sessions SET draft = NULL FROM sessions AS earlier
WHERE sessions.hash = @hash AND earlier.hash = sessions.hash AND earlier.draft IS NOT NULL
RETURNING earlier.draft;
