package closure

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

// world is a source's references by object, and what its target has or it lacks.
type world struct {
	*rand.Rand
	refs       [][]int
	roots      []int
	has, lacks map[int]bool
}

func newWorld(seed uint64) world {
	w := world{Rand: rand.New(rand.NewPCG(seed, 0)), has: map[int]bool{}, lacks: map[int]bool{}}
	w.refs = make([][]int, 2+w.IntN(40))
	w.roots = w.Perm(len(w.refs))[:1+w.IntN(min(6, len(w.refs)))]
	for i := range w.refs {
		for range w.IntN(4) {
			w.refs[i] = append(w.refs[i], w.IntN(len(w.refs)))
		}
		if !slices.Contains(w.roots, i) {
			w.has[i] = w.IntN(6) == 0
			w.lacks[i] = !w.has[i] && w.IntN(25) == 0
		}
	}
	return w
}

// depths is the closure by the plainest means: the least distance from a root of everything reached.
func (w world) depths() map[int]int {
	depths := map[int]int{}
	for _, root := range w.roots {
		depths[root] = 0
	}
	for queue := slices.Clone(w.roots); len(queue) > 0; queue = queue[1:] {
		for _, ref := range w.followed(queue[0]) {
			if _, seen := depths[ref]; !seen {
				depths[ref] = depths[queue[0]] + 1
				queue = append(queue, ref)
			}
		}
	}
	return depths
}

func (w world) followed(i int) []int {
	if w.has[i] || w.lacks[i] {
		return nil
	}
	return w.refs[i]
}

// reaches says whether a chain of references leads from one object to another for which goal holds.
func (w world) reaches(from int, goal func(int) bool) bool {
	seen := map[int]bool{}
	for queue := slices.Clone(w.followed(from)); len(queue) > 0; queue = queue[1:] {
		if goal(queue[0]) {
			return true
		}
		if !seen[queue[0]] {
			seen[queue[0]] = true
			queue = append(queue, w.followed(queue[0])...)
		}
	}
	return false
}

func keyOf(i int) protocol.ObjectKey {
	return protocol.ObjectKey{Entity: "E" + strconv.Itoa(i%3), UID: protocol.Text(strconv.Itoa(i))}
}

func numberOf(uid protocol.Text) int {
	i, _ := strconv.Atoi(string(uid))
	return i
}

// run drives one packet as the layer does. After each call it goes on with a graph read back from the journal
// half of the time, so every property holds of stored graphs too.
type run struct {
	world
	t          testing.TB
	g          *Graph
	journal    [][]byte
	callNumber int64
}

func (r *run) copies(objects []int) []Copy {
	r.callNumber++
	copies := make([]Copy, len(objects))
	for at, i := range objects {
		copies[at] = Copy{Key: keyOf(i), Digest: uint64(i) + 1, Span: Span{CallNumber: r.callNumber, Offset: int32(at * 10), Length: 10}}
		for _, ref := range r.refs[i] {
			copies[at].Refs = append(copies[at].Refs, keyOf(ref))
		}
	}
	return copies
}

func (r *run) commit() {
	if entry := r.g.Flush().Entry; entry != nil {
		r.journal = append(r.journal, entry)
	}
	stored := New(protocol.PhaseActualization, nil)
	for _, entry := range r.journal {
		require.NoError(r.t, stored.Replay(entry))
	}
	require.Equal(r.t, r.g.Counts(), stored.Counts())
	require.Equal(r.t, r.g.Roots(), stored.Roots())
	if r.IntN(2) == 0 {
		r.g = stored
	}
}

func (r *run) close() {
	require.NoError(r.t, r.g.Expand(Limits{MaxDepth: 1000, MaxSize: 1000}, func(keys []protocol.ObjectKey) ([]bool, error) {
		known := make([]bool, len(keys))
		for at, key := range keys {
			known[at] = r.has[numberOf(key.UID)]
		}
		return known, nil
	}))
	r.commit()
}

// answer gives some of what is missing, and sends a few objects ahead.
func (r *run) answer() {
	objects := r.Perm(len(r.refs))[:r.IntN(3)]
	for _, m := range r.g.Missing(0) {
		if i := numberOf(m.UID); r.IntN(2) == 0 && !slices.Contains(objects, i) {
			objects = append(objects, i)
		}
	}
	var lacking []protocol.ObjectKey
	objects = slices.DeleteFunc(objects, func(i int) bool {
		if r.lacks[i] {
			lacking = append(lacking, keyOf(i))
		}
		return r.lacks[i]
	})
	r.g.Supply(r.copies(objects), lacking)
	r.close()
}

// sealed posts the roots a call each, with answers in between, and completes the closure.
func sealed(t testing.TB, seed uint64) *run {
	r := &run{world: newWorld(seed), t: t, g: New(protocol.PhaseActualization, nil)}
	for _, root := range r.roots {
		r.g.AddRoots(r.copies([]int{root}), make([]Verdict, 1))
		r.close()
		r.answer()
	}
	for !r.g.Complete() {
		r.answer()
	}
	r.g.Seal(protocol.UnavailableBlock)
	r.commit()
	return r
}

func (r *run) send(size Size) []Outgoing {
	batch, err := r.g.Send(size, func(roots []Outgoing) ([]Verdict, error) { return make([]Verdict, len(roots)), nil })
	require.NoError(r.t, err)
	r.commit()
	require.Equal(r.t, batch, r.g.Out())
	return batch
}

func (r *run) acknowledge(failures ...protocol.AckFailure) {
	_, err := r.g.Acknowledge(protocol.Ack{Failures: failures})
	require.NoError(r.t, err)
	r.g.Block(protocol.UnavailableBlock)
	if r.g.Reopen(failures) {
		for r.close(); !r.g.Complete(); {
			r.answer()
		}
		r.g.Seal(protocol.UnavailableBlock)
	}
	r.commit()
}
