// Package conformance is the one suite that every connector passes. Reading holds for any database, a read-only one
// too, and Writing for any target. The package's own tests run both, and all that needs SQL, on each SQL engine.
package conformance

import (
	"context"
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/row"
	"sverka/internal/testkit/enginetest"
)

// Reading checks that all ways of reading a database agree. Counts has the rows of each table, by name, that is to be
// checked; none may be empty.
func Reading(t *testing.T, db connector.Database, counts map[string]int) {
	t.Helper()
	side := enginetest.Alone(t, db)
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		t.Run(name, func(t *testing.T) {
			require.Contains(t, side.Views, name)
			r := reading{snapshot: side.Begin(t), view: side.Views[name]}
			r.rows = enginetest.Read(t, r.snapshot, r.view, nil)
			require.Len(t, r.rows, counts[name])

			t.Run("a lookup gives exactly the rows asked for", r.lookup)
			t.Run("a filter never gives too few", r.filter)
			t.Run("a reference leads to a row or is dangling", r.references)
			t.Run("a failure is an error and not an end", func(t *testing.T) { r.failures(t, side) })
		})
	}
}

type reading struct {
	snapshot connector.Snapshot
	view     *connector.View
	rows     map[string]connector.Row
}

func (r *reading) lookup(t *testing.T) {
	wanted := map[string]connector.Row{}
	asked := []string{}
	for i, uid := range slices.Sorted(maps.Keys(r.rows)) {
		if i%3 != 1 {
			wanted[uid] = r.rows[uid]
			asked = append(asked, uid, uid)
		}
	}
	for _, text := range []string{"no such key", "' OR ''='", "-99999999999999999999999.5", "\U0001F600"} {
		asked = append(asked, r.view.KeyUID(slices.Repeat([]row.Value{{Text: text}}, len(r.view.Key))))
	}
	found := map[string]connector.Row{}
	require.NoError(t, connector.Lookup(t.Context(), r.snapshot, r.view, asked, func(uid string, got connector.Row) error {
		require.NotContains(t, found, uid)
		got.Stamp = ""
		found[uid] = got
		return nil
	}))
	require.Equal(t, wanted, found)
}

func (r *reading) filter(t *testing.T) {
	uid := slices.Max(slices.Collect(maps.Keys(r.rows)))
	for i, column := range r.view.Columns {
		value := row.Canonical(column.As, r.rows[uid].Values[i])
		filtered := enginetest.Read(t, r.snapshot, r.view, connector.Filter{{{Column: i, Equal: &value}}})
		require.Contains(t, filtered, uid, "by %s", column.Name)
	}
}

func (r *reading) references(t *testing.T) {
	for i, ref := range r.view.Refs {
		parents := enginetest.Read(t, r.snapshot, ref.Parent, nil)
		dangling := map[row.Hash]bool{}
		require.NoError(t, r.snapshot.Dangling(t.Context(), r.view, i, func(got connector.Row) error {
			dangling[r.view.Hash(got.Values)] = true
			return nil
		}))
		for uid, got := range r.rows {
			isDangling := dangling[r.view.Hash(got.Values)]
			if got.Parents[i] != nil {
				_, exists := parents[ref.Parent.KeyUID(got.Parents[i])]
				require.NotEqual(t, exists, isDangling, "%s refers to %v", uid, got.Parents[i])
			} else if slices.ContainsFunc(ref.Columns, func(column int) bool { return got.Values[column].Null }) {
				require.False(t, isDangling, uid)
			}
		}
	}
}

// failures uses a new snapshot for each, as a failure may be the end of one.
func (r *reading) failures(t *testing.T, side *enginetest.Side) {
	full := errors.New("the receiver is full")
	require.ErrorIs(t, side.Begin(t).Stream(t.Context(), r.view, nil, func(connector.Row) error { return full }), full)
	sinks := []func(*row.Builder) error{func(*row.Builder) error { return full }}
	require.ErrorIs(t, side.Begin(t).Scan(t.Context(), r.view, nil, sinks), full)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	require.Error(t, side.Begin(t).Stream(cancelled, r.view, nil, func(connector.Row) error { return nil }))
}
