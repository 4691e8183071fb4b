package explain

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// The rows that only one side has are a range of a column if that side has no other row between the least and the greatest
// of their values. So it finds those two, and counts its rows between them. Scattered rows fail that at once.

const (
	// leastRange is how many rows are worth a range. Fewer are listed one by one.
	leastRange = 10
	// firstRangePage is how many rows are tried before all are read.
	firstRangePage = 200
)

var errNoRange = errors.New("no column has a range")

// wantedRange names the missing, or the extra, rows of a table.
type wantedRange struct {
	Filter protocol.DiscrepancyFilter `json:"filter"`
	Rows   int64                      `json:"rows"`
}

func (e *Explainer) findRanges(ctx context.Context, tables []*table) error {
	missing, withMissing := e.wantedRanges(tables, protocol.KindMissing)
	extra, withExtra := e.wantedRanges(tables, protocol.KindExtra)

	var onTarget answer
	var asking errgroup.Group
	if len(extra) > 0 {
		asking.Go(func() (err error) {
			onTarget, err = e.ask(ctx, question{Ranges: extra})
			return err
		})
	}
	onSource, err := findRangesOn(ctx, e.source(), missing)
	if err != nil {
		err = &unreadableError{err}
	}
	targetErr := asking.Wait()

	addRanges(withMissing, onSource)
	addRanges(withExtra, onTarget.Ranges)
	return cmp.Or(targetErr, err)
}

// wantedRanges leaves out a table none of whose rows the other side has.
func (e *Explainer) wantedRanges(tables []*table, kind protocol.Kind) (wanted []wantedRange, of []*table) {
	for _, t := range tables {
		all := t.result.SourceRows
		if kind == protocol.KindExtra {
			all = t.result.TargetRows
		}
		if rows := t.result.Open[kind]; rows >= leastRange && rows < all {
			filter := e.filter(t.pair.Entity)
			filter.Kind = kind
			wanted = append(wanted, wantedRange{Filter: filter, Rows: rows})
			of = append(of, t)
		}
	}
	return wanted, of
}

func addRanges(tables []*table, found []*protocol.RowRange) {
	for i, r := range found {
		if r != nil {
			tables[i].result.Ranges = append(tables[i].result.Ranges, *r)
		}
	}
}

func findRangesOn(ctx context.Context, from *side.Side, wanted []wantedRange) ([]*protocol.RowRange, error) {
	found := make([]*protocol.RowRange, len(wanted))
	for i, rows := range wanted {
		pair, err := tableOf(from, rows.Filter.Entity)
		if err != nil {
			return nil, err
		}
		search := &rangeSearch{side: from, pair: pair, wanted: rows, spans: spansOf(pair.Source)}
		found[i], err = search.find(ctx)
		if err != nil && !errors.Is(err, errNoRange) {
			return nil, err
		}
	}
	return found, nil
}

// rangeSearch returns errNoRange from any step that leaves it no span.
type rangeSearch struct {
	side   *side.Side
	pair   *pairing.Table
	wanted wantedRange

	spans []*span // of the columns that may still have a range
	rows  int64   // that have been read into them
}

func (s *rangeSearch) find(ctx context.Context) (*protocol.RowRange, error) {
	if len(s.spans) == 0 {
		return nil, errNoRange
	}
	if s.wanted.Rows > firstRangePage {
		if err := s.widen(ctx, firstRangePage, false); err != nil {
			return nil, err
		}
		if err := s.dropCrowded(ctx); err != nil {
			return nil, err
		}
	}
	if err := s.widen(ctx, protocol.MaxLimit, true); err != nil {
		return nil, err
	}
	if s.rows != s.wanted.Rows { // they have changed since the audit
		return nil, errNoRange
	}
	if err := s.dropCrowded(ctx); err != nil {
		return nil, err
	}
	// A time says more than a key that merely grows with it.
	best := s.spans[max(0, slices.IndexFunc(s.spans, func(sp *span) bool { return sp.isTime }))]
	return &protocol.RowRange{
		Kind:   s.wanted.Filter.Kind,
		Column: best.name,
		Key:    best.isKey,
		First:  best.first.shown(),
		Last:   best.last.shown(),
		Rows:   s.rows,
	}, nil
}

// widen makes the spans take in the wanted rows: all of them, or the first page.
func (s *rangeSearch) widen(ctx context.Context, pageSize int, all bool) error {
	view := s.pair.View(s.side.Name)
	s.rows = 0
	for page, err := range s.side.Link.Discrepancies(ctx, queryOf(s.wanted.Filter, pageSize)) {
		if err != nil {
			return err
		}
		var uids []string
		for _, d := range page {
			if d.Details.MovedFrom+d.Details.MovedTo != "" {
				return errNoRange // both sides have that row
			}
			uids = append(uids, *d.SourceUID)
		}
		err = s.side.InSnapshot(ctx, func(snapshot connector.Snapshot) error {
			return s.side.Lookup(ctx, snapshot, s.pair, uids, func(_ string, r connector.Row) error {
				s.rows++
				s.spans = slices.DeleteFunc(s.spans, func(sp *span) bool {
					return !sp.widen(row.Canonical(view.Columns[sp.column].As, r.Values[sp.column]))
				})
				return nil
			})
		})
		switch {
		case err != nil:
			return err
		case len(s.spans) == 0 || s.rows == 0:
			return errNoRange
		case !all:
			return nil
		}
	}
	return nil
}

// dropCrowded drops the spans that hold more rows than are wanted. For scattered rows a short look is enough, at the rows
// that lie in all spans.
func (s *rangeSearch) dropCrowded(ctx context.Context) error {
	view := s.pair.View(s.side.Name)
	if s.side.DB.Capabilities().Ranges {
		var inAll []connector.Bound
		for _, sp := range s.spans {
			inAll = append(inAll, sp.bounds()...)
		}
		short := *view
		short.ScanLimit = int(s.wanted.Rows+s.wanted.Rows/4) + firstRangePage
		if err := s.countWithin(ctx, &short, connector.Filter{inAll}); err != nil {
			return err
		}
	}

	var inAny connector.Filter
	for _, sp := range s.spans {
		inAny = append(inAny, sp.bounds())
	}
	return s.countWithin(ctx, view, inAny)
}

// countWithin drops each span in which a scan finds too many rows. Once none is left, it breaks off a scan that has no limit.
func (s *rangeSearch) countWithin(ctx context.Context, view *connector.View, filter connector.Filter) error {
	for _, sp := range s.spans {
		sp.within = 0
	}
	count := func(b *row.Builder) error {
		s.spans = slices.DeleteFunc(s.spans, func(sp *span) bool {
			sp.count(row.FieldValue(b.Field(sp.column)))
			return sp.within > s.wanted.Rows
		})
		if len(s.spans) == 0 && view.ScanLimit == 0 {
			return errNoRange
		}
		return nil
	}
	err := s.side.InSnapshot(ctx, func(snapshot connector.Snapshot) error {
		return snapshot.Scan(ctx, view, filter, []func(*row.Builder) error{count})
	})
	if len(s.spans) == 0 {
		return errNoRange
	}
	return err
}
