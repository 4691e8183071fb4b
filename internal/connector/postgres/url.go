package postgres

import (
	"cmp"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"sverka/internal/pgurl"
)

// Identity is the address and database that a URL names, with no credentials. It asks the driver, since PGHOST,
// a service file or a parameter may say more than the URL's own parts.
func Identity(databaseURL string) (string, error) {
	config, err := parseURL(databaseURL)
	if err != nil {
		return "", err
	}
	conn := config.ConnConfig
	host := conn.Host
	if !strings.HasPrefix(host, "/") {
		host = strings.ToLower(host)
	}
	return net.JoinHostPort(host, strconv.Itoa(int(conn.Port))) + "/" + cmp.Or(conn.Database, conn.User), nil
}

// parseURL returns errors that quote nothing that may be a password.
func parseURL(databaseURL string) (*pgxpool.Config, error) {
	escaped, err := pgurl.Escape(databaseURL)
	if err != nil {
		return nil, err
	}
	config, err := pgxpool.ParseConfig(escaped)
	if err != nil {
		const endOfQuote = "`: " // what comes before it quotes the URL
		cause := err.Error()
		if end := strings.LastIndex(cause, endOfQuote); end >= 0 {
			cause = cause[end+len(endOfQuote):]
		}
		return nil, fmt.Errorf("the PostgreSQL URL is not valid: %s", cause)
	}
	return config, nil
}

// setsSearchPath reports whether the URL, or PGOPTIONS, gives a search_path of its own.
func setsSearchPath(config *pgxpool.Config) bool {
	parameters := config.ConnConfig.RuntimeParams
	return parameters["search_path"] != "" || strings.Contains(parameters["options"], "search_path")
}
