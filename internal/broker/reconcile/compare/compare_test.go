package compare

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(7, 11)) }

// randomItems draws on uids that begin one another, which is where a packed order could go wrong.
func randomItems(r *rand.Rand) (items []protocol.Item) {
	for _, uid := range []protocol.Text{"a", "a\x01", "a b", "ab", "b", "é", "\U0010FFFF"} {
		if r.IntN(3) > 0 {
			items = append(items, protocol.Item{
				UID: uid, Version: []protocol.Text{"", "1", "2"}[r.IntN(3)], BodyHash: []string{"", "x:0a", "x:0A", "x:0b"}[r.IntN(4)],
			})
		}
	}
	r.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

func listOf(items ...protocol.Item) List {
	half := len(items) / 2
	return Unpack(Pack(items[:half]), Pack(items[half:]))
}

func TestListsCompareAsTheContractSays(t *testing.T) {
	r := seeded()
	for range 2000 {
		source, target, versions := randomItems(r), randomItems(r), r.IntN(2) == 0
		want := map[string]protocol.Kind{}
		for _, b := range target {
			want[string(b.UID)] = protocol.KindExtra
		}
		for _, a := range source {
			uid, i := string(a.UID), slices.IndexFunc(target, func(b protocol.Item) bool { return a.UID == b.UID })
			switch {
			case i < 0:
				want[uid] = protocol.KindMissing
			case versions && a.Version != "" && target[i].Version != "" && a.Version != target[i].Version:
				want[uid] = protocol.KindVersionMismatch
			case a.BodyHash != "" && target[i].BodyHash != "" && !strings.EqualFold(a.BodyHash, target[i].BodyHash):
				want[uid] = protocol.KindBodyMismatch
			default:
				delete(want, uid)
			}
		}

		lists := Pair[List]{Source: listOf(source...), Target: listOf(target...)}
		terms := Terms{Versions: versions}
		found := terms.Lists(lists)
		got := map[string]protocol.Kind{}
		for _, f := range terms.Faults(lists, found.Differing) {
			got[f.UID] = f.Kind
			require.Equal(t, f.Kind != protocol.KindExtra, lists.Source.Find(f.UID).Present())
		}
		require.Equal(t, want, got, "%q against %q", source, target)
		require.True(t, slices.IsSorted(found.Differing))
		require.Empty(t, found.Duplicates)
	}
}

func TestConfirmingAlwaysEndsAndOpensOnlyWhatDiffers(t *testing.T) {
	r := seeded()
	some := func() List {
		if r.IntN(4) == 0 {
			return nil
		}
		return listOf(protocol.Item{UID: "a", BodyHash: fmt.Sprint("x:", r.IntN(4)), Stamp: fmt.Sprint(r.IntN(2))})
	}
	outcomes := map[string]int{}
	for range 2000 {
		var passes []Pair[List]
		found := RecheckResult{Again: []string{"a"}}
		for len(found.Again) > 0 {
			passes = append(passes, Pair[List]{some(), some()})
			found = Terms{}.Rechecks([]string{"a"}, passes, true)
		}
		require.LessOrEqual(t, len(passes), maxAbsentPasses)
		last := passes[len(passes)-1]
		differs := last.Source.Find("a").Hash != last.Target.Find("a").Hash
		switch {
		case len(found.Faults) > 0:
			outcomes["opened"]++
			require.True(t, differs && len(passes) > 1)
			require.Equal(t, last.Target, passes[len(passes)-2].Target, "a target that is still moving is not at fault")
		case found.InFlight > 0:
			outcomes["in flight"]++
			require.True(t, differs && len(passes) >= maxPasses)
			require.Zero(t, found.Checked("a")&^FieldUID)
		default:
			outcomes["dropped"]++
			require.False(t, differs)
		}
	}
	require.Len(t, outcomes, 3)
}

// descend narrows a partition whose differences have random key hashes, and gives what each side would send.
func descend(t *testing.T, objects int64, differences int) (rounds, digests, items int) {
	r, keys := seeded(), make([]uint32, differences)
	for i := range keys {
		keys[i] = r.Uint32()
	}
	guess, bits, hit := guessDrift(Pair[int64]{objects, objects}), 0, 1
	for split := guess.split(0, 1); split > 0; split = guess.refine(bits, hit).split(bits, hit) {
		require.LessOrEqual(t, hit<<split, protocol.MaxDigests)
		rounds, digests, bits = rounds+1, digests+hit<<split, bits+split
		buckets := map[uint32]bool{}
		for _, key := range keys {
			buckets[key>>(32-bits)] = true
		}
		hit = len(buckets)
	}
	return rounds, digests, min(differences+int(int64(hit)*objects>>bits), int(objects))
}

func TestTrafficFollowsTheDrift(t *testing.T) {
	const itemBytes, digestBytes = 80, 22
	rounds, digests, items := descend(t, 1_000_000, 100)
	require.LessOrEqual(t, rounds, 2)
	require.Less(t, 2*(digests*digestBytes+items*itemBytes), 700_000)

	rounds, _, items = descend(t, 1_000_000, 10_000)
	require.LessOrEqual(t, rounds, 4, "two of them cost no pass over the hashes")
	require.LessOrEqual(t, items, 25_000)

	for _, objects := range []int64{1, 1000, 100_000, 1 << 40} {
		for _, differences := range []int{1, 300, 100_000} {
			rounds, digests, items := descend(t, objects, min(differences, int(objects)))
			require.LessOrEqual(t, rounds, 8)
			require.LessOrEqual(t, digests+itemCost*items, itemCost*int(objects)*3/2, "narrowing never costs much more than plain lists")
		}
	}
}

func TestDifferingBucketsAreNamedOneLevelDown(t *testing.T) {
	asked := protocol.Buckets{Bits: 30, Split: 2, Prefixes: binary.BigEndian.AppendUint32([]byte{0, 0, 0, 5}, 1<<30-1)}
	ours := strings.Repeat("0", 8*protocol.DigestBytes)
	theirs := ours[:16] + "1" + ours[17:127] + "1"
	require.Equal(t, []byte{0, 0, 0, 21, 255, 255, 255, 255}, differingBuckets(asked, Pair[string]{ours, theirs}))
}

func FuzzDiff(f *testing.F) {
	f.Add(`{"a": [1, {"b/~": null}]}`, `{"a": [1.0], "c": ""}`)
	f.Add(`1e999999999`, `1e999999998`)
	f.Add(`[]`, `{}`)
	f.Add(`{}`, ``)
	f.Add(`null`, ``)
	f.Fuzz(func(t *testing.T, a, b string) {
		there, err := Bodies([]byte(a), []byte(b))
		if err != nil {
			return
		}
		back, err := Bodies([]byte(b), []byte(a))
		require.NoError(t, err)
		require.Len(t, back, len(there))
		for i, d := range there {
			require.NotEqual(t, d.Source, d.Target)
			require.Equal(t, protocol.FieldDiff{Path: d.Path, Source: d.Target, Target: d.Source}, back[i])
		}
		if (a == "") != (b == "") {
			require.NotEmpty(t, there)
		}
		same, _ := Bodies([]byte(a), []byte(a))
		require.Empty(t, same)
	})
}
