-- name: SaveAttempts :exec
INSERT INTO attempts (link_id, packet_id, entity, state, reason, message, uids)
SELECT @link_id::bigint, @packet_id::text, unnest(@entities::text[]), unnest(@states::text[]),
    unnest(@reasons::text[]), unnest(@messages::text[]), unnest(@uids::bytea[]);

-- name: FindLastAttempt :one
SELECT packet_id, state, reason, message, made_at FROM attempts
WHERE link_id = @link_id AND entity = @entity AND position(@uid::bytea IN uids) > 0
ORDER BY id DESC LIMIT 1;

-- name: ListAttemptsSince :many
SELECT id, packet_id, state, reason, message, uids, made_at FROM attempts
WHERE link_id = @link_id AND entity = @entity AND id < @before AND made_at >= @since
    AND (@states::text[] IS NULL OR state = ANY (@states::text[]))
ORDER BY id DESC LIMIT @page_size;

-- name: PruneAttempts :exec
DELETE FROM attempts WHERE made_at < now() - make_interval(secs => @seconds::float8);
