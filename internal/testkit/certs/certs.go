// Package certs gives a test a certificate authority of its own.
package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"math/big"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Certificate is a certificate and its key, saved as PEM.
type Certificate struct {
	File, KeyFile string

	parsed *x509.Certificate
	key    *ecdsa.PrivateKey
}

// NewAuthority makes a certificate that signs itself, and can sign others.
func NewAuthority(t testing.TB) *Certificate {
	t.Helper()
	template := &x509.Certificate{IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageCRLSign}
	return sign(t, "test authority", template, nil)
}

// Issue signs a certificate for a host or a user.
func (authority *Certificate) Issue(t testing.TB, name string) *Certificate {
	t.Helper()
	return sign(t, name, &x509.Certificate{DNSNames: []string{name}}, authority)
}

// Revoke returns the file of a revocation list that names these certificates.
func (authority *Certificate) Revoke(t testing.TB, revoked ...*Certificate) string {
	t.Helper()
	list := &x509.RevocationList{Number: big.NewInt(1), ThisUpdate: time.Now(), NextUpdate: time.Now().Add(time.Hour)}
	for _, c := range revoked {
		entry := x509.RevocationListEntry{SerialNumber: c.parsed.SerialNumber, RevocationTime: time.Now()}
		list.RevokedCertificateEntries = append(list.RevokedCertificateEntries, entry)
	}
	data, err := x509.CreateRevocationList(rand.Reader, list, authority.parsed, authority.key)
	require.NoError(t, err)
	return save(t, "X509 CRL", data)
}

func sign(t testing.TB, name string, template *x509.Certificate, authority *Certificate) *Certificate {
	t.Helper()
	template.Subject = pkix.Name{CommonName: name}
	template.NotBefore = time.Now().Add(-time.Hour)
	template.NotAfter = time.Now().Add(time.Hour)
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	if authority == nil {
		authority = &Certificate{parsed: template, key: key}
	}
	data, err := x509.CreateCertificate(rand.Reader, template, authority.parsed, key.Public(), authority.key)
	require.NoError(t, err)
	parsed, err := x509.ParseCertificate(data)
	require.NoError(t, err)
	keyData, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	return &Certificate{File: save(t, "CERTIFICATE", data), KeyFile: save(t, "PRIVATE KEY", keyData), parsed: parsed, key: key}
}

func save(t testing.TB, kind string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.pem")
	require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}), 0o600))
	return path
}
