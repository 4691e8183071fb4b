package pattern

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/row"
)

func texts(source, target string) Pair {
	return Pair{Source: row.Value{Text: source}, Target: row.Value{Text: target}}
}

func columnOf(kind row.Kind) Column { return Column{As: kind, Source: kind, Target: kind} }

func spell(p Pattern) string { return fmt.Sprintf("%s|%s|%s", p.Kind, p.Detail, p.Rule) }

func TestOneRowShowsSomePatterns(t *testing.T) {
	for want, c := range map[string]struct {
		kind row.Kind
		pair Pair
	}{
		`null|NULL on the target, against an empty text|null_values: [""]`:               {row.Text, Pair{Target: row.Value{Null: true}}},
		"whitespace|white space at the ends differs|trim: true":                          {row.Text, texts("a", "a ")},
		"whitespace|the line endings differ|":                                            {row.Text, texts("a\r\nb", "a\nb")},
		"case|the letter case differs|ignore_case: true":                                 {row.Text, texts("Ёж", "ёЖ")},
		"encoding|UTF-8 read as Windows-1252, in the target's copy|":                     {row.Text, texts("Café с", "CafÃ© Ñ\u0081")},
		"encoding|UTF-8 read as Windows-1251, in the source's copy|":                     {row.Text, texts("РґР°", "да")},
		"encoding|Windows-1251 read as Windows-1252, in the target's copy|":              {row.Text, texts("да", "äà")},
		"encoding|characters outside ASCII replaced, in the target's copy|":              {row.Text, texts("Zoë", "Zo??")},
		"encoding|the Unicode normal forms differ|":                                      {row.Text, texts("é", "e\u0301")},
		"encoding|one side lacks the NUL characters|strip_nul: true":                     {row.Text, texts("a\x00", "a")},
		"rounding|rounded to 0.01, in the target's copy|tolerance: 0.005":                {row.Number, texts("-12.125", "-12.13")},
		"truncation|cut down to a multiple of 1, in the target's copy|tolerance: 1":      {row.Number, texts("-12.9", "-12")},
		"rounding|equal as 32-bit floats|relative_tolerance: 2e-7":                       {row.Float64, texts("0.123456789", "0.12345679104328156")},
		"truncation|cut down to a multiple of 1 sec, in the target's copy|tolerance: 1s": {row.Instant, texts("2026-01-01 10:00:00.9+00", "2026-01-01 10:00:00+00")},
		"other||": {row.Number, texts("NaN", "1")},
	} {
		groups := Find(columnOf(c.kind), []Pair{c.pair})
		require.Equal(t, want, spell(groups[0].Pattern), "%+v", c.pair)
	}
}

func TestAWallClockAgainstAnInstantSuggestsItsZone(t *testing.T) {
	pair := texts("2026-01-01 13:00:00+00", "2026-01-01 10:00:00+00")
	groups := Find(Column{As: row.Instant, Source: row.Timestamp, Target: row.Instant}, []Pair{pair, pair, pair})
	require.Equal(t, "shift|3 h earlier on the target|timezone: Etc/GMT-3", spell(groups[0].Pattern))
}

func TestFloatsOfAnyMagnitudeAsMySQLPrintsThem(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 3))
	var printed, cents []Pair
	for range 100 {
		value := (1 + r.Float64()) * math.Pow10(r.IntN(20)-10)
		printed = append(printed, texts(fmt.Sprint(value), fmt.Sprintf("%.6g", value)))
		price := 10_000 * r.Float64()
		cents = append(cents, texts(fmt.Sprint(price), fmt.Sprintf("%.2f", price)))
	}
	for want, pairs := range map[string][]Pair{
		"rounding|rounded to 6 significant digits, in the target's copy|relative_tolerance: 1e-5": printed,
		"rounding|rounded to 0.01, in the target's copy|tolerance: 0.005":                         cents,
	} {
		groups := Find(columnOf(row.Float64), pairs)
		require.Len(t, groups, 1)
		require.Equal(t, want, spell(groups[0].Pattern))
	}
}

// maker makes a pair that differs in one way.
type maker func(r *rand.Rand) Pair

func number(n int, places int) string {
	return row.Canonical(row.Type{Kind: row.Number}, row.Value{Text: fmt.Sprintf("%de-%d", n, places)}).Text
}

func moments(r *rand.Rand, change func(time.Time) time.Time) Pair {
	const layout = "2006-01-02 15:04:05.999999+00"
	at := time.UnixMicro(1.7e15 + r.Int64N(1e14)*2 + 1).UTC()
	return texts(at.Format(layout), change(at).Format(layout))
}

