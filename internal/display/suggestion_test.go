package display

import (
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func TestAColumnsSuggestionsAreOneLineOfAConfig(t *testing.T) {
	t.Parallel()
	for want, rules := range map[string][]string{
		"":                      {""},
		`"a: {b": {trim: true}`: {`"a: {b": {trim: true}`, ""},
		"n: {tolerance: 0.05}":  {"n: {tolerance: 0.005}", "n: {tolerance: 0.05}", "n: {tolerance: 0.0005}"},
		"at: {tolerance: 1s}":   {"at: {tolerance: 500us}", "at: {tolerance: 1s}"},
		`v: {null_values: ["", "0000-00-00"], trim: true}`:                                {`v: {null_values: [""]}`, "v: {trim: true}", `v: {null_values: ["0000-00-00"]}`},
		"at: {timezone: ZONE}  # name the zone, such as Europe/Berlin: its offset varies": {"at: {timezone: Etc/GMT-1}", "at: {timezone: Etc/GMT-2}"},
	} {
		var patterns []protocol.Pattern
		for _, rule := range rules {
			patterns = append(patterns, protocol.Pattern{Rule: rule})
		}
		require.Equal(t, want, suggestion(patterns))
	}
}
