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
		Tables: []protocol.TableResult{
			{Entity: hostile, Open: map[protocol.Kind]int64{protocol.KindExtra: 1234}, Rows: []protocol.Difference{{Kind: protocol.KindExtra, UID: hostile, Label: hostile}}},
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
	clean := protocol.TableResult{Entity: "t", SourceRows: 1000}
	require.Equal(t, "Equal: 1 table, 1,000 rows.", verdict(&agent.Result{Tables: []protocol.TableResult{clean}}, agent.Options{}))
	for _, other := range []protocol.TableResult{{Error: "no"}, {Accepted: 1}, {InFlight: 1}, {Open: map[protocol.Kind]int64{protocol.KindDuplicate: 1}}} {
		require.NotContains(t, verdict(&agent.Result{Tables: []protocol.TableResult{clean, other}}, agent.Options{}), "Equal")
	}
}

func TestAnAuditPromisesOnlyWhatAPlainSyncDoes(t *testing.T) {
	t.Parallel()
	for kind, advice := range map[protocol.Kind]string{
		protocol.KindMissing:         "\n`sverka sync` repairs missing and changed rows.",
		protocol.KindVersionMismatch: "\n`sverka sync` repairs missing and changed rows.",
		protocol.KindExtra:           "\nTo delete extra rows, sync with --extra delete or approve them in the console.",
		protocol.KindDuplicate:       "",
	} {
		result := &agent.Result{Tables: []protocol.TableResult{{Open: map[protocol.Kind]int64{kind: 1}}}}
		require.Equal(t, "1 difference in 1 of 1 table."+advice, verdict(result, agent.Options{}))
	}
}

func TestARefusedRowIsNamedOnce(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	Troubles(&out, &agent.Result{Troubles: []protocol.Outcome{
		{Entity: "line", UID: "7,1", State: protocol.ObjectFailed, Message: `it needs order "7"`},
	}})
	require.Equal(t, "sverka: line: 1 row not written\n  7,1: it needs order \"7\"\n", out.String())
}

func TestATableThatWasNotComparedAddsNoColumn(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	stale := protocol.TableResult{Entity: "t", Error: "no", Open: map[protocol.Kind]int64{protocol.KindExtra: 1}}
	Summary(&out, &agent.Result{Tables: []protocol.TableResult{stale}}, agent.Options{})
	require.Equal(t, "TABLE  SOURCE  TARGET\nt           -       -  not compared\n\n1 table could not be compared.\n", out.String())
}
