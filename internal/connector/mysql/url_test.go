package mysql_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector/mysql"
	"sverka/internal/testkit/certs"
	"sverka/internal/testkit/mysqltest"
)

func TestWaysToConnect(t *testing.T) {
	t.Parallel()
	authority := certs.NewAuthority(t)
	own := authority.Issue(t, "localhost")
	server := mysqltest.Private(t, "--ssl-ca="+authority.File, "--ssl-cert="+own.File, "--ssl-key="+own.KeyFile, "--require-secure-transport")
	var socket string
	require.NoError(t, mysqltest.Open(t, server.Admin).QueryRow("SELECT @@socket").Scan(&socket))
	byAddress := server.URL(t)
	byName := strings.Replace(byAddress, "127.0.0.1", "localhost", 1)
	server.Exec(t, "CREATE USER ann REQUIRE SUBJECT '/CN=ann'; GRANT SELECT ON *.* TO ann")
	asAnn := strings.Replace(byAddress, "root@", "ann@", 1)
	ann := authority.Issue(t, "ann")

	for _, url := range []string{
		byAddress,
		byAddress + "?tls=skip-verify&charset=utf8",
		byAddress + "?socket=" + socket,
		byName + "?tls-ca=" + authority.File,
		byAddress + "?tls=verify-ca&tls-ca=" + authority.File,
		byAddress + "?ssl-mode=VERIFY_CA&ssl-ca=" + authority.File,
		byName + "?cleartext=true&tls-ca=" + authority.File,
		asAnn + "?tls-cert=" + ann.File + "&tls-key=" + ann.KeyFile,
	} {
		_, err := mysql.Open(t.Context(), url)
		require.NoError(t, err, url)
	}
	stranger := certs.NewAuthority(t)
	for _, c := range []struct{ url, cause string }{
		{byAddress + "?tls=true", "certificate"},
		{byAddress + "?tls=false", "connect to"},
		{byAddress + "?tls-ca=" + own.KeyFile, "no PEM certificate"},
		{byAddress + "?tls-ca=" + authority.File, "tls=verify-ca with tls-ca checks the authority alone"},
		{byAddress + "?tls=verify-ca&tls-ca=" + stranger.File, "unknown authority"},
		{byAddress + "?tls=verify-ca", "needs tls-ca"},
		{byAddress + "?tls=true&ssl-mode=DISABLED", "gives tls twice"},
		{byAddress + "?sslmode=require", "sslmode"},
		{byAddress + "x", "Unknown database"},
		{byName + "?cleartext=true", "certificate"},
		{byName + "?cleartext=true&tls=preferred", "needs TLS"},
		{byName + "?allowCleartextPasswords=1&tls=false", "needs TLS"},
		{asAnn, "Access denied"},
		{asAnn + "?tls-key=" + ann.KeyFile, "needs tls-cert"},
		{asAnn + "?tls=false&tls-cert=" + ann.File, "cannot go with"},
	} {
		_, err := mysql.Open(t.Context(), c.url)
		require.ErrorContains(t, err, c.cause, c.url)
	}
}

func TestWhatNeedsTLSNeverGoesWithoutIt(t *testing.T) {
	t.Parallel()
	url := mysqltest.Private(t, "--skip-ssl").URL(t)
	ann := certs.NewAuthority(t).Issue(t, "ann")
	for _, parameters := range []string{"?cleartext=true", "?cleartext=true&tls=skip-verify", "?ssl-mode=REQUIRED", "?tls-cert=" + ann.File + "&tls-key=" + ann.KeyFile} {
		_, err := mysql.Open(t.Context(), url+parameters)
		require.ErrorContains(t, err, "server does not support TLS", parameters)
	}
}
