package connector_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"sverka/internal/config"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/row"
	"sverka/internal/testkit/enginetest"
)

// meaning is something that several column types can say, each in its own way.
type meaning int

// Two types are tried with the first meaning that both have. With none, they must be refused.
const (
	word     meaning = iota // hello, as text or as its bytes
	document                // a JSON object
	five                    // the number
	truth                   // true, which JSON has too
	flag                    // true, or the number 1
	moment                  // 2 January 2026, 10:30 UTC
	day                     // that day, or its midnight
	clock                   // 10:30
	id                      // a UUID
	words                   // a and b, as an array or in JSON
	numbers                 // 3 and 5, likewise
	members                 // 3 and 5, as an array or a set
	span                    // the range from 3 to 5
	record                  // the row of 3 and 5
	octet                   // the byte 5, or its bits
	label                   // a member of a set
	digits                  // 00000101
	oneDigit                // 1, as a bit
	address                 // 2001:db8::1
	place                   // the point (3,5)
	filled                  // 00005
)

type literals map[meaning]string

// columnType has a literal for each meaning that the type can say, and one that means none of them.
type columnType struct {
	name  string
	other string
	says  literals
}

const (
	dashed   = "'0b9ef4a6-51c1-4b0e-9f3d-6a1f4f0c2d7e'"
	undashed = "0B9EF4A651C14B0E9F3D6A1F4F0C2D7E"
	otherID  = "'ffffffff-51c1-4b0e-9f3d-6a1f4f0c2d7e'"
)

func with(base literals, more literals) literals {
	all := maps.Clone(base)
	maps.Copy(all, more)
	return all
}

func without(base literals, lacking ...meaning) literals {
	some := maps.Clone(base)
	maps.DeleteFunc(some, func(m meaning, _ string) bool { return slices.Contains(lacking, m) })
	return some
}

var (
	// values is what text, or bytes that are used as text, can spell.
	values = literals{
		word: "'hello'", five: "'5'", truth: "'true'", moment: "'2026-01-02 10:30:00'", day: "'2026-01-02'", clock: "'10:30:00'",
		id: dashed, words: "'{a,b}'", numbers: "'{3,5}'", document: `'{"a":1}'`, span: "'[3,5)'", record: "'(3,5)'",
	}
	plainText = with(values, literals{label: "'a'", digits: "'00000101'", oneDigit: "'1'", address: "'2001:db8::1'", place: "'(3,5)'", filled: "'00005'"})

	// appText is as another application might spell the same.
	appText = with(plainText, literals{
		truth: "'t'", moment: "'2026-01-02T10:30:00.000Z'", id: "'" + undashed + "'", words: `'["a","b"]'`, numbers: "'[3,5]'",
	})

	labels = without(plainText, oneDigit) // or an enum would have two labels for true

	number  = literals{five: "5", flag: "1"}
	boolean = literals{truth: "true", flag: "true"}
	date    = literals{day: "'2026-01-02'"}
	stamp   = literals{moment: "'2026-01-02 10:30:00'", day: "'2026-01-02 00:00:00'"}
	inJSON  = literals{five: "'5'", truth: "'true'", words: `'["a","b"]'`, numbers: "'[3,5]'", document: `'{"a":1}'`}
)

func membersOf(says literals) string {
	return strings.Join(slices.Compact(slices.Sorted(maps.Values(says))), ",") + ",'other'"
}

var postgresPrelude = "CREATE TYPE duo AS (a int, b int); CREATE TYPE choice AS ENUM (" + membersOf(labels) + ");"

