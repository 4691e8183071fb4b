package pairing

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// counterpartsOf spells each selected table's counterpart, or "" for none.
func counterpartsOf(pairing *Pairing) map[string]string {
	got := map[string]string{}
	for _, table := range pairing.Selected() {
		got[table.Entity] = ""
		if table.Err == nil {
			got[table.Entity] = table.Target.Table.Entity()
		}
	}
	return got
}

func TestWhatChoosesAmongNamesakes(t *testing.T) {
	t.Parallel()
	two := func(path ...string) Offer {
		o := offer("a.t id", "b.t id")
		o.Catalog.SearchPath = path
		return o
	}
	with := func(o Offer, selection Selection) Offer {
		o.Selection = selection
		return o
	}
	one := offer(".t id")
	withoutB := Selection{Exclude: []string{"b.*"}}
	for name, c := range map[string]struct {
		source, target Offer
		want           map[string]string
		warns          bool
	}{
		"nothing":                   {two(), one, map[string]string{"a.t": "", "b.t": ""}, false},
		"--exclude":                 {with(two(), withoutB), one, map[string]string{"a.t": "t"}, false},
		"--exclude, of the target":  {with(one, withoutB), two(), map[string]string{"t": "a.t"}, false},
		"--table":                   {with(two(), Selection{Include: []string{"b.t"}}), one, map[string]string{"b.t": "t"}, false},
		"the source's path":         {two("x", "b", "a"), one, map[string]string{"b.t": "t"}, true},
		"the target's path":         {one, two("b"), map[string]string{"t": "b.t"}, false},
		"both paths":                {two("a"), two("b"), map[string]string{"a.t": "b.t"}, true},
		"a full name over one path": {offer("a.t id"), two("b"), map[string]string{"a.t": "a.t"}, true},
		"twins with one path":       {two("a"), two("a"), map[string]string{"a.t": "a.t", "b.t": "b.t"}, false},
	} {
		pairing := pair(t, c.source, c.target, "")
		require.Equal(t, c.want, counterpartsOf(pairing), name)
		require.Equal(t, c.warns, len(pairing.Warnings) > 0, name)
	}
	require.Equal(t, "true", pair(t, two("b"), one, "tables: {t: {where: 'true'}}").Table("b.t").Source.Where)
}

func TestALongNamePairsWithWhatPostgreSQLLeftOfIt(t *testing.T) {
	t.Parallel()
	cut := strings.Repeat("n", longestName)
	cyrillic := strings.Repeat("я", longestName/2)
	long := offer("." + cut + "x id " + cyrillic + "ю")
	short := offer("public." + cut + " id " + cyrillic)
	require.Len(t, pair(t, long, short, "").Paired(), 1)
	require.Len(t, pair(t, short, long, "").Paired(), 1)
	require.Empty(t, pair(t, offer("."+cut+"x id", "."+cut+"y id"), offer("."+cut+" id"), "").Paired(), "either may have been cut")
	require.Empty(t, pair(t, offer("."+cut+"x id"), offer("."+cut+"y id"), "").Paired(), "neither was cut")
}
