package e2e

import (
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/enginetest"
	"sverka/internal/testkit/unlike"
)

var (
	unlikeSeeds = flag.Int("unlike-seeds", 36, "how many seeds TestUnlikeSides tries")
	unlikeFirst = flag.Int("unlike-first", 0, "the first seed of TestUnlikeSides")
)

// seedsPerRun is how many seeds share one audit and one sync.
const seedsPerRun = 14

// TestUnlikeSides uses one broker and one set of databases. A seed's remainder by nine picks its pair of engines.
func TestUnlikeSides(t *testing.T) {
	t.Parallel()
	broker := brokertest.Start(t)
	var sources, targets []*enginetest.DB
	for _, engine := range enginetest.All {
		sources = append(sources, engine.New(t, "select 1"))
		targets = append(targets, engine.New(t, "select 1"))
	}
	engines := len(enginetest.All)
	byPair := make([][]uint64, engines*engines)
	for seed := *unlikeFirst; seed < *unlikeFirst+*unlikeSeeds; seed++ {
		byPair[seed%len(byPair)] = append(byPair[seed%len(byPair)], uint64(seed))
	}
	for i, all := range byPair {
		source, target := sources[i%engines], targets[i/engines]
		for some := range slices.Chunk(all, seedsPerRun) {
			t.Run(fmt.Sprintf("%s-%s-from%d", source.Engine.Name, target.Engine.Name, some[0]), func(t *testing.T) {
				tryUnlike(t, unlike.Draw(some...), source, target, broker)
			})
		}
	}
}

func tryUnlike(t *testing.T, c *unlike.Case, source, target *enginetest.DB, broker *brokertest.Server) {
	fillUnlike(t, c, unlike.Source, source)
	fillUnlike(t, c, unlike.Target, target)
	p := &pair{t: t, source: source.URL, target: target.URL, broker: broker}
	targetID := rand.Text()
	flags := append([]string{"--json", "--target-id", targetID}, c.Flags()...)
	original := c.Read(t, unlike.Source, source)
	before := c.Read(t, unlike.Target, target)

	audit := p.runUnlike(c.Config(""), "audit", flags...)
	audit.require(t, c.Verdicts(original, before))
	if source.Engine.Name == target.Engine.Name && source.Engine.Name != enginetest.SQLite.Name {
		p.runUnlike(c.Config(""), "audit", append(flags, "--hash-in", "database")...).require(t, c.Verdicts(original, before))
	}
	narrower := p.runUnlike(c.Config("n > 4"), "audit", flags...)
	require.Equal(t, audit.DiscrepanciesOpen, narrower.DiscrepanciesOpen, "open on the link after a narrower audit")

	flags = slices.Clip(append(flags, "--extra", "delete"))
	synced := p.runUnlike(c.Config(""), "sync", flags...)
	after := c.Read(t, unlike.Target, target)
	c.RequireSynced(t, original, before, after)
	c.RequireUnchanged(t, original, c.Read(t, unlike.Source, source))
	synced.require(t, c.Verdicts(original, after))
	if synced.Applied == 0 {
		return
	}
	unmendable := brokertest.Call[protocol.Page[protocol.Discrepancy]](t, broker, http.MethodGet,
		"/reconcile/discrepancies?limit=10000&source_id="+link+"&target_id="+targetID, nil).Items

	p.replay(0, "undo", synced.Run)
	c.RequireUnchanged(t, before, c.Read(t, unlike.Target, target))

	file := filepath.Join(t.TempDir(), "repair")
	p.runUnlike(c.Config(""), "sync", append(flags, "--no-bodies", "--plan", file)...)
	apply := p.startReplay("apply", file, "--json")
	require.LessOrEqual(t, apply.wait(), min(len(unmendable), 1), "exit status of apply")
	c.RequireSynced(t, original, before, c.Read(t, unlike.Target, target))
	var applied unlikeRun
	require.NoError(t, json.Unmarshal([]byte(apply.stdout.String()), &applied))
	p.replay(0, "undo", applied.Run)
	c.RequireUnchanged(t, before, c.Read(t, unlike.Target, target))

	// A script is all or nothing, so the rows that the target refuses must be left out of it.
	for _, d := range unmendable {
		brokertest.Call[protocol.Decided](t, broker, http.MethodPost, "/reconcile/decisions", map[string]any{"ids": []string{d.ID}, "decision": protocol.Accept})
	}
	p.runUnlike(c.Config(""), "sync", append(flags, "--no-bodies", "--sql", file)...)
	mustRunScript(t, target, file)
	c.RequireSynced(t, original, before, c.Read(t, unlike.Target, target))
}

// fillUnlike makes a side's tables until the test ends, and shows them if a lone seed fails.
func fillUnlike(t *testing.T, c *unlike.Case, side unlike.Side, db *enginetest.DB) {
	t.Helper()
	script := c.Script(side, db.Engine.Name)
	t.Cleanup(func() {
		db.Exec(t, c.Cleanup(side))
		if t.Failed() && *unlikeSeeds == 1 {
			t.Logf("%s:\n%s", []string{"source", "target"}[side], script)
		}
	})
	db.Exec(t, script)
}

// unlikeRun is how a run ended, read with none of the product's types.
type unlikeRun struct {
	Run               string           `json:"run"`
	Applied           int              `json:"applied"`
	Tables            []unlike.Verdict `json:"tables"`
	DiscrepanciesOpen int              `json:"discrepancies_open"`

	status int
}

func (p *pair) runUnlike(config, verb string, flags ...string) unlikeRun {
	p.t.Helper()
	if *unlikeSeeds == 1 {
		p.t.Logf("%s with %s", verb, config)
	}
	process := p.start(verb, slices.Concat(flags, []string{"--config", configFile(p.t, config)})...)
	run := unlikeRun{status: process.wait()}
	require.NoError(p.t, json.Unmarshal([]byte(process.stdout.String()), &run), "%s ended with status %d", verb, run.status)
	for i := range run.Tables {
		run.Tables[i].Entity = strings.TrimPrefix(run.Tables[i].Entity, "public.")
	}
	return run
}

func (r unlikeRun) require(t *testing.T, want map[string]unlike.Verdict) {
	t.Helper()
	require.Len(t, r.Tables, len(want))
	open := 0
	for _, table := range r.Tables {
		require.Equal(t, want[table.Entity], table, table.Entity)
		for _, count := range table.Open {
			open += count
		}
	}
	require.Equal(t, min(open, 1), r.status, "exit status")
	require.Equal(t, open, r.DiscrepanciesOpen, "open on the link")
}
