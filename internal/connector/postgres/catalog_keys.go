package postgres

import (
	"cmp"
	"slices"

	"sverka/internal/connector"
)

// loadKeys ranks each table's keys by their columns alone, so that two copies of a schema choose the same one.
func (l *loader) loadKeys() {
	primary := map[*table][]string{}
	for _, r := range l.next() {
		t := l.tables[oid(r[0])]
		if t == nil {
			continue
		}
		names, notNull := t.named(integers(r[2])[:integer(r[3])])
		if !isTrue(r[1]) {
			t.Uniques = append(t.Uniques, names)
		}
		if isTrue(r[4]) { // an index that is both unique and an exclusion is WITHOUT OVERLAPS
			if period, err := t.column(names[len(names)-1]); err == nil {
				period.period = true
			}
		}
		if isTrue(r[1]) {
			primary[t] = names
		} else if notNull {
			t.uniques = append(t.uniques, united(nil, names))
		}
	}
	for _, t := range l.tables {
		slices.SortFunc(t.Uniques, slices.Compare)
		slices.SortFunc(t.uniques, func(a, b []string) int { return cmp.Or(len(a)-len(b), slices.Compare(a, b)) })
		if key := primary[t]; key != nil {
			t.uniques = slices.Insert(t.uniques, 0, key)
		}
	}
}

// loadForeignKeys gives an entity the foreign keys of all its partitions, each once.
func (l *loader) loadForeignKeys() {
	for _, r := range l.next() {
		child := l.tables[oid(r[0])]
		parent := l.tables[oid(r[2])]
		if child == nil || parent == nil || !l.roots[parent.root()] {
			continue
		}
		key := connector.ForeignKey{Parent: parent.root().Entity()}
		key.Columns, _ = child.named(integers(r[1]))
		key.ParentColumns, _ = parent.named(integers(r[3]))
		root := child.root()
		if !slices.ContainsFunc(root.ForeignKeys, func(known connector.ForeignKey) bool {
			return known.Parent == key.Parent && slices.Equal(known.Columns, key.Columns) && slices.Equal(known.ParentColumns, key.ParentColumns)
		}) {
			root.ForeignKeys = append(root.ForeignKeys, key)
		}
	}
}

func (t *table) root() *table {
	for t.parent != nil {
		t = t.parent
	}
	return t
}

// named returns the names of the columns with these numbers, and whether all exist and are NOT NULL.
func (t *table) named(numbers []int) (names []string, notNull bool) {
	notNull = true
	for _, number := range numbers {
		i, found := slices.BinarySearchFunc(t.columns, number, func(c *column, n int) int { return c.number - n })
		if found {
			names = append(names, t.columns[i].Name)
		}
		notNull = notNull && found && t.columns[i].notNull
	}
	return names, notNull
}

// gather settles the table's key and size, from its partitions where it has any.
func (t *table) gather() {
	if t.partitioned {
		t.Rows = 0
	}
	for _, partition := range t.partitions {
		partition.gather()
		t.Rows += partition.Rows
		t.pages = max(t.pages, partition.pages)
		t.foreign = t.foreign || partition.foreign
	}
	t.addressable = t.addressable && !t.foreign
	if len(t.uniques) > 0 {
		t.Key = t.uniques[0]
	} else {
		t.Key = t.partitionsKey()
	}
}

// partitionsKey is the key that the partitions declare. It is unique only within each, so the columns that choose the
// partition are added. Without that the table has no key that can be trusted.
func (t *table) partitionsKey() []string {
	splitBy, notNull := t.named(t.splitBy)
	if len(t.partitions) == 0 || !notNull {
		return nil
	}
	var key []string
	slices.SortFunc(t.partitions, func(a, b *table) int { return slices.Compare(a.Key, b.Key) })
	for _, partition := range t.partitions {
		if partition.Key == nil {
			return nil
		}
		key = united(key, partition.Key)
	}
	return united(key, splitBy)
}

// united appends the names that list lacks.
func united(list, names []string) []string {
	for _, name := range names {
		if !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return list
}
