package discrepancy

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/protocol"
)

// ToLookUp returns the stored faults of a slice that the run has not found so far, and whose objects its filters may have left out.
// The set must have the slice's unresolved discrepancies.
func (s *Set) ToLookUp(partitionID int32, slice compare.Range, basis compare.Basis, run string) []compare.FaultKey {
	var keys []compare.FaultKey
	for _, d := range s.byPartition[partitionID] {
		if d.mayBeLeftOut(basis) && d.Run != run && slice.Has(d.Object.UID) {
			keys = append(keys, compare.FaultKey{Kind: d.Kind(), UID: d.Object.UID, Side: d.Record.Side, Ref: d.Record.Ref})
		}
	}
	return keys
}

// mayBeLeftOut says that not finding an unresolved fault proves nothing until its object has been looked up.
// An unchanged filter on the target alone only says which objects are the copy's, and the source is still read whole.
func (d *Discrepancy) mayBeLeftOut(basis compare.Basis) bool {
	if basis.Filter == "" || d.Resolved() || IsOfPartition(d.Kind()) {
		return false
	}
	return basis.SourceFiltered || basis.Filter != d.Record.Filter
}

// wasLeftOut says, from a recheck's items, that a fault was not found only because the filters hide its object.
func (d *Discrepancy) wasLeftOut(basis compare.Basis, rechecked compare.Pair[compare.List]) bool {
	source := rechecked.Source.Find(d.Object.UID)
	target := rechecked.Target.Find(d.Object.UID)
	otherFilter := basis.Filter != d.Record.Filter
	switch {
	case source.InScope() || target.InScope():
		return false
	case !source.Present() && !target.Present():
		// The object is gone, unless new rules have renamed it.
		return basis.Keyless && otherFilter && len(d.newRules(basis)) > 0
	case otherFilter || !isOfCopies(d.Kind()):
		return true
	}
	// The object has left the very filter that it was found through: by a repair, or by growing old with its fault.
	sourceLacksIt := d.Kind() == protocol.KindExtra || !source.Present() || d.Record.Message == compare.OutsideSource
	if target.Place != compare.PlaceOutside && sourceLacksIt {
		return false
	}
	return !compare.SameBody(source, target)
}

func ruleDigest(rule string) uint32 { return uint32(xxhash.Sum64String(rule)) }

// ruleDigests returns the short form of the rules that each discrepancy keeps.
func ruleDigests(basis compare.Basis) []uint32 {
	if basis.Rules == nil {
		return nil
	}
	digests := make([]uint32, len(basis.Rules))
	for i, rule := range basis.Rules {
		digests[i] = ruleDigest(rule)
	}
	return digests
}

// newRules lists the rules that came after the fault was last seen, if it is of a kind that a rule can clear.
func (d *Discrepancy) newRules(basis compare.Basis) []string {
	rules := basis.Rules
	switch {
	case d.Record.Rules == nil, !isMismatch(d.Kind()) && !isOfCopies(d.Kind()):
		return nil
	case !isMismatch(d.Kind()) && !basis.Keyless:
		rules = basis.KeyRules
	}
	var added []string
	for _, rule := range rules {
		if !slices.Contains(d.Record.Rules, ruleDigest(rule)) {
			added = append(added, rule)
		}
	}
	return added
}
