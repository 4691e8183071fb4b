package inspect

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// drawn spells a value with its changed stretch in brackets.
func drawn(v Value) string {
	text := string(v.Type) + ":"
	for _, run := range v.Runs {
		if run.Changed {
			run.Text = "[" + run.Text + "]"
		}
		text += run.Text
	}
	return text
}

func TestCompare(t *testing.T) {
	long := strings.Repeat("a", 10_000)
	edge := long[:contextRunes]
	for _, c := range [][4]string{
		{`null`, `""`, "null:", "empty:"},
		{``, `" "`, "absent:", "string:␣"},
		{`"NULL"`, `null`, "string:NULL", "null:"},
		{`"a b"`, `"a  b"`, "string:a b", "string:a␣[␣]b"},
		{`"a\r\nb"`, `"a\nb"`, "string:a[‹U+000D›]↵b", "string:a↵b"},
		{`"й"`, `"и\u0306"`, "string:[й]", "string:[и][‹U+0306›]"},
		{`9007199254740993`, `9007199254740992`, "number:900719925474099[3]", "number:900719925474099[2]"},
		{`1`, `"1"`, "number:1", "string:1"},
		{`"` + long + "x" + long + `"`, `"` + long + "y" + long + `"`, "string:…" + edge + "[x]" + edge + "…", "string:…" + edge + "[y]" + edge + "…"},
		{`"x` + long + `x"`, `"y` + long + `z"`, "string:[x]" + edge + "…" + edge + "[x]", "string:[y]" + edge + "…" + edge + "[z]"},
		{
			`"x` + long + "1" + long + `"`, `"y` + long + "22" + long + `!"`,
			"string:[x]" + edge + "…" + edge + "[1]" + edge + "…" + edge, "string:[y]" + edge + "…" + edge + "[22]" + edge + "…" + edge + "[!]",
		},
		{`"` + long + `z"`, `null`, "string:" + long[:endRunes] + "…" + long[:endRunes-1] + "z", "null:"},
	} {
		source, target := Compare([]byte(c[0]), []byte(c[1]))
		require.Equal(t, c[2:], []string{drawn(source), drawn(target)})
	}
}

func FuzzDifferentTextsLookDifferent(f *testing.F) {
	for _, pair := range [][2]string{{"", " "}, {"aa", "aaa"}, {"a b", "a\u00a0b"}, {"␣", " "}, {"x", "x\u200b"}} {
		f.Add(pair[0], pair[1])
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		first, _ := json.Marshal(string([]rune(a)))
		second, _ := json.Marshal(string([]rune(b)))
		source, target := Compare(first, second)
		if string(first) == string(second) {
			require.Equal(t, source, target)
		} else {
			require.NotEqual(t, source, target)
		}
	})
}
