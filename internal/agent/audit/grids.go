package audit

import (
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"

	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/row"
)

// Before an audit with tolerances, both sides read the first rows of each large table. The target sends the source its
// extracts of them, and the source chooses the grids on which the most of those rows agree (see package rules).
// That only spares rechecks, so a table that cannot be sampled goes without, and leaves the error to its scan.

const (
	// sampledRows is how many rows of a table are read for choosing its grids.
	sampledRows = 128

	// fewRows is the size below which rechecking a table costs no more than sampling it.
	fewRows = 1000

	// sampleBytes bounds the samples of all tables, which travel in a note.
	sampleBytes = 1 << 20
)

// Grids has the number of each column's grid, by entity and by the index of the column.
type Grids map[string]map[int]int

// samples has extracts, by entity and uid.
type samples map[string]map[string][]byte

// Sample returns the target's sealed part in choosing the grids of an audit.
func Sample(ctx context.Context, target *side.Side, request Request) ([]byte, error) {
	sampled, err := readSamples(ctx, target, request)
	if err != nil {
		return nil, err
	}
	message, err := json.Marshal(sampled)
	return target.Sealer.Seal(message), err
}

// ChooseGrids takes what Sample returned on the target.
func ChooseGrids(ctx context.Context, source *side.Side, request Request, sealed []byte) (Grids, error) {
	message, err := source.Sealer.Open(sealed)
	if err != nil {
		return nil, err
	}
	var theirs samples
	if err := json.Unmarshal(message, &theirs); err != nil {
		return nil, err
	}
	ours, err := readSamples(ctx, source, request)
	if err != nil {
		return nil, err
	}
	grids := Grids{}
	for entity := range ours {
		grids[entity] = chooseGridsOf(source.Table(entity).Source, ours[entity], theirs[entity])
	}
	return grids, nil
}

func chooseGridsOf(view *connector.View, ours, theirs map[string][]byte) map[int]int {
	tolerant := view.Tolerant()
	source := make([][][]byte, len(tolerant))
	target := make([][][]byte, len(tolerant))
	for uid, extract := range ours {
		if len(theirs[uid]) < extractHashBytes {
			continue
		}
		ourFields := splitSized(extract[extractHashBytes:])
		theirFields := splitSized(theirs[uid][extractHashBytes:])
		for n := range min(len(ourFields), len(theirFields)) {
			source[n] = append(source[n], ourFields[n])
			target[n] = append(target[n], theirFields[n])
		}
	}
	grids := map[int]int{}
	for n, i := range tolerant {
		grids[i] = view.Columns[i].Rule.ChooseGrid(source[n], target[n])
	}
	return grids
}

func readSamples(ctx context.Context, from *side.Side, request Request) (samples, error) {
	all := samples{}
	tables := slices.DeleteFunc(request.Subset.Tables(from.Pairing), func(t *pairing.Table) bool {
		return !isWorthSampling(t) || request.Keeps(t.Entity)
	})
	if len(tables) == 0 {
		return all, nil
	}
	size := 0
	var normal row.Builder
	err := from.InSnapshot(ctx, func(snapshot connector.Snapshot) error {
		for _, table := range tables {
			view := table.View(from.Name)
			extracts := map[string][]byte{}
			err := readFirstRows(ctx, snapshot, view, func(values []row.Value) {
				view.BuildNormal(&normal, values)
				uid := view.UID(values)
				extracts[uid] = extractOf(view, &normal)
				size += len(uid) + len(extracts[uid])
			})
			if size > sampleBytes {
				break
			}
			if err == nil {
				all[table.Entity] = extracts
			}
		}
		return context.Cause(ctx)
	})
	return all, err
}

// isWorthSampling takes a table of unknown size for a large one.
func isWorthSampling(table *pairing.Table) bool {
	if table.Err != nil || len(table.Source.Tolerant()) == 0 {
		return false
	}
	rows := max(table.Source.Table.Rows, table.Target.Table.Rows)
	return rows <= 0 || rows >= fewRows
}

var errEnoughRows = errors.New("enough rows have been read")

// readFirstRows goes by the key where it can, so that both sides read the same rows.
func readFirstRows(ctx context.Context, snapshot connector.Snapshot, view *connector.View, take func([]row.Value)) error {
	unlinked := *view
	unlinked.Refs = nil
	if pager := snapshot.Pager(); pager != nil {
		return pager.Page(ctx, &unlinked, connector.Page{Cursor: view.Key[0], Limit: sampledRows}, func(r connector.Row) error {
			take(r.Values)
			return nil
		})
	}
	rows := 0
	err := snapshot.Stream(ctx, &unlinked, nil, func(r connector.Row) error {
		take(r.Values)
		rows++
		if rows == sampledRows {
			return errEnoughRows
		}
		return nil
	})
	if errors.Is(err, errEnoughRows) {
		return nil
	}
	return err
}
