package pgurl

import (
	"cmp"
	"crypto/tls"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
)

var tlsVersionByName = map[string]uint16{
	"tlsv1": tls.VersionTLS10, "tlsv1.1": tls.VersionTLS11, "tlsv1.2": tls.VersionTLS12, "tlsv1.3": tls.VersionTLS13,
}

// configureTLS completes the driver's TLS settings, and refuses a demand that sslmode would let a connection go without.
func configureTLS(conn *pgconn.Config, all servers, given parameters) error {
	least := cmp.Or(tlsVersionByName[given.value("ssl_min_protocol_version")], tls.VersionTLS12)
	most := cmp.Or(tlsVersionByName[given.value("ssl_max_protocol_version")], tls.VersionTLS13)
	mayBePlain := slices.ContainsFunc(all, server.mayBePlain)
	switch {
	case least > most:
		return errors.New("ssl_max_protocol_version is below ssl_min_protocol_version, which is TLSv1.2 unless it is given")
	case !slices.Contains([]string{"", "postgres", "direct"}, conn.SSLNegotiation):
		return errors.New("sslnegotiation must be postgres or direct")
	case mayBePlain && conn.SSLNegotiation == "direct":
		return errors.New("sslnegotiation=direct needs sslmode=require, verify-ca or verify-full")
	case mayBePlain && given.inURL("requiressl") && given.value("requiressl") == "1":
		return errors.New("requiressl=1 and sslmode=disable exclude each other")
	}
	for _, attempt := range slices.Concat(all...) {
		if attempt.TLSConfig != nil {
			attempt.TLSConfig.MinVersion = least
			attempt.TLSConfig.MaxVersion = most
		}
	}
	return checkRevocations(all, given)
}