func word(r *rand.Rand, length int) string {
	letters := make([]byte, length)
	for i := range letters {
		letters[i] = byte('a' + r.IntN(26))
	}
	return string(letters)
}

// offBy is noise of up to so many cents.
func offBy(cents int) maker {
	return func(r *rand.Rand) Pair {
		n := 100_000 + r.IntN(100_000)
		return texts(number(n, 2), number(n+(1+r.IntN(cents))*(2*r.IntN(2)-1), 2))
	}
}

func lateBy(most time.Duration, unit time.Duration) maker {
	return func(r *rand.Rand) Pair {
		return moments(r, func(at time.Time) time.Time { return at.Add(unit * time.Duration(1+r.Int64N(int64(most/unit)))) })
	}
}

func otherWords(r *rand.Rand) Pair { return texts("a"+word(r, 8), "b"+word(r, 8)) }

func TestNoiseIsOther(t *testing.T) {
	anyPrefix := func(r *rand.Rand) Pair {
		text := word(r, 40)
		return texts(text, text[:1+r.IntN(39)])
	}
	for name, noise := range map[string]struct {
		kind row.Kind
		make maker
	}{
		"a few cents": {row.Number, offBy(5)}, "a unit": {row.Number, offBy(100)}, "much": {row.Number, offBy(50_000)},
		"seconds": {row.Instant, lateBy(time.Minute, time.Second)}, "hours": {row.Instant, lateBy(48*time.Hour, time.Hour)},
		"words": {row.Text, otherWords}, "prefixes": {row.Text, anyPrefix},
	} {
		for seed := range uint64(20) {
			r := rand.New(rand.NewPCG(seed, 1))
			pairs := make([]Pair, 20+r.IntN(180))
			for i := range pairs {
				pairs[i] = noise.make(r)
			}
			groups := Find(columnOf(noise.kind), pairs)
			require.Len(t, groups, 1, "%s, seed %d: %v", name, seed, groups)
			require.Equal(t, protocol.PatternOther, groups[0].Pattern.Kind, "%s, seed %d", name, seed)
		}
	}
}

func TestMixedPatternsAreCountedExactly(t *testing.T) {
	nulled := func(r *rand.Rand) Pair {
		return Pair{Source: row.Value{Text: word(r, 3)}, Target: row.Value{Null: true}}
	}
	changed := func(change func(string) string) maker {
		return func(r *rand.Rand) Pair {
			text := word(r, 11+r.IntN(20))
			return texts(text, change(text))
		}
	}
	mixes := map[row.Kind]map[protocol.PatternKind]maker{
		row.Number: {
			protocol.PatternRounding: func(r *rand.Rand) Pair {
				n := 100*r.IntN(100_000) + 1 + r.IntN(99)
				return texts(number(n, 4), number((n+50)/100, 2))
			},
			protocol.PatternShift: func(r *rand.Rand) Pair {
				n := r.IntN(100_000)
				return texts(number(n, 2), number(n+100_000, 2))
			},
			protocol.PatternNull: nulled, protocol.PatternOther: offBy(50_000),
		},
		row.Instant: {
			protocol.PatternShift: lateBy(3*time.Hour, 3*time.Hour), protocol.PatternOther: lateBy(1000*time.Hour, time.Second),
			protocol.PatternTruncation: func(r *rand.Rand) Pair {
				return moments(r, func(at time.Time) time.Time { return at.Truncate(time.Second) })
			},
		},
		row.Text: {
			protocol.PatternCase: changed(strings.ToUpper), protocol.PatternWhitespace: changed(func(s string) string { return s + " " }),
			protocol.PatternTruncation: changed(func(s string) string { return s[:10] }), protocol.PatternNull: nulled, protocol.PatternOther: otherWords,
		},
	}
	order := []protocol.PatternKind{protocol.PatternShift, protocol.PatternRounding, protocol.PatternNull, protocol.PatternWhitespace,
		protocol.PatternCase, protocol.PatternTruncation, protocol.PatternOther}
	for kind, makers := range mixes {
		for seed := range uint64(20) {
			r := rand.New(rand.NewPCG(seed, 2))
			planted := map[protocol.PatternKind]int{}
			var pairs []Pair
			for _, pattern := range order {
				if makers[pattern] != nil {
					planted[pattern] = 15 + r.IntN(35)
				}
				for range planted[pattern] {
					pairs = append(pairs, makers[pattern](r))
				}
			}
			found := map[protocol.PatternKind]int{}
			for _, group := range Find(columnOf(kind), pairs) {
				found[group.Pattern.Kind] += len(group.Pairs)
			}
			require.Equal(t, planted, found, "%s, seed %d", kind, seed)
		}
	}
}
