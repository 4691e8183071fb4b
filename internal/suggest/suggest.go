// Package suggest finds what a user probably meant by a misspelt name.
package suggest

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Nearest is the known name closest to given, whatever the letter case, or "" if none is known.
func Nearest(given string, known []string) string {
	nearest := ""
	least := 0
	for _, name := range known {
		distance := levenshtein.ComputeDistance(strings.ToLower(given), strings.ToLower(name))
		if nearest == "" || distance < least || distance == least && name < nearest {
			nearest = name
			least = distance
		}
	}
	return nearest
}

// Hint ends a message about an unknown name. It is empty unless a known name is near.
func Hint(given string, known []string) string {
	near := slices.DeleteFunc(slices.Clone(known), func(name string) bool { return !isNear(given, name) })
	if len(near) == 0 {
		return ""
	}
	return `; did you mean "` + Nearest(given, near) + `"?`
}

// isNear reports whether a slip of the hand could have made one name of the other. Two names in one schema are not
// near for that alone, so the schema and the rest are weighed apart.
func isNear(given, name string) bool {
	givenSchema, givenRest, givenHasSchema := strings.Cut(strings.ToLower(given), ".")
	schema, rest, hasSchema := strings.Cut(strings.ToLower(name), ".")
	switch {
	case givenHasSchema && hasSchema:
		return givenRest == rest || isSlip(givenSchema, schema) && isSlip(givenRest, rest)
	case hasSchema:
		return isSlip(givenSchema, rest)
	case givenHasSchema:
		return isSlip(givenRest, schema)
	}
	return isSlip(givenSchema, schema)
}

// isSlip allows one edit for every three letters, up to three.
func isSlip(a, b string) bool {
	letters := max(utf8.RuneCountInString(a), utf8.RuneCountInString(b))
	return levenshtein.ComputeDistance(a, b) <= min(letters/3, 3)
}
