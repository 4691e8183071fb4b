package compare

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func TestBodiesTooLargeToTakeApartDifferAsAWhole(t *testing.T) {
	list := func(value string, n int) string { return "[" + strings.Repeat(value+",", n) + "0]" }
	longName := `{"` + strings.Repeat("n", 100_000) + `":`
	for name, bodies := range map[string][2]string{
		"many values": {list("1", maxBodyTokens), list("2", 3)},
		"long paths":  {longName + list("1", 1000) + "}", longName + list("2", 1000) + "}"},
	} {
		source, target := []byte(bodies[0]), []byte(bodies[1])
		diff, err := Bodies(source, target)
		require.NoError(t, err)
		require.Len(t, diff, 1, name)
		require.Equal(t, protocol.FieldDiff{Source: source, Target: target}, diff[0], name)

		diff, err = Bodies(source, source)
		require.NoError(t, err)
		require.Empty(t, diff, name)
	}

	longText := `{"text": "` + list("1", maxBodyTokens) + `", "n": `
	diff, err := Bodies([]byte(longText+"1}"), []byte(longText+"2}"))
	require.NoError(t, err)
	require.Equal(t, []protocol.FieldDiff{{Path: "/n", Source: []byte("1"), Target: []byte("2")}}, diff, "a text is one value")
}
