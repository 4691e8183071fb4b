package pgurl

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// parameter is one of libpq's that the driver does not know.
type parameter struct {
	name     string
	variable string   // stands in for it, if libpq has one
	values   []string // all that it may be; nil for any text
	refusal  string   // why no other value is taken
}

var (
	zeroOrOne   = []string{"0", "1"}
	noValue     = []string{}
	tlsVersions = []string{"TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"}
)

const (
	noOAuth     = "Sverka cannot sign in with OAuth"
	noSCRAMKeys = "Sverka signs in with a password or a certificate"
)

// leftByDriver is the rest of the list of libpq 18.
var leftByDriver = []parameter{
	{name: "hostaddr", variable: "PGHOSTADDR"},
	{name: "load_balance_hosts", variable: "PGLOADBALANCEHOSTS", values: []string{"disable", "random"}},
	{name: "fallback_application_name"},

	{name: "keepalives"},
	{name: "keepalives_idle"},
	{name: "keepalives_interval"},
	{name: "keepalives_count"},
	{name: "tcp_user_timeout"},
	{name: "requirepeer", variable: "PGREQUIREPEER"},

	{name: "requiressl", variable: "PGREQUIRESSL", values: zeroOrOne},
	{name: "ssl_min_protocol_version", variable: "PGSSLMINPROTOCOLVERSION", values: tlsVersions},
	{name: "ssl_max_protocol_version", variable: "PGSSLMAXPROTOCOLVERSION", values: tlsVersions},
	{name: "sslcrl", variable: "PGSSLCRL"},
	{name: "sslcrldir", variable: "PGSSLCRLDIR"},

	// These change nothing: no supported server compresses, and there is no GSSAPI to tune.
	{name: "sslcompression", values: zeroOrOne},
	{name: "gsslib"},
	{name: "gssdelegation", values: zeroOrOne},

	{name: "gssencmode", variable: "PGGSSENCMODE", values: []string{"disable", "prefer"}, refusal: "Sverka cannot encrypt with GSSAPI; use sslmode=verify-full"},
	{name: "replication", values: []string{"0", "false", "off", "no"}, refusal: "Sverka needs an ordinary connection"},
	{name: "sslkeylogfile", values: noValue, refusal: "Sverka never writes the keys of a connection to a file"},
	{name: "scram_client_key", values: noValue, refusal: noSCRAMKeys},
	{name: "scram_server_key", values: noValue, refusal: noSCRAMKeys},
	{name: "oauth_issuer", values: noValue, refusal: noOAuth},
	{name: "oauth_client_id", values: noValue, refusal: noOAuth},
	{name: "oauth_client_secret", values: noValue, refusal: noOAuth},
	{name: "oauth_scope", values: noValue, refusal: noOAuth},
}

// setting is a parameter's value, and the name of the parameter or the variable that gave it.
type setting struct{ value, origin string }

// parameters are the settings of leftByDriver that are not empty, by name.
type parameters map[string]setting

// takeParameters removes the parameters from what the driver would send to the server, and adds their variables.
func takeParameters(sent map[string]string) parameters {
	given := parameters{}
	for _, p := range leftByDriver {
		value, found := sent[p.name]
		delete(sent, p.name)
		origin := p.name
		if !found && p.variable != "" {
			value = os.Getenv(p.variable)
			origin = p.variable
		}
		if p.values != nil {
			value = strings.ToLower(value)
		}
		if value != "" {
			given[p.name] = setting{value: value, origin: origin}
		}
	}
	return given
}

func (given parameters) value(name string) string { return given[name].value }

// inURL reports whether the URL itself gives the parameter. A variable is meant for every server, those that it cannot
// apply to among them.
func (given parameters) inURL(name string) bool { return given[name].origin == name }

func (given parameters) check() error {
	for _, p := range leftByDriver {
		s, found := given[p.name]
		if !found || p.values == nil || slices.ContainsFunc(p.values, func(value string) bool { return strings.EqualFold(value, s.value) }) {
			continue
		}
		switch {
		case len(p.values) == 0:
			return fmt.Errorf("%s is not supported: %s", s.origin, p.refusal)
		case p.refusal != "":
			return fmt.Errorf("%s may only be one of %s: %s", s.origin, strings.Join(p.values, ", "), p.refusal)
		default:
			return fmt.Errorf("%s must be one of %s", s.origin, strings.Join(p.values, ", "))
		}
	}
	return nil
}

// IgnoreVariables returns the URL of a server of Sverka's own, so that what PGHOSTADDR and its like say of the user's
// servers does not apply to it.
func IgnoreVariables(text string) string {
	for _, p := range leftByDriver {
		if p.variable != "" {
			text = with(text, p.name, "")
		}
	}
	return text
}
