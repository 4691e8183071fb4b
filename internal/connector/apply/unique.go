package apply

import (
	"context"
	"fmt"
	"slices"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// linkHolders puts each row after those that hold a unique value that it needs. If a holder is not about to change,
// the row is refused, and names the holder as what must change with it.
func (b *batch) linkHolders(ctx context.Context) error {
	type clash struct {
		taker  *item
		index  *Unique
		holder []row.Value
	}
	for _, t := range b.tables {
		leaving := map[string]*item{}
		for _, it := range t.items {
			if it.op == Delete || it.op == Update {
				leaving[it.identity] = it
			}
		}
		takers := pick(t.items, func(it *item) bool { return it.op != Delete })
		err := b.queryItems(ctx, takers, "", func(run []*item) error {
			var clashes []clash
			err := b.tx.Holders(ctx, t.view, each(run, newValues), func(i int, index *Unique, holder []row.Value) {
				clashes = append(clashes, clash{run[i], index, holder})
			})
			if err != nil {
				return err
			}
			for _, c := range clashes {
				if c.holder == nil {
					b.fail(c.taker, connector.Conflict, fmt.Sprintf("its value of %s is held by a row outside the target's filter or constants", c.index.Name))
					continue
				}
				switch holder := leaving[identity(t.view, c.holder)]; holder {
				case c.taker:
				case nil:
					id := rowID(t.view, c.holder, 1)
					b.fail(c.taker, connector.Conflict, fmt.Sprintf("its value of %s is held by %s", c.index.Name, describe(id)), id)
				default:
					b.depend(c.taker, link{other: holder, index: c.index})
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// swaps yields the links by which one update of a component waits for a unique value that another holds.
// No order of the two works, even within one statement.
func swaps(component []*item, yield func(link)) {
	if len(component) < 2 {
		return
	}
	inside := make(map[*item]bool, len(component))
	for _, it := range component {
		inside[it] = true
	}
	for _, it := range component {
		for _, l := range it.after {
			if it.op == Update && l.index != nil && !l.index.Deferrable && l.other.op == Update && inside[l.other] {
				yield(l)
			}
		}
	}
}

// breakSwaps has the holder of each swapped value let go of it first: through NULL, or else by being deleted and
// reinserted.
func breakSwaps(component []*item) {
	swaps(component, func(l link) {
		holder := l.other
		t := l.other.table
		// A column that changes anyway is the least likely to be minded by a check or a referrer.
		nullable := append(t.among(holder.columns, l.index.Nullable), t.among(t.writable, l.index.Nullable)...)
		switch {
		case holder.replace:
		case len(nullable) > 0 && holder.old.At == "": // a first write would outdate the row's address
			if !slices.Contains(holder.nullFirst, nullable[0]) {
				holder.nullFirst = append(holder.nullFirst, nullable[0])
			}
		case holder.replaceHarm() == "":
			holder.nullFirst = nil
			holder.replace = true
		}
	})
}

// replaceInsteadOfNulling turns from NULL, which a check or a referrer may not stand, to deleting and reinserting.
// It reports whether that leaves anything new to try.
func replaceInsteadOfNulling(items []*item) bool {
	nulled := pick(items, func(it *item) bool { return it.nullFirst != nil && it.replaceHarm() == "" })
	for _, it := range nulled {
		it.nullFirst = nil
		it.replace = true
	}
	return len(nulled) > 0
}

// swapObstacle explains why a component's swap had no way left, if it has one.
func swapObstacle(component []*item) string {
	var obstacle string
	swaps(component, func(l link) {
		if harm := l.other.replaceHarm(); harm != "" {
			obstacle = fmt.Sprintf("; rows exchange values of %s, and %s", l.index.Name, harm)
		} else if obstacle == "" {
			obstacle = "; rows exchange values of " + l.index.Name
		}
	})
	return obstacle
}

// throughNull returns the two updates that take a row through NULL.
func (it *item) throughNull() (first, second *item) {
	a := *it
	b := *it
	a.values = slices.Clone(it.old.Values)
	for _, i := range it.nullFirst {
		a.values[i] = row.Value{Null: true}
	}
	a.columns = it.nullFirst
	a.changed = it.nullFirst
	b.columns = slices.Compact(slices.Sorted(slices.Values(slices.Concat(it.columns, it.nullFirst))))
	return &a, &b
}

// replaced returns the delete and the insert that stand in for an update.
func (it *item) replaced() (remove, insert *item) {
	a := *it
	b := *it
	a.op = Delete
	a.columns = nil
	b.op = Insert
	b.columns = it.table.writable
	return &a, &b
}
