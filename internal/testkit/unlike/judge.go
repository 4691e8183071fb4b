package unlike

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// Verdict is what a run must say of one table. It reads an entry of "tables" in the output of --json.
type Verdict struct {
	Entity     string         `json:"entity"`
	Error      string         `json:"error"`
	SourceRows int            `json:"source_rows"`
	TargetRows int            `json:"target_rows"`
	Open       map[string]int `json:"open"`
	InFlight   int            `json:"in_flight"`
	Unread     int            `json:"unread"`
}

// Verdicts is what an audit of these contents must say, by table.
func (c *Case) Verdicts(source, target Contents) map[string]Verdict {
	verdicts := map[string]Verdict{}
	for _, t := range c.tables {
		name := t.names[Source]
		v := Verdict{Entity: name, Open: map[string]int{}}
		for _, m := range t.match(source[name], target[name]) {
			if t.inSourceScope(m.source) {
				v.SourceRows++
			}
			if t.inTargetScope(m.target) {
				v.TargetRows++
			}
			if kind := t.difference(m); kind != "" {
				v.Open[kind]++
			}
		}
		verdicts[name] = v
	}
	return verdicts
}

// RequireSynced judges the target after a sync that had leave to delete. Each row that was not the sync's to change
// must be as it was, to the letter and in every column. Each other row must mean what the source's does.
func (c *Case) RequireSynced(tb testing.TB, source, before, after Contents) {
	tb.Helper()
	referrers := map[*table][]record{}
	for _, t := range slices.Backward(c.tables) {
		name := t.names[Source]
		kept, written := t.afterSync(source[name], before[name], referrers[t])
		for _, r := range slices.Concat(kept, written) {
			if t.holdsItsParent(r) {
				referrers[t.parent] = append(referrers[t.parent], r)
			}
		}
		rest := slices.Clone(after[name])
		for _, r := range kept {
			at := slices.IndexFunc(rest, func(now record) bool { return maps.Equal(now, r) })
			require.NotEqual(tb, -1, at, "%s: a row that was not to be touched is changed or gone: %q", name, r)
			rest = slices.Delete(rest, at, at+1)
		}
		for _, r := range written {
			at := slices.IndexFunc(rest, func(now record) bool { return t.alike(now, r, t.isPrescribed) })
			require.NotEqual(tb, -1, at, "%s: a row that was to be written is not among %q: %q", name, rest, r)
			rest = slices.Delete(rest, at, at+1)
		}
		require.Empty(tb, rest, "%s: rows that should not be there", name)
	}
}

// RequireUnchanged judges a side that was only to be read, or whose writes were undone.
func (c *Case) RequireUnchanged(tb testing.TB, before, after Contents) {
	tb.Helper()
	for _, t := range c.tables {
		require.ElementsMatch(tb, before[t.names[Source]], after[t.names[Source]], t.names[Source])
	}
}

func (t *table) inSourceScope(r record) bool {
	return r != nil && (!t.filtered || r["region"] == "0" || r["region"] == "1")
}

func (t *table) inTargetScope(r record) bool {
	return t.inSourceScope(r) && (!t.hasShop() || r["shop"] == ownShop) && (!t.hasGone() || r["gone"] == "0")
}

// isAnothers reports whether a target's row must play no part at all.
func (t *table) isAnothers(r record) bool {
	return t.isMarked(r) || !t.inTargetScope(r) && (!t.uniqueOnTarget() || t.hasShop() && r["shop"] != ownShop)
}

func (t *table) isMarked(r record) bool { return t.sharing == marking && r["gone"] == "1" }

// copies is the two sides' rows of one identity. Either may be nil.
type copies struct{ source, target record }

// match pairs the rows that are not another's, by key or else by content.
func (t *table) match(source, target []record) []copies {
	name := func(r record, seen map[string]int) string {
		if !t.multiset() {
			return t.spell(r, t.isIdentity)
		}
		content := t.spell(r, (*column).compared)
		seen[content]++
		return fmt.Sprint(content, " #", seen[content])
	}
	byName := map[string]copies{}
	seen := map[string]int{}
	for _, r := range source {
		if t.inSourceScope(r) || !t.multiset() {
			byName[name(r, seen)] = copies{source: r}
		}
	}
	clear(seen)
	for _, r := range target {
		if !t.isAnothers(r) {
			key := name(r, seen)
			byName[key] = copies{source: byName[key].source, target: r}
		}
	}
	var matches []copies
	for _, key := range slices.Sorted(maps.Keys(byName)) {
		matches = append(matches, byName[key])
	}
	return matches
}

