package api

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func TestEachListAndMapOfABodyHasItsOwnLimit(t *testing.T) {
	type part struct {
		Names  []string       `json:"names" maxItems:"2"`
		Totals map[string]int `json:"totals" maxItems:"2"`
		Count  int            `json:"count"`
	}
	type body struct {
		Parts *[]part `json:"parts" maxItems:"3"`
	}
	const full = `{"names": ["a", "b"], "count": 1, "totals": {"a": 1, "b": 2}, "count": 2, "count": 3}`
	require.NoError(t, admitAndDecode([]byte(`{"parts": [`+full+`,`+full+`,`+full+`]}`), new(body)))
	for text, want := range map[string]string{
		`{"parts": [{}, null, ` + full + `, {}]}`:             "parts has more entries than the limit of 3",
		`{"p\u0061rts": [{}, {"names": ["a", "b", null]}]}`:   "parts[1].names has more entries than the limit of 2",
		`{"parts": [{"totals": {"a": 1, "b": 2, "c": 3}}]}`:   "parts[0].totals has more entries than the limit of 2",
		`{"parts": [{"names": ["a", "b", "c", and no JSON at`: "parts[0].names has more entries than the limit of 2",
	} {
		require.ErrorContains(t, admitAndDecode([]byte(text), new(body)), want)
	}
}

func TestABodysListsAreBoundedTogether(t *testing.T) {
	list := "[" + strings.Repeat("true,", protocol.MaxListEntries-1) + "true]"
	require.ErrorContains(t, admitAndDecode([]byte("["+list+","+list+"]"), new([][]bool)), "together than the limit of 2000000")
}
