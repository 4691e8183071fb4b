package row

import (
	"encoding/json"
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// decoded is the standard library's reading of a document, with each number as an exact fraction.
func decoded(t *testing.T, text string) any {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var document any
	require.NoError(t, decoder.Decode(&document))
	return exact(t, document)
}

func exact(t *testing.T, v any) any {
	switch v := v.(type) {
	case json.Number:
		if _, exponent, _ := strings.Cut(strings.ToLower(string(v)), "e"); len(exponent) > 4 {
			t.Skip("too large to spell as a fraction")
		}
		fraction, _ := new(big.Rat).SetString(string(v))
		return json.Number(fraction.String())
	case []any:
		for i := range v {
			v[i] = exact(t, v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = exact(t, v[key])
		}
	}
	return v
}

func FuzzJSONAgreesWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{`{"b":[1.50,-0,1E+2],"a":{"":null},"b":{}}`, `"\ud83d\ude00\t\/"`, `[tru]`, `{"a" 1}`, `"\u12"`, "01", "1\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var b Builder
		parsed := b.parseJSON(text)
		if !json.Valid([]byte(text)) {
			require.False(t, parsed)
			return
		}
		want := decoded(t, text)
		require.True(t, parsed)
		// The library merges invalid strings, and so also keys that we keep apart.
		if spelt, _ := json.Marshal(want); !strings.Contains(string(spelt), "\ufffd") {
			require.Equal(t, want, decoded(t, FieldValue(b.Bytes()).Text))
		}
	})
}

func TestJSONTooDeepIsComparedAsText(t *testing.T) {
	deep := strings.Repeat("[ ", 2*maxJSONDepth) + strings.Repeat("]", 2*maxJSONDepth)
	require.Equal(t, form(of(Text), deep), form(of(JSON), deep))
}
