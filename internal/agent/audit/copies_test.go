package audit

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func TestALongValueKeepsBothEnds(t *testing.T) {
	long := strings.Repeat("я", 2*shownBytes)
	shown := abridged("A" + long + "1" + long + "Z")
	require.Regexp(t, `^Aя+… .* …я+Z$`, shown)
	require.True(t, utf8.ValidString(shown))
	require.Less(t, len(shown), 2*shownBytes+100)
	require.NotEqual(t, shown, abridged("A"+long+"2"+long+"Z"))
}
