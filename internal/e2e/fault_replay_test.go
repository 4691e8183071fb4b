package e2e

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/agent/planfile"
	"sverka/internal/testkit/enginetest"
)

// TestWriteFaults kills a sync, an apply or an undo in the midst of its writes, on each engine. A seed picks all three,
// the moment, and what is done next. It must end with the target exactly as it began, so the seeds share their databases.
func TestWriteFaults(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		w := newWriteWorld(t, engine)
		engines := len(enginetest.All)
		first := slices.IndexFunc(enginetest.All, func(e enginetest.Engine) bool { return e.Name == engine.Name })
		for seed := first; seed < *faultSeeds && !t.Failed(); seed += engines {
			verb := []string{"sync", "apply", "undo"}[seed/engines%3]
			t.Run(fmt.Sprintf("seed%d %s killed", seed, verb), func(t *testing.T) {
				w.t = t
				w.play(verb, rand.New(rand.NewPCG(uint64(seed), 0)))
			})
		}
	})
}

// writeWorld is a drifted club, with a brake on the wire to the target if it has one.
type writeWorld struct {
	*pair

	db      *enginetest.DB
	relay   *relay
	brake   atomic.Pointer[brake]
	plan    string
	drifted []string
	wanted  []string

	folder string // of this seed's journals
}

func newWriteWorld(t *testing.T, engine enginetest.Engine) *writeWorld {
	t.Helper()
	source, target := newClub(t, engine)
	w := &writeWorld{pair: pairOf(t, source.URL, target.URL), db: target, drifted: clubRows(t, target, true), wanted: clubRows(t, source, false)}
	w.brake.Store(newBrake())
	if engine.Name != enginetest.SQLite.Name {
		address, err := url.Parse(target.URL)
		require.NoError(t, err)
		w.relay = newRelay(t, address.Host, func(piece []byte, _ bool) { w.brake.Load().pass(event{message: piece}) })
		address.Host = w.relay.address
		w.target = address.String()
	}
	w.plan = inSmallBatches(t, w.review("--plan", "--extra", "delete"))
	return w
}

// inSmallBatches gives a plan the many transactions of a large one, with cycles that span them.
func inSmallBatches(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	plan, err := planfile.Open(bytes.NewReader(data))
	require.NoError(t, err)
	changes, err := plan.Read(plan.Batches[0])
	require.NoError(t, err)
	file, err := os.Create(path)
	require.NoError(t, err)
	defer file.Close()
	writer, err := planfile.NewWriter(file, plan.Header, plan.Views)
	require.NoError(t, err)
	for some := range slices.Chunk(changes, 3) {
		require.NoError(t, writer.WriteBatch(some))
	}
	require.NoError(t, writer.End())
	return path
}

func (w *writeWorld) play(verb string, random *rand.Rand) {
	w.folder = w.t.TempDir()
	var written []string // the runs to undo, in their order
	begin := func() *process { return w.startReplay("apply", w.plan, "--data-dir", w.folder) }
	switch verb {
	case "sync":
		begin = func() *process { return w.start("sync", "--extra", "delete", "--no-bodies", "--data-dir", w.folder) }
	case "undo":
		written = append(written, w.replay(0, "apply", w.plan, "--data-dir", w.folder).Run)
		begin = func() *process { return w.startReplay("undo", written[0], "--data-dir", w.folder) }
	}

	w.harm(begin, random)
	harmed := without(journalsIn(w.t, w.folder), written)
	goesOn := random.IntN(2) == 0
	if verb != "undo" || !goesOn {
		written = append(written, harmed...)
	}
	if verb != "undo" && goesOn {
		before := journalsIn(w.t, w.folder)
		require.Zero(w.t, begin().wait(), "exit status of the next %s", verb)
		require.Equal(w.t, w.wanted, clubRows(w.t, w.db, false))
		written = append(written, without(journalsIn(w.t, w.folder), before)...)
	}
	for _, run := range slices.Backward(written) {
		w.replay(0, "undo", run, "--data-dir", w.folder)
	}
	require.Equal(w.t, w.drifted, clubRows(w.t, w.db, true))
}

// harm kills a command at or soon after one of its first commits. Whether what is then on the wire arrives is by chance too.
func (w *writeWorld) harm(begin func() *process, random *rand.Rand) {
	batches := 1 + random.IntN(4)
	before := journalsIn(w.t, w.folder)
	held := newBrake()
	defer held.release()
	defer held.set(nil)
	isDue := held.reached
	if w.relay != nil {
		further := random.IntN(1 + random.IntN(3)*random.IntN(30))
		held.set(func(event) bool {
			// A batch is on disk just before its COMMIT is sent.
			if w.journaledBatches(before) >= batches {
				further--
			}
			return further < 0
		})
		w.brake.Store(held)
	} else {
		isDue = func() bool { return w.journaledBatches(before) >= batches }
	}

	command := begin()
	for !isDue() {
		select {
		case <-command.ended:
			require.Zero(w.t, command.wait(), "exit status of a command that ended before its moment")
			return
		case <-time.After(200 * time.Microsecond): // any moment must do; this only makes the midst of a commit likely
		}
	}
	command.kill()
	if w.relay != nil && random.IntN(2) == 0 {
		w.relay.cut()
	}
}

// journaledBatches counts the batches on disk, but for those of some earlier runs.
func (w *writeWorld) journaledBatches(earlier []string) int {
	batches := 0
	for _, run := range without(journalsIn(w.t, w.folder), earlier) {
		data, _ := os.ReadFile(filepath.Join(w.folder, "undo", run+".jsonl"))
		batches += bytes.Count(data, []byte(`{"crc":`))
	}
	return batches
}
