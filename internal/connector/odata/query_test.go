package odata

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
)

func TestALongSelectionFallsBackToAllButTheSections(t *testing.T) {
	set := entitySet{table: connector.Table{Key: []string{refKey}}, sections: []*entitySet{{}}}
	require.Equal(t, "Code,Ref_Key", set.selection([]connector.Column{{Name: "Code"}}))
	require.Equal(t, "**", set.selection([]connector.Column{{Name: strings.Repeat("я", 200)}}))
}

func TestASectionsFilterMayTestItsOwner(t *testing.T) {
	section := entitySet{owner: &entitySet{}}
	for where, owners := range map[string]string{
		"Ref/Number eq 'Ref/1' or not Ref/Posted": "Number eq 'Ref/1' or not Posted",
		"substringof('a', Ref/Number)":            "substringof('a', Number)",
		"Note eq 'Ref/1'":                         "",
		"Ref/":                                    "",
	} {
		stripped, err := section.ownersWhere(where)
		require.NoError(t, err)
		require.Equal(t, owners, stripped)
	}
	_, err := section.ownersWhere("Ref/Posted and LineNumber eq 1")
	require.ErrorContains(t, err, "not both; it has LineNumber")
}

func FuzzWhere(f *testing.F) {
	for _, seed := range []string{"Posted eq true", "substringof('it''s', Number)", "Ref_Key eq", "'"} {
		f.Add(seed)
	}
	set := entitySet{types: map[string]string{refKey: edmGUID, "Posted": "Edm.Boolean", "Number": edmString}}
	f.Fuzz(func(t *testing.T, where string) {
		require.Error(t, set.checkWhere("Misspelt eq 1 and "+where))
		_ = set.checkWhere(where) // It may go either way, but may not panic.

		section := entitySet{owner: &set}
		if stripped, err := section.ownersWhere("Ref/Posted eq true and " + where); err == nil {
			require.True(t, strings.HasPrefix(stripped, "Posted eq true and "))
		}
	})
}

func FuzzRefusal(f *testing.F) {
	for _, seed := range []string{`{"exception": {"inner": {"descr": "a\nb"}}}`, "<html><style>a</style>\xff<b", `<m:error><m:message>a</m:message></m:error>`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		message := parseRefusal(500, body).message
		require.True(t, utf8.ValidString(message))
		require.NotContains(t, message, "\n")
		require.LessOrEqual(t, len(message), maxReasonBytes+len("…"))
	})
}
