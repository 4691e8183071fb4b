// Package engines chooses the connector for a database URL. Nothing that it returns holds a password.
package engines

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/connector/file"
	"sverka/internal/connector/mysql"
	"sverka/internal/connector/odata"
	"sverka/internal/connector/postgres"
	"sverka/internal/connector/sqlite"
)

const forms = "postgres://, mysql://, sqlite:PATH, file:PATH or odata+https://"

type engine struct {
	name     string
	open     func(ctx context.Context, url string) (connector.Database, error)
	identity func(url string) (string, error)
}

func engineOf(databaseURL string) (engine, error) {
	scheme, rest, _ := strings.Cut(databaseURL, ":")
	switch {
	case scheme == "sqlite":
		return engine{"sqlite", opener(sqlite.Open), sqlite.Identity}, nil
	case scheme == "file":
		return engine{"file", opener(file.Open), file.Identity}, nil
	case !strings.HasPrefix(rest, "//") || strings.Trim(scheme, "abcdefghijklmnopqrstuvwxyz0123456789+") != "":
		return engine{}, errors.New("a database URL must begin with " + forms)
	}
	switch scheme {
	case "postgres", "postgresql":
		return engine{"postgres", opener(postgres.Open), postgres.Identity}, nil
	case "mysql", "mariadb":
		return engine{"mysql", opener(mysql.Open), mysql.Identity}, nil
	case "odata+https", "odata+http":
		return engine{"1c", opener(odata.Open), odata.Identity}, nil
	}
	return engine{}, fmt.Errorf("%s:// is no known kind of database; use %s", scheme, forms)
}

// opener keeps a failed Open's nil pointer from becoming a Database that is not nil.
func opener[D connector.Database](open func(context.Context, string) (D, error)) func(context.Context, string) (connector.Database, error) {
	return func(ctx context.Context, databaseURL string) (connector.Database, error) {
		db, err := open(ctx, databaseURL)
		if err != nil {
			return nil, err
		}
		return db, nil
	}
}

// Open connects to the database that a URL names.
func Open(ctx context.Context, databaseURL string) (connector.Database, error) {
	e, err := engineOf(databaseURL)
	if err != nil {
		return nil, err
	}
	if _, err := e.identity(databaseURL); err != nil {
		return nil, err
	}
	return e.open(ctx, databaseURL)
}

// Identity says where a database is, without connecting: its engine, and its host, port and name or its file's absolute
// path. Credentials, options and spelt-out defaults do not change it.
func Identity(databaseURL string) (string, error) {
	e, err := engineOf(databaseURL)
	if err != nil {
		return "", err
	}
	place, err := e.identity(databaseURL)
	if err != nil {
		return "", err
	}
	return e.name + ":" + place, nil
}