var columnTypes = map[string][]columnType{
	enginetest.Postgres.Name: {
		{"text", "'other'", plainText},
		{"varchar(40)", "'other'", appText},
		{"char(40)", "'other'", plainText},
		{"choice", "'other'", labels},
		{"boolean", "false", boolean},
		{"smallint", "7", number},
		{"bigint", "7", number},
		{"numeric", "7", number},
		{"money", "7", number},
		{"real", "7", number},
		{"double precision", "7", number},
		{"date", "'2020-01-01'", date},
		{"timestamp", "'2020-01-01'", stamp},
		{"timestamptz", "'2020-01-01'", stamp},
		{"time", "'01:00'", literals{clock: "'10:30'"}},
		{"interval", "'1 hour'", literals{clock: "'10:30'"}},
		{"uuid", otherID, literals{id: dashed}},
		{"bytea", "'other'", literals{word: "'hello'", id: `'\x` + undashed + "'", octet: `'\x05'`}},
		{"json", "'7'", inJSON},
		{"jsonb", "'7'", inJSON},
		{"integer[]", "'{7}'", literals{numbers: "'{3,5}'", members: "'{3,5}'"}},
		{"text[]", "'{other}'", literals{words: "'{a,b}'", members: "'{3,5}'"}},
		{"int4range", "'empty'", literals{span: "'[3,5)'"}},
		{"duo", "'(7,7)'", literals{record: "'(3,5)'"}},
		{"bit(1)", "'0'", literals{flag: "'1'", oneDigit: "'1'"}},
		{"bit(8)", "'00000111'", literals{digits: "'00000101'"}},
		{"inet", "'::7'", literals{address: "'2001:db8::1'"}},
		{"point", "'(7,7)'", literals{place: "'(3,5)'"}},
	},
	enginetest.MySQL.Name: {
		{"text", "'other'", plainText},
		{"varchar(40)", "'other'", appText},
		{"char(40)", "'other'", plainText},
		{"varchar(40) CHARACTER SET cp1251", "'other'", plainText},
		{"enum(" + membersOf(labels) + ")", "'other'", labels},
		{"set('a','3','5','other')", "'other'", literals{label: "'a'", members: "'3,5'"}},
		{"boolean", "0", number},
		{"bigint unsigned", "7", number},
		{"int(5) zerofill", "7", literals{five: "5", flag: "1", filled: "5"}},
		{"decimal(10,2)", "7", number},
		{"float", "7", number},
		{"double", "7", number},
		{"bit(8)", "7", literals{flag: "1", octet: "5", digits: "5"}},
		{"date", "'2020-01-01'", date},
		{"datetime", "'2020-01-01'", stamp},
		{"timestamp NULL", "'2020-01-01'", stamp},
		{"time", "'01:00'", literals{clock: "'10:30'"}},
		{"varbinary(40)", "'other'", with(values, literals{id: "x'" + undashed + "'", octet: "x'05'", filled: "'00005'"})},
		{"blob", "'other'", with(without(appText, label, digits, oneDigit, address, place), literals{octet: "x'05'"})},
		{"json", "'7'", inJSON},
		{"point", "point(7, 7)", literals{place: "point(3, 5)"}},
	},
	enginetest.SQLite.Name: {
		{"text", "'other'", plainText},
		{"varchar(40)", "'other'", appText},
		{"", "'other'", with(without(plainText, place, filled), literals{five: "5"})},
		{"boolean", "0", literals{truth: "1", flag: "1"}},
		{"integer", "7", number},
		{"decimal(10,2)", "7", number},
		{"real", "7", number},
		{"date", "'2020-01-01'", date},
		{"datetime", "'2020-01-01 00:00:00'", stamp},
		{"timestamptz", "1600000000", literals{moment: "1767349800", day: "1767312000"}},
		{"time", "'01:00:00'", literals{clock: "'10:30:00'"}},
		{"uuid", otherID, literals{id: dashed}},
		{"blob", "x'07'", with(values, literals{five: "5", word: "CAST('hello' AS blob)", id: "x'" + undashed + "'", octet: "x'05'"})},
		{"json", "'7'", inJSON},
	},
}

// shared returns the first meaning that two types have in common.
func shared(a, b columnType) (meaning, bool) {
	if b.says[filled] == "5" {
		a, b = b, a
	}
	if a.says[filled] == "5" && b.says[word] != "" && b.says[filled] != "" {
		return filled, true // against text, a ZEROFILL number has its zeros
	}
	for _, m := range slices.Sorted(maps.Keys(a.says)) {
		bothBits := strings.HasPrefix(a.name, "bit") && strings.HasPrefix(b.name, "bit") // which compare digit by digit
		if b.says[m] != "" && (m != flag || !bothBits) {
			return m, true
		}
	}
	return 0, false
}

