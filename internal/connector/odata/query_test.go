package odata

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
)

func TestALongSelectionFallsBackToAllButTheSections(t *testing.T) {
	set := entitySet{table: connector.Table{Key: []string{refKey}}, hasSections: true}
	require.Equal(t, "Code,Ref_Key", set.selection([]connector.Column{{Name: "Code"}}))
	require.Equal(t, "**", set.selection([]connector.Column{{Name: strings.Repeat("я", 200)}}))
}

func FuzzWhere(f *testing.F) {
	for _, seed := range []string{"Posted eq true", "substringof('it''s', Number)", "Ref_Key eq", "'"} {
		f.Add(seed)
	}
	set := entitySet{types: map[string]string{refKey: edmGUID, "Posted": "Edm.Boolean", "Number": edmString}}
	f.Fuzz(func(t *testing.T, where string) {
		require.Error(t, set.checkWhere("Misspelt eq 1 and "+where))
		_ = set.checkWhere(where) // It may go either way, but may not panic.
	})
}
