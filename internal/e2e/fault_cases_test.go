package e2e

import (
	"bytes"
	"context"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/pgtest"
)

// These moments are too narrow to leave to the seeds.

// handingOutDelete is when the batch that deletes returningRow is on its way to the target, under a lease.
func handingOutDelete(e event) bool {
	return e.answered && e.call.URL.Path == "/export/next" && bytes.Contains(e.call.answer, []byte(`"9003"`))
}

func eachChangeOfMind(t *testing.T, test func(*testing.T, *world, aftermath)) {
	t.Helper()
	for name, after := range map[string]aftermath{"the row returns": rowReturns, "no leave": noLeave} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newWorld(t, 1, nil), after)
		})
	}
}

func TestFaultQueuedDeletesDieWithTheirSync(t *testing.T) {
	t.Parallel()
	eachChangeOfMind(t, func(t *testing.T, w *world, after aftermath) {
		w.brake.set(handingOutDelete)
		doomed := w.wired.start("sync", "--extra", "delete")
		w.awaitMoment()
		doomed.kill()
		w.brake.release()
		w.awaitNoWriter()
		left := without(doomedRows, w.takeDeleted(doomedRows))
		require.Contains(t, left, returningRow)
		w.nextSync(after, left)
	})
}

func TestFaultADeadSyncsDeletesArriveDuringTheNext(t *testing.T) {
	t.Parallel()
	eachChangeOfMind(t, func(t *testing.T, w *world, after aftermath) {
		var late atomic.Pointer[call]
		w.gate.setNetwork(func(c *call) fate {
			if c.URL.Path != "/packet" || !bytes.Contains(c.body, []byte(`"9003"`)) {
				return delivered
			}
			late.Store(c)
			return requestLost
		})
		doomed := w.wired.start("sync", "--extra", "delete")
		eventually(t, "the deletes", func() bool { return late.Load() != nil })
		doomed.kill()
		w.awaitNoWriter()

		arrive := sync.OnceValue(func() int { return w.gate.send(context.Background(), late.Load()).status })
		w.gate.setNetwork(func(c *call) fate {
			if c.URL.Path == "/packet" {
				arrive()
			}
			return delivered
		})
		w.nextSync(after, without(doomedRows, w.takeDeleted(doomedRows)))
		require.Equal(t, http.StatusOK, arrive())
	})
}

func TestFaultQueuedDeletesDieWithTheirAgents(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	w.brake.set(handingOutDelete)
	agents := w.startAgents()
	w.awaitMoment()
	agents[protocol.Source].kill()
	agents[protocol.Target].kill()
	w.brake.release()
	pgtest.Exec(t, w.source, giveBack)

	// The target's agent comes back first, to an order to apply and a batch that waits.
	seen := len(w.gate.calls())
	w.wired.agent(protocol.Target, "--repair")
	w.awaitCall(seen, isTargetsNote)
	w.awaitConvergence(w.wired.agent(protocol.Source, "--repair"))
	w.takeDeleted(without(doomedRows, []string{returningRow}))
}

func TestFaultTheTargetsAgentRestartsBeforeTheSourceHasHeardIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	w.gate.setNetwork(func(c *call) fate {
		if strings.Contains(c.URL.Path, "/notes/target/") && c.URL.Query().Has("wait") {
			return requestLost
		}
		return delivered
	})
	agents := w.startAgents()
	w.awaitCall(0, isTargetsNote)
	agents[protocol.Target].kill()
	seen := len(w.gate.calls())
	w.wired.agent(protocol.Target, "--repair")
	w.awaitCall(seen, isTargetsNote)

	w.gate.setNetwork(nil)
	w.awaitConvergence(agents[protocol.Source])
}

func isTargetsNote(c *call) bool {
	return c.writes() && c.status == http.StatusOK && strings.Contains(c.URL.Path, "/notes/target/")
}

func TestFaultTheAnswerToACommitIsLost(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	applying := false
	w.brake.set(func(e event) bool {
		applying = applying || e.answered && e.call.URL.Path == "/export/next"
		return applying && e.wire == targetDB && bytes.HasPrefix(e.message, []byte("C\x00\x00\x00\x0bCOMMIT"))
	})
	harmed := w.wired.start("sync", "--extra", "delete")
	w.awaitMoment()
	w.relays[targetDB].cut()
	w.brake.release()
	require.Equal(t, 2, harmed.wait())
	require.Positive(t, w.writtenSince(w.drifted).Total())
	w.requireTrueAccount(harmed.stderr.String())
}
