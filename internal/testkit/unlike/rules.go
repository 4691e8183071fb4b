package unlike

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
)

// rule is a rule of the config, with columns to try it on and the judge's own reading of it.
type rule struct {
	setting string
	types   [2][]string

	// values returns, for the nth value, ways of spelling it on each side. They need not all be equal under the rule.
	values func(n int) [2][]string

	// means returns what a side's value stands for, or false for NULL.
	means [2]func(text string) (string, bool)

	// near is set for a tolerance. It takes two meanings.
	near func(a, b *big.Rat) bool

	// suitsKeys says that all spellings of one n are equal, and those of no other.
	suitsKeys bool
}

// ruledValues is how many values a column that is no key draws from.
const ruledValues = 4

var berlin, _ = time.LoadLocation("Europe/Berlin")

var (
	absolute = &rule{
		setting: "tolerance: 0.005",
		types:   [2][]string{{"numeric(16, 5)", "double precision"}, {"numeric(12, 2)", "numeric(16, 5)", "double precision"}},
		values: func(n int) [2][]string {
			whole := []string{"0", "-0", "1", "-999"}[n]
			return [2][]string{prefixed(whole, ".01", ".005", ".00499", ".015", ".01501", ".0123"), prefixed(whole, ".01")}
		},
		means: both(normalNumber),
		near:  func(a, b *big.Rat) bool { return apart(a, b).Cmp(big.NewRat(5, 1000)) <= 0 },
	}
	relative = &rule{
		setting: "relative_tolerance: 1%",
		types:   [2][]string{{"numeric(16, 5)", "double precision"}, {"numeric(16, 5)", "double precision"}},
		values: func(n int) [2][]string {
			unit := []string{"e-2", "", "e3", "e6"}[n]
			return [2][]string{suffixed(unit, "100", "99", "98.999", "101.01", "101.011"), suffixed(unit, "100")}
		},
		means: both(normalNumber),
		near: func(a, b *big.Rat) bool {
			hundredfold := new(big.Rat).Mul(apart(a, b), big.NewRat(100, 1))
			return hundredfold.Cmp(a) <= 0 || hundredfold.Cmp(b) <= 0
		},
	}
	second = &rule{
		setting: "tolerance: 1s",
		types:   [2][]string{{"{clock}", "{instant}"}, {"{clock}", "timestamp(0) null"}},
		values: func(n int) [2][]string {
			minute := fmt.Sprintf("2026-09-15 10:0%d:", n)
			return [2][]string{prefixed(minute, "30", "29", "28.999999", "30.5", "31", "31.000001"), prefixed(minute, "30")}
		},
		means: both(microseconds),
		near:  func(a, b *big.Rat) bool { return apart(a, b).Cmp(big.NewRat(1e6, 1)) <= 0 },
	}
	loosely = &rule{
		setting: "trim: true, ignore_case: true",
		types:   [2][]string{{"varchar(40)"}, {"varchar(40)", "char(20)"}},
		values: func(n int) [2][]string {
			spellings := []string{"код %d x", " КОД %d x", "Код %d X  ", "\tкод %d x\n"}
			for i := range spellings {
				spellings[i] = fmt.Sprintf(spellings[i], n)
			}
			return [2][]string{spellings, spellings}
		},
		means:     both(func(text string) string { return strings.ToLower(strings.TrimSpace(text)) }),
		suitsKeys: true,
	}
	blank = &rule{
		setting: `null_values: ["", "n/a"]`,
		types:   [2][]string{{"varchar(40)", "text"}, {"varchar(40)", "text"}},
		values: func(n int) [2][]string {
			spellings := [][]string{{"", "n/a"}, {"", "n/a"}, {"N/A"}, {" ", "x"}}[n]
			return [2][]string{spellings, spellings}
		},
		means: [2]func(string) (string, bool){unlessBlank, unlessBlank},
	}
	yesOrNo = &rule{
		setting: "map: {Y: true, N: false, '?': null}",
		types:   [2][]string{{"char(1)", "varchar(5)"}, {"boolean", "smallint"}},
		values: func(n int) [2][]string {
			return [2][]string{{[]string{"Y", "N", "Y", "?"}[n]}, {[]string{"1", "0", "1", "0"}[n]}}
		},
		means: [2]func(string) (string, bool){
			func(text string) (string, bool) { return map[string]string{"Y": "1", "N": "0"}[text], text != "?" },
			always(boolean.normal),
		},
	}
	shifted = &rule{ // where the exact values are equal, the rows are not
		setting: "map: {1: 2, 2: 3}",
		types:   [2][]string{{"integer", "varchar(5)"}, {"integer", "numeric(14, 2)"}},
		values: func(n int) [2][]string {
			return [2][]string{{strconv.Itoa(n)}, {strconv.Itoa(n), strconv.Itoa(n + 1)}}
		},
		means: [2]func(string) (string, bool){always(strings.NewReplacer("1", "2", "2", "3").Replace), always(normalNumber)},
	}
	zoned = &rule{
		setting: "timezone: Europe/Berlin",
		types:   [2][]string{{"{clock}"}, {"{instant}"}},
		values: func(n int) [2][]string {
			moment := nthMoment(n)
			return [2][]string{{moment.In(berlin).Format(clockLayout)}, {moment.Format(clockLayout)}}
		},
		means: [2]func(string) (string, bool){
			always(func(text string) string { return parseMoment(text).Format(clockLayout) }),
			always(func(text string) string { return parseMoment(text).In(berlin).Format(clockLayout) }),
		},
		suitsKeys: true,
	}
	counted = &rule{
		setting: "unit: ms",
		types:   [2][]string{{"bigint", "numeric(18, 2)"}, {"{clock}", "{instant}"}},
		values: func(n int) [2][]string {
			moment := nthMoment(n)
			return [2][]string{{strconv.FormatInt(moment.UnixMilli(), 10)}, {moment.Format(clockLayout)}}
		},
		means: [2]func(string) (string, bool){
			always(func(text string) string { return normalNumber(text + "e3") }),
			always(microseconds),
		},
		suitsKeys: true,
	}

	allRules = []*rule{absolute, absolute, relative, second, loosely, blank, yesOrNo, shifted, zoned, reversed(zoned), counted, reversed(counted)}
)

