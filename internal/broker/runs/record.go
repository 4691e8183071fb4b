package runs

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/database"
	"sverka/internal/broker/links"
	"sverka/internal/broker/runs/internal/db"
	"sverka/internal/protocol"
)

// The kinds of run. Only an audit says whether the two sides are equal.
const (
	kindAudit = "audit"
	kindLoad  = "load"
	kindWrite = "write"
)

func kindOf(run protocol.Run) string {
	switch {
	case run.Compares():
		return kindAudit
	case run.Incremental:
		return kindLoad
	}
	return kindWrite
}

// Record stores a run or what has become of it, creating the link if need be. A run that has ended never changes:
// a repeat, or a heartbeat that comes late, gets the receipt again.
func (s *Service) Record(ctx context.Context, by string, run protocol.Run) (protocol.RunReceipt, error) {
	var none protocol.RunReceipt
	if err := run.Validate(); err != nil {
		return none, err
	}
	leave, err := s.queues.Write(ctx, run.Link())
	if err != nil {
		return none, err
	}
	defer leave()
	return database.InTx(ctx, s.pool, func(tx pgx.Tx) (protocol.RunReceipt, error) {
		link, err := links.Ensure(ctx, tx, run.LinkKey)
		if err != nil {
			return none, err
		}
		return record(ctx, db.New(tx), link, asReceived(run, link, by))
	})
}

// asReceived sets the fields that are the broker's.
func asReceived(run protocol.Run, link links.Link, by string) protocol.Run {
	run.LinkKey = link.Key
	run.By = by
	run.Silent = false
	run.Totals = run.SumTables()
	run.LinkPolicy = overridden(link.Settings, run.Policy)
	run.StartedAt = run.StartedAt.UTC()
	switch {
	case run.Outcome == protocol.RunRunning:
		run.EndedAt = nil
	case run.EndedAt == nil:
		run.EndedAt = new(time.Now().UTC())
	default:
		run.EndedAt = new(run.EndedAt.UTC())
	}
	return run
}

// overridden returns the link's own value of each policy that the run names.
func overridden(settings protocol.Settings, run protocol.Policy) protocol.Policy {
	var own protocol.Policy
	if run.Extra != "" {
		own.Extra = settings.Extra
	}
	if run.Conflict != "" {
		own.Conflict = settings.Conflict
	}
	if run.Missing != "" {
		own.Missing = settings.Missing
	}
	if run.MaxAutoDelete != nil {
		own.MaxAutoDelete = &settings.MaxAutoDelete
	}
	return own
}

func record(ctx context.Context, q *db.Queries, link links.Link, run protocol.Run) (protocol.RunReceipt, error) {
	var none protocol.RunReceipt
	row, err := lockRun(ctx, q, link, run)
	if err != nil {
		return none, fmt.Errorf("record run %s: %w", run.ID, err)
	}
	first, err := stored{record: row.Record}.decode(time.Time{}, false)
	if err != nil {
		return none, err
	}
	if row.LinkID != link.ID || first.By != run.By {
		return none, protocol.Conflict("the id %q belongs to another's run", run.ID)
	}
	run.LinkPolicy = first.LinkPolicy
	receipt := protocol.RunReceipt{By: first.By, LinkPolicy: first.LinkPolicy}

	if row.Outcome == string(protocol.RunRunning) {
		run.Target.Address, err = targetAddress(ctx, q, link, run)
		if err != nil {
			return none, err
		}
		if err := save(ctx, q, link, run); err != nil {
			return none, fmt.Errorf("record run %s: %w", run.ID, err)
		}
	}
	if run.Outcome == protocol.RunRunning {
		return receipt, nil
	}
	earlier, err := latestRuns(ctx, q, link, row.N)
	receipt.Previous = previousOutcome(earlier, row.Kind)
	return receipt, err
}

// targetAddress takes the address from the target's agent for a run of the source's, which does not know it.
func targetAddress(ctx context.Context, q *db.Queries, link links.Link, run protocol.Run) (string, error) {
	if run.Command != protocol.CommandAgent || run.Target.Address != "" {
		return run.Target.Address, nil
	}
	agents, err := agentsOf(ctx, q, link)
	if err != nil || agents.Target == nil || !agents.Target.Connected || agents.Target.Heartbeat == nil {
		return "", err
	}
	return agents.Target.Heartbeat.Address, nil
}

// lockRun returns the run's row, which it makes if the id is new.
func lockRun(ctx context.Context, q *db.Queries, link links.Link, run protocol.Run) (db.LockRunRow, error) {
	run.Tables = nil
	encoded, err := encode(run)
	if err != nil {
		return db.LockRunRow{}, err
	}
	if err := q.InsertRun(ctx, db.InsertRunParams{LinkID: link.ID, ID: run.ID, Kind: kindOf(run), Record: encoded.record}); err != nil {
		return db.LockRunRow{}, err
	}
	return q.LockRun(ctx, run.ID)
}

func save(ctx context.Context, q *db.Queries, link links.Link, run protocol.Run) error {
	encoded, err := encode(run)
	if err != nil {
		return err
	}
	err = q.SaveRun(ctx, db.SaveRunParams{
		ID: run.ID, Outcome: string(run.Outcome), Partial: run.Partial,
		Record: encoded.record, Results: encoded.results, Samples: encoded.samples,
	})
	if err != nil || run.Outcome == protocol.RunRunning {
		return err
	}
	// A run that never reached its databases may have had a mistyped address.
	if run.Source.Instance != "" || !run.Outcome.BrokeOff() {
		if err := saveEndpoint(ctx, q, link, protocol.Source, run.Source); err != nil {
			return err
		}
		if err := saveEndpoint(ctx, q, link, protocol.Target, run.Target); err != nil {
			return err
		}
	}
	switch kindOf(run) {
	case kindAudit:
		return saveTables(ctx, q, link, run)
	case kindWrite:
		return markWritten(ctx, q, link, run)
	}
	return nil
}
