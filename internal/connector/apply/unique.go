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
		err := b.ask(ctx, takers, "", func(run []*item) error {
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

// swaps yields the links by which one update of a knot waits for a unique value that another holds.
// No order of the two works, even within one statement.
func swaps(knot []*item, yield func(link)) {
	if len(knot) < 2 {
		return
	}
	inside := make(map[*item]bool, len(knot))
	for _, it := range knot {
		inside[it] = true
	}
	for _, it := range knot {
		for _, l := range it.after {
			if it.op == Update && l.index != nil && !l.index.Deferrable && l.other.op == Update && inside[l.other] {
				yield(l)
			}
		}
	}
}

// untangle has the holder of each swapped value let go of it first: through NULL, or else by being deleted and
// reinserted.
func untangle(knot []*item) {
	swaps(knot, func(l link) {
		holder, t := l.other, l.other.table
		// A column that changes anyway is the least likely to be minded by a check or a referrer.
		nullable := append(t.among(holder.columns, l.index.Nullable), t.among(t.writable, l.index.Nullable)...)
		switch {
		case holder.replace:
		case len(nullable) > 0 && holder.old.At == "": // a first write would outdate the row's address
			if !slices.Contains(holder.park, nullable[0]) {
				holder.park = append(holder.park, nullable[0])
			}
		case holder.replaceHarm() == "":
			holder.park, holder.replace = nil, true
		}
	})
}

// replaceParked turns from NULL, which a check or a referrer may not stand, to deleting and reinserting.
// It says whether that leaves anything new to try.
func replaceParked(items []*item) bool {
	parked := pick(items, func(it *item) bool { return it.park != nil && it.replaceHarm() == "" })
	for _, it := range parked {
		it.park, it.replace = nil, true
	}
	return len(parked) > 0
}

// swapObstacle explains why a knot's swap had no way left, if it has one.
func swapObstacle(knot []*item) string {
	var obstacle string
	swaps(knot, func(l link) {
		if harm := l.other.replaceHarm(); harm != "" {
			obstacle = fmt.Sprintf("; rows exchange values of %s, and %s", l.index.Name, harm)
		} else if obstacle == "" {
			obstacle = "; rows exchange values of " + l.index.Name
		}
	})
	return obstacle
}

// parked answers the two updates that take a row through NULL.
func (it *item) parked() (first, second *item) {
	a, b := *it, *it
	a.values = slices.Clone(it.old.Values)
	for _, i := range it.park {
		a.values[i] = row.Value{Null: true}
	}
	a.columns, a.changed = it.park, it.park
	b.columns = slices.Compact(slices.Sorted(slices.Values(slices.Concat(it.columns, it.park))))
	return &a, &b
}

// replaced answers the delete and the insert that stand in for an update.
func (it *item) replaced() (remove, insert *item) {
	a, b := *it, *it
	a.op, a.columns = Delete, nil
	b.op, b.columns = Insert, it.table.writable
	return &a, &b
}
