package row

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"
)

func of(kind Kind, inner ...Type) Type { return Type{Kind: kind, Of: inner} }

func form(as Type, text string) string {
	return built(func(b *Builder) { b.Value(as, Value{Text: text}) })
}

func built(add func(*Builder)) string {
	var b Builder
	add(&b)
	return string(b.Bytes())
}

func random() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// meanings has, for some types, groups of texts. A group's texts mean the same, and the first is the canonical one.
var meanings = []struct {
	as     Type
	groups [][]string
}{
	{of(Text), [][]string{{""}, {" "}, {"a"}, {"a "}, {"A"}, {"null"}, {`\N`}, {"\xff"}, {"\xfe"}, {"\ufffd"}, {"\x00"}}},
	{of(Char), [][]string{{"", "  "}, {"a", "a  "}, {" a"}, {"a\t"}}},
	{of(Bool), [][]string{{"true", "t", "1", "1.00"}, {"false", "f", "0", "-0"}, {"2", "2.0"}, {"-1"}, {"10"}, {"0.1"}, {"yes"}, {""}}},
	{of(Number), [][]string{
		{"0", "-0", "0.00", "0e9"}, {"5", "5.00", "0.5e1", "50E-1"}, {"-5"}, {"500", "5e+2"}, {"0.005", "5e-3"}, {"-12.5", "-12.500"},
		{"9007199254740992"}, {"9007199254740993"}, {"9223372036854775807"}, {"-9223372036854775808"},
		{"0.1"}, {"0.10000000000000000001", "1.00000000000000000010e-1"}, {"1e999999", "10e999998"}, {"1e-999999"},
		{"NaN"}, {"Infinity"}, {"-Infinity"}, {"7"}, {"007"}, {"+7"}, {"7 "}, {"7."}, {".7"}, {"7e"}, {"-"}, {""},
	}},
	{of(Float64), [][]string{
		{"0", "-0"}, {"0.1", "1e-1"}, {"0.10000000000000002"}, {"1e+23", "9.999999999999999e+22"}, {"5e-324"},
		{"NaN"}, {"Infinity"}, {"1e999"}, {"1e-999"},
	}},
	{of(Float32), [][]string{{"0.1", "0.10000000149011612"}, {"0.100000001"}, {"16777216"}, {"16777217"}, {"1e+300"}, {"1e-300"}}},
	{of(Date), [][]string{
		{"2026-09-15", "2026-09-15 00:00:00", "2026-09-15T00:00:00Z"}, {"2026-09-15 00:00:01"}, {"0044-03-15 BC"}, {"0044-03-15"},
		{"0000-00-00", "0000-00-00 00:00:00"}, {"0001-01-01"}, {"1970-01-01"}, {"2026-02-30"}, {"2026-03-02"}, {"2026-00-00"},
		{"5874897-12-31"}, {"infinity"}, {"-infinity"},
	}},
	{of(Instant), [][]string{
		{"2026-09-15 10:00:00.25+00", "2026-09-15 10:00:00.250", "2026-09-15T13:00:00.25+03:00", "2026-09-15T04:30:00.25-0530"},
		{"2026-09-15 10:00:00.250000001+00"}, {"2026-09-15 10:00:00.2500000001"}, {"2026-09-15 10:00:00+00", "2026-09-15 10:00"},
		{"2026-09-15 00:00:00+00", "2026-09-15"}, {"1969-12-31 23:59:59.5+00"}, {"0001-12-31 23:00:00+00 BC", "0001-01-01 00:00:00+01"},
		{"0000-00-00 00:00:00", "0000-00-00 00:00:00.000", "0000-00-00"}, {"1970-01-01 00:00:00+00"}, {"2026-09-14 24:00:00"},
	}},
	{of(Time), [][]string{{"10:00:00", "10:00", "10:00:00.000"}, {"00:00:00"}, {"24:00:00"}, {"-838:59:59"}, {"-00:00:00.5"}, {"00:00:00.5"}, {"1 day"}}},
	{of(UUID), [][]string{
		{"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11", "a0eebc999c0b4ef8bb6d6bb9bd380a11", `\xa0eebc999c0b4ef8bb6d6bb9bd380a11`},
		{"g0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"}, {`\xa0ee`},
	}},
	{of(Bytes), [][]string{{`\x`}, {""}, {`\x00ff`, `\x00FF`}, {`\x61`}, {"a"}, {`\x6`}}},
	{of(JSON), [][]string{
		{`{"a":[1,{"x":null,"y":true}],"b":"é/"}`, ` { "b" : "\u00e9\/", "\u0061":[1.0, {"y":true,"x":null}]}`},
		{"[1,2]"}, {"[2,1]"}, {"null"}, {`"null"`}, {`"1"`}, {"1", "1.0", "10e-1"}, {"9007199254740993"}, {"9007199254740992"},
		{`{"a":2}`, `{"a":1,"a":2}`}, {"{}", "{ }"}, {"[]"}, {`"😀"`, `"\ud83d\uDE00"`}, {`"\ud83d"`, `"\uD83D"`}, {`"\ud83e"`},
		{"\"\ufffd\""}, {"\"\xff\""}, {"\"\xfe\""}, {`"\u000a\"\\"`, `"\n\u0022\u005c"`}, {`"\u0000"`}, {"[1,]"}, {"[1] x"}, {""},
	}},
	{Type{Kind: Bytes, Textual: true}, [][]string{{`\x`, ""}, {`\x61`, "a"}, {`\x5c7836`, `\x6`}}},
	{of(JSON, of(Number)), [][]string{{"[1.5,null]", "[ 1.50, null ]"}, {`["1.5",null]`}, {"[]"}, {"{}"}, {"[[1],[2]]"}, {`["NaN"]`}, {"{1}"}}},
	{of(JSON, of(Date)), [][]string{{`["2026-09-15"]`, `["2026-09-15T00:00:00"]`}, {`["soon"]`}, {"[1]"}}},
	{of(JSON, of(Bool)), [][]string{{"[true,false]"}, {"[1,0]"}, {`["t","f"]`}}},
	{of(JSON, of(JSON)), [][]string{{`[{"a":1},[2],"x"]`, `[{"a": 1.0}, [2], "x"]`}}},
	{of(Array, of(Number)), [][]string{{"{1.5,2}", `{1.50,"2.0"}`, "[1.5, 2]"}, {`["1.5",2]`}, {"{2,1.5}"}, {"{{1.5,2}}"}, {"[0:1]={1.5,2}", "[0:1]={1.50,2}"}, {"{}"}, {"{NULL}"}, {"{1"}}},
	{of(Array, of(Text)), [][]string{{"{a,b}", `{"a",b}`}, {`{"a,b"}`}, {`{"NULL"}`}, {"{NULL}"}, {`{""}`}, {"{}"}, {`{"\\\""}`}, {`{"(a)"}`, "{(a)}"}}},
	{of(Range, of(Number)), [][]string{{"[1,2)", "[1.0,2.00)"}, {"[1,2]"}, {"(,2)"}, {"(,)"}, {"empty"}, {"{}"}, {"{[1,2),[3,)}", "{[1.0,2),[3.0,)}"}}},
	{of(Record, of(JSON), of(Array, of(Bool))), [][]string{
		{"(,)"}, {`("",)`}, {`("null",)`, "(null,)"}, {`("{\"a\":1}","{true}")`, `("{""a"": 1.0}",{t})`}, {"(,,)"},
	}},
}

