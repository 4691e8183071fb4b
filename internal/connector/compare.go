package connector

import (
	"slices"

	"sverka/internal/row"
	"sverka/internal/rules"
)

// A row has three forms, which are one and the same in a view with no rules:
//
//   - the exact form, which Scan and Build give. Hash gives its hash, which Change.IfMatch checks.
//   - the normal form, in which the rules have been applied. Uids and partitions are made of it.
//   - the form on the grid, in which values with a tolerance have been moved too. Its hash is what a scan compares.

// HashTellsEquality reports whether two rows are equal exactly when Hash gives the same for both.
func (v *View) HashTellsEquality() bool {
	return len(v.Key) == 0 || !slices.ContainsFunc(v.Columns, func(c ViewColumn) bool { return c.Rule != nil || c.HashedAsText })
}

// HasRules reports whether any column has a rule.
func (v *View) HasRules() bool {
	return slices.ContainsFunc(v.Columns, func(c ViewColumn) bool { return c.Rule != nil })
}

// KeyHasRules reports whether keys that the database tells apart may have one uid.
func (v *View) KeyHasRules() bool {
	return slices.ContainsFunc(v.Key, func(i int) bool { return v.Columns[i].Rule != nil })
}

// Tolerant lists the columns that have a tolerance.
func (v *View) Tolerant() []int {
	var columns []int
	for i := range v.Columns {
		if v.Columns[i].Rule.Tolerates() {
			columns = append(columns, i)
		}
	}
	return columns
}

// AddNormal adds the normal form of a value of the column.
func (c *ViewColumn) AddNormal(b *row.Builder, value row.Value) {
	if c.Rule == nil {
		b.Value(c.As, value)
	} else {
		c.Rule.AddValue(b, value)
	}
}

// BuildNormal resets b and fills it with a row's normal form.
func (v *View) BuildNormal(b *row.Builder, values []row.Value) {
	b.Reset()
	for i := range v.compared() {
		v.Columns[i].AddNormal(b, values[i])
	}
}

// Compared returns the canonical text of the normal form of a value of column i.
func (v *View) Compared(i int, value row.Value) row.Value {
	var b row.Builder
	v.Columns[i].AddNormal(&b, value)
	return row.FieldValue(b.Bytes())
}

// Equal reports whether two values of this side's column i count as equal.
func (v *View) Equal(i int, a, b row.Value) bool {
	if a == b {
		return true
	}
	pair := builders.Get().(*row.Builder)
	defer builders.Put(pair)
	pair.Reset()
	v.Columns[i].AddNormal(pair, a)
	v.Columns[i].AddNormal(pair, b)
	return v.Columns[i].Rule.Equal(pair.Field(0), pair.Field(1))
}

// Fitted returns a row with its values rounded to their columns, as far as tolerances allow. It changes no argument.
func (v *View) Fitted(values []row.Value) []row.Value {
	tolerant := v.Tolerant()
	if len(tolerant) == 0 || len(values) != len(v.Columns) {
		return values
	}
	fitted := slices.Clone(values)
	for _, i := range tolerant {
		fitted[i] = v.Columns[i].Rule.Fit(values[i])
	}
	return fitted
}

// Overwritten returns what a stored row becomes when the wanted one is written over it: that one, Fitted, but with the stored
// value wherever the two count as equal, in the key too.
func (v *View) Overwritten(stored, wanted []row.Value) []row.Value {
	values := slices.Clone(v.Fitted(wanted))
	for i := range values {
		if v.Equal(i, stored[i], wanted[i]) {
			values[i] = stored[i]
		}
	}
	return values
}

// FirstUID names a row; in a view with no key, its first copy.
func (v *View) FirstUID(values []row.Value) string {
	if len(v.Key) == 0 {
		return row.CopyUID(v.Hash(values), 1)
	}
	return v.UID(values)
}

// Comparer turns the rows of a scan into their other two forms, allocating nothing a row. It serves one goroutine.
type Comparer struct {
	view       *View
	grids      []int
	normalizes bool
	tolerates  bool

	scratch rules.Scratch
	normal  row.Builder
	onGrid  row.Builder
}

// NewComparer takes, by column, the number of the grid that both sides use. A column that has none uses its first.
func NewComparer(view *View, grids map[int]int) *Comparer {
	c := &Comparer{view: view, grids: make([]int, len(view.Columns))}
	for i, column := range view.Columns {
		c.normalizes = c.normalizes || column.Rule.Normalizes()
		c.tolerates = c.tolerates || column.Rule.Tolerates()
		if column.Rule.Tolerates() && column.Rule.HasGrid(grids[i]) {
			c.grids[i] = grids[i]
		}
	}
	return c
}

// Forms takes a row's exact form. What it returns is valid until the next call.
func (c *Comparer) Forms(exact *row.Builder) (normal, onGrid *row.Builder) {
	normal = exact
	if c.normalizes {
		normal = &c.normal
		normal.Reset()
		for i := range c.view.Columns {
			if rule := c.view.Columns[i].Rule; rule != nil {
				rule.Add(normal, exact.Field(i), &c.scratch)
			} else {
				normal.AddField(exact.Field(i))
			}
		}
	}
	if !c.tolerates {
		return normal, normal
	}
	c.onGrid.Reset()
	for i := range c.view.Columns {
		if rule := c.view.Columns[i].Rule; rule.Tolerates() {
			rule.AddPoint(&c.onGrid, normal.Field(i), c.grids[i])
		} else {
			c.onGrid.AddField(normal.Field(i))
		}
	}
	return normal, &c.onGrid
}
