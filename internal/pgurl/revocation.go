package pgurl

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// checkRevocations has each connection that checks its server's certificate also look it up in the revocation lists.
func checkRevocations(all servers, given parameters) error {
	for _, s := range all {
		config := s[0].TLSConfig
		checksCertificate := config != nil && (!config.InsecureSkipVerify || config.VerifyPeerCertificate != nil)
		if !checksCertificate {
			if !s.isSocket() && (given.inURL("sslcrl") || given.inURL("sslcrldir")) {
				return errors.New("sslcrl and sslcrldir need sslmode=verify-ca or verify-full")
			}
			continue
		}
		files, err := revocationFiles(given)
		if err != nil || len(files) == 0 {
			return err
		}
		config.VerifyConnection = func(state tls.ConnectionState) error {
			lists, err := readRevocations(files) // afresh, since an agent outlives a list
			if err != nil {
				return err
			}
			return checkChain(state.PeerCertificates, config.RootCAs, lists)
		}
	}
	return nil
}

// revocationFiles lists the files that libpq would read.
func revocationFiles(given parameters) ([]string, error) {
	var files []string
	if file := given.value("sslcrl"); file != "" {
		files = append(files, file)
	}
	if folder := given.value("sslcrldir"); folder != "" {
		hashed, _ := filepath.Glob(filepath.Join(folder, "*.r[0-9]*"))
		if len(hashed) == 0 {
			return nil, fmt.Errorf("sslcrldir: %s holds no list that `openssl rehash` has named", folder)
		}
		files = append(files, hashed...)
	}
	if home, err := os.UserHomeDir(); err == nil && files == nil {
		usual := filepath.Join(home, ".postgresql", "root.crl")
		if _, err := os.Stat(usual); err == nil {
			files = append(files, usual)
		}
	}
	return files, nil
}

func readRevocations(files []string) ([]*x509.RevocationList, error) {
	var lists []*x509.RevocationList
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("read sslcrl: %w", err)
		}
		for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
			list, err := x509.ParseRevocationList(block.Bytes)
			if err != nil {
				return nil, fmt.Errorf("read sslcrl %s: %w", file, err)
			}
			lists = append(lists, list)
		}
	}
	return lists, nil
}

// checkChain requires, as libpq does, a current list from each authority in the chain.
func checkChain(presented []*x509.Certificate, roots *x509.CertPool, lists []*x509.RevocationList) error {
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
	for _, certificate := range presented[1:] {
		options.Intermediates.AddCert(certificate)
	}
	chains, err := presented[0].Verify(options)
	if err != nil {
		return err
	}
	chain := slices.MaxFunc(chains, func(a, b []*x509.Certificate) int { return len(a) - len(b) })
	for i, issuer := range chain[1:] {
		if err := checkNotRevoked(chain[i], issuer, lists); err != nil {
			return err
		}
	}
	return nil
}

func checkNotRevoked(certificate, issuer *x509.Certificate, lists []*x509.RevocationList) error {
	current := false
	for _, list := range lists {
		if list.CheckSignatureFrom(issuer) != nil {
			continue
		}
		for _, entry := range list.RevokedCertificateEntries {
			if entry.SerialNumber.Cmp(certificate.SerialNumber) == 0 {
				return fmt.Errorf("the certificate of %q is revoked", certificate.Subject)
			}
		}
		current = current || list.NextUpdate.IsZero() || time.Now().Before(list.NextUpdate)
	}
	if !current {
		return fmt.Errorf("sslcrl has no current revocation list from %q", issuer.Subject)
	}
	return nil
}
