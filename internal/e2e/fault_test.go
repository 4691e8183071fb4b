package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/agent/plan"
	"sverka/internal/protocol"
	"sverka/internal/testkit/pgtest"
)

var faultSeeds = flag.Int("fault-seeds", len(faults), "how many seeds TestFaults and TestWriteFaults try; by default one for each fault")

// fault is harm done to a sync or a pair of agents, while every wire is held.
type fault struct {
	name    string
	play    func(*trial)
	harm    func(*trial)
	spares  int    // replicas beyond the first
	crashes string // the database that needs a server of its own
	endings []int  // the exit statuses that the harmed sync may have
}

const killed = -1

var (
	ridesOut = []int{0}
	mayFail  = []int{0, 2}
)

var faults = []fault{
	{name: "sync killed", play: (*trial).playSync, harm: (*trial).killSync, endings: []int{killed}},
	{name: "sync interrupted", play: (*trial).playSync, harm: (*trial).interruptSync, endings: mayFail},
	{name: "sync meets a twin", play: (*trial).playSync, harm: (*trial).startTwin, endings: ridesOut},
	{name: "sync on a bad network", play: (*trial).playSync, harm: (*trial).spoilNetwork, spares: 1, endings: ridesOut},
	{name: "sync loses the broker", play: (*trial).playSync, harm: (*trial).restartBroker, endings: ridesOut},
	{name: "sync loses a replica", play: (*trial).playSync, harm: (*trial).loseReplica, spares: 1, endings: ridesOut},
	{name: "sync loses " + brokerDB, play: (*trial).playSync, harm: (*trial).crashDatabase, crashes: brokerDB, endings: ridesOut},
	{name: "sync loses " + sourceDB, play: (*trial).playSync, harm: (*trial).crashDatabase, crashes: sourceDB, endings: mayFail},
	{name: "sync loses " + targetDB, play: (*trial).playSync, harm: (*trial).crashDatabase, crashes: targetDB, endings: mayFail},
	{name: "source agent killed", play: (*trial).playAgents, harm: func(tr *trial) { tr.restartAgent(protocol.Source) }},
	{name: "target agent killed", play: (*trial).playAgents, harm: func(tr *trial) { tr.restartAgent(protocol.Target) }},
	{name: "agents on a bad network", play: (*trial).playAgents, harm: (*trial).spoilNetwork, spares: 1},
	{name: "agents lose the broker", play: (*trial).playAgents, harm: (*trial).restartBroker},
	{name: "agents lose a replica", play: (*trial).playAgents, harm: (*trial).loseReplica, spares: 1},
	{name: "agents lose " + brokerDB, play: (*trial).playAgents, harm: (*trial).crashDatabase, crashes: brokerDB},
	{name: "agents lose " + sourceDB, play: (*trial).playAgents, harm: (*trial).crashDatabase, crashes: sourceDB},
	{name: "agents lose " + targetDB, play: (*trial).playAgents, harm: (*trial).crashDatabase, crashes: targetDB},
}

// TestFaults takes the faults by turns. A seed picks the moment, and what happens before the next run.
func TestFaults(t *testing.T) {
	t.Parallel()
	writes := rehearse(t)
	private := pgtest.Private(t, "")
	var privateInUse sync.Mutex
	for seed := range *faultSeeds {
		f := faults[seed%len(faults)]
		t.Run(fmt.Sprintf("seed%d %s", seed, f.name), func(t *testing.T) {
			t.Parallel()
			given := map[string]string{}
			if f.crashes != "" {
				privateInUse.Lock()
				t.Cleanup(privateInUse.Unlock)
				given[f.crashes] = private.URL(t)
			}
			tr := &trial{world: newWorld(t, 1+f.spares, given), fault: f, private: private, random: rand.New(rand.NewPCG(uint64(seed), 0))}
			tr.brake.set(randomMoment(tr.random, writes))
			f.play(tr)
		})
	}
}

// rehearse counts the writes of a sync that nothing disturbs.
func rehearse(t *testing.T) int {
	t.Helper()
	w := newWorld(t, 1, nil)
	done := w.wired.run(0, "sync", "--extra", "delete", "--no-bodies")
	require.Empty(t, w.unlike(stayingRows))
	require.ElementsMatch(t, doomedRows, w.takeDeleted(doomedRows))
	require.Equal(t, w.writtenSince(w.drifted).Total(), done.Applied)
	require.True(t, slices.ContainsFunc(w.gate.calls(), func(c *call) bool { return strings.Contains(string(c.body), `"digests"`) }),
		"no table is large enough to be narrowed")
	writes := countWrites(w.gate.calls())
	t.Logf("a sync makes %d writes", writes)
	return writes
}

// trial is one seed.
type trial struct {
	*world
	fault

	random  *rand.Rand
	private *pgtest.Server
	sync    *process
	agents  map[protocol.Side]*process
}

func (tr *trial) strike() {
	tr.awaitMoment()
	tr.harm(tr)
	tr.brake.release()
}

