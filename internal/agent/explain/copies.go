package explain

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/agent/body"
	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/row"
)

const (
	// readBytes is about the most that a side holds of rows at once.
	readBytes = 8 << 20

	// A reader begins with firstBatch rows, and goes up to largestBatch while they fit.
	firstBatch   = 2000
	largestBatch = 10_000
)

// wantedRows names some rows of a table.
type wantedRows struct {
	Entity string   `json:"entity"`
	UIDs   []string `json:"uids"`

	// Columns are the ones that are wanted, or nil for all. The others are given as NULL.
	Columns []int `json:"columns,omitzero"`
}

// readRows has a body for each wanted row that the side has, by uid. A row that there was no room for is in Left instead.
type readRows struct {
	Bodies map[string]jsontext.Value `json:"bodies"`
	Left   map[string]bool           `json:"left"`
}

// read looks up rows in a fresh snapshot. It keeps at least one, however large.
func read(ctx context.Context, from *side.Side, wanted []wantedRows) ([]readRows, error) {
	found := make([]readRows, len(wanted))
	size := 0
	err := from.InSnapshot(ctx, func(snapshot connector.Snapshot) error {
		for i, rows := range wanted {
			pair, err := tableOf(from, rows.Entity)
			if err != nil {
				return err
			}
			codec := body.NewCodec(pair)
			ofTable := readRows{Bodies: make(map[string]jsontext.Value, len(rows.UIDs)), Left: map[string]bool{}}
			found[i] = ofTable
			err = from.Lookup(ctx, snapshot, pair, rows.UIDs, func(uid string, r connector.Row) error {
				switch {
				case ofTable.Bodies[uid] != nil: // a duplicate
				case size >= readBytes:
					ofTable.Left[uid] = true
				default:
					ofTable.Bodies[uid] = codec.Encode(only(rows.Columns, r.Values))
					size += len(ofTable.Bodies[uid])
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	return found, err
}

func tableOf(from *side.Side, entity string) (*pairing.Table, error) {
	pair := from.Table(entity)
	if pair == nil {
		return nil, fmt.Errorf("the %s has no table %s any more", from.Name, entity)
	}
	return pair, nil
}

func only(columns []int, values []row.Value) []row.Value {
	if columns == nil {
		return values
	}
	kept := slices.Repeat([]row.Value{{Null: true}}, len(values))
	for _, i := range columns {
		kept[i] = values[i]
	}
	return kept
}

// rowCopies is a row that is wanted from both sides, and then its two bodies. That of a side which lacks it stays nil.
type rowCopies struct {
	pair    *pairing.Table
	uid     string
	columns []int // as in wantedRows; the same for all rows of a table

	source jsontext.Value
	target jsontext.Value
}

// copyReader reads both sides' copies of rows in batches that fit in memory.
type copyReader struct {
	explainer *Explainer
	batch     int
}

// each calls visit with the index and the copies of every row, in order as far as they fit, until it returns an error.
func (r *copyReader) each(ctx context.Context, rows []rowCopies, visit func(int, rowCopies) error) error {
	waiting := make([]int, len(rows))
	for i := range waiting {
		waiting[i] = i
	}
	for len(waiting) > 0 {
		if r.batch == 0 {
			r.batch = firstBatch
		}
		batch := waiting[:min(len(waiting), r.batch)]
		left, err := r.readBatch(ctx, rows, batch, visit)
		if err != nil {
			return err
		}
		if len(left) > 0 {
			r.batch = max(len(batch)-len(left), 1)
		} else if len(batch) == r.batch {
			r.batch = min(2*r.batch, largestBatch)
		}
		waiting = append(left, waiting[len(batch):]...)
	}
	return nil
}

// readBatch returns the rows that one side had no room for. The source reads only those that the target had room for,
// so that every batch gets some row done.
func (r *copyReader) readBatch(ctx context.Context, rows []rowCopies, batch []int, visit func(int, rowCopies) error) (left []int, err error) {
	wanted, tableAt := groupByTable(rows, batch)
	theirs, err := r.explainer.ask(ctx, question{Rows: wanted})
	if err != nil {
		return nil, err
	}
	for i := range wanted {
		wanted[i].UIDs = slices.DeleteFunc(wanted[i].UIDs, func(uid string) bool { return theirs.Rows[i].Left[uid] })
	}
	ours, err := read(ctx, r.explainer.source(), wanted)
	if err != nil {
		return nil, &unreadableError{err}
	}
	for _, i := range batch {
		copies := rows[i]
		source := ours[tableAt[copies.pair]]
		target := theirs.Rows[tableAt[copies.pair]]
		if source.Left[copies.uid] || target.Left[copies.uid] {
			left = append(left, i)
			continue
		}
		copies.source = source.Bodies[copies.uid]
		copies.target = target.Bodies[copies.uid]
		if err := visit(i, copies); err != nil {
			return nil, err
		}
	}
	return left, nil
}

func groupByTable(rows []rowCopies, batch []int) (wanted []wantedRows, tableAt map[*pairing.Table]int) {
	tableAt = map[*pairing.Table]int{}
	for _, i := range batch {
		at, known := tableAt[rows[i].pair]
		if !known {
			at = len(wanted)
			tableAt[rows[i].pair] = at
			wanted = append(wanted, wantedRows{Entity: rows[i].pair.Entity, Columns: rows[i].columns})
		}
		wanted[at].UIDs = append(wanted[at].UIDs, rows[i].uid)
	}
	return wanted, tableAt
}
