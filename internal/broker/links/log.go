package links

import (
	"context"
	"fmt"
	"math"

	"sverka/internal/broker/links/internal/db"
	"sverka/internal/protocol"
)

// The actions that the log records.
const (
	ActionSettings = "settings"
	ActionDecision = "decision"
	ActionAudit    = "audit"
	ActionForget   = "forget"
	ActionCancel   = "cancel"
)

// Log records who changed what, in the transaction that changes it. detail is one line for people to read.
func Log(ctx context.Context, tx Querier, linkID int64, actor, action, detail string) error {
	err := db.New(tx).InsertLogEntry(ctx, db.InsertLogEntryParams{LinkID: linkID, Actor: actor, Action: action, Detail: detail})
	if err != nil {
		return fmt.Errorf("log %s: %w", action, err)
	}
	return nil
}

// Log lists who changed what on the link, newest first.
func (s *Service) Log(ctx context.Context, key protocol.LinkKey, paging protocol.Paging) (protocol.Page[protocol.LinkLogEntry], error) {
	var none protocol.Page[protocol.LinkLogEntry]
	before, err := paging.Position(math.MaxInt64)
	if err != nil {
		return none, err
	}
	link, err := Find(ctx, s.pool, key)
	if err != nil {
		return none, err
	}
	rows, err := db.New(s.pool).ListLog(ctx, db.ListLogParams{LinkID: link.ID, Before: before, PageSize: paging.Fetch()})
	if err != nil {
		return none, fmt.Errorf("list the log of %s: %w", key, err)
	}
	return protocol.PageOf(paging, rows, func(row db.ListLogRow) (protocol.LinkLogEntry, int64) {
		return protocol.LinkLogEntry{At: row.At.UTC(), Actor: row.Actor, Action: row.Action, Detail: row.Detail}, row.ID
	}), nil
}

// Prune forgets old entries of the log, but never a decision or a change of settings.
func (s *Service) Prune(ctx context.Context, keep protocol.Retention) error {
	err := db.New(s.pool).PruneLog(ctx, db.PruneLogParams{
		KeepSeconds: keep.History.Seconds(), KeptActions: []string{ActionSettings, ActionDecision},
	})
	if err != nil {
		return fmt.Errorf("prune the log: %w", err)
	}
	return nil
}