func (tr *trial) playSync() {
	tr.sync = tr.wired.start("sync", "--extra", "delete", "--no-bodies")
	tr.strike()
	status := tr.sync.wait()
	require.Contains(tr.t, tr.endings, status, "exit status of the harmed sync, which printed %s", tr.sync.stdout.String())
	tr.awaitNoWriter()
	tr.gate.setNetwork(nil)
	tr.requireNothingLost()
	if status != killed {
		tr.requireTrueAccount(tr.sync.stdout.String() + tr.sync.stderr.String())
	}
	left := without(doomedRows, tr.takeDeleted(doomedRows))
	if status == 0 {
		require.Empty(tr.t, tr.unlike(stayingRows), "it ended as if all were equal")
		return
	}
	tr.nextSync(aftermath(tr.random.IntN(int(aftermaths))), left)
}

// requireTrueAccount holds what a sync says it wrote to what the target has.
func (w *world) requireTrueAccount(said string) {
	w.t.Helper()
	number := func(pattern string) int64 {
		found := regexp.MustCompile(pattern).FindStringSubmatch(said)
		if found == nil {
			return 0
		}
		n, err := strconv.ParseInt(found[1], 10, 64)
		require.NoError(w.t, err)
		return n
	}
	require.Regexp(w.t, `Nothing was changed|Wrote \d+ rows? to the target|may have been written`, said)
	claimed := plan.Counts{Inserted: number(`(\d+) inserted`), Updated: number(`(\d+) updated`), Deleted: number(`(\d+) deleted`)}
	written := w.writtenSince(w.drifted)
	if beyond := written.Total() - claimed.Total(); beyond <= 0 || beyond > number(`(\d+) rows?, may have been written`) {
		require.Equal(w.t, written, claimed, "it said: %s", said)
	}
}

// aftermath is what changes between a sync that broke off and the next.
type aftermath int

const (
	sameCommand aftermath = iota
	rowReturns            // the source gets one of the extras back
	noLeave               // the next run has no --extra delete
	aftermaths
)

// nextSync requires that one more run converges. left are the doomed rows that the target still has.
func (w *world) nextSync(after aftermath, left []string) {
	w.t.Helper()
	flags, status, extras, allowed := []string{"--extra", "delete"}, 0, stayingRows, left
	switch after {
	case rowReturns:
		pgtest.Exec(w.t, w.source, giveBack)
		allowed = without(left, []string{returningRow})
	case noLeave:
		flags, status, extras, allowed = nil, min(len(left), 1), slices.Concat(stayingRows, left), nil
	}
	pgtest.Exec(w.t, w.target, freshDrift) // so that the run has something to write, behind whatever is still queued
	done := w.wired.run(status, "sync", flags...)
	w.takeDeleted(allowed)
	require.Empty(w.t, w.unlike(extras))
	require.NotContains(w.t, done.stderr, "lease")
}

func (tr *trial) playAgents() {
	tr.agents = tr.startAgents()
	tr.strike()
	tr.awaitConvergence(tr.agents[protocol.Source])
	tr.requireNothingLost()

	// The fault may have come too late to matter, so the same agents must show that they still work.
	pgtest.Exec(tr.t, tr.target, freshDrift)
	tr.auditAgain("")
	tr.awaitConvergence(tr.agents[protocol.Source])
	tr.takeDeleted(doomedRows)
}

func (w *world) startAgents() map[protocol.Side]*process {
	w.configure(`{"extra": "delete"}`)
	return map[protocol.Side]*process{
		protocol.Source: w.wired.agent(protocol.Source, "--repair"), protocol.Target: w.wired.agent(protocol.Target, "--repair"),
	}
}

// awaitConvergence looks after each session of the agents, until the data and the broker agree that nothing differs.
func (w *world) awaitConvergence(source *process) {
	w.t.Helper()
	for sessions := 1; ; sessions++ {
		awaitSessions(source, sessions)
		unlike, open := w.unlike(stayingRows), w.open()
		if len(unlike)+len(open) == 0 {
			return
		}
		require.Less(w.t, sessions, 20, "rows that differ: %v; open: %v", unlike, open)
	}
}

func (tr *trial) killSync() { tr.sync.kill() }

func (tr *trial) interruptSync() { require.NoError(tr.t, tr.sync.cmd.Process.Signal(os.Interrupt)) }

func (tr *trial) startTwin() {
	twin := tr.start("sync", "--extra", "delete")
	require.Equal(tr.t, 2, twin.wait())
	require.Contains(tr.t, twin.stderr.String(), "another sverka is writing to the target")
}

func (tr *trial) spoilNetwork() {
	tr.gate.setNetwork(tr.gate.badNetwork(rand.New(rand.NewPCG(tr.random.Uint64(), 0))))
}

func (tr *trial) loseReplica() { tr.killReplica(0) }

func (tr *trial) restartBroker() {
	tr.killReplica(0)
	tr.brake.release()
	tr.startReplica(0)
}

func (tr *trial) crashDatabase() { tr.crash(tr.private, tr.crashes) }

func (tr *trial) restartAgent(side protocol.Side) {
	tr.agents[side].kill()
	tr.brake.release()
	tr.agents[side] = tr.wired.agent(side, "--repair")
}
