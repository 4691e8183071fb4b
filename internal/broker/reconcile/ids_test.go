package reconcile

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzIDs(f *testing.F) {
	for _, id := range []string{"disc-1-2-3", "source-1-2147483647-0", "target-1-2147483648-3", "disc-01-2-3", "disc-1-2--3", "disc-1-2", ""} {
		f.Add(id)
	}
	f.Fuzz(func(t *testing.T, id string) {
		if link, key, err := parseDiscrepancyID(id); err == nil {
			require.Equal(t, id, fmt.Sprintf("disc-%d-%d-%d", uint64(link), uint32(key.PartitionID), uint64(key.ID)))
		}
		if a, err := parseTaskID(id); err == nil {
			require.Equal(t, id, fmt.Sprintf("%s-%d-%d-%d", a.side, uint64(a.link), uint32(a.partition), uint64(a.step)))
		}
	})
}
