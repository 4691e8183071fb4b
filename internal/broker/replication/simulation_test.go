package replication_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

var seeds = flag.Uint64("seeds", 8, "how many runs the simulation makes")

const (
	simulatedObjects = 10
	simulatedSteps   = 200
)

// record is an object as one side holds it. Versions come from one clock, so no two edits share one.
type record struct {
	Version   int      `json:"version"`
	Partition string   `json:"partition"`
	Refs      []string `json:"refs"`
}

type store map[string]record

func (s store) uids() []string { return slices.Sorted(maps.Keys(s)) }

// simulation is a source, a target and an operator who know each other only through two brokers on one database.
// It runs one call at a time, so a seed repeats exactly.
type simulation struct {
	link
	*rand.Rand
	brokers        []*brokertest.Server
	source, target store
	clock          int
	calm           bool // no call is lost any more
	seen           map[string]int

	delayed  []func() // calls that the network may deliver late, or again
	standing []protocol.Discrepancy
	evidence *audit // whose reports or lists the broker has heard since standing was read
	delivery delivery

	// In a sliced run the brokers take a few objects for a large partition, and most audits confirm.
	sliced  bool
	audits  map[string]*audit // by run
	partial map[string]bool   // by partition: a round has recorded some of its slices, and none has ended since
}

// TestSimulation drives random graphs, drift, policies, and repeated, reordered and lost calls through the API. It holds that
//
//   - the sides converge (converge),
//   - nothing goes out before what it refers to (checkOrder),
//   - no held object goes out (checkHolds),
//   - no older copy lands on a newer one (write),
//   - no delete is released while a partition is partly compared (checkDeletes), and
//   - no discrepancy is resolved while its fault stands (checkResolved).
func TestSimulation(t *testing.T) {
	t.Parallel()
	server := brokertest.Start(t)
	brokers, seen := []*brokertest.Server{server, server.Replica(t)}, map[string]int{}
	slicing := []*brokertest.Server{server.Replica(t), server.Replica(t)}
	for _, broker := range slicing {
		broker.Services.Reconcile.SliceItems = 3
	}
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &simulation{
				link: linkOn(t, server, fmt.Sprint("link", seed), nil), Rand: rand.New(rand.NewPCG(seed, 0)),
				brokers: brokers, source: store{}, target: store{}, seen: seen, delivery: newDelivery(),
				audits: map[string]*audit{}, partial: map[string]bool{},
			}
			if seed%8 >= 6 {
				s.sliced = true
				s.brokers = slicing
			}
			for range simulatedObjects {
				s.editSource()
			}
			for range simulatedSteps {
				s.step()
			}
			s.converge()
		})
	}
	t.Log(seen)
	if !t.Failed() && seen["converged"] > 7 {
		for _, event := range []string{"cycle", "ref_broken", "lost call", "late call", "resolved", "held", "superseded", "blocked", "partly compared", "cut off"} {
			require.Positive(t, seen[event], "no run met: %s", event)
		}
	}
}

func (s *simulation) step() {
	s.Server = pick(s, s.brokers)
	steps := []func(){
		s.editSource, s.editSource, s.editSource, s.deleteAtSource, s.drift, s.drift,
		s.auditAtRandom, s.auditAtRandom, s.changePolicy, s.decideAtRandom,
		s.sendAtRandom, s.sendAtRandom, s.sendDiscrepancies, s.cancelAtRandom,
		s.answerMissing, s.answerMissing, s.answerMissing, s.answerMissing,
		s.takeBatch, s.takeBatch, s.takeBatch, s.takeBatch, s.takeBatch, s.takeBatch, s.tellInventory, s.deliverLate,
	}
	if s.sliced {
		steps = append(steps, s.recheckAtRandom, s.recheckAtRandom, s.recheckAtRandom, s.recheckAtRandom)
	}
	pick(s, steps)()
	s.checkResolved()
}

func pick[T any](s *simulation, from []T) T { return from[s.IntN(len(from))] }

func (s *simulation) oneIn(n int) bool { return s.IntN(n) == 0 }

func (s *simulation) tick() int {
	s.clock++
	return s.clock
}

func (s *simulation) anyUID() string { return fmt.Sprint("o", s.IntN(simulatedObjects)) }

// network makes a call once, twice or not at all, and reports whether it arrived.
func (s *simulation) network(call func()) bool {
	if !s.calm && s.oneIn(10) {
		s.seen["lost call"]++
		return false
	}
	call()
	if s.oneIn(6) {
		call()
	}
	return true
}

