-- name: AppendJournal :exec
INSERT INTO packet_journals (link_id, packet_id, revision, entry) VALUES (@link_id, @packet_id, @revision, @entry);

-- name: ReadJournal :many
SELECT entry FROM packet_journals
WHERE link_id = @link_id AND packet_id = @packet_id AND revision > @after AND revision <= @through
ORDER BY revision;

-- name: InsertChunk :exec
INSERT INTO packet_chunks (link_id, packet_id, stamp, block, data)
SELECT @link_id::bigint, @packet_id::bigint, @stamp::bigint, given.n - 1, given.data
FROM unnest(@blocks::bytea[]) WITH ORDINALITY AS given (data, n);

-- One row for each block that is asked for, in that order; null if it is gone.
-- name: ReadBlocks :many
SELECT (
    SELECT c.data FROM packet_chunks AS c
    WHERE c.link_id = @link_id AND c.packet_id = @packet_id AND c.stamp = asked.stamp AND c.block = asked.block
)::bytea AS data
FROM (SELECT unnest(@stamps::bigint[]) AS stamp, unnest(@blocks::integer[]) AS block) AS asked;

-- name: PruneChunks :exec
DELETE FROM packet_chunks AS c USING packets AS p
WHERE p.link_id = c.link_id AND p.id = c.packet_id
    AND p.status IN ('delivered', 'partial', 'failed') AND p.updated_at < now() - make_interval(secs => @seconds::float8);
