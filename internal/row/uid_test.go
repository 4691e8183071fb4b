package row

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func uidOf(as Kind, key ...Value) string {
	var b Builder
	for _, part := range key {
		b.Value(of(as), part)
	}
	return UID(b.Bytes())
}

func TestUIDsAreReadable(t *testing.T) {
	for _, c := range []struct {
		as   Kind
		key  []string
		want string
	}{
		{Number, []string{"900.0"}, "900"},
		{Number, []string{"2", "34"}, "2,34"},
		{Date, []string{"2026-09-15"}, "2026-09-15"},
		{Bytes, []string{`\x00FF`}, `\x00ff`},
		{Text, []string{`Заказ, "№1"`}, `Заказ, "№1"`},
		{Text, []string{"x,y", "z"}, `"x,y",z`},
		{Text, []string{""}, `""`},
		{Text, []string{"a\x00\xff"}, `"a\x00\xff"`},
		{UUID, []string{zeroGUID}, `"` + zeroGUID + `"`},
	} {
		var key []Value
		for _, text := range c.key {
			key = append(key, Value{Text: text})
		}
		require.Equal(t, c.want, uidOf(c.as, key...))
	}
}

// A uid that leads back to its key can belong to no other.
func FuzzUIDsSuitTheBrokerAndLeadBackToTheKey(f *testing.F) {
	for _, seed := range []string{"", `""`, `"`, ",", `a","b`, `\`, "\x00", "\xff\ufffd\n", zeroGUID, nullUID, digestPrefix, strings.Repeat("я", 512), strings.Repeat("я", 513)} {
		f.Add(seed, "z")
		f.Add("a", seed)
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		for _, key := range [][]Value{{{Text: first}}, {{Text: first}, {Text: second}}, {{Null: true}, {Text: second}}} {
			uid := uidOf(Text, key...)
			require.True(t, uid != "" && uid != zeroGUID && len(uid) <= maxUID && utf8.ValidString(uid) && !strings.Contains(uid, "\x00"), uid)
			parsed, ok := ParseUID(uid, len(key))
			require.Equal(t, !strings.HasPrefix(uid, digestPrefix), ok, uid)
			if ok {
				require.Equal(t, key, parsed)
			}
		}
	})
}

func TestLongKeysKeepTheirOwnUIDs(t *testing.T) {
	long := strings.Repeat("x", maxUID)
	require.Equal(t, long, uidOf(Text, Value{Text: long}))
	require.NotEqual(t, uidOf(Text, Value{Text: long + "a"}), uidOf(Text, Value{Text: long + "b"}))
}

func TestMalformedUIDsNameNoKey(t *testing.T) {
	for _, uid := range []string{"", "a", "a,", "a,b,c", `"a,b`, `"a"x,b`} {
		_, ok := ParseUID(uid, 2)
		require.False(t, ok, uid)
	}
	uid := CopyUID(Hash{1, 2}, 12)
	h, n, ok := ParseCopyUID(uid)
	require.Equal(t, []any{Hash{1, 2}, 12, true}, []any{h, n, ok})
	for _, bad := range []string{uid[1:], uid + "x", uid[:32], uid[:33] + "0", uid[:33] + "012"} {
		_, _, ok := ParseCopyUID(bad)
		require.False(t, ok, bad)
	}
}
