package pgurl_test

import (
	"fmt"
	"net/url"
	"os"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"sverka/internal/pgurl"
	"sverka/internal/testkit/certs"
	"sverka/internal/testkit/pgtest"
)

func TestTheAddressIsWhereTheFirstConnectionGoes(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"postgres://ann@%2Frun%2FPG:5433/shop":                          "/run/PG:5433/shop",
		"postgres://ann:secret@[::1]:5433,[fd00::2]:5434/shop":          "[::1]:5433/shop",
		"postgres://ann@A.test:1,b.test/shop?load_balance_hosts=random": "a.test:1/shop",
		"postgres://ann@db.test:1/shop?hostaddr=192.0.2.1":              "192.0.2.1:1/shop",
		"postgres://ann@/shop?hostaddr=192.0.2.1,192.0.2.2&port=1,2":    "192.0.2.1:1/shop",
		"postgres://ann@db.test:1,db.test:1/?hostaddr=,192.0.2.2&":      "db.test:1/ann",
		"user=ann hostaddr=192.0.2.1 port=1 keepalives=0":               "192.0.2.1:1/ann",
	} {
		for range 10 {
			config, err := pgurl.Parse(text)
			require.NoError(t, err, text)
			require.Equal(t, want, config.Address, text)
			require.Empty(t, config.ConnConfig.RuntimeParams, text)
		}
	}
}

func TestWhatCannotBeHonouredIsRefusedByName(t *testing.T) {
	t.Parallel()
	for parameters, name := range map[string]string{
		"gssencmode=require": "gssencmode", "replication=database": "replication", "sslkeylogfile=keys": "sslkeylogfile",
		"scram_client_key=hunter2": "scram_client_key", "oauth_client_secret=hunter2": "oauth_client_secret",
		"hostaddr=db.test": "hostaddr", "hostaddr=192.0.2.1,192.0.2.2": "hostaddr", "keepalives_idle=1m": "keepalives_idle",
		"requirepeer=postgres": "requirepeer", "requiressl=1&sslmode=disable": "requiressl", "sslcrl=list&sslmode=require": "sslcrl",
		"sslnegotiation=direct&sslmode=allow": "sslnegotiation", "sslnegotiation=dirct": "sslnegotiation",
		"ssl_min_protocol_version=1.3": "ssl_min_protocol_version", "ssl_max_protocol_version=TLSv1": "ssl_max_protocol_version",
		"load_balance_hosts=yes": "load_balance_hosts", "host=%40abstract": "abstract socket", "password=a&hunter2": "malformed",
	} {
		_, err := pgurl.Parse("postgres://ann@db.test/shop?" + parameters)
		require.ErrorContains(t, err, name)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestVariablesApplyUnlessTheURLOverridesThem(t *testing.T) {
	t.Setenv("PGGSSENCMODE", "require")
	t.Setenv("PGHOSTADDR", "192.0.2.1")
	const text = "postgres://ann@db.test:1/shop"
	_, err := pgurl.Parse(text)
	require.ErrorContains(t, err, "PGGSSENCMODE")

	config, err := pgurl.Parse(text + "?gssencmode=disable")
	require.NoError(t, err)
	require.Equal(t, "192.0.2.1:1/shop", config.Address)

	config, err = pgurl.Parse(pgurl.IgnoreVariables(text))
	require.NoError(t, err)
	require.Equal(t, "db.test:1/shop", config.Address)
}

// ask connects by a URL, and returns the one value of a query.
func ask(t *testing.T, text, query string) (value string, err error) {
	config, err := pgurl.Parse(text)
	if err != nil {
		return "", err
	}
	conn, err := pgx.ConnectConfig(t.Context(), config.ConnConfig)
	if err != nil {
		return "", err
	}
	defer conn.Close(t.Context())
	err = conn.QueryRow(t.Context(), query).Scan(&value)
	return value, err
}

const tlsVersion = "select coalesce(version, 'plain') from pg_stat_ssl where pid = pg_backend_pid()"

// turnOnTLS has the server write its own copy of the key, which it reads only from a file that is private to its account.
func turnOnTLS(t *testing.T, admin string, own *certs.Certificate) {
	folder, err := ask(t, admin, "show data_directory")
	require.NoError(t, err)
	for name, path := range map[string]string{"server.crt": own.File, "server.key": own.KeyFile} {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		pgtest.Exec(t, admin, fmt.Sprintf(`copy (select string_to_table('%s', E'\n')) to program 'umask 077; cat > %s/%s'`, data, folder, name))
	}
	pgtest.Exec(t, admin, "alter system set ssl = on")
	pgtest.Exec(t, admin, "select pg_reload_conf()")
	require.Eventually(t, func() bool {
		_, err := ask(t, admin+"&sslmode=require", tlsVersion)
		return err == nil
	}, time.Minute, 20*time.Millisecond)
}

func TestParametersTakeEffectOnARealServer(t *testing.T) {
	t.Parallel()
	admin := pgtest.Private(t, "").Admin
	parsed, err := url.Parse(admin)
	require.NoError(t, err)
	at := func(host string) string {
		return "postgres://postgres@" + host + ":" + parsed.Port() + "/postgres?hostaddr=127.0.0.1"
	}
	_, err = ask(t, at("db.test")+"&requiressl=1", tlsVersion)
	require.ErrorContains(t, err, "refused TLS")

	authority := certs.NewAuthority(t)
	own := authority.Issue(t, "db.test")
	turnOnTLS(t, admin, own)
	verified := "&sslmode=verify-full&sslrootcert=" + authority.File
	for _, c := range []struct{ text, want string }{
		{at("db.test") + verified, "TLSv1.3"},
		{at("") + "&sslmode=require", "TLSv1.3"},
		{at("db.test") + "&sslmode=allow&requiressl=1&ssl_max_protocol_version=TLSv1.2", "TLSv1.2"},
		{at("db.test") + verified + "&sslcrl=" + authority.Revoke(t, authority.Issue(t, "other")), "TLSv1.3"},
		{admin + "&keepalives=0&gssencmode=prefer&sslcompression=0&gsslib=gssapi&gssdelegation=0&replication=off&load_balance_hosts=random", "plain"},
	} {
		got, err := ask(t, c.text, tlsVersion)
		require.NoError(t, err, c.text)
		require.Equal(t, c.want, got, c.text)
	}
	for _, c := range []struct{ text, cause string }{
		{at("other.test") + verified, "not other.test"},
		{at("") + verified, "127.0.0.1"},
		{at("db.test") + verified + "&sslcrl=" + authority.Revoke(t, own), "is revoked"},
		{at("db.test") + "&sslmode=verify-ca&sslrootcert=" + authority.File + "&sslcrl=" + authority.Revoke(t, own), "is revoked"},
		{at("db.test") + verified + "&sslcrl=" + certs.NewAuthority(t).Revoke(t), "no current revocation list"},
		{at("db.test") + verified + "&sslcrl=absent.crl", "absent.crl"},
		{admin + "&sslmod=require", "sslmod"},
	} {
		_, err := ask(t, c.text, tlsVersion)
		require.ErrorContains(t, err, c.cause, c.text)
	}
	name, err := ask(t, admin+"&fallback_application_name=night", "show application_name")
	require.NoError(t, err)
	require.Equal(t, "night", name)
}