func TestValuesAreEqualExactlyWhenTheyMeanTheSame(t *testing.T) {
	for _, m := range meanings {
		seen := map[string]string{built((*Builder).Null): "NULL"}
		for _, group := range m.groups {
			want := form(m.as, group[0])
			require.NotContains(t, seen, want, "%s: %q equals %q", m.as.Kind, group[0], seen[want])
			seen[want] = group[0]
			for _, text := range group {
				require.Equal(t, want, form(m.as, text), "%s: %q", m.as.Kind, text)
				require.Equal(t, Value{Text: group[0]}, Canonical(m.as, Value{Text: text}))
			}
		}
	}
}

// Canonical text must lead back to its field, or two keys could share a uid, and a uid could name no row.
func FuzzCanonicalTextLeadsBackToItsField(f *testing.F) {
	for i, m := range meanings {
		for _, group := range m.groups {
			f.Add(uint8(i), group[len(group)-1])
		}
	}
	f.Fuzz(func(t *testing.T, i uint8, text string) {
		as := meanings[int(i)%len(meanings)].as
		field := form(as, text)
		require.Equal(t, field, form(as, FieldValue([]byte(field)).Text))
	})
}

func TestFieldsDoNotRunTogether(t *testing.T) {
	texts := []Value{{Null: true}, {}, {Text: "\x00"}, {Text: "\x01"}, {Text: "\x01\x00"}, {Text: "a"}, {Text: "aa"}}
	seen := map[Hash]bool{}
	var b Builder
	for _, first := range texts {
		for _, second := range texts {
			b.Reset()
			b.Value(of(Text), first)
			b.Value(of(Text), second)
			require.Equal(t, []Value{first, second}, []Value{FieldValue(b.Field(0)), FieldValue(b.Field(1))})
			seen[b.Hash()] = true
		}
	}
	require.Len(t, seen, len(texts)*len(texts))
}

