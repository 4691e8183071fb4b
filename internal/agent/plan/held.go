package plan

import (
	"context"
	"hash/maphash"
	"maps"
	"slices"

	"sverka/internal/agent/side"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// rowSet has rows by rowHash, so that a million take little room.
type rowSet map[uint64]bool

func rowHash(key protocol.ObjectKey) uint64 { return maphash.Comparable(hashSeed, key) }

// insertIsHeld reports whether the broker would hold the insert of a missing row, under its entity's policy.
func insertIsHeld(d *protocol.Discrepancy, policy protocol.MissingPolicy) bool {
	switch {
	case d.Details.MovedFrom != "": // the target has it
		return false
	case d.Decision != nil:
		return d.Decision.Value == protocol.Accept
	}
	return policy == protocol.MissingManual || d.Details.Reason == protocol.GuardLapsed
}

// findHeldParents sets p.heldParents from the link's discrepancies. The broker would hold their children too, but only
// once the target had refused each, and a dry run asks no target.
func (p *Plan) findHeldParents(ctx context.Context) error {
	p.heldParents = rowSet{}
	parents := map[string]*pairing.Table{}
	for _, table := range p.Audit.Tables() {
		for _, ref := range table.Refs {
			totals := p.Audit.Totals[ref.Parent.Entity]
			if totals.Open[protocol.KindMissing]+totals.Accepted > 0 {
				parents[ref.Parent.Entity] = ref.Parent
			}
		}
	}
	if len(parents) == 0 {
		return nil
	}
	link := p.Audit.Source.Link
	settings, err := link.Settings(ctx)
	if err != nil {
		return err
	}
	for _, entity := range slices.Sorted(maps.Keys(parents)) {
		policy := settings.PolicyUnder(p.Policy, entity).Missing
		totals := p.Audit.Totals[entity]
		if policy != protocol.MissingManual && totals.Accepted+totals.Actions[protocol.ActionDecide] == 0 {
			continue
		}
		for page, err := range link.Discrepancies(ctx, unresolved(parents[entity], protocol.KindMissing, "")) {
			if err != nil {
				return err
			}
			for i := range page {
				if insertIsHeld(&page[i], policy) {
					p.heldParents[rowHash(side.Key(parents[entity], *page[i].SourceUID))] = true
				}
			}
		}
	}
	return nil
}

// spreadHolds adds to p.heldParents the rows of a step that descend from one of them. Where rows of a step refer to each
// other, a child may be read before its parent, so this takes a pass of its own.
func (p *Plan) spreadHolds(ctx context.Context, step Step) error {
	if len(p.heldParents) == 0 || step.Kind != Inserts || !step.Linked {
		return nil
	}
	children := map[uint64][]uint64{}
	err := p.insert(ctx, step, func(change Change) error {
		for _, parent := range change.Parents() {
			if change.inserts() {
				children[rowHash(parent)] = append(children[rowHash(parent)], rowHash(change.Key()))
			}
		}
		return nil
	})
	for held := slices.Collect(maps.Keys(p.heldParents)); len(held) > 0; held = held[1:] {
		for _, child := range children[held[0]] {
			if !p.heldParents[child] {
				p.heldParents[child] = true
				held = append(held, child)
			}
		}
	}
	return err
}

// holdForParent reports whether the change refers to a held parent, and if so records it as held.
func (p *Plan) holdForParent(change *Change) bool {
	if len(p.heldParents) == 0 {
		return false
	}
	key := change.Key()
	for _, parent := range change.Parents() {
		if parent == key || !p.heldParents[rowHash(parent)] {
			continue
		}
		if change.inserts() {
			p.heldParents[rowHash(key)] = true
		}
		p.Outcomes.Add(protocol.Outcome{Entity: key.Entity, UID: key.UID, State: protocol.ObjectHeld, Message: protocol.HoldParent})
		return true
	}
	return false
}