const clockLayout = "2006-01-02 15:04:05.999999"

// nthMoment goes through summer and winter. The first is in the hour that Berlin's clocks show twice.
func nthMoment(n int) time.Time {
	return time.Date(2025, time.October, 26+47*n, 0, 30, 0, n*int(time.Millisecond), time.UTC)
}

func parseMoment(text string) time.Time {
	moment, _ := time.Parse(time.RFC3339Nano, normalMoment(text))
	return moment
}

func microseconds(text string) string { return strconv.FormatInt(parseMoment(text).UnixMicro(), 10) }

func unlessBlank(text string) (string, bool) { return text, text != "" && text != "n/a" }

func always(normal func(string) string) func(string) (string, bool) {
	return func(text string) (string, bool) { return normal(text), true }
}

func both(normal func(string) string) [2]func(string) (string, bool) {
	return [2]func(string) (string, bool){always(normal), always(normal)}
}

func prefixed(prefix string, texts ...string) []string {
	for i := range texts {
		texts[i] = prefix + texts[i]
	}
	return texts
}

func suffixed(suffix string, texts ...string) []string {
	for i := range texts {
		texts[i] += suffix
	}
	return texts
}

func apart(a, b *big.Rat) *big.Rat {
	distance := new(big.Rat).Sub(a, b)
	return distance.Abs(distance)
}

// reversed returns the rule with its sides exchanged.
func reversed(r *rule) *rule {
	turned := *r
	slices.Reverse(turned.types[:])
	slices.Reverse(turned.means[:])
	turned.values = func(n int) [2][]string {
		values := r.values(n)
		return [2][]string{values[Target], values[Source]}
	}
	return &turned
}

// drawRules adds columns that have a rule, and at times gives one to the key. Until drawSpellings, their values are the n of rule.values.
func drawRules(c *Case, t *table) {
	numbered := &meaning{key: strconv.Itoa, normal: verbatim}
	for n := range ruledValues {
		numbered.values = append(numbered.values, strconv.Itoa(n))
	}
	ruled := func(name string, r *rule) *column {
		return &column{name: name, meaning: numbered, rule: r, types: [2]string{pick(c, r.types[Source]...), pick(c, r.types[Target]...)}}
	}
	for i := range c.random.IntN(4) {
		if r := pick(c, allRules...); r.near == nil || !t.multiset() {
			added := ruled("r"+strconv.Itoa(i), r)
			added.payload = true
			t.columns = append(t.columns, added)
		}
	}
	if r := pick(c, allRules...); r.suitsKeys && c.oneIn(2) {
		name := pick(c, t.identity...)
		*t.column(name) = *ruled(name, r)
	}
}

func drawSpellings(c *Case, t *table) {
	for side, rows := range t.rows {
		for i := range rows {
			rows[i] = maps.Clone(rows[i])
			for _, column := range t.columns {
				if value, set := rows[i][column.name]; set && column.rule != nil {
					n, _ := strconv.Atoi(value)
					rows[i][column.name] = pick(c, column.rule.values(n)[side]...)
				}
			}
		}
	}
}

// judged names the entry of a record that the judge goes by. For a column with a rule, Read adds its meaning there.
func (c *column) judged() string {
	if c.rule == nil {
		return c.name
	}
	return c.name + " means"
}

func (c *column) tolerant() bool { return c.rule != nil && c.rule.near != nil }

// alike reports whether two rows are equal in some columns, under the rules.
func (t *table) alike(a, b record, include func(*column) bool) bool {
	for _, c := range t.columns {
		if !c.tolerant() || !include(c) || a[c.judged()] == b[c.judged()] {
			continue
		}
		x, xIsSet := new(big.Rat).SetString(a[c.judged()])
		y, yIsSet := new(big.Rat).SetString(b[c.judged()])
		if !xIsSet || !yIsSet || !c.rule.near(x, y) {
			return false
		}
	}
	exact := func(c *column) bool { return include(c) && !c.tolerant() }
	return t.spell(a, exact) == t.spell(b, exact)
}
