package apply

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBisectFindsEachFaultInLinearWork(t *testing.T) {
	const n = 4096
	random := rand.New(rand.NewPCG(1, 2))
	for _, faults := range []int{0, 1, 10, 400, n / 2, n} {
		pieces, bad := make([]int, n), make([]bool, n)
		for place, i := range random.Perm(n) {
			pieces[i], bad[i] = i, place < faults
		}

		var settled []int
		var tries, work int
		require.NoError(t, bisect(pieces, func(run []int) error {
			tries, work = tries+1, work+len(run)
			if slices.ContainsFunc(run, func(i int) bool { return bad[i] }) {
				return &Fault{}
			}
			settled = append(settled, run...)
			return nil
		}, func(i int, _ *Fault) bool {
			require.True(t, bad[i])
			settled = append(settled, i)
			return false
		}))
		require.Equal(t, pieces, settled, "each piece once, in order")
		require.LessOrEqual(t, tries, min(1+40*faults, 3*n/2), "%d faults", faults)
		require.LessOrEqual(t, work, 6*n, "%d faults", faults)
	}
}

func TestBisectBlamesNothingForAnotherError(t *testing.T) {
	lost := errors.New("connection lost")
	err := bisect([]int{1, 2}, func([]int) error { return lost }, func(int, *Fault) bool {
		t.Error("a piece was refused")
		return false
	})
	require.ErrorIs(t, err, lost)
}