// storedUnlike reports two of SQLite's dynamic types of which one keeps the meaning as a number and the other as text.
// Between two files, that is a difference.
func storedUnlike(engine enginetest.Engine, a, b columnType, m meaning) bool {
	dynamic := []string{"", "blob", "boolean", "date", "datetime", "timestamptz"}
	bothDynamic := engine.Name == enginetest.SQLite.Name && slices.Contains(dynamic, a.name) && slices.Contains(dynamic, b.name)
	return bothDynamic && strings.Contains(a.says[m], "'") != strings.Contains(b.says[m], "'")
}

// TestEveryPairOfColumnTypes gives each type of the source a table, with a column for each type of the target. Row 1
// is equal on both sides, row 2 differs and row 3 is missing. Once they are mended, all three must be stored alike.
func TestEveryPairOfColumnTypes(t *testing.T) {
	t.Parallel()
	for _, from := range enginetest.All {
		for _, to := range enginetest.All {
			t.Run(from.Name+" to "+to.Name, func(t *testing.T) {
				t.Parallel()
				t.Run("related", func(t *testing.T) { checkRelatedTypes(t, from, to) })
				t.Run("unrelated", func(t *testing.T) { checkUnrelatedTypes(t, from, to) })
			})
		}
	}
}

func newScript(engine enginetest.Engine) *strings.Builder {
	script := new(strings.Builder)
	switch engine.Name {
	case enginetest.Postgres.Name:
		script.WriteString(postgresPrelude)
	case enginetest.MySQL.Name:
		script.WriteString("SET time_zone = '+00:00';")
	}
	return script
}

func addTable(script *strings.Builder, table int, types []columnType, rows ...[]string) {
	fmt.Fprintf(script, "CREATE TABLE t%d (id integer PRIMARY KEY", table)
	for i, c := range types {
		fmt.Fprintf(script, ", c%d %s", i, c.name)
	}
	script.WriteString(");")
	for i, literals := range rows {
		fmt.Fprintf(script, "INSERT INTO t%d VALUES (%d, %s);", table, i+1, strings.Join(literals, ", "))
	}
}

func checkRelatedTypes(t *testing.T, from, to enginetest.Engine) {
	sourceScript, targetScript := newScript(from), newScript(to)
	var partners [][]columnType
	for table, ours := range columnTypes[from.Name] {
		var types []columnType
		var sent, equal, different []string
		for _, theirs := range columnTypes[to.Name] {
			m, ok := shared(ours, theirs)
			if ok && (from.Name != to.Name || !storedUnlike(from, ours, theirs, m)) {
				types = append(types, theirs)
				sent = append(sent, ours.says[m])
				equal = append(equal, theirs.says[m])
				different = append(different, theirs.other)
			}
		}
		addTable(sourceScript, table, slices.Repeat([]columnType{ours}, len(types)), sent, sent, sent)
		addTable(targetScript, table, types, equal, different)
		partners = append(partners, types)
	}
	source, target := from.New(t, sourceScript.String()), to.New(t, targetScript.String())
	pair := enginetest.NewPair(t, source, target)
	for _, table := range pairTables(t, pair.Source, pair.Target).Tables {
		assert.NoError(t, table.Err, table.Entity)
	}

	for table, ours := range columnTypes[from.Name] {
		name := fmt.Sprint("t", table)
		view, sent, held := pair.Source.Views[name], pair.Source.Rows(t, name), pair.Target.Rows(t, name)
		for i, theirs := range partners[table] {
			column := &connector.View{Columns: view.Columns[i+1 : i+2]}
			equal := func(uid string) bool {
				return column.Hash(sent[uid].Values[i+1:]) == column.Hash(held[uid].Values[i+1:])
			}
			assert.True(t, equal("1"), "%.20s %q against %.20s %q", ours.name, sent["1"].Values[i+1].Text, theirs.name, held["1"].Values[i+1].Text)
			assert.False(t, equal("2"), "%.20s against %.20s", ours.name, theirs.name)
		}
	}
	require.Empty(t, pair.Mend(t))
	require.Empty(t, pair.Differences(t))
	for table, ours := range columnTypes[from.Name] {
		for i, theirs := range partners[table] {
			if pair.Source.Views[fmt.Sprint("t", table)].Columns[i+1].As.Dynamic {
				continue // copied as it is stored
			}
			forms := storedForms(t, target, table, i)
			assert.Len(t, slices.Compact(slices.Clone(forms)), 1, "%.20s into %.20s: %q", ours.name, theirs.name, forms)
		}
	}
}

