package spelling

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestDateSpellings(t *testing.T) {
	east := time.FixedZone("east", 3*60*60)
	for _, text := range []string{
		"2026-09-15", "2026/9/15", "20260915", "15.09.2026", "15.9.26", "15/09/2026", "9/15/2026", "15-09-2026", "２０２６-０９-１５",
		"15 Sep 2026", "15-SEP-26", "September 15, 2026", "15 сентября 2026 г.", "15 сент. 2026", "46280", "1789430400", "1789430400000",
		"2026-09-15 23:59:59.999", "15.09.2026 0:00", "9/15/2026 11:30 PM", "2026-09-14T21:00:00Z", "2026-09-16T02:29:00+05:30", "2026-09-14 17:00:00-0400",
	} {
		day, err := Date(text, "", east)
		require.NoError(t, err, text)
		require.Equal(t, "2026-09-15", day, text)
	}
	for _, text := range []string{"", "soon", "2026-02-30", "31.31.2026", "15 Smarch 2026", "2026-09-15x", "139.12"} {
		_, err := Date(text, "", east)
		require.ErrorIs(t, err, errNotDate, text)
	}
}

func TestADateWithTwoReadingsNeedsItsOrder(t *testing.T) {
	_, err := Date("01/02/2026", "", time.UTC)
	require.ErrorContains(t, err, "--date-order")
	for order, want := range map[Order]string{DayFirst: "2026-02-01", MonthFirst: "2026-01-02"} {
		day, err := Date("01/02/2026", order, time.UTC)
		require.NoError(t, err)
		require.Equal(t, want, day)
	}
}

func total(stated Mark, pointIsUsual bool, values ...string) (string, error) {
	sum := Sum{Stated: stated}
	for _, value := range values {
		if err := sum.Add(value); err != nil {
			return "", err
		}
	}
	return sum.Total(pointIsUsual)
}

func TestNumberSpellings(t *testing.T) {
	for _, text := range []string{
		"-1234.50", "-1234,50", "-1,234.50", "-1.234,50", "-1\u00a0234,50", "−1 234.50", "(1,234.50)", "1234.50-", "-1'234.50", "-$1,234.50",
		"-1 234,50 ₽", "-1.23450e3", "－１２３４．５０",
	} {
		sum, err := total("", false, text)
		require.NoError(t, err, text)
		require.Equal(t, "-1234.50", sum, text)
	}
	for _, text := range []string{"n/a", "NaN", "Infinity", "#DIV/0!", "12 kg", "1.12.2026", "12 34", "1,2,3", "-", ".", "1e", "1e999999", "--1"} {
		_, err := total("", true, text)
		require.ErrorIs(t, err, errNotNumber, text)
	}
}

func TestAColumnSettlesItsOwnDoubts(t *testing.T) {
	for want, values := range map[string][]string{"1234.5": {"1,234", "0.5"}, "1.734": {"1,234", "0,5"}, "1001234": {"1.234", "1.000.000"}} {
		sum, err := total("", false, values...)
		require.NoError(t, err)
		require.Equal(t, want, sum)
	}
	_, err := total("", true, "1,234", "7")
	require.ErrorContains(t, err, "--decimal-mark")
	_, err = total("", false, "1.234")
	require.ErrorContains(t, err, "--decimal-mark")
	sum, err := total(Point, false, "1,234", "7")
	require.NoError(t, err)
	require.Equal(t, "1241", sum)
}

func TestASumIsRightOrRefusedInEveryLocale(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		marks := rapid.SampledFrom([][2]string{{".", ""}, {".", ","}, {",", ""}, {",", "."}, {",", "\u202f"}}).Draw(t, "marks")
		var want decimal.Decimal
		var values []string
		for range rapid.IntRange(1, 4).Draw(t, "rows") {
			n := decimal.New(rapid.Int64Range(0, 1e8).Draw(t, "digits"), -rapid.Int32Range(0, 4).Draw(t, "places"))
			whole, fraction, _ := strings.Cut(n.String(), ".")
			for at := len(whole) - 3; at > 0; at -= 3 {
				whole = whole[:at] + marks[1] + whole[at:]
			}
			want, values = want.Add(n), append(values, strings.TrimSuffix(fmt.Sprint(whole, marks[0], fraction), marks[0]))
		}
		if sum, err := total("", false, values...); err == nil {
			require.True(t, want.Equal(decimal.RequireFromString(sum)), "%v gave %s", values, sum)
		}
		sum, err := total(Mark(marks[0]), false, values...)
		require.NoError(t, err)
		require.True(t, want.Equal(decimal.RequireFromString(sum)), "%v gave %s", values, sum)
	})
}

func FuzzSpellings(f *testing.F) {
	for _, seed := range []string{"(1 234,5)", "1.5E-3", "15 мая 2026 г.", "2026-09-15T10:00+03", "00000"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if day, err := Date(text, DayFirst, time.UTC); err == nil && len(day) == len(time.DateOnly) && day[:4] != "0000" {
			again, err := Date(day, "", time.UTC)
			require.NoError(t, err)
			require.Equal(t, day, again)
		}
		if sum, err := total(Point, true, text); err == nil {
			_, err := decimal.NewFromString(sum)
			require.NoError(t, err)
		}
	})
}