func (s *simulation) deliverLate() {
	if len(s.delayed) > 0 {
		s.seen["late call"]++
		pick(s, s.delayed[max(0, len(s.delayed)-10):])()
	}
}

// editSource makes or changes an object. The source's references always lead somewhere, often round in a circle.
func (s *simulation) editSource() {
	uid := s.anyUID()
	r, ok := s.source[uid]
	if !ok || s.oneIn(8) {
		r.Partition = pick(s, partitions)
	}
	s.source[uid] = r
	r.Version, r.Refs = s.tick(), nil
	for range s.IntN(4) {
		r.Refs = append(r.Refs, pick(s, s.source.uids()))
	}
	s.source[uid] = r
}

func (s *simulation) deleteAtSource() {
	uid := s.anyUID()
	delete(s.source, uid)
	for _, other := range s.source.uids() {
		if r := s.source[other]; slices.Contains(r.Refs, uid) {
			r.Version, r.Refs = s.tick(), slices.DeleteFunc(slices.Clone(r.Refs), func(ref string) bool { return ref == uid })
			s.source[other] = r
		}
	}
}

// drift loses some of the target's objects, or edits or invents one, and tells nobody.
func (s *simulation) drift() {
	if uid := s.anyUID(); !s.oneIn(3) {
		for range 1 + s.IntN(simulatedObjects/2) {
			delete(s.target, s.anyUID())
		}
	} else {
		s.target[uid] = record{Version: s.tick(), Partition: pick(s, partitions)}
		s.delivery.known[uid] = true
	}
}

func (s *simulation) changePolicy() {
	s.configure(fields{
		"conflict":        pick(s, []string{"source_wins", "source_wins", "target_wins", "manual"}),
		"extra":           pick(s, []string{"delete", "keep", "manual"}),
		"max_auto_delete": pick(s, []int{1, 1000}),
	})
}

func (s *simulation) decideAtRandom() {
	if len(s.standing) == 0 {
		return
	}
	decision := fields{"ids": []string{pick(s, s.standing).ID}, "decision": pick(s, []string{"approve", "accept", "reset"})}
	answer := s.Do(s.t, http.MethodPost, "/reconcile/decisions", decision)
	require.Contains(s.t, []int{http.StatusOK, http.StatusConflict}, answer.Status, "%s", answer.Body) // not all can be decided
}

// converge stops the drift and the losses, lets the source win, and follows the script until the sides are equal.
func (s *simulation) converge() {
	const rounds = 6
	s.calm = true
	s.configure(fields{"conflict": "source_wins", "extra": "delete", "max_auto_delete": 1000})
	s.checkResolved()
	for range rounds {
		for range 200 {
			if len(list[protocol.Packet](s.link, s.path("/packets?status=unfinished"))) == 0 {
				break
			}
			s.answerMissing()
			s.takeBatch()
		}
		for _, partition := range partitions {
			s.audit(partition, byLists)
			s.checkResolved()
		}
		if len(s.standing) == 0 {
			break
		}
		s.decideAll(protocol.DiscrepancyFilter{Status: protocol.DiscrepancyAccepted}, "reset")
		s.decideAll(protocol.DiscrepancyFilter{Action: protocol.ActionDecide}, "approve")
		s.checkResolved()
		s.sendDiscrepancies()
	}
	require.Equal(s.t, s.source, s.target, "the sides have not converged")
	require.True(s.t, get[protocol.Status](s.link, s.path("/reconcile/status")).Consistent, "the sides have converged, but the broker says otherwise")
	s.seen["converged"]++
	for _, p := range list[protocol.Packet](s.link, s.path("/packets")) {
		require.True(s.t, p.Status.Ended(), "%s has not converged: it is %s", p.PacketID, p.Status)
		for state, n := range p.Counts {
			s.seen[string(state)] += n
		}
	}
}

func (s *simulation) decideAll(filter protocol.DiscrepancyFilter, decision string) {
	found := list[protocol.Discrepancy](s.link, s.path(fmt.Sprintf("/reconcile/discrepancies?status=%s&action=%s", filter.Status, filter.Action)))
	if len(found) > 0 {
		post[any](s.link, s.path("/reconcile/decisions"), fields{"filter": filter, "expected_count": len(found), "decision": decision})
	}
}
