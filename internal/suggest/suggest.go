// Package suggest finds what a user probably meant by a misspelt name.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest is the known name closest to given, whatever the letter case, or "" if none is known.
func Nearest(given string, known []string) string {
	nearest, least := "", 0
	for _, name := range known {
		distance := levenshtein.ComputeDistance(strings.ToLower(given), strings.ToLower(name))
		if nearest == "" || distance < least || distance == least && name < nearest {
			nearest, least = name, distance
		}
	}
	return nearest
}

// Hint ends a message about an unknown name.
func Hint(given string, known []string) string {
	if nearest := Nearest(given, known); nearest != "" {
		return `; did you mean "` + nearest + `"?`
	}
	return ""
}
