package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"sverka/internal/agent/connector"
	"sverka/internal/agent/pairing"
	"sverka/internal/agent/row"
	"sverka/internal/protocol"
)

// Incremental says how to load what changed since the last run.
type Incremental struct {
	PageSize int

	// Overlap is how far behind the saved cursor a run begins, so that a transaction that committed late is not missed.
	Overlap time.Duration
}

// cursor is a table's checkpoint: the (cursor column, key…) of the last row that the target acknowledged.
type cursor struct {
	// Basis says what was being loaded. A cursor saved on another basis is of no use, and the load starts over.
	Basis  string   `json:"basis"`
	Values []string `json:"values"`
}

// load sends each table's rows in the order of its cursor column, parents first.
func (s *source) load(ctx context.Context) error {
	if err := s.begin(ctx, stepApply, audit{}); err != nil {
		return err
	}
	s.errors = map[string]string{}
	out, loadable := s.newSender("loading what has changed", 0), false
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
	if !loadable && !slices.ContainsFunc(s.plan.Selected(), func(t *pairing.Table) bool { return t.Err != nil }) {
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
	for rows := page.Limit; rows == page.Limit; page.Overlap = 0 {
		var last []row.Value
		var sendErr error
		rows = 0
		err := pager.Page(ctx, t.Source, page, func(r connector.Row) error {
			last, rows = r.Values, rows+1
			sendErr = packets.add(ctx, packets.object(t, t.Source.UID(r.Values), &r))
			return sendErr
		})
		if sendErr != nil {
			return sendErr
		}
		if closeErr := packets.close(ctx); closeErr != nil {
			return closeErr
		}
		if drainErr := packets.drain(ctx); drainErr != nil {
			return drainErr
		}
		if err != nil {
			return unreadable{err}
		}
		if rows == 0 {
			break
		}
		page.After = nil
		for _, column := range cursorColumns(t) {
			page.After = append(page.After, last[column])
		}
		if s.troubles.refused() == refusedBefore {
			if err := s.saveCursor(ctx, t, page.After); err != nil {
				return err
			}
		}
	}
	return nil
}

func cursorColumns(t *pairing.Table) []int { return append([]int{t.Cursor}, t.Source.Key...) }

func cursorName(t *pairing.Table) string { return "cursor:" + t.Entity }

func cursorBasis(t *pairing.Table) string {
	var names []string
	for _, column := range cursorColumns(t) {
		names = append(names, t.Source.Columns[column].Name)
	}
	return strings.TrimSpace(fmt.Sprintf("(%s) into %s %s", strings.Join(names, ", "), t.Target.Table.Entity(), t.Source.Where))
}

func (s *source) savedCursor(ctx context.Context, t *pairing.Table) ([]row.Value, error) {
	data, err := s.link.Checkpoint(ctx, cursorName(t))
	if err != nil || data == nil {
		return nil, err
	}
	var saved cursor
	if json.Unmarshal(data, &saved) != nil || saved.Basis != cursorBasis(t) || len(saved.Values) != len(cursorColumns(t)) {
		s.Progress.Warn(t.Entity + " is loaded from its beginning: the saved cursor was for other columns, another filter or another target")
		return nil, nil
	}
	values := make([]row.Value, len(saved.Values))
	for i, text := range saved.Values {
		values[i].Text = text
	}
	return values, nil
}

func (s *source) saveCursor(ctx context.Context, t *pairing.Table, values []row.Value) error {
	saved := cursor{Basis: cursorBasis(t)}
	for _, value := range values {
		if value.Null || !utf8.ValidString(value.Text) {
			return nil // JSON would change it, and the earlier cursor only costs a longer read
		}
		saved.Values = append(saved.Values, value.Text)
	}
	data, err := json.Marshal(saved)
	if err != nil {
		return err
	}
	return s.link.PutCheckpoint(ctx, cursorName(t), data)
}
