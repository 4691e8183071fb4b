package e2e

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/pgtest"
)

// The three databases of a world.
const (
	brokerDB = "the broker's database"
	sourceDB = "the source's database"
	targetDB = "the target's database"
)

// world is a drifted league and a broker of real processes, with a brake on every wire between them.
// Its own pair goes round the wires, and is the test's.
type world struct {
	*pair

	wired  *pair
	brake  *brake
	gate   *gate
	relays map[string]*relay

	storage  string // the broker's database, by its wire
	replicas []*process
	drifted  []string // the target's rows before any repair
}

// newWorld takes from the shared server each database that is not given.
func newWorld(t *testing.T, replicas int, given map[string]string) *world {
	t.Helper()
	w := &world{brake: newBrake(), relays: map[string]*relay{}, replicas: make([]*process, replicas)}
	wire := func(name string, create func(testing.TB) string) (direct, wired string) {
		if direct = given[name]; direct == "" {
			direct = create(t)
		}
		address, err := url.Parse(direct)
		require.NoError(t, err)
		w.relays[name] = newRelay(t, address.Host, func(piece []byte, opening bool) {
			if !opening { // to hold up a connection that is being opened would time it out
				w.brake.pass(event{wire: name, message: piece})
			}
		})
		address.Host = w.relays[name].address
		return direct, address.String()
	}
	w.pair, w.wired = &pair{t: t, broker: &brokertest.Server{Token: rand.Text()}}, &pair{t: t}
	_, w.storage = wire(brokerDB, pgtest.BrokerURL)
	w.source, w.wired.source = wire(sourceDB, pgtest.URL)
	w.target, w.wired.target = wire(targetDB, pgtest.URL)
	w.gate = newGate(t, w.brake, make([]string, replicas)...)
	for n := range replicas {
		w.startReplica(n)
	}
	// Unlike the admin token of `serve`, a stored one needs the broker's database for each call.
	stored := brokertest.Call[protocol.IssuedToken](t, w.broker, http.MethodPost, "/tokens", `{"name": "runs", "role": "admin"}`)
	w.wired.broker = &brokertest.Server{URL: w.gate.URL, Token: stored.Token}

	pgtest.Exec(t, w.source, league)
	pgtest.Exec(t, w.target, league+";"+acceptedExtra)
	// A run that sat out this lease would outlast the test's patience.
	w.configure(`{"lease_seconds": 3600, "entities": {"public.memo": {"extra": "keep"}}}`)
	w.run(1, "audit", "--table", "score", "--no-bodies")
	w.decide("kind=extra", protocol.Accept)
	pgtest.Exec(t, w.target, leagueDrift)
	w.drifted = w.leagueRows(w.target)
	return w
}

// serve starts `sverka serve` on a free port, and answers its URL.
func serve(t testing.TB, databaseURL, token string, flags ...string) (*process, string) {
	t.Helper()
	p := start(t, []string{"SVERKA_DATABASE_URL=" + databaseURL, "SVERKA_ADMIN_TOKEN=" + token}, append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
	listening := regexp.MustCompile(`msg=listening url=(\S+) `)
	eventually(t, "the broker to listen", func() bool { return listening.MatchString(p.stderr.String()) })
	return p, listening.FindStringSubmatch(p.stderr.String())[1]
}

func (w *world) startReplica(n int) {
	w.t.Helper()
	w.replicas[n], w.broker.URL = serve(w.t, w.storage, w.broker.Token)
	w.gate.setReplica(n, w.broker.URL)
}

// killReplica loses the answers that are on their way, too.
func (w *world) killReplica(n int) {
	w.gate.setReplica(n, "")
	w.replicas[n].kill()
	w.gate.CloseClientConnections()
}

// crash is kill -9 of every process of a private server. It returns when the server, which restarts by itself, is back.
func (w *world) crash(server *pgtest.Server, name string) {
	w.t.Helper()
	for _, text := range column(w.t, server.Admin, `select split_part(pg_read_file('postmaster.pid'), E'\n', 1)
		union all select pid::text from pg_stat_activity where pid <> pg_backend_pid()`) {
		pid, err := strconv.Atoi(text)
		require.NoError(w.t, err)
		if process, err := os.FindProcess(pid); err == nil {
			_ = process.Kill() // it may have seen the first go
		}
	}
	w.relays[name].cut()
	w.brake.release()
	eventually(w.t, "PostgreSQL to come back", func() bool {
		conn, err := pgx.Connect(w.t.Context(), server.Admin)
		return err == nil && conn.Close(w.t.Context()) == nil
	})
}

// awaitMoment returns with every wire held.
func (w *world) awaitMoment() {
	w.t.Helper()
	eventually(w.t, "the moment", w.brake.reached)
	calls := w.gate.calls()
	for i := len(calls) - 1; i >= 0; i-- {
		if calls[i].writes() {
			w.t.Logf("the moment comes after %d writes, the last %s %s", countWrites(calls), calls[i].Method, calls[i].URL.Path)
			return
		}
	}
}

// awaitCall waits for a call that comes after so many others.
func (w *world) awaitCall(after int, wanted func(*call) bool) {
	w.t.Helper()
	eventually(w.t, "a call", func() bool { return slices.ContainsFunc(w.gate.calls()[after:], wanted) })
}

func countWrites(calls []*call) (n int) {
	for _, c := range calls {
		if c.writes() && c.URL.Path != "/tokens" {
			n++
		}
	}
	return n
}

// awaitNoWriter waits until the target has done with what a dead run had sent it, which may be a COMMIT.
func (w *world) awaitNoWriter() {
	w.t.Helper()
	eventually(w.t, "the writer's connection to end", func() bool {
		return value(w.t, w.target, `select count(*) from pg_locks l join pg_database d on d.oid = l.database
			where locktype = 'advisory' and datname = current_database()`) == "0"
	})
}

// requireNothingLost holds the broker to each packet that it has answered for, and the target to each acknowledgement.
func (w *world) requireNothingLost() {
	w.t.Helper()
	told := map[string]int{}
	for _, c := range w.gate.calls() {
		if c.status == http.StatusInternalServerError {
			w.t.Fatalf("%s\n%s", c, w.brokerErrors())
		}
		if c.status == http.StatusOK && (c.URL.Path == "/packet" || c.URL.Path == "/export/ack") {
			var packet protocol.Packet
			require.NoError(w.t, json.Unmarshal(c.answer, &packet))
			told[packet.PacketID] = max(told[packet.PacketID], packet.Counts[protocol.ObjectApplied])
		}
	}
	acknowledged := 0
	for id, applied := range told {
		packet := brokertest.Call[protocol.Packet](w.t, w.broker, http.MethodGet, "/packet/"+id, nil)
		require.GreaterOrEqual(w.t, packet.Counts[protocol.ObjectApplied], applied, "applied rows of %s", id)
		acknowledged += applied
	}
	require.LessOrEqual(w.t, int64(acknowledged), w.writtenSince(w.drifted).Total(), "more rows were acknowledged than the target has")
}

func (w *world) brokerErrors() string {
	var lines []string
	for _, replica := range w.replicas {
		lines = append(lines, regexp.MustCompile(`.*status=500.*`).FindAllString(replica.stderr.String(), -1)...)
	}
	return strings.Join(lines, "\n")
}
