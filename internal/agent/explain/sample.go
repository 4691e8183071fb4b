package explain

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"sverka/internal/agent/explain/pattern"
	"sverka/internal/protocol"
)

const (
	// A run lists about listedRows of its open discrepancies, but a few for every table that has any.
	listedRows      = 100
	listedRowsLeast = 5

	// sampledRows is how many of a column's changed rows are looked at for patterns.
	sampledRows = 200
)

// sampled is one discrepancy of a table's sample.
type sampled struct {
	protocol.Difference

	// patterns has, by column, the pattern that the row was counted under.
	patterns map[string]pattern.Pattern
}

func differenceOf(d *protocol.Discrepancy) protocol.Difference {
	difference := protocol.Difference{
		ID:        d.ID,
		Kind:      d.Kind,
		UID:       *d.SourceUID,
		Columns:   d.Columns,
		Message:   d.Details.Message,
		Ref:       d.Details.Ref,
		Side:      d.Details.Side,
		MovedFrom: d.Details.MovedFrom,
		MovedTo:   d.Details.MovedTo,
	}
	if d.Label != nil {
		difference.Label = *d.Label
	}
	return difference
}

// takeSample takes all of a table's open discrepancies if they are few. Otherwise it takes some at random for each column,
// and then the first few of each kind that those do not stand for.
func (e *Explainer) takeSample(ctx context.Context, t *table, listed int) error {
	filter := e.filter(t.pair.Entity)
	taken := map[string]bool{}
	take := func(found []protocol.Discrepancy, err error) error {
		for _, d := range found {
			if e.isOfOpenRow(&d) && !taken[d.ID] {
				taken[d.ID] = true
				t.sample = append(t.sample, &sampled{Difference: differenceOf(&d)})
			}
		}
		return err
	}
	t.whole = protocol.Total(e.Audit.Totals[t.pair.Entity].Open) <= sampledRows
	if t.whole {
		return take(e.firstPage(ctx, filter, sampledRows))
	}
	if len(t.result.Columns) > 0 {
		if err := take(e.source().Link.Sample(ctx, protocol.SampleQuery{DiscrepancyFilter: filter, PerColumn: sampledRows})); err != nil {
			return err
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(t.result.Open)) {
		isChanged := kind == protocol.KindBodyMismatch || kind == protocol.KindVersionMismatch
		if isChanged && len(t.result.Columns) > 0 {
			continue
		}
		filter.Kind = kind
		if err := take(e.firstPage(ctx, filter, listed)); err != nil {
			return err
		}
	}
	return nil
}

// heading is one way in which rows differ: a kind or, for a changed row, a pattern of a column.
type heading struct {
	kind    protocol.Kind
	column  string
	pattern pattern.Pattern
}

func (s *sampled) headings() []heading {
	if len(s.Columns) == 0 {
		return []heading{{kind: s.Kind}}
	}
	headings := make([]heading, len(s.Columns))
	for i, column := range s.Columns {
		headings[i] = heading{column: column, pattern: s.patterns[column]}
	}
	return headings
}

// spread orders the sample so that any beginning of it has about as many rows under each heading.
// It also returns how long a beginning must be to have one under each.
func (t *table) spread() (rows []*sampled, covering int) {
	var headings []heading
	under := map[heading][]*sampled{}
	for _, s := range t.sample {
		for _, h := range s.headings() {
			if under[h] == nil {
				headings = append(headings, h)
			}
			under[h] = append(under[h], s)
		}
	}
	placed := map[*sampled]bool{}
	shown := map[heading]int{}
	for turn := 1; len(rows) < len(t.sample); turn++ {
		for _, h := range headings {
			for shown[h] < turn && len(under[h]) > 0 {
				next := under[h][0]
				under[h] = under[h][1:]
				if placed[next] {
					continue
				}
				placed[next] = true
				rows = append(rows, next)
				for _, other := range next.headings() {
					shown[other]++
				}
			}
		}
		covering = cmp.Or(covering, len(rows))
	}
	return rows, covering
}

// rowsToShow returns about so many rows, and more if it takes that to show each way in which the table differs.
func (e *Explainer) rowsToShow(t *table, listed int) []protocol.Difference {
	if e.DryRun {
		return e.plannedRows(t)
	}
	spread, covering := t.spread()
	chosen := spread[:min(len(spread), max(listed, min(covering, listedRows)))]
	var rows []protocol.Difference
	for _, s := range t.sample {
		if slices.Contains(chosen, s) {
			rows = append(rows, s.Difference)
		}
	}
	if !t.whole { // shorter first, so that numbers are in order
		slices.SortStableFunc(rows, func(a, b protocol.Difference) int { return cmp.Or(len(a.UID)-len(b.UID), cmp.Compare(a.UID, b.UID)) })
	}
	return rows
}

func (e *Explainer) plannedRows(t *table) []protocol.Difference {
	planned := e.Planned[t.pair.Entity]
	if planned == nil {
		return nil
	}
	valuesOf := make(map[string][]protocol.ValuePair, len(t.sample))
	for _, s := range t.sample {
		valuesOf[s.ID] = s.Values
	}
	var rows []protocol.Difference
	for _, d := range planned.First {
		difference := differenceOf(&d)
		difference.Values = valuesOf[d.ID]
		rows = append(rows, difference)
	}
	return rows
}
