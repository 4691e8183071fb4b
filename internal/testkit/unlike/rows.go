package unlike

import (
	"maps"
	"slices"
	"strconv"
)

// A fate puts one identity into the two tables. It is given a row in the source's scope.
type fate func(c *Case, t *table, r record)

var fates = []fate{equal, equal, missing, changed, changed, extra, outsideBoth, leftSource, leftTarget, softDeleted, repeated}

// emptyTargetFates leave the target's scope empty, as before a first load.
var emptyTargetFates = []fate{missing, missing, missing, outsideBoth, leftTarget, softDeleted}

func drawRows(c *Case, t *table) {
	emptyTarget := c.oneIn(6)
	for n := range 3 + c.random.IntN(10) {
		r := c.newRecord(t, n)
		switch {
		case emptyTarget:
			pick(c, emptyTargetFates...)(c, t, r)
		case n < 2:
			equal(c, t, r) // one for each partition, since nothing is deleted where the source is empty
		default:
			pick(c, fates...)(c, t, r)
		}
		c.addOthers(t, r)
	}
}

func (c *Case) newRecord(t *table, n int) record {
	r := record{"n": strconv.Itoa(n), "parity": strconv.Itoa(n % 2), "region": pick(c, "0", "1")}
	r["id"] = t.column("id").meaning.key(n)
	if len(t.identity) > 1 {
		r["id"] = t.column("id").meaning.key(n / 2)
		r["line"] = t.column("line").meaning.key(n % 2)
	}
	for _, column := range t.columns {
		if column.payload {
			c.set(r, column.name, column.meaning.values)
		}
	}
	if t.parent != nil {
		c.set(r, "parent_id", t.parent.wanted)
	}
	return r
}

// set gives a column one of the values, or at times NULL.
func (c *Case) set(r record, name string, values []string) {
	delete(r, name)
	if len(values) > 0 && !c.oneIn(5) {
		r[name] = pick(c, values...)
	}
}

// edited returns a copy with one value drawn again, which may come out the same.
func (c *Case) edited(t *table, r record) record {
	r = maps.Clone(r)
	if t.parent != nil && c.oneIn(3) {
		c.set(r, "parent_id", t.parent.stored)
		return r
	}
	column := pick(c, slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return !c.payload })...)
	c.set(r, column.name, column.meaning.values)
	return r
}

func (c *Case) maybeEdited(t *table, r record) record {
	if c.oneIn(2) {
		return c.edited(t, r)
	}
	return maps.Clone(r)
}

// settled returns a copy whose parent no sync will touch.
func (c *Case) settled(t *table, r record) record {
	r = maps.Clone(r)
	if t.parent != nil && !slices.Contains(t.parent.stable, r["parent_id"]) {
		c.set(r, "parent_id", t.parent.stable)
	}
	return r
}

// outside returns a copy that the filter on region leaves out, by its value or by a NULL.
func (c *Case) outside(t *table, r record) record {
	r = c.settled(t, r)
	c.set(r, "region", []string{outerRegion})
	return r
}

func (t *table) addToSource(r record) { t.rows[Source] = append(t.rows[Source], r) }

// addToTarget fills in the target's own columns, unless the row has them.
func (c *Case) addToTarget(t *table, r record) {
	whole := record{"shop": ownShop, "gone": "0", "revision": "0", "note": "old " + strconv.Itoa(len(t.rows[Target]))}
	maps.Copy(whole, r)
	if t.parent != nil && whole["shop"] == ownShop && !slices.Contains(t.parent.stored, whole["parent_id"]) {
		c.set(whole, "parent_id", t.parent.stored)
	}
	t.rows[Target] = append(t.rows[Target], whole)
}

func equal(c *Case, t *table, r record) {
	t.addToSource(r)
	c.addToTarget(t, r)
	t.stable = append(t.stable, r["id"])
	t.wanted = append(t.wanted, r["id"])
	t.stored = append(t.stored, r["id"])
}

func missing(_ *Case, t *table, r record) {
	t.addToSource(r)
	t.wanted = append(t.wanted, r["id"])
}

func changed(c *Case, t *table, r record) {
	t.addToSource(r)
	c.addToTarget(t, c.edited(t, r))
	t.wanted = append(t.wanted, r["id"])
	t.stored = append(t.stored, r["id"])
}

func extra(c *Case, t *table, r record) {
	c.addToTarget(t, r)
	t.stored = append(t.stored, r["id"])
}

// outsideBoth is a row that no filter admits, on either side or on both, alike or not.
func outsideBoth(c *Case, t *table, r record) {
	if !t.filtered {
		missing(c, t, r)
		return
	}
	if !c.oneIn(3) {
		t.addToSource(c.outside(t, r))
	}
	if !c.oneIn(3) {
		c.addToTarget(t, c.outside(t, c.maybeEdited(t, r)))
	}
}

// leftSource is a row that has left the filter on the source alone.
func leftSource(c *Case, t *table, r record) {
	if !t.filtered {
		extra(c, t, r)
		return
	}
	t.addToSource(c.outside(t, r))
	c.addToTarget(t, r)
}

// leftTarget is a row that has left the filter on the target alone.
func leftTarget(c *Case, t *table, r record) {
	missing(c, t, r)
	// Where that copy is another's and yet holds the key, no insert could succeed.
	if t.filtered && (t.uniqueOnTarget() || t.targetUnique() == nil) {
		c.addToTarget(t, c.outside(t, c.maybeEdited(t, r)))
	}
}

// softDeleted is a row that the target has marked as gone, whether or not the source still has it.
func softDeleted(c *Case, t *table, r record) {
	if t.sharing != softDeleting && t.sharing != marking {
		missing(c, t, r)
		return
	}
	r = c.settled(t, r)
	if c.oneIn(2) {
		t.addToSource(r)
	}
	gone := c.settled(t, c.maybeEdited(t, r))
	gone["gone"] = "1"
	c.addToTarget(t, gone)
}

// repeated is a row of which each side has its own number of copies.
func repeated(c *Case, t *table, r record) {
	if t.keyed || t.targetUnique() != nil {
		changed(c, t, r)
		return
	}
	for range c.random.IntN(4) {
		t.addToSource(r)
	}
	for range c.random.IntN(4) {
		c.addToTarget(t, r)
	}
}

// addOthers gives the target other shops' rows, or old revisions, with the same identity and often the same values.
func (c *Case) addOthers(t *table, r record) {
	switch {
	case t.hasShop() && !c.oneIn(3):
		other := c.settled(t, c.maybeEdited(t, r))
		other["shop"] = "2"
		if t.parent != nil && t.parent.hasShop() {
			c.set(other, "parent_id", t.parent.borrowed)
		}
		c.addToTarget(t, other)
		t.borrowed = append(t.borrowed, r["id"])
	case t.sharing == withHistory:
		for revision := range c.random.IntN(3) {
			old := c.settled(t, c.maybeEdited(t, r))
			old["gone"] = "1"
			old["revision"] = strconv.Itoa(revision + 1)
			c.addToTarget(t, old)
		}
	}
}
