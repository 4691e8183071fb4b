package spreadsheet

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	guarded = []string{
		"=1+1", "+7 900", "-5", "@SUM(A1)", " =1", "\ta", "\u200b=1", "＝1", "'quoted",
		"007", "1e5", "3-4", "1.50", "2026-09-15", "12%", "123456789012", "9007199254740993",
		"Mar 3", "SEPT1", "3 марта", "2026-09-15T10:00:00", "10 PM", "5 ₽", "true", "ЛОЖЬ",
	}
	plain = []string{"", "0", "42", "12345678901", "Заказ 7", "a=b", "C-1007", "Market 3", "May", "a1b2c3d4-0000-4000-8000-000000000001", "say \"hi\";\nbye"}
)

func TestTextGuardsWhatASpreadsheetWouldRunOrChange(t *testing.T) {
	for _, text := range guarded {
		require.Equal(t, "'"+text, Text(text))
	}
	require.Equal(t, "a;'=1+1,'\"@b\n'-c;d", Text("a;=1+1,\"@b\n-c;d"))
	for _, text := range plain {
		require.Equal(t, text, Text(text))
	}
}

func FuzzTextComesBack(f *testing.F) {
	for _, text := range slices.Concat(guarded, plain, []string{"\r=1", "a;=1", "a,'b", "a;\"=1"}) {
		f.Add(text)
	}
	guards := regexp.MustCompile(`(^|[,;\t\r\n])'`)
	f.Fuzz(func(t *testing.T, text string) {
		var file strings.Builder
		w := NewWriter(&file, ",")
		w.Row(Text(text), "end")
		require.NoError(t, w.Flush())

		row, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(file.String(), "\uFEFF"))).Read()
		require.NoError(t, err)
		require.Len(t, row, 2)
		asGoReadsIt := strings.ReplaceAll(text, "\r\n", "\n")
		require.Equal(t, asGoReadsIt, guards.ReplaceAllString(row[0], "$1"))
		require.NotRegexp(t, `(^\s*|[,;\t\r\n])"*[-=+@]`, row[0])
	})
}
