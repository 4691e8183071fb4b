-- name: AppendJournal :exec
INSERT INTO packet_journals (link_id, packet_id, revision, entry) VALUES (@link_id, @packet_id, @revision, @entry);

-- name: ReadJournal :many
SELECT entry FROM packet_journals
WHERE link_id = @link_id AND packet_id = @packet_id AND revision > @after AND revision <= @through
ORDER BY revision;

-- name: InsertChunk :exec
INSERT INTO packet_chunks (link_id, packet_id, stamp, objects) VALUES (@link_id, @packet_id, @stamp, @objects);

-- A part whose chunk is gone comes back null.
-- name: ReadChunkParts :many
SELECT (
    SELECT substring(c.objects FROM (@offsets::integer[])[part.n] + 1 FOR (@lengths::integer[])[part.n])
    FROM packet_chunks AS c WHERE c.link_id = @link_id AND c.packet_id = @packet_id AND c.stamp = part.stamp
)::bytea AS objects
FROM unnest(@stamps::bigint[]) WITH ORDINALITY AS part (stamp, n)
ORDER BY part.n;

-- name: PruneChunks :exec
DELETE FROM packet_chunks AS c USING packets AS p
WHERE p.link_id = c.link_id AND p.id = c.packet_id
    AND p.status IN ('delivered', 'partial', 'failed') AND p.updated_at < now() - make_interval(secs => @seconds::float8);
