package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// Incremental says how to load what changed since the last run.
type Incremental struct {
	PageSize int

	// Overlap is how far behind the saved cursor a run begins, so that a transaction that committed late is not missed.
	Overlap time.Duration

	// Every is the pause between the loads of a long-running agent.
	Every time.Duration
}

// load sends each table's rows in the order of its cursor column, parents first.
func (s *source) load(ctx context.Context) error {
	if err := s.begin(ctx, stepApply, audit{}); err != nil || !s.reply.Applies {
		return err
	}
	s.errors = map[string]string{}
	out, loadable := s.newSender("loading what has changed", 0), false
	if err := out.start(ctx); err != nil {
		return err
	}
	for _, t := range slices.Concat(s.plan.Stages()...) {
		switch {
		case !t.Selected:
			continue
		case t.Cursor < 0:
			s.Progress.Warn(t.Entity + " is skipped: it has no updated_at column, and --config names no other cursor")
			continue
		}
		loadable = true
		if err := s.loadTable(ctx, out, t); err != nil {
			if _, ours := errors.AsType[unreadable](err); !ours || ctx.Err() != nil {
				return err
			}
			s.errors[t.Entity] = err.Error()
		}
	}
	if !loadable && s.once && !slices.ContainsFunc(s.plan.Selected(), func(t *pairing.Table) bool { return t.Err != nil }) {
		return errors.New("no table has an updated_at column; name each table's cursor in --config")
	}
	return nil
}

// unreadable is a failure of one table, which stops no other.
type unreadable struct{ error }

func (s *source) loadTable(ctx context.Context, out *sender, t *pairing.Table) error {
	if len(t.Source.Key) == 0 {
		return unreadable{errors.New("it has no key, so its rows have no order to resume from")}
	}
	if policy := out.settings.PolicyUnder(s.Policy, t.Entity).Conflict; policy != protocol.SourceWins {
		return unreadable{fmt.Errorf("its conflict policy is %s, and a load overwrites rows without comparing them", policy)}
	}
	saved, err := s.savedCursor(ctx, t)
	if err != nil {
		return err
	}
	packets := out.packets(protocol.PhaseActualization, true)
	return packets.reading(ctx, func(snapshot connector.Snapshot) error {
		pager, ok := snapshot.(connector.Pager)
		if !ok {
			return unreadable{errors.New("this kind of source cannot be read by a cursor")}
		}
		page := connector.Page{Cursor: t.Cursor, After: saved, Limit: s.Incremental.PageSize}
		if saved != nil && t.Source.Columns[t.Cursor].Type.Kind != row.Number {
			page.Overlap = s.Incremental.Overlap
		}
		index, err := pager.MissingIndex(ctx, t.Source, t.Cursor)
		if err == nil {
			page.Until, err = pager.Newest(ctx, t.Source, t.Cursor)
		}
		if err != nil {
			return unreadable{err}
		}
		if index != "" {
			s.Progress.Warn(fmt.Sprintf("no index serves the cursor of %s, so each page reads the whole table. On the source, run: %s", t.Entity, index))
		}
		if page.Until == nil {
			return nil
		}
		return s.loadPages(ctx, packets, t, pager, page)
	})
}

// loadPages saves the cursor after each page that the target has acknowledged whole. After a refused row it loads on
// but saves no more, so that the next run meets that row again.
func (s *source) loadPages(ctx context.Context, packets *packets, t *pairing.Table, pager connector.Pager, page connector.Page) error {
	refusedBefore := s.troubles.refused()
	for {
		known := len(s.troubles.outcomes)
		rows, last, err := sendPage(ctx, packets, t, pager, page)
		if err != nil || rows == 0 {
			return err
		}
		if packets.parents != nil && lackedParents(s.troubles.outcomes[known:]) {
			// The chain of parents outlasted the row's refusals. With nothing assumed, the broker asks for all of it.
			packets.parents = nil
			s.troubles.keepFirst(known)
			continue
		}
		page.After, page.Overlap = nil, 0
		for _, column := range cursorColumns(t) {
			page.After = append(page.After, last[column])
		}
		if s.troubles.refused() == refusedBefore {
			if err := s.saveCursor(ctx, t, page.After); err != nil {
				return err
			}
		}
		if rows < page.Limit {
			return nil
		}
	}
}

// sendPage returns once the target has answered for every row that could be read.
func sendPage(ctx context.Context, packets *packets, t *pairing.Table, pager connector.Pager, page connector.Page) (rows int, last []row.Value, err error) {
	readErr := pager.Page(ctx, t.Source, page, func(r connector.Row) error {
		last, rows = r.Values, rows+1
		err = packets.add(ctx, packets.object(t, t.Source.UID(r.Values), &r))
		return err
	})
	if err == nil {
		err = packets.close(ctx)
	}
	if err == nil {
		err = packets.drain(ctx)
	}
	if err == nil && readErr != nil {
		err = unreadable{readErr}
	}
	return rows, last, err
}
