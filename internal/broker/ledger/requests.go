package ledger

import (
	"context"
	"fmt"
	"iter"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"sverka/internal/broker/ledger/internal/db"
	"sverka/internal/protocol"
)

// Request says why a closure asked for an object. The zero value says that none has.
type Request struct {
	Depth       int
	RequestedBy string // the referring entity
}

// SaveRequests records why objects, each named once, were asked for.
func SaveRequests(ctx context.Context, tx pgx.Tx, linkID int64, asked iter.Seq[protocol.MissingObject]) error {
	params := db.SaveRequestsParams{LinkID: linkID}
	var keys []protocol.ObjectKey
	for o := range asked {
		keys = append(keys, protocol.ObjectKey{Entity: o.Entity, UID: o.UID})
		params.Depths = append(params.Depths, int32(o.Depth))
		params.RequestedBy = append(params.RequestedBy, o.RequestedBy)
	}
	if len(keys) == 0 {
		return nil
	}
	params.Objects = digests(keys)
	if err := db.New(tx).SaveRequests(ctx, params); err != nil {
		return fmt.Errorf("record why objects were asked for: %w", err)
	}
	return nil
}

// Requests gives the latest request for each key.
func Requests(ctx context.Context, tx pgx.Tx, linkID int64, keys []protocol.ObjectKey) ([]Request, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	objects := digests(keys)
	rows, err := db.New(tx).FindRequests(ctx, db.FindRequestsParams{LinkID: linkID, Objects: objects})
	if err != nil {
		return nil, fmt.Errorf("read why objects were asked for: %w", err)
	}
	found := make(map[pgtype.UUID]Request, len(rows))
	for _, row := range rows {
		found[row.Object] = Request{Depth: int(row.Depth), RequestedBy: row.RequestedBy}
	}
	requests := make([]Request, len(keys))
	for i, object := range objects {
		requests[i] = found[object]
	}
	return requests, nil
}
