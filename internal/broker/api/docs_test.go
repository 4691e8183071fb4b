package api_test

import (
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/brokertest"
)

func readDoc(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../../../docs/" + name)
	require.NoError(t, err)
	return string(text)
}

// The sh blocks run as one script. What each prints must be the text block that follows it.
func TestTheWalkthroughPrintsWhatItSays(t *testing.T) {
	t.Parallel()
	const divider = "--- next block ---\n"
	var script, want strings.Builder
	for _, block := range regexp.MustCompile("(?s)```(\\w*)\n(.*?)```").FindAllStringSubmatch(readDoc(t, "guides/walkthrough.md"), -1) {
		if block[1] == "sh" {
			script.WriteString("echo " + divider + block[2])
			want.WriteString(divider)
		} else {
			want.WriteString(block[2])
		}
	}
	require.Contains(t, want.String(), `"consistent":true`)

	server := brokertest.Start(t)
	shell := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", script.String())
	shell.Env = append(os.Environ(), "SVERKA_BROKER="+server.URL, "SVERKA_TOKEN="+server.Token, "no_proxy=127.0.0.1")
	printed, err := shell.CombinedOutput()
	require.Equal(t, want.String(), string(printed))
	require.NoError(t, err)
}

func TestTheMapOfRoutesIsWhole(t *testing.T) {
	t.Parallel()
	var served, listed []string
	document := brokertest.Call[struct{ Paths map[string]map[string]any }](t, brokertest.Start(t), http.MethodGet, "/openapi.json", nil)
	for path, operations := range document.Paths {
		for method := range operations {
			served = append(served, strings.ToUpper(method)+" "+path)
		}
	}
	for _, row := range regexp.MustCompile("(?m)^\\| `([A-Z]+ /[^`]*)` \\|").FindAllStringSubmatch(readDoc(t, "reference/api.md"), -1) {
		listed = append(listed, row[1])
	}
	require.ElementsMatch(t, served, listed, "docs/reference/api.md has a row for each route")
}
