package odata

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/row"
)

func viewOf(own, as row.Kind, native string) *connector.View {
	column := connector.Column{Name: "X", Type: row.Type{Kind: own}, Native: native}
	return &connector.View{Columns: []connector.ViewColumn{{Column: column, As: row.Type{Kind: as}}}}
}

func TestValuesAreSpeltAs1CTakesThem(t *testing.T) {
	var set entitySet
	for _, c := range []struct {
		own, as             row.Kind
		native, text, spelt string
		refusal             string
	}{
		{own: row.Number, as: row.Number, text: "1.5e30", spelt: "1500000000000000000000000000000"},
		{own: row.Number, as: row.Number, native: edmInt64, text: "7.0", spelt: `"7"`},
		{own: row.Number, as: row.Number, text: "NaN", refusal: "not a number"},
		{own: row.Number, as: row.Number, text: "1e99999999", refusal: "not a number"},
		{own: row.Bool, as: row.Bool, text: "t", spelt: "true"},
		{own: row.UUID, as: row.UUID, text: "A1B2C3D4-0000-4000-8000-000000000001", spelt: `"a1b2c3d4-0000-4000-8000-000000000001"`},
		{own: row.UUID, as: row.UUID, text: "x')/Post", refusal: "not a GUID"},
		{own: row.Timestamp, as: row.Timestamp, text: "2026-09-01", spelt: `"2026-09-01T00:00:00"`},
		{own: row.Timestamp, as: row.Instant, text: "2026-09-01 03:00:00+03", spelt: `"2026-09-01T00:00:00"`},
		{own: row.Timestamp, as: row.Timestamp, text: "2026-09-01 00:00:00.5", refusal: "whole seconds"},
		{own: row.Timestamp, as: row.Timestamp, text: "infinity", refusal: "not a date"},
		{own: row.Bytes, as: row.Bytes, text: `\x00ff`, spelt: `"AP8="`},
		{own: row.Text, as: row.Text, text: "a\x02", refusal: "control character"},
		{own: row.Text, as: row.Text, text: "\xff", refusal: "UTF-8"},
	} {
		spelt, err := set.encode(viewOf(c.own, c.as, c.native), 0, row.Value{Text: c.text})
		if c.refusal != "" {
			require.ErrorContains(t, err, c.refusal, c.text)
			continue
		}
		require.NoError(t, err, c.text)
		require.Equal(t, c.spelt, string(spelt))
	}
}

func FuzzAValueThatIsSentReadsBackEqual(f *testing.F) {
	for _, seed := range []string{"1", "-0.10", "true", "2026-09-01 21:40:09", `\x01`, `"},"Posted":true`, "a1b2c3d4-0000-4000-8000-000000000001"} {
		f.Add(seed)
	}
	var set entitySet
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range []row.Kind{row.Text, row.Number, row.Bool, row.Timestamp, row.UUID, row.Bytes} {
			view := viewOf(kind, kind, "")
			spelt, err := set.encode(view, 0, row.Value{Text: text})
			if err != nil {
				continue
			}
			var o object
			require.NoError(t, json.Unmarshal(object{"X": spelt}.marshal(), &o))
			require.Len(t, o, 1)
			back, err := set.value(o, view.Columns[0].Column, nulls{})
			require.NoError(t, err)
			require.True(t, view.Equal(0, back, row.Value{Text: text}), "%s %q came back as %q", kind, text, back.Text)
		}
	})
}
