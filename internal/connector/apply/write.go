package apply

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"sverka/internal/connector"
)

// writeUnits writes as many units at once as go through, and refuses those that fail alone.
func (b *batch) writeUnits(ctx context.Context, units []unit) error {
	return bisect(units, func(run []unit) error {
		var components []component
		for _, u := range run {
			if u[0].items[0].failure == nil { // a unit's items all fall together
				components = append(components, u...)
			}
		}
		if len(components) == 0 {
			return nil
		}
		err := b.tx.Try(ctx, func() error { return b.writeComponents(ctx, components) })
		if fault := AsFault(err); fault != nil && fault.Kind == Duplicate && !b.holdersKnown {
			b.holdersKnown = true
			return errNextPass
		}
		return err
	}, b.refuse)
}

// refuse fails a unit that the database would not take, unless another way of writing it is left.
func (b *batch) refuse(u unit, fault *Fault) (again bool) {
	items := u.items()
	if replaceInsteadOfNulling(items) {
		return true
	}
	reason := connector.Refused
	message := fault.Message
	switch {
	case fault.Kind == ForeignKey && slices.ContainsFunc(items, (*item).repoints):
		reason = connector.RefBroken
	case fault.Kind == ForeignKey || fault.Kind == Duplicate || fault.Kind == cascade:
		reason = connector.Conflict
	}
	if len(items) > 1 {
		message = fmt.Sprintf("it is one of %d rows that must be written together: %s%s", len(items), message, swapObstacle(items))
	}
	b.failAll(items, reason, message)
	return false
}

func (it *item) repoints() bool {
	return it.op == Insert || it.op == Update && it.table.refers(it.changed)
}

// writeComponents writes each stretch of components that share a shape at once.
func (b *batch) writeComponents(ctx context.Context, components []component) error {
	for len(components) > 0 {
		var items []*item
		l := components[0].shape
		for ; len(components) > 0 && components[0].shape == l; components = components[1:] {
			items = append(items, components[0].items...)
		}
		if l == tiedShape {
			if err := b.writeTied(ctx, items); err != nil {
				return err
			}
			continue
		}
		if err := b.write(ctx, items, false); err != nil {
			if fault := AsFault(err); fault != nil && fault.Kind == Denied {
				b.failAll(items, connector.Refused, fault.Message) // no use halving these
			}
			return err
		}
	}
	return nil
}

func (b *batch) writeTied(ctx context.Context, items []*item) error {
	var first, then []*item
	for _, it := range items {
		switch {
		case it.replace:
			remove, insert := it.replaced()
			then = append(then, remove, insert)
		case it.nullFirst != nil:
			toNull, fromNull := it.throughNull()
			first = append(first, toNull)
			then = append(then, fromNull)
		default:
			then = append(then, it)
		}
	}
	if len(first) > 0 {
		if err := b.write(ctx, first, true); err != nil {
			return err
		}
	}
	return b.write(ctx, then, true)
}

// write is the only way to Tx.Write for a row that exists, so that no delete or update escapes the guard.
func (b *batch) write(ctx context.Context, items []*item, tied bool) error {
	if err := b.guard(ctx, items); err != nil {
		return err
	}
	var steps []Step
	stepOf := map[shape]int{}
	for _, it := range items {
		l := it.shape()
		if _, ok := stepOf[l]; !ok {
			stepOf[l] = len(steps)
			steps = append(steps, Step{View: it.table.view, Op: it.op, Columns: it.columns})
		}
		step := &steps[stepOf[l]]
		if it.op != Insert {
			step.Old = append(step.Old, it.old)
		}
		if it.op != Delete {
			step.New = append(step.New, it.values)
		}
	}
	slices.SortStableFunc(steps, func(a, b Step) int { return cmp.Compare(a.Op, b.Op) })
	return b.tx.Write(ctx, steps, tied)
}
