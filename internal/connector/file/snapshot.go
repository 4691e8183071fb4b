package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/row"
	"sverka/internal/tabular"
)

// checkEvery is how many rows are read between two looks at the context.
const checkEvery = 1 << 12

// snapshot reads a file anew for each call, and holds nothing open.
type snapshot struct {
	query  tabular.Query
	tables map[string]*table
	states map[string]fs.FileInfo // of each table's file, when the snapshot began
}

func (*snapshot) Position(context.Context) (string, error) { return "", nil }

func (*snapshot) Pager() connector.Pager { return nil }

func (*snapshot) ChunkHasher() connector.ChunkHasher { return nil }

func (*snapshot) Close() {}

// Scan reads in one stream, and so uses the first sink alone.
func (s *snapshot) Scan(ctx context.Context, view *connector.View, _ connector.Filter, sinks []func(*row.Builder) error) error {
	var b row.Builder
	return s.each(ctx, view, func(values []row.Value) error {
		view.Build(&b, values)
		return sinks[0](&b)
	})
}

func (s *snapshot) Stream(ctx context.Context, view *connector.View, _ connector.Filter, yield func(connector.Row) error) error {
	return s.rows(ctx, view, func([]row.Value) bool { return true }, yield)
}

// Fetch reads the whole file, which has no index.
func (s *snapshot) Fetch(ctx context.Context, view *connector.View, keys [][]row.Value, yield func(connector.Row) error) error {
	wanted := make(map[string]bool, len(keys))
	for _, key := range keys {
		wanted[view.KeyUID(key)] = true
	}
	return s.rows(ctx, view, func(values []row.Value) bool { return wanted[view.UID(values)] }, yield)
}

// Dangling holds the parent's keys in memory.
func (s *snapshot) Dangling(ctx context.Context, view *connector.View, ref int, yield func(connector.Row) error) error {
	dangles, err := s.joiner(ctx).Dangles(view.Refs[ref])
	if err != nil {
		return err
	}
	return s.rows(ctx, view, dangles, yield)
}

func (s *snapshot) joiner(ctx context.Context) connector.Joiner {
	return connector.Joiner{Read: func(view *connector.View, yield func([]row.Value) error) error { return s.each(ctx, view, yield) }}
}

// rows gives the rows that are wanted, with the keys of their parents.
func (s *snapshot) rows(ctx context.Context, view *connector.View, isWanted func([]row.Value) bool, yield func(connector.Row) error) error {
	join, err := s.joiner(ctx).Join(view)
	if err != nil {
		return err
	}
	return s.each(ctx, view, func(values []row.Value) error {
		if !isWanted(values) {
			return nil
		}
		return yield(join.Row(portable(view, values)))
	})
}

// each gives the values of every row. They are valid during the call only.
func (s *snapshot) each(ctx context.Context, view *connector.View, yield func([]row.Value) error) error {
	t := s.tables[view.Table.Name]
	switch {
	case t == nil:
		return fmt.Errorf("there is no file for %s any more", view.Table.Name)
	case len(view.Constants) > 0, view.Where != "" && !strings.EqualFold(view.Where, "true"):
		return errors.New("a file cannot be filtered; to filter the other side alone, give this side the filter `true`")
	}
	query := s.query
	for _, column := range view.Columns {
		query.Columns = append(query.Columns, column.Name)
	}
	var stopped error // by the caller, whose error is not the file's
	err := withFile(t.path, func(file *io.SectionReader, _ fs.FileInfo) error {
		values := make([]row.Value, len(view.Columns))
		var reader cellReader
		var position int64
		layout, err := tabular.Read(t.path, file, query, func(r tabular.Row) error {
			position = r.Position
			if len(view.Key) > 0 && !slices.ContainsFunc(r.Cells, func(cell tabular.Cell) bool { return !cell.Null }) {
				return nil // an empty row of a spreadsheet
			}
			if err := reader.read(view, r.Cells, values); err != nil {
				return err
			}
			stopped = yield(values)
			if stopped == nil && position%checkEvery == 0 {
				stopped = context.Cause(ctx)
			}
			return stopped
		})
		if _, ofCell := errors.AsType[*cellError](err); ofCell {
			return fmt.Errorf("%s %d: %w", layout.Unit, position, err)
		}
		return err
	})
	switch {
	case stopped != nil:
		return stopped
	case !isUnchanged(t.path, s.states[t.Name]):
		return fmt.Errorf("%s changed or went while it was read; run again once it is complete", t.path)
	}
	return err
}
