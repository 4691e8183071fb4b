-- name: AddPublication :exec
INSERT INTO publications (dataset_id, day, revision, publication_id, publication)
VALUES (@dataset_id, @day, @revision, @publication_id, @publication);

-- name: LatestPublicationsBetween :many
SELECT DISTINCT ON (day) day, publication FROM publications
WHERE dataset_id = @dataset_id AND day BETWEEN @first_day AND @last_day
ORDER BY day DESC, revision DESC;

-- name: PublicationsOfDay :many
SELECT publication FROM publications WHERE dataset_id = @dataset_id AND day = @day ORDER BY revision DESC;

-- name: FindPublication :one
SELECT publication FROM publications WHERE dataset_id = @dataset_id AND publication_id = @publication_id;

-- name: CurrentPublication :one
SELECT publication FROM publications WHERE dataset_id = @dataset_id ORDER BY day DESC, revision DESC LIMIT 1;

-- name: CurrentDay :one
SELECT coalesce(to_char(max(day), 'YYYY-MM-DD'), '')::text FROM publications WHERE dataset_id = @dataset_id;
