package e2e

import (
	"flag"
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

var seeds = flag.Uint64("seeds", 16, "how many random schemas TestRandomSchemas tries")

func TestRandomSchemas(t *testing.T) {
	t.Parallel()
	copyUID := regexp.MustCompile(` [0-9a-f]{32}#\d+$`)
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			random := newRandomPair(seed)
			t.Cleanup(func() {
				if t.Failed() {
					t.Logf("source:\n%s\ntarget:\n%s", random.script(onSource), random.script(onTarget))
				}
			})
			p := newPair(t, "", random.script(onSource), random.script(onTarget))

			p.requireSameFindings()
			hashIn := []string{"database", "agent"}[seed%2]
			p.run(1, "audit", "--hash-in", hashIn)
			found := p.open()
			for i := range found {
				found[i] = copyUID.ReplaceAllString(found[i], "")
			}
			require.ElementsMatch(t, random.drift(), found)

			p.run(0, "sync", "--extra", "delete", "--hash-in", hashIn)
			for _, table := range random.tables {
				// A row's own text, unlike its JSON, tells SQL's NULL from JSON's.
				rows := fmt.Sprintf("select %s::text from %[1]s", table.name)
				require.ElementsMatch(t, column(t, p.source, rows), column(t, p.target, rows), table.name)
			}
		})
	}
}
