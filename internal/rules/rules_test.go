package rules

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/row"
)

// declare reads "kind" or "kind native", with a ! at the end for NOT NULL.
func declare(text string) Declared {
	text, notNull := strings.CutSuffix(text, "!")
	kind, native, _ := strings.Cut(text, " ")
	return Declared{Type: row.Type{Kind: row.Kind(kind)}, Native: native, NotNull: notNull}
}

func value(text string) row.Value {
	if text == "NULL" {
		return row.Value{Null: true}
	}
	return row.Value{Text: text}
}

func set(name Name, setting string) Rule { return Rule{Name: name, Setting: setting} }

func mapOf(pairs ...string) Rule {
	rule := Rule{Name: Map}
	for i := 0; i < len(pairs); i += 2 {
		rule.Translations = append(rule.Translations, Translation{From: value(pairs[i]), To: value(pairs[i+1])})
	}
	return rule
}

func bind(t *testing.T, source, target string, own ...Rule) Bound {
	t.Helper()
	bound, err := Bind(Pair{Source: declare(source), Target: declare(target)}, nil, own)
	require.NoError(t, err)
	return bound
}

func (b Bound) equal(source, target row.Value) bool {
	return b.Target.Equal(b.Source.Field(source), b.Target.Field(target))
}

func TestWhatIsEqualAndWhatIsWritten(t *testing.T) {
	t.Parallel()
	trim := set(Trim, "true")
	berlin := set(Timezone, "Europe/Berlin")
	for _, c := range []struct {
		source, target string
		rules          []Rule
		// Each is a source's value, what is written for it, and then others with = or ! before them.
		values [][]string
	}{
		{"number", "number numeric(9,2)", []Rule{set(Tolerance, "0.005")}, [][]string{
			{"1.005", "1.01", "=1", "!0.99999999999999999999999", "!NULL"}, {"-0.004", "0"}, {"NaN", "NaN", "!0"}, {"NULL", "NULL", "!0"},
		}},
		{"float64", "number int(11)", []Rule{set(Tolerance, "0.3")}, [][]string{{"0.3", "0", "=0.6", "!0.6000001"}, {"2.5", "2.5", "!2", "!3"}}},
		{"float64", "float32", []Rule{set(RelativeTolerance, "1e-6")}, [][]string{{"0.123456789", "0.12345679", "!0.123457"}, {"0", "0", "!1e-30"}}},
		{"instant", "timestamp datetime", []Rule{set(Tolerance, "1s")}, [][]string{
			{"1969-12-31 23:59:59.5+00", "1970-01-01 00:00:00", "=1970-01-01 00:00:00.5", "!1970-01-01 00:00:00.500000001"}, {"infinity", "infinity", "!2026-01-01"},
		}},
		{"timestamp", "date", []Rule{set(Tolerance, "1d")}, [][]string{{"2026-01-01 23:00:00", "2026-01-01", "=2026-01-02", "!2026-01-03"}}},
		{"time", "time time(1)", []Rule{set(Tolerance, "50ms")}, [][]string{{"10:00:00.25", "10:00:00.3", "=10:00:00.2", "!10:00:00.1"}}},
		{"text", "text", []Rule{trim, set(StripNUL, "true"), set(IgnoreCase, "true")}, [][]string{
			{" \x00ΟΔΟΣ\t", "ΟΔΟΣ", "=οδος", "=οδοσ ", "!οδ ος"}, {"\xff", "\xff", "!\xfe"}, {"ı", "ı", "!i"}, {" ", "", "!NULL"},
		}},
		{"text", "number", []Rule{trim, {Name: NullValues, Values: []string{""}}}, [][]string{{" 5.50 ", "5.50", "=5.5"}, {"  ", "NULL", "!0"}}},
		{"text", "text!", []Rule{{Name: NullValues, Values: []string{"-", ""}}}, [][]string{{"NULL", "-", "=", "! "}}},
		{"timestamp", "instant", []Rule{{Name: NullValues, Values: []string{"0000-00-00"}}}, [][]string{{"0000-00-00 00:00:00", "NULL"}}},
		{"date", "date!", []Rule{{Name: NullValues, Values: []string{"0000-00-00", "0001-01-01"}}}, [][]string{{"0000-00-00", "0001-01-01"}}},
		{"date", "date!", []Rule{{Name: NullValues, Values: []string{"n/a", "0000-00-00"}}}, [][]string{{"NULL", "0000-00-00"}}},
		{"text", "number", []Rule{mapOf("01", "5", "1", "6", "NULL", "0", "yes", "true")}, [][]string{
			{"01", "5", "!1"}, {"1.0", "1.0", "=1", "!6"}, {"NULL", "0", "!NULL"}, {"yes", "1"},
		}},
		{"number", "uuid", []Rule{mapOf("0", "NULL")}, [][]string{{"0.0", "NULL"}}},
		{"bool", "text", []Rule{mapOf("true", "Y", "false", "N"), set(IgnoreCase, "true")}, [][]string{{"true", "Y", "=y", "!true", "!N"}}},
		{"timestamp", "instant", []Rule{berlin}, [][]string{
			{"2026-01-10 09:00:00", "2026-01-10 08:00:00+00", "!2026-01-10 09:00:00+00"},
			{"2025-10-26 02:30:00", "2025-10-26 01:30:00+00", "=2025-10-26 00:30:00+00", "!2025-10-26 02:30:00+00"},
			{"2026-03-29 02:30:00", "2026-03-29 01:30:00+00", "!2026-03-29 00:30:00+00"},
		}},
		{"instant", "timestamp datetime", []Rule{berlin, set(Tolerance, "1s")}, [][]string{{"2025-10-25 23:59:59.9+00", "2025-10-26 02:00:00"}}},
		{"timestamp", "timestamp", []Rule{set(Timezone, "-03:30")}, [][]string{{"2026-01-01 00:00:00", "2026-01-01 03:30:00"}}},
		{"number", "timestamp", []Rule{set(Unit, "ms"), berlin}, [][]string{{"-1", "1970-01-01 00:59:59.999"}, {"1767225600000", "2026-01-01 01:00:00"}}},
		{"instant", "number bigint", []Rule{set(Unit, "s"), set(Tolerance, "1s")}, [][]string{{"1970-01-01 00:00:10.6+00", "11", "=10", "!9"}}},
	} {
		bound := bind(t, c.source, c.target, c.rules...)
		for _, values := range c.values {
			source := value(values[0])
			wanted := bound.Source.InTargetForm(source)
			require.True(t, bound.equal(source, wanted), "%v %q", c.rules, values)
			require.Equal(t, value(values[1]), bound.Target.Fit(wanted), "%v %q", c.rules, values)
			for _, other := range values[2:] {
				require.Equal(t, other[0] == '=', bound.equal(source, value(other[1:])), "%v: %q and %q", c.rules, values[0], other[1:])
			}
		}
	}
}

