// Package unlike draws, from a seed, two databases that are not twins, and judges what an audit or a sync made of them.
// It knows the product only by its config file and its output.
//
// To draw something new, add a step to tableSteps or a fate to fates, and teach the judge what must come of it.
package unlike

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// Side is the source or the target.
type Side int

// The sides.
const (
	Source Side = iota
	Target
)

// Case is two schemas with their rows, and the config that pairs them.
type Case struct {
	random *rand.Rand
	tables []*table // parents first
}

// table is a source table and its counterpart.
type table struct {
	names   [2]string
	columns []*column
	rows    [2][]record

	// identity is the source's key, and what a drawn row is known by. The source declares it only if keyed.
	identity []string
	keyed    bool

	targetKey targetKey
	sharing   sharing

	filtered    bool // both sides have the filter on region
	partitioned bool

	parent     *table
	foreignKey [2]bool

	// What the rows of a child may refer to.
	stable   []string // in scope on both sides from first to last
	wanted   []string // in scope on both sides after a sync
	stored   []string // in the target's scope before it
	borrowed []string // another shop's
}

// column is a column of one side or of both.
type column struct {
	name       string
	targetName string
	meaning    *meaning
	rule       *rule     // nil for most
	types      [2]string // empty on a side that lacks it
	fallback   string    // the target's default
	payload    bool      // it may hold anything
}

func (c *column) compared() bool { return c.types[Source] != "" && c.types[Target] != "" }

func (c *column) nameOn(side Side) string {
	if side == Target && c.targetName != "" {
		return c.targetName
	}
	return c.name
}

// record is a row's values by the source's column names. A column that it lacks is NULL.
type record map[string]string

// targetKey is how the target keys the table.
type targetKey int

const (
	sameKey         targetKey = iota // the identity, with shop or revision where the table is shared
	surrogateUnique                  // a serial, and sameKey as a unique one
	surrogateOnly
	noKey
)

// sharing is how the target's table comes to hold rows that are not the copy's.
type sharing int

const (
	unshared     sharing = iota
	byConstant           // shop is one of target.constants
	byFilter             // target.where asks for the shop, which is also the column's default
	softDeleting         // target.where leaves out the rows that are gone
	withHistory          // likewise, and one identity has many revisions
	marking              // gone is target.deleted
)

// The values that the filters and the constant admit.
const (
	ownShop      = "1"
	regionFilter = "region < 2"
	outerRegion  = "2"
)

// Draw makes one case of several seeds, since a run costs far more than a table does. Each seed has tables of its own,
// named after it, which are the same in any company.
func Draw(seeds ...uint64) *Case {
	all := &Case{}
	for _, seed := range seeds {
		all.tables = append(all.tables, drawTables(seed)...)
	}
	return all
}

func drawTables(seed uint64) []*table {
	c := &Case{random: rand.New(rand.NewPCG(seed, 0))}
	for i := range 1 + c.random.IntN(3) {
		name := fmt.Sprintf("seed%d_t%d", seed, i)
		t := &table{names: [2]string{name, name}}
		for _, step := range tableSteps {
			step(c, t)
		}
		c.tables = append(c.tables, t)
	}
	return c.tables
}

// Flags are for every run of the case.
func (c *Case) Flags() []string {
	if slices.ContainsFunc(c.tables, func(t *table) bool { return t.sharing == byConstant }) {
		return []string{"--var", "SHOP=" + ownShop}
	}
	return nil
}

func (c *Case) oneIn(n int) bool { return c.random.IntN(n) == 0 }

func pick[T any](c *Case, choices ...T) T { return choices[c.random.IntN(len(choices))] }

func (t *table) column(name string) *column {
	return t.columns[slices.IndexFunc(t.columns, func(c *column) bool { return c.name == name })]
}

func (t *table) hasShop() bool { return t.sharing == byConstant || t.sharing == byFilter }

func (t *table) hasGone() bool {
	return t.sharing == softDeleting || t.sharing == withHistory || t.sharing == marking
}

// targetUnique lists the columns by which the target's schema tells the drawn rows apart, if it does.
func (t *table) targetUnique() []string {
	switch {
	case t.targetKey == surrogateOnly || t.targetKey == noKey:
		return nil
	case t.hasShop():
		return append([]string{"shop"}, t.identity...)
	case t.sharing == withHistory:
		return append(slices.Clone(t.identity), "revision")
	}
	return t.identity
}

// uniqueOnTarget reports whether the identity and the constants name one row in the target's whole table.
func (t *table) uniqueOnTarget() bool {
	return t.targetUnique() != nil && t.sharing != byFilter && t.sharing != withHistory
}

// multiset reports whether the table is compared with no key.
func (t *table) multiset() bool { return !t.keyed && !t.uniqueOnTarget() }
