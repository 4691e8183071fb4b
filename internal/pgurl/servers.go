package pgurl

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// server is the driver's attempts at one host of the list: two where TLS is optional, and otherwise one.
type server []*pgconn.FallbackConfig

func (s server) host() string { return s[0].Host }

func (s server) isSocket() bool {
	network, _ := pgconn.NetworkAddress(s[0].Host, s[0].Port)
	return network == "unix"
}

// mayBePlain reports whether the server may be reached over a network without TLS.
func (s server) mayBePlain() bool { return !s.isSocket() && (len(s) > 1 || s[0].TLSConfig == nil) }

// isOtherAttempt reports whether next is the second attempt at this server, and not the first at the next.
func (s server) isOtherAttempt(next *pgconn.FallbackConfig) bool {
	return len(s) == 1 && s[0].Host == next.Host && (s[0].TLSConfig == nil) != (next.TLSConfig == nil)
}

type servers []server

func serversOf(config *pgxpool.Config) servers {
	conn := config.ConnConfig
	all := servers{{{Host: conn.Host, Port: conn.Port, TLSConfig: conn.TLSConfig}}}
	for _, attempt := range conn.Fallbacks {
		last := len(all) - 1
		if all[last].isOtherAttempt(attempt) {
			all[last] = append(all[last], attempt)
		} else {
			all = append(all, server{attempt})
		}
	}
	return all
}

func (all servers) store(conn *pgconn.Config) {
	attempts := slices.Concat(all...)
	conn.Host = attempts[0].Host
	conn.Port = attempts[0].Port
	conn.TLSConfig = attempts[0].TLSConfig
	conn.Fallbacks = attempts[1:]
}

func (all servers) haveOptionalTLS() bool {
	return slices.ContainsFunc(all, func(s server) bool { return len(s) > 1 })
}

func (all servers) shuffle() {
	rand.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
}

// useAddresses has the driver dial hostaddr. The host's name stays in the TLS settings, to check the certificate by.
func (all servers) useAddresses(addresses []string) {
	for i, address := range addresses {
		if address == "" {
			continue
		}
		for _, attempt := range all[i] {
			attempt.Host = address
		}
	}
}

func (given parameters) addresses() []string {
	if given.value("hostaddr") == "" {
		return nil
	}
	return strings.Split(given.value("hostaddr"), ",")
}

// nameHosts returns the text with a host for each hostaddr. An address with no host's name stands for its own, or the
// driver would take it for a socket and leave TLS out.
func nameHosts(text string, all servers, given parameters) (string, error) {
	if slices.ContainsFunc(all, func(s server) bool { return strings.HasPrefix(s.host(), "@") }) {
		return "", errors.New("a host that begins with @, an abstract socket, is not supported")
	}
	addresses := given.addresses()
	if addresses == nil {
		return text, nil
	}
	origin := given["hostaddr"].origin
	if len(all) == 1 && all[0].isSocket() { // the default, when no host is named
		all = slices.Repeat(all, len(addresses))
	}
	if len(all) != len(addresses) {
		return "", fmt.Errorf("%s must have as many addresses as there are hosts, which is %d", origin, len(all))
	}
	hosts := make([]string, len(all))
	for i, address := range addresses {
		hosts[i] = all[i].host()
		if address == "" {
			continue
		}
		if _, err := netip.ParseAddr(address); err != nil {
			return "", fmt.Errorf("%s takes IP addresses; a name belongs in host", origin)
		}
		if all[i].isSocket() {
			hosts[i] = address
		}
	}
	return with(text, "host", strings.Join(hosts, ",")), nil
}
