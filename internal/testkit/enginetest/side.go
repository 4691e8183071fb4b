package enginetest

import (
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// Side is an open database with a view of each of its tables.
type Side struct {
	connector.Database
	Views map[string]*connector.View // by the table's name
}

// Alone views a database by its own types.
func Alone(t testing.TB, db connector.Database) *Side {
	t.Helper()
	tables := catalog(t, db)
	return newSide(db, tables, tables, tables)
}

func catalog(t testing.TB, db connector.Database) []connector.Table {
	t.Helper()
	catalog, err := db.Catalog(t.Context())
	require.NoError(t, err)
	return catalog.Tables
}

// newSide views the source's tables and columns, with the source's keys, as one side has them. They pair by exact name.
func newSide(db connector.Database, own, source, target []connector.Table) *Side {
	table := func(tables []connector.Table, name string) *connector.Table {
		return &tables[slices.IndexFunc(tables, func(t connector.Table) bool { return t.Name == name })]
	}
	place := func(t *connector.Table, name string) int {
		return slices.IndexFunc(t.Columns, func(c connector.Column) bool { return c.Name == name })
	}
	side := &Side{Database: db, Views: map[string]*connector.View{}}
	byEntity := map[string]*connector.View{}
	for _, from := range source {
		view := &connector.View{Table: table(own, from.Name)}
		to := table(target, from.Name)
		for _, column := range from.Columns {
			as := row.Common(column.Type, to.Columns[place(to, column.Name)].Type)
			view.Columns = append(view.Columns, connector.ViewColumn{Column: view.Table.Columns[place(view.Table, column.Name)], As: as})
		}
		for _, name := range from.Key {
			view.Key = append(view.Key, place(&from, name))
		}
		side.Views[from.Name] = view
		byEntity[view.Table.Entity()] = view
	}
	for name, view := range side.Views {
		for _, fk := range view.Table.ForeignKeys {
			ref := connector.Ref{Parent: byEntity[fk.Parent], ParentColumns: fk.ParentColumns}
			for _, column := range fk.Columns {
				ref.Columns = append(ref.Columns, place(table(source, name), column))
			}
			if ref.Parent != nil {
				view.Refs = append(view.Refs, ref)
			}
		}
	}
	return side
}

// Begin opens a snapshot until the test ends.
func (s *Side) Begin(t testing.TB) connector.Snapshot {
	t.Helper()
	snapshot, err := s.Snapshot(t.Context())
	require.NoError(t, err)
	t.Cleanup(snapshot.Close)
	return snapshot
}

// Rows reads a table as it is now. See [Read].
func (s *Side) Rows(t testing.TB, table string) map[string]connector.Row {
	t.Helper()
	snapshot, err := s.Snapshot(t.Context())
	require.NoError(t, err)
	defer snapshot.Close()
	return Read(t, snapshot, s.Views[table], nil)
}

// Read answers a view's rows by uid, having checked that Scan hashes the very rows that Stream gives.
func Read(t testing.TB, snapshot connector.Snapshot, view *connector.View, filter connector.Filter) map[string]connector.Row {
	t.Helper()
	rows := map[string]connector.Row{}
	streamed := map[row.Hash]int{}
	require.NoError(t, snapshot.Stream(t.Context(), view, filter, func(r connector.Row) error {
		hash := view.Hash(r.Values)
		streamed[hash]++
		if len(view.Key) == 0 {
			rows[row.CopyUID(hash, streamed[hash])] = r
		} else {
			rows[view.UID(r.Values)] = r
		}
		return nil
	}))
	var turn sync.Mutex
	scanned := map[row.Hash]int{}
	sink := func(b *row.Builder) error {
		turn.Lock()
		defer turn.Unlock()
		scanned[b.Hash()]++
		return nil
	}
	require.NoError(t, snapshot.Scan(t.Context(), view, filter, []func(*row.Builder) error{sink, sink}))
	require.Equal(t, streamed, scanned, "Scan and Stream disagree on %s", view.Table.Name)
	return rows
}

// Apply writes one batch with a new writer.
func (s *Side) Apply(t testing.TB, options connector.WriteOptions, changes []connector.Change) []connector.Outcome {
	t.Helper()
	writer, err := s.Writer(t.Context(), options)
	require.NoError(t, err)
	defer writer.Close()
	outcomes, err := writer.Apply(t.Context(), slices.Collect(maps.Values(s.Views)), changes)
	require.NoError(t, err)
	return outcomes
}

// Pair is a source and a target that has at least the source's tables and columns.
type Pair struct {
	Source, Target *Side

	// Options are those of the target's writers.
	Options connector.WriteOptions
}

// NewPair opens two databases.
func NewPair(t testing.TB, source, target *DB) Pair {
	t.Helper()
	return PairOf(t, source.Open(t), target.Open(t))
}

// PairOf pairs two open databases.
func PairOf(t testing.TB, from, to connector.Database) Pair {
	t.Helper()
	a := catalog(t, from)
	b := catalog(t, to)
	return Pair{Source: newSide(from, a, a, b), Target: newSide(to, b, a, b)}
}

// Changes is what would make the target equal to the source now, in the order of the tables' names and then of uids.
func (p Pair) Changes(t testing.TB) []connector.Change {
	t.Helper()
	var changes []connector.Change
	for _, table := range slices.Sorted(maps.Keys(p.Source.Views)) {
		view := p.Target.Views[table]
		wanted := p.Source.Rows(t, table)
		stored := p.Target.Rows(t, table)
		uids := slices.AppendSeq(slices.Collect(maps.Keys(wanted)), maps.Keys(stored))
		for _, uid := range slices.Compact(slices.Sorted(slices.Values(uids))) {
			change := connector.Change{View: view, UID: uid, Mode: connector.Upsert, Values: wanted[uid].Values, IfMatch: connector.Absent}
			if old, ok := stored[uid]; ok {
				change.IfMatch = view.Hash(old.Values).String()
			}
			if change.Values == nil && stored[uid].Marked {
				continue
			}
			if change.Values == nil {
				change.Mode = connector.Delete
			} else if change.IfMatch == p.Source.Views[table].Hash(change.Values).String() {
				continue
			}
			changes = append(changes, change)
		}
	}
	return changes
}

// Differences names the rows that differ, as "table uid".
func (p Pair) Differences(t testing.TB) []string {
	t.Helper()
	var names []string
	for _, change := range p.Changes(t) {
		names = append(names, nameOf(change))
	}
	return names
}

// Mend applies Changes in one batch. See [Pair.Apply].
func (p Pair) Mend(t testing.TB) map[string]connector.Outcome {
	t.Helper()
	return p.Apply(t, p.Changes(t))
}

// Apply writes one batch, and answers its outcomes by "table uid".
func (p Pair) Apply(t testing.TB, changes []connector.Change) map[string]connector.Outcome {
	t.Helper()
	outcomes := map[string]connector.Outcome{}
	for _, outcome := range p.Target.Apply(t, p.Options, changes) {
		outcomes[nameOf(changes[outcome.Change])] = outcome
	}
	return outcomes
}

// MustMend requires that there are differences, that one batch mends them all, and that it can be applied again.
func (p Pair) MustMend(t testing.TB) {
	t.Helper()
	changes := p.Changes(t)
	require.NotEmpty(t, changes)
	for range 2 {
		require.Empty(t, p.Apply(t, changes))
		require.Empty(t, p.Differences(t))
	}
}

func nameOf(change connector.Change) string { return change.View.Table.Name + " " + change.UID }
