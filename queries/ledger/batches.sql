-- name: LockBatches :exec
SELECT pg_advisory_xact_lock(hashtextextended('batches', @link_id::bigint));

-- name: InsertBatchOut :exec
INSERT INTO batches_out (link_id, packet_id, entity, uids)
SELECT @link_id::bigint, @packet_id::text, unnest(@entities::text[]), unnest(@uids::bytea[])
ON CONFLICT DO NOTHING;

-- name: DeleteBatchOut :exec
DELETE FROM batches_out WHERE link_id = @link_id AND (packet_id = @packet_id OR expires_at <= now());

-- name: ExpireBatchOut :exec
UPDATE batches_out SET expires_at = now() + make_interval(secs => @seconds::float8)
WHERE link_id = @link_id AND packet_id = @packet_id;

-- name: ListBatchesOut :many
SELECT packet_id, entity, uids FROM batches_out
WHERE link_id = @link_id AND (expires_at IS NULL OR expires_at > now())
ORDER BY packet_id;
