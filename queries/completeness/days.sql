-- name: LockDay :exec
INSERT INTO dataset_days (dataset_id, day) VALUES (@dataset_id, @day)
ON CONFLICT (dataset_id, day) DO UPDATE SET touched_at = now(), pruned = false;

-- name: DeliveriesBetween :many
SELECT day, done_order, delivery FROM deliveries
WHERE dataset_id = @dataset_id AND day BETWEEN @first_day AND @last_day;

-- name: PageDeliveries :many
SELECT delivery FROM deliveries
WHERE dataset_id = @dataset_id AND day = @day AND delivery_id > @after
ORDER BY delivery_id
LIMIT @size;

-- name: PutDeliveries :exec
INSERT INTO deliveries (dataset_id, day, delivery_id, done_order, delivery)
SELECT @dataset_id, @day, unnest(@ids::text[]), unnest(@done_orders::bigint[]), unnest(@deliveries::jsonb[])
ON CONFLICT (dataset_id, day, delivery_id) DO UPDATE
SET done_order = excluded.done_order, delivery = excluded.delivery;

-- name: DeleteDeliveries :exec
DELETE FROM deliveries WHERE dataset_id = @dataset_id AND day = @day AND delivery_id = ANY(@ids::text[]);

-- name: WithdrawalsBetween :many
SELECT day, done_order, delivery, withdrawn_by, withdrawn_at FROM withdrawals
WHERE dataset_id = @dataset_id AND day BETWEEN @first_day AND @last_day;

-- name: AddWithdrawal :exec
INSERT INTO withdrawals (dataset_id, day, delivery_id, done_order, delivery, withdrawn_by)
SELECT d.dataset_id, d.day, d.delivery_id, d.done_order, d.delivery, @withdrawn_by FROM deliveries d
WHERE d.dataset_id = @dataset_id AND d.day = @day AND d.delivery_id = @delivery_id;

-- name: DeleteWithdrawals :exec
DELETE FROM withdrawals WHERE dataset_id = @dataset_id AND day = @day AND delivery_id = ANY(@ids::text[]);

-- name: ManifestsBetween :many
SELECT day, manifest FROM manifests
WHERE dataset_id = @dataset_id AND day BETWEEN @first_day AND @last_day
ORDER BY stored_order;

-- name: PutManifest :exec
INSERT INTO manifests (dataset_id, day, snapshot_id, close_version, manifest, stored_order)
VALUES (@dataset_id, @day, @snapshot_id, coalesce(sqlc.narg(close_version)::bigint, -1), @manifest,
        (SELECT coalesce(max(m.stored_order), 0) + 1 FROM manifests m WHERE m.dataset_id = @dataset_id AND m.day = @day))
ON CONFLICT (dataset_id, day, snapshot_id, close_version) DO UPDATE
SET manifest = excluded.manifest, stored_order = excluded.stored_order;

-- name: DeleteManifest :exec
DELETE FROM manifests
WHERE dataset_id = @dataset_id AND day = @day AND snapshot_id = @snapshot_id
  AND close_version = coalesce(sqlc.narg(close_version)::bigint, -1);

-- name: WaiversBetween :many
SELECT day, key, reason, waived_by, waived_at FROM waivers
WHERE dataset_id = @dataset_id AND day BETWEEN @first_day AND @last_day
ORDER BY key;

-- name: PutWaiver :exec
INSERT INTO waivers (dataset_id, day, key, reason, waived_by) VALUES (@dataset_id, @day, @key, @reason, @waived_by)
ON CONFLICT (dataset_id, day, key) DO UPDATE
SET reason = excluded.reason, waived_by = excluded.waived_by, waived_at = now();

-- name: DeleteWaiver :exec
DELETE FROM waivers WHERE dataset_id = @dataset_id AND day = @day AND key = @key;

-- name: PrunedDaysBetween :many
SELECT day FROM dataset_days WHERE dataset_id = @dataset_id AND day BETWEEN @first_day AND @last_day AND lost_deliveries;

-- name: PruneDays :execrows
-- A day keeps the deliveries of its latest publication and, if it has one, its manifests, so that it still reads as whole.
WITH quiet AS (
    SELECT dataset_id, day FROM dataset_days
    WHERE NOT pruned AND greatest(touched_at, day + 1) < now() - make_interval(secs => @keep_seconds::float8)
    LIMIT 100
    FOR NO KEY UPDATE SKIP LOCKED
), latest AS (
    SELECT DISTINCT ON (p.dataset_id, p.day) p.dataset_id, p.day, p.publication
    FROM publications p JOIN quiet USING (dataset_id, day)
    ORDER BY p.dataset_id, p.day, p.revision DESC
), published AS (
    SELECT dataset_id, day, jsonb_array_elements(publication -> 'parts') ->> 'delivery_id' AS delivery_id FROM latest
), gone_deliveries AS (
    DELETE FROM deliveries d USING quiet
    WHERE (d.dataset_id, d.day) = (quiet.dataset_id, quiet.day)
      AND NOT EXISTS (SELECT FROM published p WHERE (p.dataset_id, p.day, p.delivery_id) = (d.dataset_id, d.day, d.delivery_id))
    RETURNING d.dataset_id, d.day
), gone_manifests AS (
    DELETE FROM manifests m USING quiet
    WHERE (m.dataset_id, m.day) = (quiet.dataset_id, quiet.day)
      AND NOT EXISTS (SELECT FROM latest l WHERE (l.dataset_id, l.day) = (m.dataset_id, m.day))
)
UPDATE dataset_days d
SET pruned = true,
    lost_deliveries = d.lost_deliveries OR EXISTS (SELECT FROM gone_deliveries g WHERE (g.dataset_id, g.day) = (d.dataset_id, d.day))
FROM quiet WHERE (d.dataset_id, d.day) = (quiet.dataset_id, quiet.day);
