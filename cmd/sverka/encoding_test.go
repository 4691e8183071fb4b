package main

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/enginetest"
)

func TestAGuessedEncodingIsSaidAndANamedOneIsUsed(t *testing.T) {
	broker := brokertest.Start(t)
	t.Setenv("SVERKA_BROKER", broker.URL)
	t.Setenv("SVERKA_TOKEN", broker.Token)
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS(".", fstest.MapFS{
		"c.yaml":              {Data: []byte("tables: {t: {where: city = 'K\xf6ln'}}")},
		"shops.csv":           {Data: []byte("key\nK\xf6ln\n")},
		"2026-09-15/Köln.csv": {Data: []byte("shop\nK\xf6ln\n")},
	}))
	const table = "CREATE TABLE t (id int PRIMARY KEY, city text);"
	source := enginetest.SQLite.New(t, table+"INSERT INTO t VALUES (1, 'Köln')")
	target := enginetest.SQLite.New(t, table)

	for _, c := range []struct {
		args    []string
		guessed string
		status  int
	}{
		{[]string{"audit", "--source", source.URL, "--target", target.URL, "--config", "c.yaml"}, "c.yaml", exitDiffers},
		{[]string{"check", ".", "--date", "2026-09-15", "--roster", "shops.csv", "--key-column", "shop"}, "shops.csv", exitClean},
	} {
		named := invoke(t, "", append(c.args, "--encoding", "windows-1252")...)
		require.Equal(t, c.status, named.status, named.stdout+named.stderr)
		require.NotContains(t, named.stderr, "1251")
		require.Contains(t, invoke(t, "", c.args...).stderr, c.guessed+" is not UTF-8, and is read as Windows-1251")
	}
}