// storedForms reads a column without the connector. A repair keeps the source's scale and spacing, which are left out.
func storedForms(t *testing.T, db *enginetest.DB, table, column int) []string {
	expression := fmt.Sprint("c", column)
	if db.Engine.Name == enginetest.SQLite.Name {
		expression = "quote(" + expression + ")"
	}
	forms := db.Query(t, fmt.Sprintf("SELECT %s FROM t%d ORDER BY id", expression, table))
	for i := range forms {
		forms[i] = strings.NewReplacer("5.00", "5", "5.0", "5", "1.00", "1", " ", "").Replace(forms[i])
	}
	return forms
}

func checkUnrelatedTypes(t *testing.T, from, to enginetest.Engine) {
	sourceScript, targetScript := newScript(from), newScript(to)
	addTable(sourceScript, 0, columnTypes[from.Name])
	addTable(targetScript, 0, columnTypes[to.Name])
	sourceColumns := catalogOf(t, from.New(t, sourceScript.String()).Open(t)).Tables[0].Columns[1:]
	targetColumns := catalogOf(t, to.New(t, targetScript.String()).Open(t)).Tables[0].Columns[1:]
	offer := func(column connector.Column) pairing.Offer {
		column.Name = "amount"
		return pairing.Offer{Catalog: connector.Catalog{Tables: []connector.Table{{Name: "t", Columns: []connector.Column{column}}}}}
	}
	for i, ours := range columnTypes[from.Name] {
		for j, theirs := range columnTypes[to.Name] {
			if _, ok := shared(ours, theirs); ok || comparedAsTheyStand(sourceColumns[i].Type, targetColumns[j].Type) {
				continue
			}
			plan, err := pairing.Pair(offer(sourceColumns[i]), offer(targetColumns[j]), &config.Config{})
			require.NoError(t, err)
			assert.ErrorContains(t, plan.Tables[0].Err, "amount is "+sourceColumns[i].Native, "%.20s against %.20s", ours.name, theirs.name)
		}
	}
}

// comparedAsTheyStand reports the pairs that share no meaning here, and yet may hold the same. Two notations of text
// are compared letter by letter, SQLite's dynamic types by what they store, and a string of bits may have just one.
func comparedAsTheyStand(a, b row.Type) bool {
	mayHold := func(loose, other row.Type) bool {
		temporal := loose.Kind.IsMoment() || loose.Kind == row.Time
		numeric := other.Kind == row.Number || other.Kind == row.Float32 || other.Kind == row.Float64
		return loose.Dynamic && (temporal && numeric || loose.Kind == row.Text) || loose.Notation == row.Bits && other.Kind == row.Bool
	}
	return a.Kind == b.Kind || a.Dynamic && b.Dynamic || mayHold(a, b) || mayHold(b, a)
}

func catalogOf(t *testing.T, db connector.Database) connector.Catalog {
	catalog, err := db.Catalog(t.Context())
	require.NoError(t, err)
	return catalog
}

func pairTables(t *testing.T, source, target connector.Database) *pairing.Pairing {
	plan, err := pairing.Pair(pairing.Offer{Catalog: catalogOf(t, source)}, pairing.Offer{Catalog: catalogOf(t, target)}, &config.Config{})
	require.NoError(t, err)
	return plan
}
