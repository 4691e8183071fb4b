package engines_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector/engines"
)

func TestIdentityIgnoresCredentialsOptionsAndDefaults(t *testing.T) {
	t.Setenv("PGPORT", "")
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	t.Chdir(dir)
	require.NoError(t, os.WriteFile("till.db", nil, 0o600))
	require.NoError(t, os.Symlink("till.db", "link.db"))
	for want, urls := range map[string][]string{
		"postgres:db.test:5432/shop": {"postgres://a:b@db.test/shop", "postgresql://DB.test:5432/shop?sslmode=disable", "postgres:///?host=db.test&dbname=shop"},
		"mysql:db.test:3306/shop":    {"mysql://a:b@db.test/shop", "mariadb://DB.test:3306/shop?tls=true"},
		"mysql:/run/my.sock/shop":    {"mysql://a@/shop?socket=/run/my.sock"},
		"sqlite:" + dir + "/till.db": {"sqlite:till.db", "sqlite:./link.db", "sqlite://" + dir + "/till.db"},
	} {
		for _, url := range urls {
			identity, err := engines.Identity(url)
			require.NoError(t, err)
			require.Equal(t, want, identity)
		}
	}
}

// Each of these is refused before any connection is tried.
func TestAMalformedURLNeverShowsItsPassword(t *testing.T) {
	urls := []string{"host=db password=hunter2", "ann:hunter2@tcp(db)/shop", "oracle://ann:hunter2@db", "", "mysql://ann:hunter2@db.test"}
	for _, scheme := range []string{"postgres", "mysql"} {
		for _, rest := range []string{
			"//ann:hunter2%zz@db.test/shop", "//ann:12/hunter2@db.test/shop", "//ann:12?hunter2@db.test/shop", "//ann:12#hunter2@db.test/shop",
			"//ann:12/a?hunter2@db.test/shop", "//ann:/a?hunter2@db.test/shop", "//ann:hunter2/shop", "ann:hunter2@db.test",
			"//ann:hunter2@db.test:port/shop", "//ann:hunter2 x@db.test/shop", "//ann:hunter2@db.test/shop?sslmode=maybe",
			"//db.test/shop?password=hunter2&sslmode=maybe",
		} {
			urls = append(urls, scheme+":"+rest)
		}
	}
	for _, url := range urls {
		_, err := engines.Identity(url)
		require.Error(t, err, url)
		require.NotContains(t, err.Error(), "hunter2")
		db, openErr := engines.Open(t.Context(), url)
		require.Nil(t, db)
		require.Equal(t, err, openErr)
	}
}

func TestOfSeveralUnknownParametersTheFirstByNameIsNamed(t *testing.T) {
	for _, base := range []string{"mysql://db.test/shop", "odata+https://db.test/shop"} {
		for range 100 { // a map's order changes from one call to the next
			_, err := engines.Identity(base + "?gamma=1&alpha=1&beta=1")
			require.ErrorContains(t, err, `"alpha"`)
		}
	}
}

func FuzzAPasswordIsNeverShown(f *testing.F) {
	for _, around := range []string{"", "/", "?", "#", "@", "%", "1/2?3=", "@x/y?z="} {
		f.Add(around, around)
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		if strings.Contains(before, "@") {
			return // the URL may then be well formed, and name another host
		}
		for _, scheme := range []string{"postgres", "mysql"} {
			url := scheme + "://ann:" + before + "hunter2" + after + "@db.test/shop"
			shown, err := engines.Identity(url)
			if err != nil {
				shown = err.Error()
			}
			require.NotContains(t, shown, "hunter2")
		}
	})
}
