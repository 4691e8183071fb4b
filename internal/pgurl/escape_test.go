package pgurl

import (
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
)

// These tests only parse: nothing is looked up or dialled.

func TestAnAtSignStaysInThePassword(t *testing.T) {
	for address, want := range map[string][2]string{
		"postgres://ann:p@ss@db.test/shop":                  {"ann", "p@ss"},
		"postgres://ann:@p@%40s@@db.test:5432/shop?a=b":     {"ann", "@p@@s@"},
		"postgres://ann:п^{a|ss@db.test/shop":               {"ann", "п^{a|ss"},
		"postgres://ann@azure:pass@db.test/shop":            {"ann@azure", "pass"},
		"postgres://db.test/shop?user=ann@x&password=p@ss":  {"ann@x", "p@ss"},
		"postgres://ann:pass@db.test:1,other.test:2/shop":   {"ann", "pass"},
		"postgres://ann@db.test/shop?password=p@ss&a=b%20c": {"ann", "p@ss"},
	} {
		parsed, err := Parse(address)
		require.NoError(t, err, address)
		config := parsed.ConnConfig
		require.Equal(t, "db.test", config.Host, address)
		require.Equal(t, want, [2]string{config.User, config.Password}, address)
	}
}

func FuzzNoPartOfAPasswordBecomesTheHost(f *testing.F) {
	for _, password := range []string{"a@b", "a@b/c", "a@b?c", "a@b#c", "a@b/c?d=e", "1/2?3=", "?", "@"} {
		f.Add(password)
	}
	f.Fuzz(func(t *testing.T, password string) {
		escaped, err := escape("postgres://ann:" + password + "@db.test/shop")
		if err != nil {
			return
		}
		if config, err := pgconn.ParseConfig(escaped); err == nil {
			require.Equal(t, "db.test", config.Host)
		}
	})
}
