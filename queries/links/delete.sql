-- name: LockReconciler :exec
SELECT FROM reconcile_links WHERE link_id = @link_id FOR UPDATE;

-- name: LockLinkState :exec
SELECT FROM lanes WHERE link_id = @link_id FOR UPDATE;

-- name: DeleteLink :exec
-- Every table with a link_id, but for those that go with their packets. No row comes to the process, however many there are.
WITH
    delete_column_totals AS (DELETE FROM column_totals WHERE column_totals.link_id = @id),
    delete_entities AS (DELETE FROM entities WHERE entities.link_id = @id),
    delete_link_log AS (DELETE FROM link_log WHERE link_log.link_id = @id),
    delete_reconcile_links AS (DELETE FROM reconcile_links WHERE reconcile_links.link_id = @id),
    delete_partitions AS (DELETE FROM partitions WHERE partitions.link_id = @id),
    delete_partition_totals AS (DELETE FROM partition_totals WHERE partition_totals.link_id = @id),
    delete_round_parts AS (DELETE FROM round_parts WHERE round_parts.link_id = @id),
    delete_discrepancies AS (DELETE FROM discrepancies WHERE discrepancies.link_id = @id),
    delete_discrepancy_totals AS (DELETE FROM discrepancy_totals WHERE discrepancy_totals.link_id = @id),
    delete_openings AS (DELETE FROM openings WHERE openings.link_id = @id),
    delete_object_bodies AS (DELETE FROM object_bodies WHERE object_bodies.link_id = @id),
    delete_trend_points AS (DELETE FROM trend_points WHERE trend_points.link_id = @id),
    delete_presence AS (DELETE FROM presence WHERE presence.link_id = @id),
    delete_requests AS (DELETE FROM requests WHERE requests.link_id = @id),
    delete_attempts AS (DELETE FROM attempts WHERE attempts.link_id = @id),
    delete_lanes AS (DELETE FROM lanes WHERE lanes.link_id = @id),
    delete_packets AS (DELETE FROM packets WHERE packets.link_id = @id),
    delete_checkpoints AS (DELETE FROM checkpoints WHERE checkpoints.link_id = @id),
    delete_notes AS (DELETE FROM notes WHERE notes.link_id = @id),
    delete_runs AS (DELETE FROM runs WHERE runs.link_id = @id),
    delete_table_results AS (DELETE FROM table_results WHERE table_results.link_id = @id),
    delete_endpoints AS (DELETE FROM endpoints WHERE endpoints.link_id = @id),
    delete_agents AS (DELETE FROM agents WHERE agents.link_id = @id)
DELETE FROM links WHERE links.id = @id;
