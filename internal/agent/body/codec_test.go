package body

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/row"
)

func codecOf(names ...string) *Codec {
	view := &connector.View{}
	for _, name := range names {
		view.Columns = append(view.Columns, connector.ViewColumn{Column: connector.Column{Name: name}})
	}
	return NewCodec(&pairing.Table{Source: view})
}

func FuzzAnyRowSurvivesItsBody(f *testing.F) {
	f.Add("", "null", []byte(`{"a":1,"a":2,"b":3}`))
	f.Add("\xff\xfe", "\x00\"\\\u2028😀", []byte(`{"a":{"hex":"z"}`))
	f.Add(`{"hex":"00"}`, "\xed\xa0\x80", []byte(`[`))
	f.Fuzz(func(t *testing.T, a, b string, noise []byte) {
		codec, values := codecOf("a", `"б"`, "c"), []row.Value{{Text: a}, {Text: b}, {Null: true}}
		_, _ = codec.Decode(noise) // it must neither panic nor spoil the next
		body := codec.Encode(values)
		require.True(t, json.Valid(body))
		decoded, err := codec.Decode(body)
		require.NoError(t, err)
		require.Equal(t, values, decoded)
	})
}

func TestABodyMustHaveEachColumnOnce(t *testing.T) {
	t.Parallel()
	codec := codecOf("a", "b", "c")
	values, err := codec.Decode([]byte(`{"a": true, "c": 12345678901234567890.10, "\u0062": null}`))
	require.NoError(t, err)
	require.Equal(t, []row.Value{{Text: "true"}, {Null: true}, {Text: "12345678901234567890.10"}}, values)

	for body, want := range map[string]string{
		`{"a":1,"b":2}`:             "lacks column c",
		`{"a":1,"b":2,"a":3}`:       "each column once",
		`{"a":1,"b":2,"c":3,"d":4}`: "column d",
		`{"a":[],"b":2,"c":3}`:      "column a",
		`"text"`:                    "not a JSON object",
	} {
		_, err := codec.Decode([]byte(body))
		require.ErrorContains(t, err, want, body)
	}
}
