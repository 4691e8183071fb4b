package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"sverka/internal/agent"
	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/pgtest"
)

// link is the source_id that every pair uses on its own broker.
const link = "shop"

// pair is two databases, by URL, and a broker between them.
type pair struct {
	t              testing.TB
	source, target string
	broker         *brokertest.Server
}

// newPair makes two PostgreSQL databases with one schema, and runs a further script on each, as an ordinary user.
func newPair(t testing.TB, schema, source, target string) *pair {
	t.Helper()
	p := pairOf(t, pgtest.URL(t), pgtest.URL(t))
	pgtest.Exec(t, p.source, schema+";"+source)
	pgtest.Exec(t, p.target, schema+";"+target)
	return p
}

// pairOf takes databases of any engine.
func pairOf(t testing.TB, source, target string) *pair {
	t.Helper()
	return &pair{t: t, source: source, target: target, broker: brokertest.Start(t)}
}

// start begins `sverka audit` or `sverka sync`.
func (p *pair) start(verb string, flags ...string) *process {
	p.t.Helper()
	args := []string{verb, "--source", p.source, "--target", p.target, "--broker", p.broker.URL, "--source-id", link}
	return start(p.t, []string{"SVERKA_TOKEN=" + p.broker.Token}, append(args, flags...)...)
}

// finished is what a run with --json printed.
type finished struct {
	agent.Result

	stderr    string
	mebibytes float64 // the peak of its memory
}

// run runs audit or sync with --json, and requires its exit status.
func (p *pair) run(status int, verb string, flags ...string) finished {
	p.t.Helper()
	process := p.start(verb, append(flags, "--json")...)
	peak := make(chan float64, 1)
	go func() { peak <- process.watchMemory() }()
	require.Equal(p.t, status, process.wait(), "exit status of %s, which printed %s", verb, process.stdout.String())
	done := finished{stderr: process.stderr.String(), mebibytes: <-peak}
	if stdout := process.stdout.String(); stdout != "" || status != 2 {
		require.NoError(p.t, json.Unmarshal([]byte(stdout), &done.Result))
	}
	return done
}

// text runs audit or sync as people do, and answers its standard output.
func (p *pair) text(status int, verb string, flags ...string) string {
	p.t.Helper()
	process := p.start(verb, flags...)
	require.Equal(p.t, status, process.wait(), "exit status of %s, which printed %s", verb, process.stdout.String())
	return process.stdout.String()
}

// agent starts one side's long-running agent, with a token of that side alone.
func (p *pair) agent(side protocol.Side, flags ...string) *process {
	p.t.Helper()
	db := map[protocol.Side]string{protocol.Source: p.source, protocol.Target: p.target}[side]
	args := []string{"agent", "--side", string(side), "--db", db, "--broker", p.broker.URL, "--source-id", link}
	return start(p.t, []string{"SVERKA_TOKEN=" + p.token(side)}, append(args, flags...)...)
}

func (p *pair) token(side protocol.Side) string {
	p.t.Helper()
	grant := map[string]any{"name": string(side) + "-" + rand.Text(), "role": side, "source_id": link}
	return brokertest.Call[protocol.IssuedToken](p.t, p.broker, http.MethodPost, "/tokens", grant).Token
}

// discrepancies lists those that a query such as "kind=extra" picks, and none while the link is unknown.
func (p *pair) discrepancies(query string) []protocol.Discrepancy {
	p.t.Helper()
	path := strings.TrimSuffix("/reconcile/discrepancies?limit=10000&source_id="+link+"&"+query, "&")
	if p.broker.Do(p.t, http.MethodGet, "/links/"+link+"/default", nil).Status == http.StatusNotFound {
		return nil
	}
	return brokertest.Call[protocol.Page[protocol.Discrepancy]](p.t, p.broker, http.MethodGet, path, nil).Items
}

// open spells the open discrepancies as "kind entity uid", sorted.
func (p *pair) open() []string {
	p.t.Helper()
	found := []string{}
	for _, d := range p.discrepancies("") {
		line := fmt.Sprintf("%s %s", d.Kind, d.Entity)
		if d.SourceUID != nil {
			line += " " + *d.SourceUID
		}
		found = append(found, line)
	}
	slices.Sort(found)
	return found
}

func (p *pair) configure(settings string) {
	p.t.Helper()
	brokertest.Call[protocol.Settings](p.t, p.broker, http.MethodPatch, "/links/"+link+"/default", settings)
}

// decide decides the one discrepancy that a query picks.
func (p *pair) decide(query string, decision protocol.DecisionValue) {
	p.t.Helper()
	found := p.discrepancies(query)
	require.Len(p.t, found, 1)
	brokertest.Call[protocol.Decided](p.t, p.broker, http.MethodPost, "/reconcile/decisions", map[string]any{"ids": []string{found[0].ID}, "decision": decision})
}

// requireEqual judges two PostgreSQL databases without Sverka: every table of the source, by the text of its rows.
func (p *pair) requireEqual() {
	p.t.Helper()
	for _, table := range column(p.t, p.source, `select c.oid::regclass::text from pg_class c join pg_namespace n on n.oid = relnamespace
		where relkind = 'r' and nspname not in ('pg_catalog', 'information_schema')`) {
		rows := `select to_jsonb(_row)::text from only ` + table + ` _row order by to_jsonb(_row)::text collate "C"`
		require.Equal(p.t, column(p.t, p.source, rows), column(p.t, p.target, rows), "the rows of %s", table)
	}
}

// column runs a query of one column on PostgreSQL, and answers its values as text, with NULL as "NULL".
func column(t testing.TB, url, query string) []string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	results, err := conn.PgConn().Exec(t.Context(), "set timezone = 'UTC'; set datestyle = 'ISO';"+query).ReadAll()
	require.NoError(t, err)
	values := []string{}
	for _, row := range results[len(results)-1].Rows {
		if row[0] == nil {
			row[0] = []byte("NULL")
		}
		values = append(values, string(row[0]))
	}
	return values
}

// value is column with spaces between the values.
func value(t testing.TB, url, query string) string {
	t.Helper()
	return strings.Join(column(t, url, query), " ")
}

// configFile saves a --config file, and answers its path.
func configFile(t testing.TB, yaml string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sverka.yaml")
	require.NoError(t, os.WriteFile(path, []byte(yaml), 0o600))
	return path
}
