package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// The two sides of a random pair, as indexes.
const (
	onSource = iota
	onTarget
)

// randomRows is how many rows a random table may have on a side.
const randomRows = 12

// sampleTypes give each type some constants, no two of which mean the same.
var sampleTypes = []struct {
	name   string
	values []string
}{
	{"int", []string{"NULL", "0", "5", "-5"}},
	{"numeric", []string{"NULL", "'NaN'", "0.10", "0.10000000000000000001", "1e30"}},
	{"float8", []string{"NULL", "'-Infinity'", "0.3", "0.30000000000000004"}},
	{"text", []string{"NULL", "''", "' '", "'NULL'", `E'\\N'`, `E'a\tb\n'`, `'"я",'`}},
	{"char(3)", []string{"NULL", "''", "'a'", "' a'"}},
	{"bool", []string{"NULL", "true", "false"}},
	{"date", []string{"NULL", "'infinity'", "'2026-02-28'", "'0001-01-01 BC'"}},
	{"timestamptz", []string{"NULL", "'2026-03-29 01:00Z'", "'2026-03-29 01:00:00.000001Z'"}},
	{"interval", []string{"NULL", "'1 month'", "'-1 day 2 hours'"}},
	{"bytea", []string{"NULL", "''", `'\x00'`, `'\xff'`}},
	{"jsonb", []string{"NULL", "'null'", `'"null"'`, `'{"a": [1, 2]}'`, `'{"a": [2, 1]}'`}},
	{"text[]", []string{"NULL", "'{}'", "'{NULL}'", `'{"NULL"}'`, `'{a,b}'`, `'{"a,b"}'`}},
	{"int4range", []string{"NULL", "'empty'", "'[1,3)'", "'(,)'"}},
	{"mood", []string{"NULL", "'calm'", "'cross'"}},
	{"spot", []string{"NULL", "'(,)'", `'(1,"")'`, "'(1,)'"}},
}

// sampleKey is a way to tell a table's rows apart. The n-th row's key is the format applied to n.
type sampleKey struct {
	types       []string
	constraint  string
	values, uid string
}

var sampleKeys = []sampleKey{
	{[]string{"int"}, "PRIMARY KEY", "%d", "%d"},
	{[]string{"text"}, "PRIMARY KEY", "'ключ %d'", "ключ %d"},
	{[]string{"uuid"}, "PRIMARY KEY", "'10000000-0000-0000-0000-%012d'", "10000000-0000-0000-0000-%012d"},
	{[]string{"bigint", "text"}, "PRIMARY KEY", "7, 'p%d'", "7,p%d"},
	{[]string{"numeric"}, "UNIQUE", "%d.5", "%d.5"},
	{}, // a multiset
}

// sampleCodes are the kinds of unique column that a table may have besides its key.
var sampleCodes = []string{"", "", "UNIQUE", "NOT NULL UNIQUE", "NOT NULL UNIQUE DEFERRABLE"}

type randomTable struct {
	name  string
	key   sampleKey
	code  string
	types []int // into sampleTypes
	refs  []randomRef

	rows  [2][]int            // the numbers of the rows that each side has
	codes [2][]int            // by a row's number
	cells [2]map[int][]string // by a row's number: its other columns
}

type randomRef struct {
	parent   *randomTable
	toCode   bool
	required bool
	action   string
}

// randomPair is a schema with two valid states, and so knows their differences without comparing any data.
type randomPair struct {
	*rand.Rand
	tables []*randomTable
}

func oneOf[T any](p *randomPair, choices []T) T { return choices[p.IntN(len(choices))] }

func (p *randomPair) oneIn(n int) bool { return p.IntN(n) == 0 }

func newRandomPair(seed uint64) *randomPair {
	p := &randomPair{Rand: rand.New(rand.NewPCG(seed, 0))}
	emptyTarget := p.oneIn(8)
	for i := range 2 + p.IntN(4) {
		t := &randomTable{name: fmt.Sprint("t", i), key: oneOf(p, sampleKeys)}
		if t.key.constraint == "PRIMARY KEY" { // or the code could be taken for the key
			t.code = oneOf(p, sampleCodes)
		}
		for range 1 + p.IntN(3) {
			t.types = append(t.types, p.IntN(len(sampleTypes)))
		}
		p.chooseRows(t, emptyTarget)
		p.tables = append(p.tables, t)
	}
	for _, t := range p.tables {
		for range p.IntN(3) {
			if parent := oneOf(p, p.tables); parent.keyed() {
				t.refs = append(t.refs, p.newRef(parent))
			}
		}
	}
	for _, t := range p.tables {
		p.fill(t)
	}
	return p
}

func (t *randomTable) keyed() bool { return t.key.types != nil }

// chooseRows leaves the source at least one row, since an empty one is never taken as leave to delete.
func (p *randomPair) chooseRows(t *randomTable, emptyTarget bool) {
	for n := range randomRows {
		for side := range t.rows {
			if (n == 0 || !p.oneIn(5)) && (side == onSource || !emptyTarget) {
				t.rows[side] = append(t.rows[side], n)
			}
		}
	}
	t.codes[onSource] = p.Perm(randomRows)
	codes := slices.Clone(t.codes[onSource])
	for range p.IntN(4) {
		a, b := p.IntN(randomRows), p.IntN(randomRows)
		codes[a], codes[b] = codes[b], codes[a]
	}
	t.codes[onTarget] = codes
}

