-- name: InsertLogEntry :exec
INSERT INTO link_log (link_id, actor, actor_kind, action, detail, decision_id)
VALUES (@link_id, @actor, @actor_kind, @action, @detail, @decision_id);

-- name: ListLog :many
SELECT id, at, actor, actor_kind, action, detail, decision_id FROM link_log
WHERE link_id = @link_id AND id < @before
ORDER BY id DESC
LIMIT @page_size;

-- name: PruneLog :exec
DELETE FROM link_log WHERE at < now() - make_interval(secs => @keep_seconds) AND action <> ALL (@kept_actions::text[]);
