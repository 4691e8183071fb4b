package audit

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// Where most rows of a table differ, a recheck asks for nearly all the keys of a few stretches. To scan those costs half
// of what looking up each key does. The scan only finds rows: that one is absent is still for the lookup to say.

const (
	// leastStretchRows is how many uids are worth a scan.
	leastStretchRows = 2_000
	// widestStep is how far apart the asked keys may lie on average.
	widestStep = 16
)

// stretch is the least and the greatest of some whole numbers.
type stretch struct{ least, most int64 }

// stretchesOf returns the stretches of a column that hold the uids, or nil unless those are whole numbers that lie close.
// The broker takes uids in the order of their text, so the numbers of one length are one stretch.
func stretchesOf(column int, uids []string) connector.Filter {
	byLength := map[int]*stretch{}
	for _, uid := range uids {
		n, err := strconv.ParseInt(uid, 10, 64)
		if err != nil || n < 0 {
			return nil
		}
		s := byLength[len(uid)]
		if s == nil {
			s = &stretch{least: n, most: n}
			byLength[len(uid)] = s
		}
		s.least = min(s.least, n)
		s.most = max(s.most, n)
	}
	var filter connector.Filter
	room := widestStep * int64(len(uids))
	for _, length := range slices.Sorted(maps.Keys(byLength)) {
		s := byLength[length]
		room -= s.most - s.least
		if room < 0 {
			return nil
		}
		filter = append(filter, []connector.Bound{{Column: column, Least: strconv.FormatInt(s.least, 10), Most: strconv.FormatInt(s.most, 10)}})
	}
	return filter
}

// mayScanStretches leaves to the lookup the rows in flight, which need their stamps, and those that need a verdict.
func (s *sideScan) mayScanStretches(table *tableScan) bool {
	view := table.pair.View(s.side.Name)
	if len(view.Key) != 1 || !view.OwnKeyIsUnique() || view.KeyHasRules() || needsVerdict(view) {
		return false
	}
	key := view.Columns[view.Key[0]]
	return key.Type.Kind == row.Number && key.As.Kind == row.Number && !s.side.Lag.IsPossible() && !table.stretchesAreSparse && s.side.DB.Capabilities().Ranges
}

// scanStretches gives take the rows that a scan of the uids' stretches meets, and returns the uids that are left.
func (s *sideScan) scanStretches(ctx context.Context, snapshot connector.Snapshot, table *tableScan, asked *questions, take func([]*question, *row.Builder, connector.Row)) ([]string, error) {
	if len(asked.uids) < leastStretchRows || !s.mayScanStretches(table) {
		return asked.uids, nil
	}
	view := *table.pair.View(s.side.Name)
	view.ScanLimit = 2 * len(asked.uids)
	filter := stretchesOf(view.Key[0], asked.uids)
	if filter == nil {
		return asked.uids, nil
	}

	unasked := 0
	sink := func(b *row.Builder) error {
		if ofUID := asked.about(row.UID(b.Field(view.Key[0]))); len(ofUID) > 0 {
			take(ofUID, b, connector.Row{})
		} else {
			unasked++
		}
		return nil
	}
	if err := snapshot.Scan(ctx, &view, filter, []func(*row.Builder) error{sink}); err != nil {
		return nil, fmt.Errorf("read rows of %s on the %s again: %w", table.pair.Entity, s.side.Name, err)
	}
	table.stretchesAreSparse = unasked >= len(asked.uids)

	var left []string
	for _, q := range asked.list {
		if !q.found() {
			left = append(left, q.uid)
		}
	}
	return left, nil
}