func TestARuleWithNoMeaningIsRefusedForAColumnAndPassedOverForAType(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		source, target string
		isKey          bool
		rule           Rule
		want           string
	}{
		{"text", "text", false, set(Tolerance, "1"), "tolerance needs numbers or times, and the column is text on the source"},
		{"number", "number", true, set(Tolerance, "1"), "no meaning in a key"},
		{"text", "text", true, Rule{Name: NullValues, Values: []string{""}}, "no meaning in a key"},
		{"number", "number", false, set(Tolerance, "1s"), "takes no unit"},
		{"date", "date", false, set(RelativeTolerance, "0.1"), "needs numbers"},
		{"number", "number", false, set(Trim, "true"), "needs text"},
		{"number", "number", false, set(Unit, "s"), "needs a number on one side"},
		{"instant", "instant", false, set(Timezone, "UTC"), "needs a time with no zone"},
		{"text", "bool", false, mapOf("Y", "yep"), `gives "yep"`},
	} {
		pair := Pair{Source: declare(c.source), Target: declare(c.target), IsKey: c.isKey}
		_, err := Bind(pair, nil, []Rule{c.rule})
		require.ErrorContains(t, err, c.want)
		bound, err := Bind(pair, []Rule{c.rule}, nil)
		require.NoError(t, err)
		require.Zero(t, bound)
	}
	bound, err := Bind(Pair{Source: declare("text"), Target: declare("text")}, []Rule{set(Trim, "true")}, []Rule{set(Trim, "false")})
	require.NoError(t, err)
	require.Zero(t, bound)
}

func (b Bound) meet(source, target row.Value, grid int) bool {
	var ours, theirs row.Builder
	b.Source.AddPoint(&ours, b.Source.Field(source), grid)
	b.Target.AddPoint(&theirs, b.Target.Field(target), grid)
	return bytes.Equal(ours.Bytes(), theirs.Bytes())
}

