package audit

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"sverka/internal/agent/digest"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

func TestARechecksAnswerDoesNotDependOnTheOrderOfRows(t *testing.T) {
	t.Parallel()
	type copyOfRow struct {
		hash      byte
		elsewhere bool
	}
	elsewhere := digest.Place{Partition: "other", Key: "1"}
	answer := func(copies []copyOfRow) protocol.Item {
		var q question
		for _, c := range copies {
			hash := row.Hash{c.hash}
			var place *digest.Place
			if c.elsewhere {
				place = &elsewhere
			}
			q.consider(protocol.Item{UID: "1", BodyHash: hash.String()}, hash, nil, place)
		}
		return q.answer(map[digest.Place]bool{elsewhere: true})
	}
	anyCopy := rapid.Custom(func(t *rapid.T) copyOfRow {
		return copyOfRow{hash: rapid.ByteRange(1, 3).Draw(t, "hash"), elsewhere: rapid.Bool().Draw(t, "elsewhere")}
	})

	rapid.Check(t, func(t *rapid.T) {
		copies := rapid.SliceOfN(anyCopy, 1, 5).Draw(t, "copies")
		item := answer(copies)
		require.Equal(t, item, answer(rapid.Permutation(copies).Draw(t, "shuffled")))
		require.Equal(t, !slices.ContainsFunc(copies, func(c copyOfRow) bool { return !c.elsewhere }), item.Elsewhere)
	})

	unlike := answer([]copyOfRow{{hash: 1}, {hash: 2}})
	require.NotContains(t, []string{row.Hash{1}.String(), row.Hash{2}.String()}, unlike.BodyHash, "neither copy may answer for both")
}

func TestOnlyTheSameMiscountAgainAndAgainIsAFault(t *testing.T) {
	t.Parallel()
	var check countCheck
	for attempt := range maxCountAttempts {
		require.True(t, attempt == 0 || !check.done())
		check = check.after(map[string]miscount{
			"damaged": {sourceRows: 2, targetRows: 1, unexplained: 1},
			"busy":    {sourceRows: 2, targetRows: 1, unexplained: 1, sourceSum: row.Hash{byte(attempt)}},
		})
	}
	require.True(t, check.done())
	require.Len(t, check.errors(), 1)
	require.Contains(t, check.errors()["damaged"], "the source counts 2 rows and the target 1")

	require.True(t, countCheck{}.after(nil).done())
}

func TestAVerdict(t *testing.T) {
	t.Parallel()
	judge := func(totals protocol.EntitySummary, policy protocol.Policy) Verdict {
		found := Audit{Totals: map[string]protocol.EntitySummary{"t": totals}}
		return found.Verdict(&pairing.Table{Entity: "t"}, policy)
	}
	totals := protocol.EntitySummary{
		Open:   map[protocol.Kind]int64{protocol.KindMissing: 3, protocol.KindExtra: 2},
		Unread: map[protocol.Kind]int64{protocol.KindMissing: 1},
	}
	kept := judge(totals, protocol.Policy{Extra: protocol.ExtraKeep})
	require.Equal(t, Verdict{Open: map[protocol.Kind]int64{protocol.KindMissing: 2}, Accepted: 2, Unread: 1}, kept)

	require.EqualValues(t, 4, judge(protocol.EntitySummary{Unexplained: -4}, protocol.Policy{}).InFlight)

	waiting := protocol.EntitySummary{Partitions: map[protocol.PartitionState]int64{protocol.StateMatch: 5, protocol.StateWaiting: 1}}
	require.Contains(t, judge(waiting, protocol.Policy{}).Error, "no verdict on 1 partition")
}
