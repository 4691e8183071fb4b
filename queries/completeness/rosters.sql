-- name: HasRoster :one
SELECT EXISTS (SELECT FROM rosters WHERE dataset_id = @dataset_id);

-- name: RostersBetween :many
-- The one in force on the first day, and those that follow it up to the last.
SELECT r.effective_from, r.members, r.whole, r.edited_by FROM rosters r
WHERE r.dataset_id = @dataset_id AND r.effective_from <= @last_day
  AND r.effective_from >= coalesce(
      (SELECT max(e.effective_from) FROM rosters e WHERE e.dataset_id = @dataset_id AND e.effective_from <= @first_day),
      @first_day)
ORDER BY r.effective_from;

-- name: DeleteRostersFrom :exec
DELETE FROM rosters WHERE dataset_id = @dataset_id AND effective_from >= @first_day;

-- name: AddRosters :exec
INSERT INTO rosters (dataset_id, effective_from, members, whole, edited_by)
SELECT @dataset_id, unnest(@dates::date[]), unnest(@members::jsonb[]), unnest(@wholes::boolean[]), unnest(@editors::jsonb[]);
