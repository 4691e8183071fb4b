package apply

import (
	"context"
	"slices"
)

// linkPeriods is linkReferences for a reference to a period. A period that is split, joined or moved leaves while
// others of the same subject arrive, and its referrers stay. So all changes to one subject's periods are written as one,
// and the database judges whether they still cover the referrers.
func (b *batch) linkPeriods(ctx context.Context, t *table, ref *Reference) error {
	leaving := pick(t.items, func(it *item) bool { return it.disturbs(ref) })
	last := len(ref.Columns) - 1
	columns, paired := t.indexes(ref.ParentColumns[:last])
	if !paired || ref.View == nil || ref.OnDelete || ref.OnUpdate {
		return b.linkReferrers(ctx, t, ref, leaving)
	}
	subjects := &suppliers{table: t, columns: columns}
	arriving := map[string][]*item{}
	for _, it := range pick(t.items, func(it *item) bool { return it.sets(ref.ParentColumns) }) {
		subject := string(subjects.canonical(it.values, columns))
		arriving[subject] = append(arriving[subject], it)
	}
	b.linkChildrenOfPeriods(ref, subjects, arriving)

	var replaced, gone []*item
	for _, it := range leaving {
		successors := arriving[string(subjects.canonical(it.old.Values, columns))]
		if len(successors) == 0 {
			gone = append(gone, it)
			continue
		}
		replaced = append(replaced, it)
		for _, successor := range successors {
			if successor != it {
				b.depend(it, link{other: successor, ref: ref})
				b.depend(successor, link{other: it, ref: ref})
			}
		}
	}
	if err := b.followMovers(ctx, t, ref, replaced); err != nil {
		return err
	}
	return b.linkReferrers(ctx, t, ref, gone)
}

// linkChildrenOfPeriods puts each referring row after all new periods of the subject that it refers to.
func (b *batch) linkChildrenOfPeriods(ref *Reference, subjects *suppliers, arriving map[string][]*item) {
	children := b.byView[ref.View]
	if children == nil {
		return
	}
	columns, paired := children.indexes(ref.Columns[:len(ref.Columns)-1])
	if !paired {
		return
	}
	for _, child := range pick(children.items, func(it *item) bool { return it.sets(ref.Columns) }) {
		for _, parent := range arriving[string(subjects.canonical(child.values, columns))] {
			if parent != child {
				b.depend(child, link{other: parent, ref: ref})
			}
		}
	}
}

// followMovers puts each parent after those of its referrers that are being deleted or repointed.
func (b *batch) followMovers(ctx context.Context, t *table, ref *Reference, parents []*item) error {
	movers := moversOf(b.items, ref)
	if len(parents) == 0 || len(movers) == 0 {
		return nil
	}
	return b.queryItems(ctx, slices.Clone(parents), "its referrers in "+ref.Child+" cannot be checked: ", func(run []*item) error {
		found, err := b.referrers(ctx, t, ref, run, movers)
		for i, r := range found {
			for _, child := range r.moving {
				b.depend(run[i], link{other: child, ref: ref})
			}
		}
		return err
	})
}
