package postgres

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// minRangePages is the least that pays for a connection of its own: 16 MB.
const minRangePages = 2048

// Scan is a SELECT. Unlike COPY it can send each column in the form that costs least, and says what its type is.
func (s *snapshot) Scan(ctx context.Context, view *connector.View, filter connector.Filter, sinks []func(*row.Builder) error) error {
	sel, err := s.db.selection(ctx, view)
	if err != nil {
		return err
	}
	parts := 1
	if sel.table.addressable && sel.hint(filter) == "" {
		parts = max(1, min(len(sinks), int(sel.table.pages/minRangePages)))
	}
	group, ctx := errgroup.WithContext(ctx)
	for part, sink := range sinks[:parts] {
		group.Go(func() error { return s.scanPart(ctx, sel, pageRange(sel.table.pages, part, parts), filter, sink) })
	}
	return group.Wait()
}

func (s *snapshot) scanPart(ctx context.Context, sel *selection, part string, filter connector.Filter, sink func(*row.Builder) error) error {
	scanner := newRowScanner(sel)
	q := query{types: scanner.types, limit: sel.view.ScanLimit}
	return s.readFiltered(ctx, sel, q, selectList(sel.table.sql(), sel.columns), part, filter, func(fields [][]byte) error {
		return sink(scanner.build(fields))
	})
}

// pageRange is the condition for one of some equal parts of a table. The last is open, as pages is an estimate.
func pageRange(pages int64, part, parts int) string {
	start := func(part int) string { return fmt.Sprintf("'(%d,0)'", pages*int64(part)/int64(parts)) }
	switch {
	case parts == 1:
		return ""
	case part == parts-1:
		return "ctid >= " + start(part)
	default:
		return "ctid >= " + start(part) + " AND ctid < " + start(part+1)
	}
}
