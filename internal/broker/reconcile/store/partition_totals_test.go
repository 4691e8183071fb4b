package store

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzTreeNodes(f *testing.F) {
	for _, name := range []string{"a", "/", "a//b/", "docs/2026-09-15/x", strings.Repeat("a/", 40)} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		path, depth := "", 0
		for _, n := range nodesOf(name) {
			if n.axis == axisTree {
				require.Equal(t, path, n.parent)
				path, depth = path+n.name, depth+1
			}
		}
		require.Equal(t, name, path)
		require.LessOrEqual(t, depth, treeDepth)
	})
}
