package compare

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAListSortsAsItsStringsDo(t *testing.T) {
	t.Parallel()
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 1))
		prefix := "a long start"[:r.IntN(12)]
		list := make(List, r.IntN(1<<r.IntN(12)))
		for i := range list {
			item := []byte(prefix)
			for range r.IntN(12) {
				item = append(item, "\x00\x01ab\xff"[r.IntN(5)])
			}
			list[i] = string(item)
		}
		want := slices.Clone(list)
		slices.Sort(want)
		list.sort()
		require.Equal(t, want, list, "seed %d", seed)
	}
}
