// Package pgurl reads a PostgreSQL URL as psql does. The driver knows about half of libpq's parameters, and would send
// the others to the server as settings. Here each of those takes effect, or is refused by name.
package pgurl

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
)

// Config is a URL as the driver takes it.
type Config struct {
	*pgxpool.Config

	// Address is the first host, its port and the database, with no credentials.
	Address string
}

// Parse reads a URL, or libpq's other form of keywords and values. It connects to nothing, and its errors quote nothing
// that may be a password.
func Parse(text string) (*Config, error) {
	if isURL(text) {
		escaped, err := escape(text)
		if err != nil {
			return nil, err
		}
		text = escaped
	}
	config, err := parse(text)
	if err != nil && !errors.Is(err, errMalformed) {
		return nil, fmt.Errorf("the PostgreSQL URL is not valid: %w", err)
	}
	return config, err
}

func parse(text string) (*Config, error) {
	first, err := parseByDriver(text)
	if err != nil { // perhaps only because the ports go with hostaddr, and not with the hosts
		first, err = parseByDriver(with(text, "port", "5432"))
	}
	if err != nil {
		return nil, err
	}
	given := takeParameters(first.ConnConfig.RuntimeParams)
	if err := given.check(); err != nil {
		return nil, err
	}
	text, err = nameHosts(text, serversOf(first), given)
	if err != nil {
		return nil, err
	}
	config, err := parseByDriver(text)
	if err != nil {
		return nil, err
	}
	if given.value("requiressl") == "1" && serversOf(config).haveOptionalTLS() {
		config, err = parseByDriver(with(text, "sslmode", "require"))
		if err != nil {
			return nil, err
		}
	}
	config.ConnConfig.RuntimeParams = first.ConnConfig.RuntimeParams
	return complete(config, given)
}

// complete does what the driver has left undone.
func complete(config *pgxpool.Config, given parameters) (*Config, error) {
	conn := config.ConnConfig
	servers := serversOf(config)
	servers.useAddresses(given.addresses())
	if err := cmp.Or(configureTLS(&conn.Config, servers, given), configureDialer(&conn.Config, servers, given)); err != nil {
		return nil, err
	}
	if name := given.value("fallback_application_name"); name != "" && conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = name
	}
	host := servers[0].host()
	if !strings.HasPrefix(host, "/") {
		host = strings.ToLower(host)
	}
	address := net.JoinHostPort(host, strconv.Itoa(int(conn.Port))) + "/" + cmp.Or(conn.Database, conn.User)

	// The order is drawn once and not for each connection, since the connections of a run share one server's snapshot.
	if given.value("load_balance_hosts") == "random" {
		servers.shuffle()
	}
	servers.store(&conn.Config)
	return &Config{Config: config, Address: address}, nil
}

// parseByDriver keeps only the cause of the driver's error, whose beginning quotes the URL.
func parseByDriver(text string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(text)
	if err == nil {
		return config, nil
	}
	const endOfQuote = "`: "
	cause := err.Error()
	if strings.Contains(cause, endOfQuote+"failed to parse as ") { // the cause quotes a piece of the text too
		return nil, errMalformed
	}
	if end := strings.LastIndex(cause, endOfQuote); end >= 0 {
		cause = cause[end+len(endOfQuote):]
	}
	return nil, errors.New(cause)
}

func isURL(text string) bool {
	return strings.HasPrefix(text, "postgres://") || strings.HasPrefix(text, "postgresql://")
}

// with adds a parameter, which overrides an earlier one of its name.
func with(text, name, value string) string {
	if !isURL(text) {
		return text + " " + name + "='" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(value) + "'"
	}
	pair := name + "=" + strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	switch {
	case !strings.Contains(text, "?"):
		return text + "?" + pair
	case strings.HasSuffix(text, "?") || strings.HasSuffix(text, "&"):
		return text + pair
	}
	return text + "&" + pair
}
