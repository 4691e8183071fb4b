-- name: AddComparedRows :exec
UPDATE reconcile_links SET compared_rows = compared_rows + @added WHERE link_id = @link_id;

-- name: ReadComparedRows :one
SELECT coalesce(sum(compared_rows), 0)::bigint FROM reconcile_links WHERE link_id = @link_id;
