package apply

import (
	"context"
	"fmt"
	"slices"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// maxNeeds bounds the referrers that one reference's refusals list between them, beyond one each.
// The rest are listed once those are in the batch.
const maxNeeds = 50_000

// linkReferences puts each row after the parents that it needs, and each row that leaves after its referrers.
// One whose referrers do not all leave too is refused.
func (b *batch) linkReferences(ctx context.Context) error {
	for _, t := range b.tables {
		for i := range t.Referrers {
			ref := &t.Referrers[i]
			if ref.Period {
				if err := b.linkPeriods(ctx, t, ref); err != nil {
					return err
				}
				continue
			}
			suppliers := b.linkParents(t, ref)
			leaving := pick(t.items, func(it *item) bool { return it.disturbs(ref) && !b.handOver(it, ref, suppliers) })
			if err := b.linkReferrers(ctx, t, ref, leaving); err != nil {
				return err
			}
		}
	}
	return nil
}

// suppliers are the items that give a table the values that a reference leads to.
type suppliers struct {
	table   *table
	columns []int
	byValue map[string]*item
}

// find returns the item that supplies the value in the given columns of a row, if any does.
func (s *suppliers) find(values []row.Value, columns []int) *item {
	if len(s.byValue) == 0 {
		return nil
	}
	return s.byValue[string(s.canonical(values, columns))]
}

// canonical is nil for a value with a NULL, which refers to nothing.
func (s *suppliers) canonical(values []row.Value, columns []int) []byte {
	builder := &s.table.builder
	builder.Reset()
	for n, i := range columns {
		if values[i].Null {
			return nil
		}
		s.table.view.Columns[s.columns[n]].AddNormal(builder, values[i])
	}
	return builder.Bytes()
}

func (b *batch) linkParents(t *table, ref *Reference) *suppliers {
	from, to := ref.compared(t.view)
	columns, paired := t.indexes(to)
	s := &suppliers{table: t, columns: columns, byValue: map[string]*item{}}
	if !paired || ref.View == nil {
		return s
	}
	for _, it := range t.items {
		if !it.sets(ref.ParentColumns) {
			continue
		}
		if value := s.canonical(it.values, columns); value != nil {
			s.byValue[string(value)] = it
		}
	}

	children := b.byView[ref.View]
	if children == nil {
		return s
	}
	columns, paired = children.indexes(from)
	if paired {
		for _, child := range pick(children.items, func(it *item) bool { return it.sets(ref.Columns) }) {
			if parent := s.find(child.values, columns); parent != nil {
				b.depend(child, link{other: parent, ref: ref})
			}
		}
	}
	return s
}

// handOver ties a row that gives up a referred value to the row that takes it over, and reports whether there is one.
// Written as one, they leave paired referrers with just what the source has.
func (b *batch) handOver(it *item, ref *Reference, s *suppliers) bool {
	successor := s.find(it.old.Values, s.columns)
	if successor == nil || it.cascades(ref) {
		return false
	}
	b.depend(it, link{other: successor, ref: ref})
	b.depend(successor, link{other: it, ref: ref})
	return true
}

func (b *batch) linkReferrers(ctx context.Context, t *table, ref *Reference, parents []*item) error {
	if len(parents) == 0 {
		return nil
	}
	movers := moversOf(b.items, ref)
	return b.queryItems(ctx, parents, "its referrers in "+ref.Child+" cannot be checked: ", func(run []*item) error {
		found, err := b.referrers(ctx, t, ref, run, movers)
		for i, r := range found {
			for _, child := range r.moving {
				b.depend(run[i], link{other: child, ref: ref})
			}
			if r.staying > 0 {
				b.refuseReferred(run[i], ref, r)
			}
		}
		return err
	})
}

func (b *batch) refuseReferred(it *item, ref *Reference, r referred) {
	if ref.View == nil {
		b.fail(it, connector.Conflict, fmt.Sprintf("%s, which is not part of this run, refers to it through %s", ref.Child, ref.label()))
		return
	}
	if r.foreign {
		b.fail(it, connector.Conflict, fmt.Sprintf("a row of %s outside the target's filter or constants refers to it through %s", ref.Child, ref.label()))
		return
	}
	who := describe(r.needs[0])
	if r.staying > 1 {
		who += fmt.Sprintf(" and %d more", r.staying-1)
	}
	b.fail(it, connector.Conflict, fmt.Sprintf("it is still referred to by %s, through %s", who, ref.label()), r.needs...)
}

// referred is what refers to one row through one reference.
type referred struct {
	moving  []*item // those that are being deleted or repointed
	staying int
	foreign bool              // one of those that stay is another's
	needs   []connector.RowID // the first of those that stay, when their table is paired
}

// moversOf indexes by identity the items that stop referring to what they do through ref.
func moversOf(items []*item, ref *Reference) map[string][]*item {
	movers := map[string][]*item{}
	for _, it := range items {
		if it.table.view == ref.View && it.vacates(ref.Columns) {
			movers[it.identity] = append(movers[it.identity], it)
		}
	}
	return movers
}

// referrers returns what refers to each of the parents. They are locked already, so that nothing can join later.
func (b *batch) referrers(
	ctx context.Context, t *table, ref *Reference, parents []*item, movers map[string][]*item,
) ([]referred, error) {
	type pair struct {
		parent int
		child  string
	}
	found := make([]referred, len(parents))
	copies := map[pair]int{}
	listed := 0
	err := b.tx.Referrers(ctx, t.view, ref, each(parents, oldRow), func(i int, child []row.Value) {
		r := &found[i]
		r.foreign = r.foreign || child == nil
		if child == nil || listed >= maxNeeds && len(r.needs) > 0 {
			r.staying++
			return
		}
		p := pair{i, identity(ref.View, child)}
		copies[p]++
		if moving := movers[p.child]; copies[p] <= len(moving) {
			r.moving = append(r.moving, moving[copies[p]-1])
			return
		}
		r.staying++
		listed++
		r.needs = append(r.needs, rowID(ref.View, child, copies[p]-len(movers[p.child])))
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}

// guard refuses a write that would cascade to a row outside it. linkReferences has looked already, but the batch itself
// may since have made a referrer, and the database would change that one without a word.
func (b *batch) guard(ctx context.Context, items []*item) error {
	for _, t := range b.tables {
		for i := range t.Referrers {
			ref := &t.Referrers[i]
			if !ref.OnDelete && !ref.OnUpdate {
				continue
			}
			parents := pick(items, func(it *item) bool { return it.table == t && it.cascades(ref) })
			if len(parents) == 0 {
				continue
			}
			found, err := b.referrers(ctx, t, ref, parents, moversOf(items, ref))
			if err != nil {
				return err
			}
			if slices.ContainsFunc(found, func(r referred) bool { return r.staying > 0 }) {
				return &Fault{Kind: cascade, Message: fmt.Sprintf("writing it would cascade to rows of %s through %s", ref.Child, ref.label())}
			}
			if children := b.byView[ref.View]; children != nil && slices.ContainsFunc(items, func(it *item) bool {
				return it.table == children && it.sets(ref.Columns)
			}) {
				children.exposed = true
			}
		}
	}
	return nil
}
