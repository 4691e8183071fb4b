package charset

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyAFileThatIsNotUnicodeIsGuessedAt(t *testing.T) {
	for _, c := range []struct {
		encoding, raw, want string
		warns               bool
	}{
		{"", "Köln", "Köln", false},
		{"", "K\xf6ln", "Kцln", true},
		{"", "caf\xe9", "cafй", true},
		{"", "\xff\xfeK\x00\xf6\x00", "Kö", false},
		{"", "€" + strings.Repeat("я", sampleBytes), "€" + strings.Repeat("я", sampleBytes), false},
		{"windows-1252", "K\xf6ln", "Köln", false},
		{"Latin1", "K\xf6ln", "Köln", false},
		{"cp1251", "K\xf6ln", "Kцln", false},
		{"windows-1252", utf8Mark + "Köln", "Köln", false},
	} {
		warned := false
		decoder, err := New(c.encoding, func(string) { warned = true })
		require.NoError(t, err)
		text, err := io.ReadAll(decoder.Reader("a.csv", strings.NewReader(c.raw)))
		require.NoError(t, err)
		require.Equal(t, c.want, string(text))
		require.Equal(t, c.warns, warned, c.want)
	}
}

func TestAWrongEncodingIsAnErrorWhereThatCanBeKnown(t *testing.T) {
	_, err := New("ansi", nil)
	require.ErrorContains(t, err, `"ansi" is not known`)

	decoder, err := New("utf-8", nil)
	require.NoError(t, err)
	_, err = io.ReadAll(decoder.Reader("a.csv", strings.NewReader("K\xf6ln")))
	require.ErrorContains(t, err, "invalid UTF-8")
}
