package mysql_test

import (
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector/mysql"
	"sverka/internal/testkit/mysqltest"
)

// certificate saves the standard library's own test certificate for 127.0.0.1, and its key.
func certificate(t *testing.T) (certFile, keyFile string) {
	holder := httptest.NewTLSServer(nil)
	defer holder.Close()
	key, err := x509.MarshalPKCS8PrivateKey(holder.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	save := func(kind string, data []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}), 0o600))
		return path
	}
	return save("CERTIFICATE", holder.Certificate().Raw), save("PRIVATE KEY", key)
}

func TestWaysToConnect(t *testing.T) {
	t.Parallel()
	certFile, keyFile := certificate(t)
	server := mysqltest.Private(t, "--ssl-cert="+certFile, "--ssl-key="+keyFile, "--require-secure-transport")
	var socket string
	require.NoError(t, mysqltest.Open(t, server.Admin).QueryRow("SELECT @@socket").Scan(&socket))
	url := server.URL(t)
	for _, parameters := range []string{"", "?tls=skip-verify&charset=utf8", "?tls-ca=" + certFile, "?socket=" + socket} {
		_, err := mysql.Open(t.Context(), url+parameters)
		require.NoError(t, err, parameters)
	}
	for parameters, cause := range map[string]string{
		"?tls=true": "certificate", "?tls=false": "connect to", "?tls-ca=" + keyFile: "no PEM certificate", "?sslmode=require": "sslmode",
		"x": "Unknown database",
	} {
		_, err := mysql.Open(t.Context(), url+parameters)
		require.ErrorContains(t, err, cause)
	}
}
