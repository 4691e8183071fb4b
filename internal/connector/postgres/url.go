package postgres

import (
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"sverka/internal/pgurl"
)

// Identity is the address and database that a URL names, with no credentials. PGHOST, a service file or a parameter
// may say more than the URL's own parts.
func Identity(databaseURL string) (string, error) {
	config, err := pgurl.Parse(databaseURL)
	if err != nil {
		return "", err
	}
	return config.Address, nil
}

func parseURL(databaseURL string) (*pgxpool.Config, error) {
	config, err := pgurl.Parse(databaseURL)
	if err != nil {
		return nil, err
	}
	return config.Config, nil
}

// setsSearchPath reports whether the URL, or PGOPTIONS, gives a search_path of its own.
func setsSearchPath(config *pgxpool.Config) bool {
	parameters := config.ConnConfig.RuntimeParams
	return parameters["search_path"] != "" || strings.Contains(parameters["options"], "search_path")
}
