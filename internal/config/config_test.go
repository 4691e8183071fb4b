package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"sverka/internal/charset"
)

const whole = `tables:
  public.orders:
    partition: documents/{company_id}/{created_at:day}   # or :month, :year
    label: Заказ {number}
    version: row_version
    cursor: changed_at
    ignore: [synced_at, note]
    where: created_at >= '2026-01-01'
    target: {table: dwh.orders, columns: {number: order_no}, where: day >= '2026-01-01'}
    references:
      customer_id: public.customers
      hall, seat: public.seats
  public.bare:
`

func parse(t *testing.T, text string) *Config {
	t.Helper()
	c, err := Parse("shop.yaml", []byte(text))
	require.NoError(t, err)
	return c
}

func TestEveryKey(t *testing.T) {
	t.Parallel()
	require.Equal(t, []Table{{Name: Name{"public.bare", 13}}, {
		Name:      Name{"public.orders", 2},
		Partition: Template{{Literal: "documents/"}, {Column: Name{"company_id", 3}}, {Literal: "/"}, {Column: Name{"created_at", 3}, Period: Day}},
		Label:     Template{{Literal: "Заказ "}, {Column: Name{"number", 4}}},
		Version:   Name{"row_version", 5},
		Cursor:    Name{"changed_at", 6},
		Ignore:    []Name{{"synced_at", 7}, {"note", 7}},
		Where:     "created_at >= '2026-01-01'",
		Target:    Target{Table: Name{"dwh.orders", 9}, Columns: []Rename{{Name{"number", 9}, Name{"order_no", 9}}}, Where: "day >= '2026-01-01'"},
		References: []Reference{
			{Columns: []Name{{"customer_id", 11}}, Parent: Name{"public.customers", 11}},
			{Columns: []Name{{"hall", 12}, {"seat", 12}}, Parent: Name{"public.seats", 12}},
		},
	}}, parse(t, whole).Tables)
}

func TestTheSameFileHoweverItIsSaved(t *testing.T) {
	t.Parallel()
	encoded := func(e encoding.Encoding) string {
		text, err := e.NewEncoder().String(whole)
		require.NoError(t, err)
		return text
	}
	want := parse(t, whole).Digest()
	for name, text := range map[string]string{
		"CRLF":         strings.ReplaceAll(whole, "\n", "\r\n"),
		"BOM":          encoded(unicode.UTF8BOM),
		"UTF-16":       encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"Windows-1251": encoded(charmap.Windows1251),
		"comments":     "# the shop\n---\n" + whole + "\n---\n",
		"no brackets":  strings.Replace(whole, "[synced_at, note]", "synced_at, note", 1),
	} {
		path := filepath.Join(t.TempDir(), "c.yaml")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		loaded, err := Load(path, charset.Decoder{})
		require.NoError(t, err, name)
		require.Equal(t, want, loaded.Digest(), name)
	}
	require.NotEqual(t, want, parse(t, strings.Replace(whole, ":day", ":month", 1)).Digest())
	require.Equal(t, (&Config{}).Digest(), parse(t, "# nothing yet\n").Digest())
}

func TestMistakesNameTheirLine(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"tabels: {}":                                        `shop.yaml, line 1: the file has no key "tabels"; did you mean "tables"?`,
		"tables:\n  t:\n    partiton: a":                    `line 3: a table has no key "partiton"; did you mean "partition"?`,
		"tables:\n  t:\n    target:\n      column: a":       `line 4: target has no key "column"; did you mean "columns"?`,
		"tables:\n  t:\n    partition: a/{d:days}":          `line 3: partition: there is no period "days"; did you mean "day"?`,
		"tables:\n  t:\n    partition: a/{d":                "line 3: partition: a { is not closed",
		"tables:\n  t:\n    partition: {shop}":              "line 3: partition must be text; quote it",
		"tables:\n  t:\n    label: {shop}/{day}":            "quote",
		"tables:\n  t: {}\n  t: {}":                         `line 3: "t" is already set at line 2`,
		"tables: [a, b]":                                    `line 1: tables must hold "key: value" lines`,
		"tables:\n\tt: {}":                                  "line 2: ",
		"```yaml\ntables: {}\n```":                          "line 1 is a Markdown fence",
		"tables:\n  t:\n    version:\u00a0v\n    cursor: c": "line 3 has a no-break space",
		"tables: {}\n---\ntables: {}":                       "line 2: a second YAML document",
	} {
		_, err := Parse("shop.yaml", []byte(text))
		require.ErrorContains(t, err, want, text)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(whole))
	f.Add([]byte(ruled))
	f.Add([]byte("tables: &a {t: *a}"))
	f.Add([]byte("tables: {t: {label: '}{:'}}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := Parse("shop.yaml", data); err != nil {
			require.True(t, strings.HasPrefix(err.Error(), "shop.yaml, "), err)
		}
	})
}
