// Package pattern finds what the differing values of one column have in common. It knows no database and no broker.
//
// Each finder takes the pairs that the ones before it have left. A finder claims pairs only where chance would hardly
// have made them look that way, so that noise ends as "other".
package pattern

import (
	"cmp"
	"maps"
	"slices"

	"sverka/internal/protocol"
	"sverka/internal/row"
)

// Column is what the finders know of a column.
type Column struct {
	// As is the kind that the values are compared by. Source and Target are each side's own.
	As     row.Kind
	Source row.Kind
	Target row.Kind
}

// Pair is one row's two values, in canonical text. They differ.
type Pair struct {
	Source row.Value
	Target row.Value
}

// Pattern is one way in which values differ.
type Pattern struct {
	Kind   protocol.PatternKind
	Detail string

	// Rule is the setting of the column that would forgive it, such as "trim: true", or "".
	Rule string
}

// Group is the pairs that have one pattern, by their indexes.
type Group struct {
	Pattern Pattern
	Pairs   []int
}

// Find puts each pair in one group. The largest group comes first.
func Find(column Column, pairs []Pair) []Group {
	s := &search{column: column, pairs: pairs, found: make([]Pattern, len(pairs))}
	s.claimEach(nullPattern)
	if scale, ok := scaleOf(column.As); ok {
		s.findInQuantities(scale)
	}
	if column.As.IsText() {
		s.claimEach(textPattern)
		s.findCutTexts()
	}
	s.claim(s.unclaimed(), Pattern{Kind: protocol.PatternOther})

	var groups []Group
	for i, found := range s.found {
		at := slices.IndexFunc(groups, func(g Group) bool { return g.Pattern == found })
		if at < 0 {
			at = len(groups)
			groups = append(groups, Group{Pattern: found})
		}
		groups[at].Pairs = append(groups[at].Pairs, i)
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return len(b.Pairs) - len(a.Pairs) })
	return groups
}

type search struct {
	column Column
	pairs  []Pair
	found  []Pattern // for each pair; the zero value until it is claimed
}

func (s *search) unclaimed() []int {
	var indexes []int
	for i, found := range s.found {
		if found.Kind == "" {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (s *search) claim(indexes []int, found Pattern) {
	for _, i := range indexes {
		s.found[i] = found
	}
}

// claimEach applies a finder that needs only one pair to be sure. It returns the zero Pattern for no match.
func (s *search) claimEach(find func(Pair) Pattern) {
	for _, i := range s.unclaimed() {
		s.found[i] = find(s.pairs[i])
	}
}

const (
	// leastRows is how many rows make a pattern that one row cannot show.
	leastRows = 3
	// mostStandingOut is how many shifts, or lengths, one column may have before they are taken for noise.
	mostStandingOut = 3
	// standOutFactor is how many times as many rows a pattern needs as chance gives its rivals.
	standOutFactor = 4
)

// standingOut returns the keys that far more pairs have than any of the other keys, and at least so many.
func standingOut[K cmp.Ordered](pairsOf map[K][]int, least int) []K {
	keys := slices.Sorted(maps.Keys(pairsOf))
	slices.SortStableFunc(keys, func(a, b K) int { return len(pairsOf[b]) - len(pairsOf[a]) })
	for n := min(len(keys), mostStandingOut); n > 0; n-- {
		rival := 0
		if n < len(keys) {
			rival = len(pairsOf[keys[n]])
		}
		if len(pairsOf[keys[n-1]]) >= max(least, standOutFactor*rival) {
			return keys[:n]
		}
	}
	return nil
}

func nullPattern(pair Pair) Pattern {
	found := Pattern{Kind: protocol.PatternNull}
	var other string
	switch {
	case pair.Target.Null:
		found.Detail = protocol.Messagef("NULL on the target")
		other = pair.Source.Text
	case pair.Source.Null:
		found.Detail = protocol.Messagef("NULL on the source")
		other = pair.Target.Text
	default:
		return Pattern{}
	}
	switch other {
	case "":
		found.Detail = protocol.Messagef("%s, against an empty text", found.Detail)
		found.Rule = `null_values: [""]`
	case "0000-00-00", "0000-00-00 00:00:00":
		found.Detail = protocol.Messagef("%s, against a zero date", found.Detail)
		found.Rule = `null_values: ["` + other + `"]`
	}
	return found
}
