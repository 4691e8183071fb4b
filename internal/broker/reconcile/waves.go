package reconcile

import (
	"context"
	"slices"

	"sverka/internal/protocol"
)

// play gives each input to its partition, saves the book, and shows the partitions as they end up.
// Rounds advance together, in one wave. Only an input for a partition that is already ripe waits for another.
func (b *book) play(ctx context.Context, partitions []*partition, give func(i int) (progress, error)) ([]protocol.Partition, error) {
	pending := make([]int, len(partitions))
	for i := range pending {
		pending[i] = i
	}
	for len(pending) > 0 {
		var later []int
		var wave []*partition
		isRipe := map[*partition]bool{}
		for _, i := range pending {
			if isRipe[partitions[i]] {
				later = append(later, i)
			} else if step, err := give(i); err != nil {
				return nil, err
			} else if step == ripe {
				isRipe[partitions[i]], wave = true, append(wave, partitions[i])
			}
		}
		if err := b.advance(ctx, wave); err != nil {
			return nil, err
		}
		pending = later
	}
	if err := b.save(ctx); err != nil {
		return nil, err
	}
	views := make([]protocol.Partition, len(partitions))
	for i, p := range partitions {
		views[i] = p.view(b.link.ID, b.clock, b.totals)
	}
	return views, nil
}

func (b *book) advance(ctx context.Context, wave []*partition) error {
	var steps []int64
	for _, p := range wave {
		steps = append(steps, p.steps()...)
	}
	if err := b.desk.load(ctx, &b.linkView, steps); err != nil {
		return err
	}
	// A filtered round must know the stored discrepancies, to ask where their objects are.
	filtered := slices.DeleteFunc(slices.Clone(wave), func(p *partition) bool { return p.basis().filter == "" || p.awaitsDigests() })
	if err := b.loadUnresolved(ctx, filtered); err != nil {
		return err
	}
	findings := make([]finding, len(wave))
	for i, p := range wave {
		findings[i] = p.advance(b.desk, b.register.byPartition[p.id])
		b.trendMoved, b.run = true, ""
		if !isMadeUp(p.run) {
			b.run = p.run
		}
	}
	if err := b.loadFor(ctx, findings); err != nil {
		return err
	}
	b.register.record(findings, b.partitions, b.clock)
	b.sayAbsent(findings)
	return nil
}

// loadFor puts into the register all that the findings could renew, reopen, resolve or join.
func (b *book) loadFor(ctx context.Context, findings []finding) error {
	var whole []*partition
	for _, f := range findings {
		if p := f.partition; f.objects != nil || p.EmptySource || f.whole.has(fieldRefs) && p.has(protocol.KindRefBroken) {
			whole = append(whole, p)
		}
	}
	if err := b.loadUnresolved(ctx, whole); err != nil {
		return err
	}

	// An entity's first faults have no past to look up, and neither has a new partition.
	hasPast := map[int32]bool{}
	for g := range b.totals {
		hasPast[g.entityID] = hasPast[g.entityID] || !isWhole(g.standing.Kind())
	}
	wanted := lookups{}
	for _, f := range findings {
		p := f.partition
		if !b.complete[p.id] && (p.has(protocol.KindPartitionMismatch) || p.has(protocol.KindReportError)) {
			wanted.fault(p.object(""), p.id, protocol.KindPartitionMismatch)
		}
		for i := range f.faults {
			fault := &f.faults[i]
			if fault.uid == "" && p.isNew || fault.uid != "" && !hasPast[p.entityID] {
				continue
			}
			if d := b.register.find(p, fault); d == nil || d.resolved() {
				wanted.fault(p.object(fault.uid), p.id, fault.kind)
			}
		}
		wanted.moved(b.register.moved(p)...)
	}
	return b.loadRelatives(ctx, wanted)
}

// sayAbsent tells the ledger what the findings show the target to lack.
func (b *book) sayAbsent(findings []finding) {
	for _, found := range findings {
		for i := range found.faults {
			switch f := &found.faults[i]; {
			case f.kind == protocol.KindMissing:
				b.absent = append(b.absent, protocol.ObjectKey{Entity: found.partition.entity, UID: protocol.Text(f.uid)})
			case f.kind == protocol.KindRefBroken && f.side == protocol.Target:
				b.absent = append(b.absent, f.ref)
			}
		}
	}
}
