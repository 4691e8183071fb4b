package mysql

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector/sqlbase"
	"sverka/internal/row"
)

func FuzzMembersAndArrays(f *testing.F) {
	f.Add("it's", `b\c`)
	f.Add("''", `"a b"`)
	f.Add("NULL", "}\n")
	f.Fuzz(func(t *testing.T, a, b string) {
		escape := strings.NewReplacer("'", "''", `\`, `\\`, "\n", `\n`).Replace
		require.Equal(t, []string{a, b}, parseMembers("enum('"+escape(a)+"','"+escape(b)+"')"))
		if !strings.Contains(a+b, ",") {
			require.Equal(t, []string{a, b}, elementsOf(arrayOf(a+","+b)))
		}
	})
}

func FuzzADecimalIsKeptOrRefused(f *testing.F) {
	for _, text := range []string{"1.50", "-0.005", "1e2", "1x1", "NaN", "", "999.99", "1000"} {
		f.Add(text)
	}
	codec := numberCodec(&columnType{name: "decimal", precision: 5, scale: 2}, row.Number)
	f.Fuzz(func(t *testing.T, text string) {
		if stored, err := codec.Write(text); err == nil {
			require.Regexp(t, `^-?(0|[1-9]\d{0,2})(\.\d{1,2})?$`, sqlbase.Spell(stored))
		}
	})
}

func TestShareOrigin(t *testing.T) {
	const a, b = "3e11fa47-71ca-11e1-9e33-c80aa9429562", "3e11fa47-71ca-11e1-9e33-c80aa9429563"
	require.True(t, shareOrigin(a+":1-5", b+":1,\n"+a+":1-3"))
	require.False(t, shareOrigin(a+":1-5", b+":1-5"))
	require.True(t, shareOrigin("0-1-9,1-2-4", "1-2-3"))
	require.False(t, shareOrigin("0-1-9", "0-11-9"))
}
