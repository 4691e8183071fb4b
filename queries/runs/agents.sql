-- name: SaveHeartbeat :exec
INSERT INTO agents (link_id, side, heartbeat) VALUES (@link_id, @side, @heartbeat)
ON CONFLICT (link_id, side) DO UPDATE SET heard_at = now(), heartbeat = excluded.heartbeat;

-- name: SavePoll :exec
-- Nearly every call finds a fresh row, and writes nothing.
INSERT INTO agents (link_id, side)
SELECT l.id, @side::text FROM links l
WHERE l.source_id = @source_id AND l.target_id = @target_id AND NOT EXISTS (
    SELECT FROM agents a WHERE a.link_id = l.id AND a.side = @side::text
      AND a.heard_at > now() - make_interval(secs => CASE WHEN a.heartbeat IS NULL THEN @period_seconds::float8 ELSE @silence_seconds::float8 END)
)
ON CONFLICT (link_id, side) DO UPDATE SET heard_at = now(), heartbeat = NULL;

-- name: ListAgents :many
SELECT side, heard_at, extract(epoch FROM now() - heard_at)::float8 AS silent_seconds, heartbeat FROM agents WHERE link_id = @link_id;

-- name: DeleteAgent :exec
DELETE FROM agents WHERE link_id = @link_id AND side = @side;

-- name: SaveEndpoint :exec
-- What is not said stays, but an instance goes with its address.
INSERT INTO endpoints AS e (link_id, side, address, instance) VALUES (@link_id, @side, @address, @instance)
ON CONFLICT (link_id, side) DO UPDATE SET
    address = CASE WHEN excluded.address = '' THEN e.address ELSE excluded.address END,
    instance = CASE WHEN excluded.instance = '' AND excluded.address = e.address THEN e.instance ELSE excluded.instance END;

-- name: ListEndpoints :many
SELECT side, address, instance FROM endpoints WHERE link_id = @link_id;

-- name: ListLinksSharingTarget :many
-- Instances are compared where both are known. One that differs proves nothing, since a restart may change it.
SELECT l.id, l.source_id, l.target_id, l.settings
FROM endpoints other JOIN links l ON l.id = other.link_id
WHERE other.side = 'target' AND other.link_id <> @link_id
  AND (@instance::text <> '' AND other.instance = @instance
    OR other.address <> '' AND other.address = coalesce(
        nullif(@address::text, ''), (SELECT own.address FROM endpoints own WHERE own.link_id = @link_id AND own.side = 'target')))
  AND (@source_id::text = '' OR l.source_id = @source_id)
  AND (@target_id::text = '' OR l.target_id = @target_id)
ORDER BY l.id;