func TestShortcutsGiveWhatTheTextGives(t *testing.T) {
	r := random()
	same := func(kind Kind, text string, add func(*Builder)) {
		t.Helper()
		require.Equal(t, form(of(kind), text), built(add), "%s %s", kind, text)
	}
	for range 5000 {
		n, exponent := int64(r.Uint64())>>r.IntN(64), r.IntN(60)-30
		same(Number, strconv.FormatInt(n, 10), func(b *Builder) { b.Int(n) })
		same(Number, strconv.FormatInt(n, 10)+"e"+strconv.Itoa(exponent), func(b *Builder) { b.Decimal(n, exponent) })

		double, single := math.Float64frombits(r.Uint64()), math.Float32frombits(r.Uint32())
		same(Float64, string(AppendFloat(nil, double, 64)), func(b *Builder) { b.Float64(double) })
		same(Float32, string(AppendFloat(nil, float64(single), 32)), func(b *Builder) { b.Float32(single) })
		same(Float32, string(AppendFloat(nil, float64(single), 64)), func(b *Builder) { b.Float32(single) })

		at := time.Unix(r.Int64N(3e11)-6e10, r.Int64N(1e9)).In(time.FixedZone("", (r.IntN(48)-24)*1800))
		same(Instant, at.Format(time.RFC3339Nano), func(b *Builder) { b.Moment(Instant, at.Unix(), int64(at.Nanosecond())) })
	}
}

func TestCanonicalNumbersKeepTheirExactValue(t *testing.T) {
	r := random()
	digits := func() (text string) {
		for range 1 + r.IntN(24) {
			text += string("0001239"[r.IntN(7)])
		}
		return text
	}
	for range 3000 {
		text := []string{"0", "-0", "7" + digits(), "-7" + digits()}[r.IntN(4)] + "." + digits() + "e" + strconv.Itoa(r.IntN(80)-40)
		canonical := Canonical(of(Number), Value{Text: text}).Text
		want, _ := new(big.Rat).SetString(text)
		places, _ := want.FloatPrec()
		require.Equal(t, want.FloatString(places), canonical, text)
	}
}

func TestAReusedBuilderDoesNotAllocate(t *testing.T) {
	var b Builder
	for _, m := range meanings {
		text := []byte(m.groups[0][len(m.groups[0])-1])
		if m.as.Kind == JSON && len(m.as.Of) > 0 {
			continue // JSON that is compared with an array goes through the JSON library's decoder, which allocates
		}
		if m.as.Kind == Array && jsontext.Value(text).IsValid() {
			text = []byte(m.groups[0][0]) // the array's own literal
		}
		require.Zero(t, testing.AllocsPerRun(10, func() {
			b.Reset()
			b.Portable(m.as, text)
			b.Hash()
		}), m.as.Kind)
	}
}

func TestSumsIgnoreOrderAndCountCopies(t *testing.T) {
	r := random()
	var whole, first, second Sum
	want := new(big.Int)
	for i := range 100 {
		var b Builder
		b.Int(r.Int64N(10))
		h := b.Hash()
		parsed, ok := parseHashDigits(h.String()[len(hashScheme):])
		require.True(t, ok)
		whole.Add(parsed)
		[]*Sum{&first, &second}[i%2].Add(h)
		want.Add(want, new(big.Int).SetBytes(h[:]))
	}
	second.Add(first.Hash())
	require.Equal(t, whole, second)
	require.Equal(t, Hash(want.FillBytes(make([]byte, 17))[1:]), whole.Hash())
}

func TestCommonIsSymmetricAndLosesNothing(t *testing.T) {
	for _, a := range meanings {
		require.True(t, a.as.Equal(Common(a.as, a.as)))
		for _, b := range meanings {
			require.Equal(t, Common(a.as, b.as), Common(b.as, a.as))
		}
	}
	for _, c := range []struct {
		a, b                 Kind
		left, equal, unequal string
	}{
		{Bool, Number, "true", "1", "2"},
		{Float64, Number, "0.1", "0.10", "0.10000000000000000001"},
		{Float64, Text, "0.1", "0.10", "0.10000000000000000001"},
		{Float32, Float64, "0.1", "0.1", "0.100000001"},
		{Date, Timestamp, "2026-09-15", "2026-09-15 00:00:00", "2026-09-15 00:00:00.000001"},
		{Timestamp, Instant, "2026-09-15 10:00:00", "2026-09-15 10:00:00+00", "2026-09-15 07:00:00+00"},
		{Char, Text, "a  ", "a", " a"},
		{Char, Number, "7  ", "7", "70"},
		{Number, Text, "7", "7.0", "007"},
		{JSON, Text, `{"a": 1}`, `{"a":1.0}`, `{"a":"1"}`},
	} {
		as := Common(of(c.a), of(c.b))
		require.Equal(t, form(as, c.left), form(as, c.equal), c)
		require.NotEqual(t, form(as, c.left), form(as, c.unequal), c)
	}
}
