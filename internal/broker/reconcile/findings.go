package reconcile

import (
	"context"

	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/broker/reconcile/store"
	"sverka/internal/protocol"
)

// merge brings the discrepancies up to date with findings about different partitions. It loads what discrepancy.Set.Merge
// needs, which is where they are opened and resolved.
func (a *advancer) merge(ctx context.Context, comparisons []discrepancy.Comparison) error {
	discrepancies := a.tx.Discrepancies
	if err := a.loadChecked(ctx, comparisons); err != nil {
		return err
	}
	if err := discrepancies.LoadRelatives(ctx, comparisons); err != nil {
		return err
	}
	for _, c := range comparisons {
		discrepancies.Set.Grow(len(c.Finding.Faults))
	}
	discrepancies.Set.Merge(comparisons, discrepancies.Context())

	var unguarded []discrepancy.Comparison
	for _, c := range comparisons {
		p := a.tx.Partitions.Get(c.Partition.ID)
		a.tx.Presence.AddFaults(p, c.Finding.Faults)
		guards := discrepancy.GuardsOf(c.Finding)
		switch {
		case guards == nil:
		case discrepancies.HasAllUnresolved(p):
			discrepancies.Set.Guard(p.ID, guards)
		default:
			unguarded = append(unguarded, c)
		}
	}
	for _, c := range unguarded {
		if err := a.guardStored(ctx, a.tx.Partitions.Get(c.Partition.ID), discrepancy.GuardsOf(c.Finding)); err != nil {
			return err
		}
	}
	return nil
}

// loadChecked loads the unresolved discrepancies that the findings could renew or resolve.
func (a *advancer) loadChecked(ctx context.Context, comparisons []discrepancy.Comparison) error {
	discrepancies := a.tx.Discrepancies
	var whole []*store.Partition
	for _, c := range comparisons {
		p := a.tx.Partitions.Get(c.Partition.ID)
		objects := c.Finding.Objects
		checksRefs := c.Finding.Refs && p.Unresolved.Unresolved(protocol.KindRefBroken) > 0
		small := p.Unresolved.Sum() <= int64(a.sliceItems)
		var err error
		switch {
		case objects != nil && objects.Recheck == nil:
			// Lists were compared just now, and their slice's discrepancies were loaded with them.
		case objects != nil && objects.Range.IsAll():
			// A recheck of the whole partition.
			whole = append(whole, p)
		case objects != nil:
			// A recheck of one slice.
			err = discrepancies.LoadUnresolved(ctx, []*store.Partition{p}, objects.Range)
		case small && (checksRefs || c.Finding.EmptySource):
			// No object was compared, but references were, or the guards on deletes may change.
			whole = append(whole, p)
		case checksRefs:
			// The same in a large partition, whose guards guardStored applies page by page.
			err = discrepancies.LoadUnresolvedOfKind(ctx, p, protocol.KindRefBroken)
		}
		if err != nil {
			return err
		}
	}
	return discrepancies.LoadUnresolved(ctx, whole, compare.Range{})
}

// guardStored applies the guards on deletes to a partition whose discrepancies are too many to load together.
func (a *advancer) guardStored(ctx context.Context, p *store.Partition, guards *discrepancy.DeleteGuards) error {
	if err := a.flush(ctx); err != nil || !guards.MayChange(p.Unresolved) {
		return err
	}
	discrepancies := a.tx.Discrepancies
	if guards.WantsMissing() {
		err := discrepancies.EachUnresolvedUID(ctx, p, protocol.KindMissing, a.sliceItems, func(page []store.UnresolvedUID) error {
			for _, missing := range page {
				guards.AddMissing(missing.UID)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return discrepancies.EachUnresolvedUID(ctx, p, protocol.KindExtra, a.sliceItems, func(page []store.UnresolvedUID) error {
		var changed []store.DiscrepancyKey
		for _, extra := range page {
			if guards.Apply(extra.Standing, extra.UID) != extra.Standing {
				changed = append(changed, extra.Key)
			}
		}
		extras, err := loadDiscrepancies(ctx, a.tx, changed)
		if err != nil {
			return err
		}
		for _, d := range extras {
			d.SetStanding(guards.Apply(d.Standing, d.Object.UID))
		}
		return a.flush(ctx)
	})
}
