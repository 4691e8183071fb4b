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
	codeSpan     = regexp.MustCompile("`([^`]+)`")
	pathShape    = regexp.MustCompile(`^[a-z_.{},]+(/[a-z0-9_.{},]+)+$|^[a-z_]+\.go$`)
	folderShape  = regexp.MustCompile(`^[a-z]+$`)
	alternatives = regexp.MustCompile(`^(.*)\{(.*)\}(.*)$`)
)

// sectionFolders says where the paths of a section may begin, beside the project's root.
var sectionFolders = map[string][]string{
	"The agent":       {"internal/agent"},
	"One changed row": {"internal/agent", "internal/broker"},
	"The reconciler":  {"internal/broker/reconcile"},
	"Replication":     {"internal/broker/replication"},
}

func TestEveryPathInTheArchitectureExists(t *testing.T) {
	checked := 0
	for section := range strings.SplitSeq(prose(t, "../../ARCHITECTURE.md"), "\n## ") {
		title, body, _ := strings.Cut(section, "\n")
		for line := range strings.Lines(body) {
			folders := append([]string{"."}, sectionFolders[title]...)
			for _, path := range pathsIn(line) {
				found := find(folders, path)
				assert.NotEmpty(t, found, "%q names %s, which is in none of %v", title, path, folders)
				folders = append(folders, found) // the rest of the line may name the files of this folder
				checked++
			}
		}
	}
	require.Greater(t, checked, 100)
}

func TestTheArchitectureNamesEveryPackageOfItsCores(t *testing.T) {
	named := map[string]bool{}
	for line := range strings.Lines(prose(t, "../../ARCHITECTURE.md")) {
		for _, path := range pathsIn(line) {
			named[filepath.Base(path)] = true
		}
	}
	for _, folder := range []string{"internal", "internal/agent", "internal/broker", "internal/broker/reconcile"} {
		entries, err := os.ReadDir(filepath.Join("../..", folder))
		require.NoError(t, err)
		for _, entry := range entries {
			if entry.IsDir() && entry.Name() != "internal" && entry.Name() != "broker" {
				assert.True(t, named[entry.Name()], "ARCHITECTURE.md does not name %s/%s", folder, entry.Name())
			}
		}
	}
}

// pathsIn returns the paths that a line has in code spans, with a/{b,c} spelt out.
// A bare word counts only in the first cell of a table's row.
func pathsIn(line string) []string {
	firstCell := ""
	if row, isRow := strings.CutPrefix(line, "| "); isRow {
		firstCell, _, _ = strings.Cut(row, "|")
	}
	var paths []string
	for _, match := range codeSpan.FindAllStringSubmatch(line, -1) {
		span := match[1]
		isFolder := folderShape.MatchString(span) && strings.HasPrefix(firstCell, "`") && strings.Contains(firstCell, match[0])
		if !isFolder && !pathShape.MatchString(span) || span == "database/sql" {
			continue
		}
		parts := alternatives.FindStringSubmatch(span)
		if parts == nil {
			paths = append(paths, span)
			continue
		}
		for name := range strings.SplitSeq(parts[2], ",") {
			paths = append(paths, parts[1]+name+parts[3])
		}
	}
	return paths
}

// find returns the path within the first of the folders that has it, or nothing.
func find(folders []string, path string) string {
	for _, folder := range folders {
		if _, err := os.Stat(filepath.Join("../..", folder, path)); err == nil {
			return filepath.Join(folder, path)
		}
	}
	return ""
}
