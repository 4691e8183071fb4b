package agent

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASyncGoesOnOnlyWhileItMakesProgress(t *testing.T) {
	t.Parallel()
	wrote := repairResult{applied: 1}
	extra := unresolved{"t extra": 1}
	missing := unresolved{"t missing": 1}
	var first repairHistory

	require.False(t, first.after(wrote, unresolved{"t extra": 2}, extra).stalled, "fewer differences")
	require.True(t, first.after(wrote, extra, extra).stalled, "the same differences")
	require.False(t, first.after(repairResult{filled: true}, nil, missing).stalled, "a fill's rows were never counted")

	turned := first.after(wrote, extra, missing)
	require.False(t, turned.stalled, "the missing row is yet to be tried")
	require.True(t, turned.after(wrote, missing, extra).after(wrote, extra, missing).stalled, "a busy source has no end of those")
}

func TestAWrongAssumptionIsNotMadeTwice(t *testing.T) {
	t.Parallel()
	var history repairHistory
	require.True(t, history.assumesAllParents())
	require.False(t, repairResult{}.callsForAudit())

	refused := repairResult{assumedWrongly: true}
	require.True(t, refused.callsForAudit())
	same := unresolved{"t missing": 1}
	history = history.after(refused, same, same)
	require.False(t, history.stalled)
	require.False(t, history.after(repairResult{applied: 1}, same, nil).assumesAllParents())
}
