package completeness

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"sverka/internal/protocol"
)

var someKeys = []protocol.Text{"A", "B", "C", "D"}

// anyDay draws a roster and a few deliveries of a few snapshots, so that every kind of fault is common.
func anyDay(t *rapid.T) (*day, []protocol.Part) {
	d := &day{
		dataset: dataset{zone: time.UTC, Dataset: protocol.Dataset{
			SetBy: rapid.SampledFrom([]protocol.SetBy{protocol.BySnapshot, protocol.ByCloseVersion, protocol.ByLatest}).Draw(t, "set_by"),
		}},
		roster: &protocol.Roster{}, deliveries: map[protocol.Text]delivery{},
	}
	for _, key := range someKeys[:rapid.IntRange(0, 3).Draw(t, "members")] {
		d.roster.Members = append(d.roster.Members, protocol.Member{Key: key, Required: new(rapid.Bool().Draw(t, "required"))})
	}
	parts := make([]protocol.Part, rapid.IntRange(0, 6).Draw(t, "parts"))
	for i := range parts {
		parts[i] = protocol.Part{
			DeliveryID: protocol.Text(fmt.Sprint(i)), Key: rapid.SampledFrom(someKeys).Draw(t, "key"), Count: new(int64(i)),
			SnapshotID:   rapid.SampledFrom([]protocol.Text{"s1", "s2"}).Draw(t, "snapshot"),
			CloseVersion: new(rapid.Int64Range(9, 10).Draw(t, "version")),
			Status:       rapid.SampledFrom([]protocol.DeliveryStatus{"", "", protocol.DeliveryWriting}).Draw(t, "status"),
		}
	}
	_, err := d.record(parts)
	require.NoError(t, err)
	return d, parts
}

func TestReadyMeansOneWholeUnmixedSet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, _ := anyDay(t)
		judged := d.judge(protocol.SetChoice{})
		parts := judged.set.parts
		whole, listed := len(parts) > 0, 0
		for _, member := range d.roster.Members {
			n := len(groupByKey(parts)[string(member.Key)])
			whole, listed = whole && (n == 1 || n == 0 && !member.IsRequired()), listed+n
		}
		require.Equal(t, whole && listed == len(parts), judged.Verdict.Ready)
		for _, p := range parts {
			require.Equal(t, protocol.DeliveryDone, p.Status)
			require.True(t, d.dataset.SetBy != protocol.BySnapshot || p.SnapshotID == parts[0].SnapshotID)
			require.True(t, d.dataset.SetBy != protocol.ByCloseVersion || *p.CloseVersion == *parts[0].CloseVersion)
		}
	})
}

func TestEachExpectedKeyIsInExactlyOneList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, _ := anyDay(t)
		v := d.verdict()
		require.ElementsMatch(t, slices.Concat(v.Expected, v.Extra), slices.Concat(v.Received, v.Missing, v.Stale, v.OptionalMissing))
	})
}

func TestRetriesInAnyOrderChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, parts := anyDay(t)
		before := d.verdict()
		changed, err := d.record(rapid.Permutation(parts).Draw(t, "retries"))
		require.NoError(t, err)
		require.Empty(t, changed)
		require.Equal(t, before, d.verdict())
	})
}

func TestEndOfDayIsTheFirstMomentOfALaterDate(t *testing.T) {
	// Between them these skip midnight, repeat it, and skip a whole day.
	for _, name := range []string{"UTC", "Europe/Berlin", "America/Sao_Paulo", "America/Havana", "Asia/Amman", "Africa/Cairo", "Pacific/Apia"} {
		zone, err := loadZone(name)
		require.NoError(t, err)
		for date := time.Date(2010, 1, 1, 0, 0, 0, 0, time.UTC); date.Year() < 2027; date = date.AddDate(0, 0, 1) {
			end := endOfDay(zone, date)
			if !dateIn(zone, end).After(date) || dateIn(zone, end.Add(-time.Second)).After(date) {
				t.Fatalf("%s in %s does not end at %s", protocol.DateOf(date), name, end)
			}
		}
	}
}

func TestChecksumsFoldOnlyHexadecimal(t *testing.T) {
	require.True(t, sameChecksum("sha256:AB CD", "SHA256:abcd"))
	require.False(t, sameChecksum("md5:Zm9v", "md5:zm9v"))
	require.False(t, sameChecksum("md5:abcd", "sha256:abcd"))
}
