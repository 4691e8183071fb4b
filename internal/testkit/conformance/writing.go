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

// Writing checks what every writer promises, whether or not its batches are atomic. Each call of drifted returns a new
// pair, whose target has a changed row and an extra one, and lacks a row together with one that refers to it.
func Writing(t *testing.T, drifted func(*testing.T) enginetest.Pair) {
	t.Helper()
	for name, check := range map[string]func(*testing.T, enginetest.Pair){
		"one batch mends all, and can be applied again": func(t *testing.T, pair enginetest.Pair) { pair.MustMend(t) },
		"a row that is not as audited is left alone":    staleChanges,
		"a row does not arrive without its parent":      orphans,
		"the journal has every change":                  journalOfAll,
		"nothing is written that the journal refuses":   refusingJournal,
		"there is one writer at a time":                 twoWriters,
		"a writer outlives a cancelled batch":           cancelledBatch,
	} {
		t.Run(name, func(t *testing.T) { check(t, drifted(t)) })
	}
}

func staleChanges(t *testing.T, pair enginetest.Pair) {
	before := pair.Differences(t)
	changes := pair.Changes(t)
	for i := range changes {
		changes[i].IfMatch = row.Hash{1}.String()
	}
	outcomes := pair.Apply(t, changes)
	require.Len(t, outcomes, len(changes))
	for name, outcome := range outcomes {
		require.Equal(t, connector.Conflict, outcome.Reason, name)
	}
	require.Equal(t, before, pair.Differences(t))
}

func orphans(t *testing.T, pair enginetest.Pair) {
	before := pair.Differences(t)
	tried := 0
	for _, change := range pair.Changes(t) {
		for i, key := range pair.Source.Rows(t, change.View.Table.Name)[change.UID].Parents {
			parent := change.View.Refs[i].Parent
			if key == nil || pair.Target.Rows(t, parent.Table.Name)[parent.KeyUID(key)].Values != nil {
				continue
			}
			outcomes := pair.Target.Apply(t, pair.Options, []connector.Change{change})
			require.Len(t, outcomes, 1, change.UID)
			require.Equal(t, connector.RefBroken, outcomes[0].Reason, outcomes[0].Message)
			tried++
		}
	}
	require.NotZero(t, tried)
	require.Equal(t, before, pair.Differences(t))
}

// journal is a connector.Journal that keeps the names of the committed rows, or refuses all.
type journal struct {
	refusal   error
	recorded  []connector.Edit
	committed []string
}

func (j *journal) Record(edits []connector.Edit) error {
	j.recorded = slices.Clone(edits)
	return j.refusal
}

func (j *journal) Commit() {
	for _, edit := range j.recorded {
		j.committed = append(j.committed, edit.View.Table.Name+" "+edit.UID)
	}
}

func (j *journal) Rollback() { j.recorded = nil }

func (*journal) Omit(cause error) error { return cause }

func journalOfAll(t *testing.T, pair enginetest.Pair) {
	var due []string
	for _, change := range pair.Changes(t) {
		if change.View.Table.Owner == "" || change.IfMatch != connector.Absent { // a new line may go with its new owner
			due = append(due, change.View.Table.Name+" "+change.UID)
		}
	}
	kept := &journal{}
	pair.Options.Journal = kept
	require.Empty(t, pair.Mend(t))
	require.Subset(t, kept.committed, due)
}

func refusingJournal(t *testing.T, pair enginetest.Pair) {
	before := pair.Differences(t)
	full := errors.New("the disk is full")
	pair.Options.Journal = &journal{refusal: full}
	writer, err := pair.Target.Writer(t.Context(), pair.Options)
	require.NoError(t, err)
	defer writer.Close()
	_, err = writer.Apply(t.Context(), viewsOf(pair), pair.Changes(t))
	require.ErrorIs(t, err, full)
	require.Equal(t, before, pair.Differences(t))
}

func twoWriters(t *testing.T, pair enginetest.Pair) {
	first, err := pair.Target.Writer(t.Context(), pair.Options)
	require.NoError(t, err)
	_, err = pair.Target.Writer(t.Context(), pair.Options)
	require.ErrorContains(t, err, "another")
	first.Close()
	second, err := pair.Target.Writer(t.Context(), pair.Options)
	require.NoError(t, err)
	second.Close()
}

func cancelledBatch(t *testing.T, pair enginetest.Pair) {
	before := pair.Differences(t)
	writer, err := pair.Target.Writer(t.Context(), pair.Options)
	require.NoError(t, err)
	defer writer.Close()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = writer.Apply(cancelled, viewsOf(pair), pair.Changes(t))
	require.Error(t, err)
	require.Equal(t, before, pair.Differences(t))

	outcomes, err := writer.Apply(t.Context(), viewsOf(pair), pair.Changes(t))
	require.NoError(t, err)
	require.Empty(t, outcomes)
	require.Empty(t, pair.Differences(t))
}

func viewsOf(pair enginetest.Pair) []*connector.View {
	return slices.Collect(maps.Values(pair.Target.Views))
}
