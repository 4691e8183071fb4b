-- name: InsertLabels :exec
INSERT INTO packet_labels (link_id, packet_id, stamp, labels) VALUES (@link_id, @packet_id, @stamp, @labels);

-- name: ListLabels :many
SELECT labels FROM packet_labels WHERE link_id = @link_id AND packet_id = @packet_id ORDER BY stamp;
