package ledger

import (
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func TestAnObjectsVerdictDoesNotDependOnTheOrderOfItsDiscrepancies(t *testing.T) {
	t.Parallel()
	verdicts := []Verdict{
		{},
		{InsertOnly: true},
		{audited: true},
		{Held: true, Reason: protocol.HoldAccepted, Absent: true},
		{Held: true, Reason: protocol.HoldUndecided},
	}
	for _, a := range verdicts {
		require.Equal(t, a, Verdict{}.and(a))
		for _, b := range verdicts {
			both := a.and(b)
			require.Equal(t, both, b.and(a))
			require.Equal(t, a.Held || b.Held, both.Held)
			require.Equal(t, a.Absent || b.Absent, both.Absent)
			require.Equal(t, !both.Held && (a.InsertOnly || b.InsertOnly), both.InsertOnly)
		}
	}
}
