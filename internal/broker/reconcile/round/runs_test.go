package round

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func TestAPartitionRemembersItsLatestRuns(t *testing.T) {
	var memory runHistory
	for n := range rememberedRuns + 1 {
		memory = memory.with(fmt.Sprint(n), protocol.Target, uint32(n))
	}
	_, known := memory.recall("0", protocol.Target)
	require.False(t, known)
	digest, _ := memory.recall("1", protocol.Target)
	other, known := memory.recall("1", protocol.Source)
	require.Equal(t, []any{uint32(1), uint32(0), true}, []any{digest, other, known})
}
