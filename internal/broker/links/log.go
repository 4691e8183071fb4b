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
func Log(ctx context.Context, tx Querier, linkID int64, actor protocol.Actor, action, detail string) error {
	return insertEntry(ctx, tx, actor, db.InsertLogEntryParams{LinkID: linkID, Action: action, Detail: detail})
}

// LogDecision is Log for a decision, whose id leads to its discrepancies.
func LogDecision(ctx context.Context, tx Querier, linkID int64, actor protocol.Actor, decisionID, detail string) error {
	return insertEntry(ctx, tx, actor, db.InsertLogEntryParams{LinkID: linkID, Action: ActionDecision, Detail: detail, DecisionID: decisionID})
}

func insertEntry(ctx context.Context, tx Querier, actor protocol.Actor, entry db.InsertLogEntryParams) error {
	entry.Actor = actor.Name
	entry.ActorKind = string(actor.Kind)
	if err := db.New(tx).InsertLogEntry(ctx, entry); err != nil {
		return fmt.Errorf("log %s: %w", entry.Action, err)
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
		return protocol.LinkLogEntry{
			At: row.At.UTC(), Actor: row.Actor, ActorKind: protocol.ActorKind(row.ActorKind),
			Action: row.Action, Detail: row.Detail, DecisionID: row.DecisionID,
		}, row.ID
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