// The values are drawn on and beside the points of each grid and the borders between them, where a fault would be.
func TestValuesThatMeetOnAGridAreWithinTheTolerance(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	met := 0
	for range 300 {
		power := random.IntN(10) - 7
		setting := fmt.Sprintf("%de%d", []int{1, 2, 5, 9}[random.IntN(4)], power)
		tolerance, _ := new(big.Rat).SetString(setting)
		rule := set(Tolerance, setting)
		kind := "number"
		switch {
		case random.IntN(3) == 0 && power < 0:
			rule.Name = RelativeTolerance
		case random.IntN(2) == 0:
			rule.Setting = tolerance.FloatString(9) + "s"
			kind = "instant"
		}
		bound := bind(t, kind, kind, rule)

		for range 40 {
			base := []int64{0, 0, 1, -1, 10, 1000}[random.IntN(6)]
			draw := func() (*big.Rat, row.Value) {
				n, _ := new(big.Rat).SetString(fmt.Sprintf("%de%d", 5*(random.IntN(49)-24), power-1))
				nudge := big.NewRat(random.Int64N(3)-1, 1e9)
				if kind == "number" && random.IntN(2) == 0 {
					nudge.Mul(nudge, big.NewRat(1, 1e15))
				}
				n.Add(n.Add(n, nudge), big.NewRat(base, 1))
				if kind == "number" {
					return n, value(n.FloatString(24))
				}
				nanos := new(big.Rat).Mul(n, big.NewRat(1e9, 1)).Num().Int64()
				return n, value(time.Unix(0, nanos).UTC().Format(time.RFC3339Nano))
			}
			x, source := draw()
			y, target := draw()
			allowed := new(big.Rat).Set(tolerance)
			if rule.Name == RelativeTolerance {
				larger := new(big.Rat).Abs(x)
				if size := new(big.Rat).Abs(y); size.Cmp(larger) > 0 {
					larger = size
				}
				allowed.Mul(allowed, larger)
			}
			apart := new(big.Rat).Sub(x, y)
			within := apart.Abs(apart).Cmp(allowed) <= 0
			require.Equal(t, within, bound.equal(source, target), "%v: %v and %v", rule, source, target)
			for grid := 0; grid < 6 && bound.Source.HasGrid(grid); grid++ {
				if bound.meet(source, target, grid) {
					require.True(t, within, "%v: %v and %v meet on grid %d", rule, source, target, grid)
					met++
				}
			}
		}
	}
	require.Greater(t, met, 1000)
}

func TestTheChosenGridSparesNearlyEveryRecheck(t *testing.T) {
	t.Parallel()
	format := func(layout string) func(float64) string {
		return func(x float64) string { return fmt.Sprintf(layout, x) }
	}
	moment := func(adjust func(time.Time) time.Time) func(float64) string {
		return func(x float64) string { return adjust(time.UnixMicro(int64(x * 1e9))).UTC().Format(time.RFC3339Nano) }
	}
	exact := moment(time.Time.UTC)
	for name, c := range map[string]struct {
		kind           string
		rule           Rule
		source, target func(float64) string
	}{
		"rounded to twice the tolerance": {"number", set(Tolerance, "0.005"), format("%.9f"), format("%.2f")},
		"the source is the rounded one":  {"number", set(Tolerance, "0.005"), format("%.2f"), format("%.9f")},
		"a generous tolerance":           {"float64", set(Tolerance, "1"), format("%v"), format("%.3f")},
		"six digits":                     {"float64", set(RelativeTolerance, "1e-5"), format("%v"), format("%.5e")},
		"through a single":               {"float64", set(RelativeTolerance, "1e-6"), format("%v"), func(x float64) string { return fmt.Sprint(float32(x)) }},
		"cut times":                      {"instant", set(Tolerance, "1ms"), exact, moment(func(t time.Time) time.Time { return t.Truncate(time.Millisecond) })},
		"rounded times":                  {"instant", set(Tolerance, "1m"), exact, moment(func(t time.Time) time.Time { return t.Round(time.Second) })},
	} {
		bound := bind(t, c.kind, c.kind, c.rule)
		random := rand.New(rand.NewPCG(3, 4))
		var source, target [][]byte
		for range 128 {
			x := random.NormFloat64() * 1000
			source = append(source, bound.Source.Field(value(c.source(x))))
			target = append(target, bound.Target.Field(value(c.target(x))))
		}
		grid := bound.Source.ChooseGrid(source, target)
		rechecks := 0
		for range 2000 {
			if x := random.NormFloat64() * 1000; !bound.meet(value(c.source(x)), value(c.target(x)), grid) {
				rechecks++
			}
		}
		require.Less(t, rechecks, 10, name)
	}
}

func TestAStoredColumnKeepsItsRules(t *testing.T) {
	t.Parallel()
	bound := bind(t, "timestamp", "instant", set(Timezone, "Asia/Tokyo"), set(Tolerance, "1s"))
	stored, err := json.Marshal([]*Column{bound.Source, bound.Target, NewMark(declare("bool"))})
	require.NoError(t, err)
	var columns []*Column
	require.NoError(t, json.Unmarshal(stored, &columns))
	restored := Bound{Source: columns[0], Target: columns[1]}
	require.True(t, restored.equal(value("2026-01-01 09:00:01"), value("2026-01-01 00:00:00+00")))
	require.True(t, columns[2].IsMark())
}
