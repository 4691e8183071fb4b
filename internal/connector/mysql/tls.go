package mysql

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// tlsMode is how much a connection demands. Each demands more than the one before.
type tlsMode int

const (
	tlsUnset tlsMode = iota
	tlsOff
	tlsPreferred
	tlsUnchecked
	tlsAuthority // the certificate's authority is checked, and its host name is not
	tlsChecked
)

// tlsModes has Sverka's words, and those of MySQL's --ssl-mode.
var tlsModes = map[string]tlsMode{
	"":      tlsUnset,
	"false": tlsOff, "disabled": tlsOff,
	"preferred":   tlsPreferred,
	"skip-verify": tlsUnchecked, "required": tlsUnchecked,
	"verify-ca": tlsAuthority, "verify_ca": tlsAuthority,
	"true": tlsChecked, "verify_identity": tlsChecked,
}

// configureTLS applies tls, tls-ca, tls-cert, tls-key and cleartext. Where they disagree it refuses, or takes the stricter.
func configureTLS(config *mysql.Config, given map[string]string) error {
	cleartext, err := strconv.ParseBool(cmp.Or(given["cleartext"], "false"))
	if err != nil {
		return errors.New("the cleartext parameter of the MySQL URL must be true or false")
	}
	mode, err := chooseTLSMode(given, cleartext)
	if err != nil || mode == tlsOff {
		return err
	}
	config.AllowCleartextPasswords = cleartext
	config.AllowFallbackToPlaintext = mode == tlsPreferred
	config.TLS = &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: mode != tlsChecked} //nolint:gosec // as the URL asks
	config.TLS.RootCAs, err = readAuthorities(given["tls-ca"])
	if err != nil {
		return err
	}
	if mode == tlsAuthority {
		config.TLS.VerifyConnection = authorityCheck(config.TLS.RootCAs)
	}
	if given["tls-cert"] == "" {
		return nil
	}
	certificate, err := tls.LoadX509KeyPair(given["tls-cert"], cmp.Or(given["tls-key"], given["tls-cert"]))
	if err != nil {
		return fmt.Errorf("read tls-cert and tls-key: %w", err)
	}
	config.TLS.Certificates = []tls.Certificate{certificate}
	return nil
}

func chooseTLSMode(given map[string]string, cleartext bool) (tlsMode, error) {
	mode, known := tlsModes[strings.ToLower(given["tls"])]
	hasAuthority := given["tls-ca"] != ""
	hasCertificate := given["tls-cert"] != ""
	switch {
	case !known:
		return 0, errors.New("the tls parameter of the MySQL URL must be true, verify-ca, skip-verify, preferred or false")
	case given["tls-key"] != "" && !hasCertificate:
		return 0, errors.New("tls-key needs tls-cert")
	case mode == tlsAuthority && !hasAuthority:
		return 0, errors.New("tls=verify-ca needs tls-ca: anyone can get a certificate from a public authority")
	case mode == tlsAuthority:
		return mode, nil
	case hasAuthority, cleartext && mode == tlsUnset:
		return tlsChecked, nil
	case cleartext && mode < tlsUnchecked:
		return 0, errors.New("cleartext=true sends the password as it is, so it needs TLS; it cannot go with tls=false or tls=preferred")
	case hasCertificate && mode == tlsOff:
		return 0, errors.New("tls-cert cannot go with tls=false")
	case hasCertificate:
		return max(mode, tlsUnchecked), nil
	case given["socket"] != "":
		return cmp.Or(mode, tlsOff), nil
	}
	return cmp.Or(mode, tlsPreferred), nil
}

// readAuthorities returns nil, which stands for the system's, if there is no path.
func readAuthorities(path string) (*x509.CertPool, error) {
	if path == "" {
		return nil, nil
	}
	certificates, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read tls-ca: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("tls-ca: %s holds no PEM certificate", path)
	}
	return roots, nil
}

// authorityCheck accepts a certificate that leads to one of the roots, whatever host it names.
func authorityCheck(roots *x509.CertPool) func(tls.ConnectionState) error {
	return func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
		for _, certificate := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(certificate)
		}
		_, err := state.PeerCertificates[0].Verify(options)
		return err
	}
}

// explainSignIn names the URL's parameter that a refused connection may lack.
func explainSignIn(err error) error {
	if errors.Is(err, mysql.ErrCleartextPassword) {
		return errors.New("the server asks for the password as it is, as RDS IAM, LDAP and PAM do; add cleartext=true to the URL, which sends it over TLS only")
	}
	if _, ok := errors.AsType[x509.HostnameError](err); ok {
		return fmt.Errorf("%w; tls=verify-ca with tls-ca checks the authority alone", err)
	}
	return err
}
