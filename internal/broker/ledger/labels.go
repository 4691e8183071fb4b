package ledger

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/ledger/internal/db"
	"sverka/internal/protocol"
)

// Labels returns what audits have called the objects. Only one that has had a discrepancy can have a label.
// It turns sorts off for the rest of the transaction.
func Labels(ctx context.Context, tx pgx.Tx, linkID int64, keys []protocol.ObjectKey) (map[protocol.ObjectKey]string, error) {
	q := db.New(tx)
	entities, err := q.ListEntityIDs(ctx, linkID)
	if err != nil {
		return nil, fmt.Errorf("list the entities: %w", err)
	}
	ids := map[string]int32{}
	names := map[int32]string{}
	for _, entity := range entities {
		ids[entity.Name] = entity.ID
		names[entity.ID] = entity.Name
	}
	params := db.FindLabelsParams{LinkID: linkID}
	for _, key := range keys {
		if id, audited := ids[key.Entity]; audited {
			params.EntityIds = append(params.EntityIds, id)
			params.Uids = append(params.Uids, string(key.UID))
		}
	}
	if err := q.SetEnableSort(ctx, "off"); err != nil {
		return nil, fmt.Errorf("read labels: %w", err)
	}
	rows, err := q.FindLabels(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("read labels: %w", err)
	}
	labels := map[protocol.ObjectKey]string{}
	for _, row := range rows {
		labels[protocol.ObjectKey{Entity: names[row.EntityID], UID: protocol.Text(row.Uid)}] = row.Label
	}
	return labels, nil
}
