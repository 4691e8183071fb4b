package ledger

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/ledger/internal/db"
	"sverka/internal/protocol"
)

// SaveOutcomes records what became of sending objects of one packet, each named once.
// Objects of one entity that met the same fate share a row, so a plain batch costs a row an entity.
func SaveOutcomes(ctx context.Context, tx pgx.Tx, linkID int64, packetID string, outcomes iter.Seq[protocol.Outcome]) error {
	type fate struct{ entity, state, reason, message string }
	params := db.SaveAttemptsParams{LinkID: linkID, PacketID: packetID}
	rows := map[fate]int{}
	for o := range outcomes {
		f := fate{o.Entity, string(o.State), string(o.Reason), o.Message}
		row, ok := rows[f]
		if !ok {
			row = len(rows)
			rows[f] = row
			params.Entities = append(params.Entities, f.entity)
			params.States = append(params.States, f.state)
			params.Reasons = append(params.Reasons, f.reason)
			params.Messages = append(params.Messages, f.message)
			params.Uids = append(params.Uids, []byte{0})
		}
		params.Uids[row] = append(append(params.Uids[row], o.UID...), 0)
	}
	if len(rows) == 0 {
		return nil
	}
	if err := db.New(tx).SaveAttempts(ctx, params); err != nil {
		return fmt.Errorf("record outcomes: %w", err)
	}
	return nil
}

// LastDelivery is what became of the latest attempt to send the object, or nil if none is on record.
// It searches the entity's attempts, so it suits one object and not a list.
func LastDelivery(ctx context.Context, tx pgx.Tx, linkID int64, key protocol.ObjectKey) (*protocol.LastDelivery, error) {
	row, err := db.New(tx).FindLastAttempt(ctx, db.FindLastAttemptParams{
		LinkID: linkID, Entity: key.Entity, Uid: []byte("\x00" + key.UID + "\x00"),
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read the last delivery: %w", err)
	}
	return &protocol.LastDelivery{
		PacketID: row.PacketID,
		State:    protocol.ObjectState(row.State),
		Reason:   protocol.FailureReason(row.Reason),
		Message:  row.Message,
		At:       row.MadeAt.UTC(),
	}, nil
}

// LastDeliveries is LastDelivery for many objects of one entity. It reads back no further than since.
// Given states, it sees only the attempts that ended in one of them.
func LastDeliveries(ctx context.Context, tx pgx.Tx, linkID int64, entity string, uids []protocol.Text, since time.Time, states ...protocol.ObjectState) (map[protocol.Text]*protocol.LastDelivery, error) {
	const pageSize = 50 // a row may hold a whole batch
	wanted := make(map[string]bool, len(uids))
	for _, uid := range uids {
		wanted[string(uid)] = true
	}
	found := map[protocol.Text]*protocol.LastDelivery{}
	params := db.ListAttemptsSinceParams{LinkID: linkID, Entity: entity, Before: math.MaxInt64, Since: since, PageSize: pageSize}
	for _, state := range states {
		params.States = append(params.States, string(state))
	}
	for len(wanted) > 0 {
		rows, err := db.New(tx).ListAttemptsSince(ctx, params)
		if err != nil {
			return nil, fmt.Errorf("read the last deliveries: %w", err)
		}
		for _, row := range rows {
			params.Before = row.ID
			delivery := &protocol.LastDelivery{
				PacketID: row.PacketID, State: protocol.ObjectState(row.State), Reason: protocol.FailureReason(row.Reason),
				Message: row.Message, At: row.MadeAt.UTC(),
			}
			for uid := range bytes.SplitSeq(row.Uids, []byte{0}) {
				if wanted[string(uid)] {
					found[protocol.Text(uid)] = delivery
					delete(wanted, string(uid))
				}
			}
		}
		if len(rows) < pageSize {
			break
		}
	}
	return found, nil
}