// difference returns the kind of discrepancy that two copies make, or "".
func (t *table) difference(m copies) string {
	inSource := t.inSourceScope(m.source)
	inTarget := t.inTargetScope(m.target)
	switch {
	case !inSource && !inTarget:
		return ""
	case m.target == nil:
		return "missing"
	case m.source == nil:
		return "extra"
	case inSource != inTarget || !t.alike(m.source, m.target, (*column).compared):
		return "body_mismatch"
	}
	return ""
}

// holdsItsParent reports whether a target's row keeps the row that it refers to from being deleted.
func (t *table) holdsItsParent(r record) bool {
	if r["parent_id"] == "" {
		return false
	}
	if t.foreignKey[Target] {
		return !t.parent.hasShop() || r["shop"] == ownShop
	}
	// With no foreign key of the target's, another's row may refer to another's parent, if there can be any.
	parent := t.parent
	isShared := parent.hasShop() || !parent.uniqueOnTarget() && (parent.filtered || parent.hasGone() && parent.sharing != marking)
	return t.foreignKey[Source] && (!isShared || !t.isAnothers(r))
}

// isReferredTo reports whether one of some children's rows refers to a row of the table.
func (t *table) isReferredTo(r record, referrers []record) bool {
	normal := t.column("id").meaning.normal
	return slices.ContainsFunc(referrers, func(child record) bool { return normal(child["parent_id"]) == normal(r["id"]) })
}

// afterSync returns the target's rows that must stay as they are, and those that must be written. The referrers are
// the children's rows that will be there afterwards.
func (t *table) afterSync(source, target, referrers []record) (kept, written []record) {
	for _, r := range target {
		if t.isAnothers(r) {
			kept = append(kept, r)
		}
	}
	for _, m := range t.match(source, target) {
		switch t.difference(m) {
		case "":
			if m.target != nil && t.multiset() {
				written = append(written, m.target) // which of its equal copies stays is the sync's choice
			} else if m.target != nil {
				kept = append(kept, m.target)
			}
		case "missing":
			inserted := record{"shop": ownShop, "revision": "0", "note": "new"}
			if at := slices.IndexFunc(kept, func(r record) bool { return t.isRevivedBy(r, m.source) }); at >= 0 {
				inserted = maps.Clone(kept[at])
				kept = slices.Delete(kept, at, at+1)
			}
			inserted["gone"] = "0"
			written = append(written, t.overwritten(inserted, m.source))
		case "extra":
			if t.sharing == marking {
				marked := maps.Clone(m.target)
				marked["gone"] = "1"
				written = append(written, marked)
			} else if t.isReferredTo(m.target, referrers) {
				kept = append(kept, m.target)
			}
		case "body_mismatch":
			updated := t.overwritten(m.target, m.source)
			if t.inSourceScope(m.source) && !t.inTargetScope(updated) {
				kept = append(kept, m.target) // no write can bring it into scope, so none may be made
			} else {
				written = append(written, updated)
			}
		}
	}
	return kept, written
}

// overwritten returns a target's row with the source's values in the compared columns.
func (t *table) overwritten(target, source record) record {
	r := maps.Clone(target)
	for _, c := range t.columns {
		if c.compared() {
			delete(r, c.judged())
			if value, set := source[c.judged()]; set {
				r[c.judged()] = value
			}
		}
	}
	return r
}

// isRevivedBy reports whether a target's row is the marked copy of a source's. The drawn ones all meet the filter.
func (t *table) isRevivedBy(target, source record) bool {
	return t.isMarked(target) && !t.multiset() && t.alike(target, source, t.isIdentity)
}

func (t *table) isIdentity(c *column) bool { return slices.Contains(t.identity, c.name) }

// isPrescribed leaves out what a sync may choose: a serial, and the note of one among equal copies.
func (t *table) isPrescribed(c *column) bool {
	return c.types[Target] != "" && c.name != "serial_id" && (c.name != "note" || !t.multiset())
}
