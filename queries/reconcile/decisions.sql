-- name: InsertDecision :one
INSERT INTO decisions (link_id, digest, answer) VALUES (@link_id, @digest, @answer) RETURNING id;

-- name: FindDecisionAnswer :many
SELECT answer FROM decisions WHERE link_id = @link_id AND digest = @digest;

-- name: InsertDecided :exec
INSERT INTO decided_discrepancies (link_id, decision_id, start, partition_ids, ids)
VALUES (@link_id, @decision_id, @start, @partition_ids, @ids);

-- The chunks that hold the positions from first up to, and not including, last.
-- name: ListDecided :many
SELECT start, partition_ids, ids FROM decided_discrepancies
WHERE link_id = @link_id AND decision_id = @decision_id AND start > @after::bigint AND start < @last::bigint
    AND start + cardinality(ids) > @first::bigint
ORDER BY start;