// newRef avoids what sync refuses by design: a row that has to be reinserted, or a referred value that has to change
// hands, under a foreign key that would act on it.
func (p *randomPair) newRef(parent *randomTable) randomRef {
	ref := randomRef{parent: parent, required: p.oneIn(2), action: oneOf(p, []string{"", "DEFERRABLE INITIALLY DEFERRED"})}
	if parent.code == "NOT NULL UNIQUE" {
		ref.toCode = p.oneIn(3)
	} else if p.oneIn(2) {
		ref.action = oneOf(p, []string{"ON DELETE CASCADE", "ON DELETE RESTRICT", "ON DELETE SET NULL ON UPDATE CASCADE"})
	}
	return ref
}

// fill gives a target's row its source's cells, but for some drift, and for references to rows that it lacks.
func (p *randomPair) fill(t *randomTable) {
	for side, rows := range t.rows {
		t.cells[side] = map[int][]string{}
		for _, n := range rows {
			original := t.cells[onSource][n]
			for i, choices := range t.choices(side) {
				cell := oneOf(p, choices)
				if original != nil && slices.Contains(choices, original[i]) && !p.oneIn(12) {
					cell = original[i]
				}
				t.cells[side][n] = append(t.cells[side][n], cell)
			}
		}
	}
}

// choices lists, for each cell of a row, what it may hold on a side.
func (t *randomTable) choices(side int) (all [][]string) {
	for _, i := range t.types {
		all = append(all, sampleTypes[i].values)
	}
	for _, ref := range t.refs {
		var values []string
		for _, n := range ref.parent.rows[side] {
			if ref.toCode {
				values = append(values, fmt.Sprint(ref.parent.codes[side][n]))
			} else {
				values = append(values, fmt.Sprintf(ref.parent.key.values, n))
			}
		}
		if !ref.required {
			values = append(values, "NULL"+strings.Repeat(", NULL", len(ref.types())-1))
		}
		all = append(all, values)
	}
	return all
}

func (r randomRef) types() []string {
	if r.toCode {
		return []string{"int"}
	}
	return r.parent.key.types
}

// row spells a row for VALUES. Rows are equal exactly when this is.
func (t *randomTable) row(side, n int) string {
	var cells []string
	if t.keyed() {
		cells = append(cells, fmt.Sprintf(t.key.values, n))
	}
	if t.code != "" {
		cells = append(cells, fmt.Sprint(t.codes[side][n]))
	}
	return "(" + strings.Join(append(cells, t.cells[side][n]...), ", ") + ")"
}

// script makes one side. The foreign keys come last, so the server itself vouches for the rows.
func (p *randomPair) script(side int) string {
	var tables, keys strings.Builder
	tables.WriteString("CREATE TYPE mood AS ENUM ('calm', 'cross'); CREATE TYPE spot AS (x int, label text);\n")
	for _, t := range p.tables {
		columns := declare("k", t.key.types, true)
		if t.code != "" {
			columns = append(columns, "code int "+t.code)
		}
		for n, i := range t.types {
			columns = append(columns, fmt.Sprintf("v%d %s", n, sampleTypes[i].name))
		}
		for n, ref := range t.refs {
			prefix, referred := fmt.Sprintf("r%d_", n), numbered("k", len(ref.types()))
			if ref.toCode {
				referred = "code"
			}
			columns = append(columns, declare(prefix, ref.types(), ref.required)...)
			fmt.Fprintf(&keys, "ALTER TABLE %s ADD FOREIGN KEY (%s) REFERENCES %s (%s) %s;\n",
				t.name, numbered(prefix, len(ref.types())), ref.parent.name, referred, ref.action)
		}
		if t.keyed() {
			columns = append(columns, fmt.Sprintf("%s (%s)", t.key.constraint, numbered("k", len(t.key.types))))
		}
		fmt.Fprintf(&tables, "CREATE TABLE %s (%s);\n", t.name, strings.Join(columns, ", "))
		for _, n := range t.rows[side] {
			fmt.Fprintf(&tables, "INSERT INTO %s VALUES %s;\n", t.name, t.row(side, n))
		}
	}
	return tables.String() + keys.String()
}

func declare(prefix string, types []string, required bool) (columns []string) {
	for i, name := range types {
		if required {
			name += " NOT NULL"
		}
		columns = append(columns, fmt.Sprintf("%s%d %s", prefix, i, name))
	}
	return columns
}

func numbered(prefix string, n int) string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprint(prefix, i)
	}
	return strings.Join(names, ", ")
}

// drift lists each difference as "kind entity uid". A multiset's uids are hashes, and are left out.
func (p *randomPair) drift() (found []string) {
	for _, t := range p.tables {
		surplus := map[string]int{}
		for n := range randomRows {
			inSource, inTarget := slices.Contains(t.rows[onSource], n), slices.Contains(t.rows[onTarget], n)
			kind := ""
			switch {
			case !t.keyed():
				if inSource {
					surplus[t.row(onSource, n)]--
				}
				if inTarget {
					surplus[t.row(onTarget, n)]++
				}
			case inSource && !inTarget:
				kind = "missing"
			case inTarget && !inSource:
				kind = "extra"
			case inSource && t.row(onSource, n) != t.row(onTarget, n):
				kind = "body_mismatch"
			}
			if kind != "" {
				found = append(found, fmt.Sprintf("%s public.%s %s", kind, t.name, fmt.Sprintf(t.key.uid, n)))
			}
		}
		for _, n := range surplus {
			found = append(found, slices.Repeat([]string{"extra public." + t.name}, max(n, 0))...)
			found = append(found, slices.Repeat([]string{"missing public." + t.name}, max(-n, 0))...)
		}
	}
	return found
}
