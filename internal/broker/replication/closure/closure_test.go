package closure

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func forEachSeed(t *testing.T, property func(t *testing.T, r *run)) {
	t.Parallel()
	for seed := range uint64(300) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { property(t, sealed(t, seed)) })
	}
}

func TestTheClosureIsWhatTheRootsReachHoweverTheAnswersCome(t *testing.T) {
	forEachSeed(t, func(t *testing.T, r *run) {
		depths := map[int]int{}
		for _, n := range r.g.Describe("p").Nodes {
			i, want := numberOf(n.UID), protocol.ObjectQueued
			switch {
			case r.has[i]:
				want = protocol.ObjectPresent
			case r.lacks[i]:
				want = protocol.ObjectUnavailable
			case r.reaches(i, func(j int) bool { return r.lacks[j] }):
				want = protocol.ObjectBlocked
			}
			require.Equal(t, want, n.State, "object %d", i)
			depths[i] = n.Depth
		}
		require.Equal(t, r.depths(), depths)
	})
}

func TestGroupsAreExactlyTheCyclesAndFollowWhatTheyReferTo(t *testing.T) {
	forEachSeed(t, func(t *testing.T, r *run) {
		type place struct{ batch, at, unit int }
		places, queued := map[int]place{}, r.g.Counts()[protocol.ObjectQueued]
		for batch := 0; r.g.Status() == protocol.PacketReady; batch++ {
			size := Size{Objects: 1 + r.IntN(5), Bytes: 10 + r.IntN(50)}
			objects := r.send(size)
			if first, last := objects[0], objects[len(objects)-1]; len(objects) > 1 && (first.Unit == 0 || first.Unit != last.Unit) {
				require.LessOrEqual(t, len(objects), min(size.Objects, size.Bytes/10))
			}
			for _, o := range objects {
				require.NotContains(t, places, numberOf(o.Key.UID), "it goes out twice")
				require.Equal(t, slices.Contains(r.roots, numberOf(o.Key.UID)), o.Mode == protocol.ModeUpsert)
				places[numberOf(o.Key.UID)] = place{batch, len(places), int(o.Unit)}
			}
			r.acknowledge()
		}
		require.Len(t, places, queued)

		for i, p := range places {
			for j, q := range places {
				leads := i != j && r.reaches(i, func(k int) bool { return k == j })
				cycle := leads && r.reaches(j, func(k int) bool { return k == i })
				switch {
				case cycle != (i != j && p.unit != 0 && p.unit == q.unit):
					t.Fatalf("%d and %d: on one cycle is %t, but their units are %d and %d", i, j, cycle, p.unit, q.unit)
				case cycle && p.batch != q.batch:
					t.Fatalf("the cycle of %d and %d is split", i, j)
				case leads && !cycle && p.at < q.at:
					t.Fatalf("%d goes out before %d", i, j)
				}
			}
		}
	})
}

// refuseAtRandom plays a target that refuses anything for any reason, to the packet's end.
func (r *run) refuseAtRandom() {
	for batches := 0; r.g.Status() == protocol.PacketReady; batches++ {
		require.Less(r.t, batches, 5000, "the packet never ends")
		states := map[protocol.Text]protocol.ObjectState{}
		for _, n := range r.g.Describe("p").Nodes {
			states[n.UID] = n.State
		}
		var failures []protocol.AckFailure
		for _, o := range r.send(Size{Objects: 1 + r.IntN(8), Bytes: 1000}) {
			refs := r.refs[numberOf(o.Key.UID)]
			for _, ref := range refs {
				if s := states[keyOf(ref).UID]; s != protocol.ObjectQueued && s != protocol.ObjectApplied && s != protocol.ObjectPresent {
					r.t.Fatalf("%s goes out though %d is %s", o.Key.UID, ref, s)
				}
			}
			failure := protocol.AckFailure{Entity: o.Key.Entity, UID: o.Key.UID, Reason: protocol.ReasonError}
			switch roll := r.IntN(20); {
			case roll == 0:
				failures = append(failures, failure)
			case roll < 6 && len(refs) > 0:
				failure.Reason, failure.Ref = protocol.ReasonRefBroken, new(keyOf(refs[r.IntN(len(refs))]))
				failures = append(failures, failure)
			}
		}
		r.acknowledge(failures...)
	}
}

func TestAPacketEndsWhateverTheTargetRefusesAndAccountsForEveryObject(t *testing.T) {
	forEachSeed(t, func(t *testing.T, r *run) {
		r.refuseAtRandom()
		nodes := r.g.Describe("p").Nodes
		for _, n := range nodes {
			require.NotContains(t, []protocol.ObjectState{protocol.ObjectQueued, protocol.ObjectMissing}, n.State)
			if n.State == protocol.ObjectBlocked {
				require.Contains(t, []protocol.ObjectState{protocol.ObjectFailed, protocol.ObjectUnavailable}, nodes[*n.BlockedBy].State)
			}
			if n.RequestedBy != nil {
				require.Less(t, nodes[*n.RequestedBy].Depth, n.Depth)
			}
		}
	})
}

func FuzzReplay(f *testing.F) {
	for seed := range uint64(5) {
		r := sealed(f, seed)
		r.refuseAtRandom()
		f.Add(r.journal[0], r.journal[1])
		f.Add(r.journal[0][:len(r.journal[0])/2], r.journal[len(r.journal)-1])
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		g := New(protocol.PhaseActualization, nil)
		if g.Replay(first) != nil || g.Replay(second) != nil {
			return
		}
		total := 0
		for _, n := range g.Counts() {
			total += n
		}
		require.Len(t, g.Describe("p").Nodes, total)
	})
}
