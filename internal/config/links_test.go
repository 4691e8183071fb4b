package config

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAFileOfLinksIsReadOrRefused(f *testing.F) {
	f.Add("defaults: {db: 'a$${b}'}\nlinks:\n- &a {table: [a, b]}\n- *a\n- table: {A: 1}")
	f.Add("links: &a [*a]")
	f.Fuzz(func(t *testing.T, text string) {
		links, err := ParseLinks("links.yaml", []byte(text), LinkFlags{"db": false, "table": true})
		if err != nil {
			require.ErrorContains(t, err, "links.yaml")
			return
		}
		require.NotEmpty(t, links.Links)
	})
}
