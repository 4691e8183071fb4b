// Package manual has no code. Its tests keep the links between the project's pages whole, and the map of the code true.
package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	codeBlock   = regexp.MustCompile("(?s)```.*?```")
	link        = regexp.MustCompile(`\]\(([^)\s:]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\p{L}\p{N} _-]`)
)

func prose(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return codeBlock.ReplaceAllString(string(text), "")
}

func anchors(text string) []string {
	var all []string
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		all = append(all, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return all
}

func TestEveryLinkLeadsSomewhereAndTheReadmeListsEveryPage(t *testing.T) {
	readme := prose(t, "../../README.md")
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		pages, err := filepath.Glob("../../" + pattern)
		require.NoError(t, err)
		require.NotEmpty(t, pages)
		for _, page := range pages {
			if name := strings.TrimPrefix(page, "../../"); name != "README.md" {
				assert.True(t, strings.Contains(readme, "("+name+")"), "README.md does not list %s", name)
			}
			for _, match := range link.FindAllStringSubmatch(prose(t, page), -1) {
				checkDestination(t, page, match[1])
			}
		}
	}
}

func checkDestination(t *testing.T, page, destination string) {
	t.Helper()
	file, anchor, _ := strings.Cut(destination, "#")
	path := page
	if file != "" {
		path = filepath.Join(filepath.Dir(page), file)
	}
	_, err := os.Stat(path)
	if assert.NoError(t, err, "%s links to %s", page, destination) && anchor != "" {
		assert.Contains(t, anchors(prose(t, path)), anchor, "%s links to %s", page, destination)
	}
}
