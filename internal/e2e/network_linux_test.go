package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/pgtest"
)

// host is a network namespace. It has no way to the machine's own network, and no route but those of its cables.
type host struct {
	t    *testing.T
	name string
}

func newHost(t *testing.T) host {
	t.Helper()
	h := host{t, "sverka-test-" + strings.ToLower(rand.Text()[:8])}
	ip(t, "netns add "+h.name)
	t.Cleanup(func() { ip(t, "netns delete "+h.name) })
	h.ip("link set lo up")
	return h
}

func ip(t *testing.T, command string) {
	t.Helper()
	output, err := exec.Command("ip", strings.Fields(command)...).CombinedOutput()
	require.NoError(t, err, "ip %s: %s", command, output)
}

func (h host) ip(format string, args ...any) {
	h.t.Helper()
	ip(h.t, "-netns "+h.name+" "+fmt.Sprintf(format, args...))
}

func (h host) start(env []string, command ...string) *process {
	h.t.Helper()
	return startProgram(h.t, append(env, "NO_PROXY=*"), "ip", append([]string{"netns", "exec", h.name}, command...)...)
}

// serve starts a server that is stopped in good order when the test ends.
func (h host) serve(command ...string) *process {
	h.t.Helper()
	server := h.start(nil, command...)
	h.t.Cleanup(func() { server.stop(os.Interrupt) })
	return server
}

// site is a host with a PostgreSQL on its private network, and a cable to the broker's host.
type site struct {
	host

	bin              string
	database, broker string // URLs
}

// newSite makes the n-th site, whose PostgreSQL is a copy of the original.
func newSite(t *testing.T, n int, hub host, original *pgtest.Server) site {
	t.Helper()
	s, private := site{host: newHost(t), broker: fmt.Sprintf("http://10.0.%d.1:8080", n)}, fmt.Sprintf("192.168.%d.1", n)
	hub.ip("link add name site%d type veth peer name uplink netns %s", n, s.name)
	hub.ip("address add 10.0.%d.1/24 dev site%[1]d", n)
	hub.ip("link set site%d up", n)
	s.ip("address add 10.0.%d.2/24 dev uplink", n)
	s.ip("link set uplink up")
	s.ip("address add %s dev lo", private)

	s.bin, _ = original.Files(t)
	s.database = "postgres://postgres@" + private + ":5432/postgres?sslmode=disable"
	cluster := original.Copy(t)
	require.NoError(t, os.WriteFile(filepath.Join(cluster, "pg_hba.conf"), []byte("host all all all trust\n"), 0o600))
	info, err := os.Stat(cluster)
	require.NoError(t, err)
	owner := info.Sys().(*syscall.Stat_t)
	s.serve("setpriv", fmt.Sprint("--reuid=", owner.Uid), fmt.Sprint("--regid=", owner.Gid), "--clear-groups",
		filepath.Join(s.bin, "postgres"), "-D", cluster, "-h", private, "-p", "5432")
	eventually(t, "a site's PostgreSQL", func() bool { return s.answers(s.host) })
	return s
}

// answers says whether the site's database can be reached from a host.
func (s site) answers(from host) bool {
	return from.start(nil, filepath.Join(s.bin, "pg_isready"), "--dbname", s.database).wait() == 0
}

func (s site) psql(script string) string {
	s.t.Helper()
	psql := s.start(nil, filepath.Join(s.bin, "psql"), "--no-psqlrc", "--csv", "--dbname", s.database, "--command", script)
	require.Zero(s.t, psql.wait())
	return psql.stdout.String()
}

func TestAgentsConvergeAcrossClosedNetworks(t *testing.T) {
	if os.Geteuid() != 0 && os.Getenv("CI") == "" {
		t.Skip("only root can make network namespaces; CI runs this test")
	}
	t.Parallel()
	original, hub := pgtest.Private(t, ""), newHost(t)
	pgtest.Exec(t, original.Admin, shop)
	office, store := newSite(t, 1, hub, original), newSite(t, 2, hub, original)
	require.False(t, office.answers(store.host) || store.answers(office.host), "a side reaches the other's database")
	require.False(t, office.answers(hub) || store.answers(hub), "the broker reaches a database")

	office.psql("insert into address values (2, 'Ely'); insert into customer values (3, 'Cy', 2); insert into purchase values (3, 3, 30)")
	store.psql("update purchase set total = 21 where id = 2; insert into customer values (9, 'Nobody', 1)")

	folder := pgtest.Folder(t)
	token := func(role string) string {
		create := start(t, nil, "token", "create", "--data-dir", folder, "--name", role, "--role", role, "--source-id", link)
		require.Zero(t, create.wait())
		return strings.TrimSpace(create.stdout.String())
	}
	broker := hub.serve(binary, "serve", "--listen", ":8080", "--data-dir", folder)
	eventually(t, "the broker", func() bool { return strings.Contains(broker.stderr.String(), "msg=listening") })
	agent := func(s site, side protocol.Side) *process {
		return s.start([]string{"SVERKA_TOKEN=" + token(string(side))},
			binary, "agent", "--side", string(side), "--db", s.database, "--broker", s.broker, "--source-id", link, "--repair")
	}
	source := agent(office, protocol.Source)
	agent(store, protocol.Target)
	awaitSessions(source, 1)
	require.Contains(t, source.stderr.String(), "applied=4 open=1")

	allow := hub.start(nil, "curl", "--fail", "--noproxy", "*", "--oauth2-bearer", token("operator"), "--request", "PATCH",
		"--data", `{"extra": "delete"}`, "http://127.0.0.1:8080/links/"+link+"/default")
	require.Zero(t, allow.wait())
	awaitSessions(source, 2)
	const everything = "table address order by id; table customer order by id; table purchase order by id"
	require.Contains(t, office.psql(everything), "Ely")
	require.Equal(t, office.psql(everything), store.psql(everything))
}
