-- name: ListColumnTotals :many
SELECT entity_id, standing, name, total FROM column_totals
WHERE link_id = @link_id AND entity_id BETWEEN @first_entity::integer AND @last_entity::integer AND total > 0;

-- name: AddColumnTotals :exec
INSERT INTO column_totals AS t (link_id, entity_id, standing, name, total)
SELECT @link_id, unnest(@entity_ids::integer[]), unnest(@standings::smallint[]), unnest(@names::text[]), unnest(@totals::bigint[])
ON CONFLICT (link_id, entity_id, standing, name) DO UPDATE SET total = t.total + excluded.total;
