package display

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/agent"
	"sverka/internal/protocol"
)

func TestAUsersTextCannotDriveTheTerminal(t *testing.T) {
	t.Parallel()
	const hostile = "a\x1b[2J\nEqual:\u202e"
	result := &agent.Result{
		Tables: []agent.TableResult{
			{Entity: hostile, Open: map[protocol.Kind]int64{protocol.KindExtra: 1234}, Rows: []agent.Difference{{Kind: protocol.KindExtra, UID: hostile, Label: hostile}}},
			{Entity: "t", Error: hostile},
		},
		Troubles: []protocol.Outcome{{Entity: hostile, UID: hostile, State: protocol.ObjectFailed, Message: hostile}},
	}
	var out strings.Builder
	Troubles(&out, result)
	Summary(&out, result, agent.Options{})
	require.Equal(t, 8, strings.Count(out.String(), `a\x1b[2J\nEqual:\u202e`), out.String())
	require.NotContains(t, out.String(), "\x1b")
	require.Contains(t, out.String(), "and 1,233 more")
}

func TestEqualIsSaidOnlyOfAWholeCleanAudit(t *testing.T) {
	t.Parallel()
	clean := agent.TableResult{Entity: "t", SourceRows: 1000}
	require.Equal(t, "Equal: 1 table, 1,000 rows.", verdict(&agent.Result{Tables: []agent.TableResult{clean}}, agent.Options{}))
	for _, other := range []agent.TableResult{{Error: "no"}, {Accepted: 1}, {InFlight: 1}, {Open: map[protocol.Kind]int64{protocol.KindDuplicate: 1}}} {
		require.NotContains(t, verdict(&agent.Result{Tables: []agent.TableResult{clean, other}}, agent.Options{}), "Equal")
	}
}
