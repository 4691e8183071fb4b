// Package load sends the rows that have changed since the last load, by a cursor column, without comparing anything.
package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sverka/internal/agent/plan"
	"sverka/internal/agent/send"
	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// Options say how to load.
type Options struct {
	PageSize int

	// Overlap is how far behind the saved cursor a run begins, so that a transaction that committed late is not missed.
	Overlap time.Duration

	// Every is the pause between the loads of a long-running agent.
	Every time.Duration
}

// tableError is a failure of one table, which stops no other.
type tableError struct{ error }

// loader loads the tables of one session.
type loader struct {
	source   *side.Side
	sender   *send.Sender
	options  Options
	settings protocol.Settings
}

// Run sends each selected table's rows in the order of its cursor column, parents first.
// It returns, by entity, why a table could not be loaded.
func Run(ctx context.Context, sender *send.Sender, options Options) (failed map[string]string, err error) {
	source := sender.Source
	settings, err := source.Link.Settings(ctx)
	if err != nil {
		return nil, err
	}
	l := loader{source: source, sender: sender, options: options, settings: settings}
	failed = map[string]string{}
	for _, table := range slices.Concat(source.Pairing.Stages()...) {
		if !table.Selected {
			continue
		}
		if table.Cursor < 0 {
			source.Progress.Warn(table.Entity + " is skipped: it has no updated_at column, and --config names no other cursor")
			continue
		}
		err := l.loadTable(ctx, table)
		if _, ofTable := errors.AsType[tableError](err); ofTable && ctx.Err() == nil {
			failed[table.Entity] = err.Error()
		} else if err != nil {
			return nil, err
		}
	}
	return failed, nil
}

// Tables lists the selected tables that a load has something to say about: those with a cursor, or an error.
func Tables(tables *pairing.Pairing) []*pairing.Table {
	return slices.DeleteFunc(tables.Selected(), func(t *pairing.Table) bool { return t.Err == nil && (t.Cursor < 0 || !t.Target.Table.Writable()) })
}

func (l *loader) loadTable(ctx context.Context, table *pairing.Table) error {
	if len(table.Source.Key) == 0 {
		return tableError{errors.New("it has no key, so its rows have no order to resume from")}
	}
	if policy := l.settings.PolicyUnder(l.sender.Policy, table.Entity).Conflict; policy != protocol.SourceWins {
		return tableError{fmt.Errorf("its conflict policy is %s, and a load overwrites rows without comparing them", policy)}
	}
	if l.settings.PolicyUnder(l.sender.Policy, table.Entity).Missing == protocol.MissingManual {
		return tableError{errors.New("its missing policy is manual, and a load inserts rows without comparing them")}
	}
	if table.Family() != nil {
		return tableError{errors.New("the target writes an object together with its tabular sections, and a load goes a table at a time")}
	}
	if !l.source.DB.Capabilities().Paging {
		return tableError{errors.New("this kind of source cannot be read by a cursor")}
	}
	saved, err := savedCursor(ctx, l.source, table)
	if err != nil {
		return err
	}
	add := func(change plan.Change) error { return l.sender.Add(ctx, change) }
	return plan.Read(ctx, l.source, add, func(snapshot connector.Snapshot, add func(plan.Change) error) error {
		pager := snapshot.Pager()
		first, err := l.firstPage(ctx, pager, table, saved)
		if err != nil {
			return tableError{err}
		}
		if first.Until == nil {
			return nil // the table is empty
		}
		return l.loadPages(ctx, pager, table, first, add)
	})
}

// firstPage begins at the saved cursor, less the overlap, and bounds the load by the newest row that there is now.
func (l *loader) firstPage(ctx context.Context, pager connector.Pager, table *pairing.Table, saved []row.Value) (connector.Page, error) {
	page := connector.Page{Cursor: table.Cursor, After: saved, Limit: l.options.PageSize}
	if saved != nil && table.Source.Columns[table.Cursor].Type.Kind != row.Number {
		page.Overlap = l.options.Overlap
	}
	index, err := pager.MissingIndex(ctx, table.Source, table.Cursor)
	if err != nil {
		return page, err
	}
	page.Until, err = pager.Newest(ctx, table.Source, table.Cursor)
	if err != nil {
		return page, err
	}
	if index != "" {
		l.source.Progress.Warn(fmt.Sprintf("no index serves the cursor of %s, so each page reads the whole table. On the source, run: %s", table.Entity, index))
	}
	return page, nil
}

// loadPages saves the cursor after each page that the target has acknowledged whole. After a row that was left behind
// it loads on but saves no more, so that the next run meets that row again.
func (l *loader) loadPages(ctx context.Context, pager connector.Pager, table *pairing.Table, page connector.Page, add func(plan.Change) error) error {
	outcomes := l.sender.Outcomes
	behindBefore := outcomes.LeftBehind()
	for {
		knownOutcomes := len(outcomes.List())
		rows, lastRow, err := l.sendPage(ctx, pager, table, page, add)
		if err != nil || rows == 0 {
			return err
		}
		if l.sender.AssumePresent != nil && plan.LackedParents(outcomes.List()[knownOutcomes:]) {
			// The chain of parents outlasted the row's refusals. With nothing assumed, the broker asks for all of it.
			l.sender.AssumePresent = nil
			outcomes.KeepFirst(knownOutcomes)
			continue
		}
		page.After = cursorOf(table, lastRow)
		page.Overlap = 0
		if outcomes.LeftBehind() == behindBefore {
			if err := saveCursor(ctx, l.source, table, page.After); err != nil {
				return err
			}
		}
		if rows < page.Limit {
			return nil
		}
	}
}

// sendPage returns once the target has answered for every row that could be read.
func (l *loader) sendPage(ctx context.Context, pager connector.Pager, table *pairing.Table, page connector.Page, add func(plan.Change) error) (rows int, lastRow []row.Value, err error) {
	l.sender.BeginStep(plan.Step{Kind: plan.Inserts, Tables: []*pairing.Table{table}, Linked: true})
	var sendErr error
	readErr := pager.Page(ctx, table.Source, page, func(r connector.Row) error {
		rows++
		lastRow = r.Values
		sendErr = add(plan.Change{Table: table, UID: table.Source.UID(r.Values), Row: r})
		return sendErr
	})
	if sendErr != nil {
		return 0, nil, sendErr
	}
	if err := l.sender.EndStep(ctx); err != nil {
		return 0, nil, err
	}
	if readErr != nil {
		return 0, nil, tableError{readErr}
	}
	return rows, lastRow, nil
}
