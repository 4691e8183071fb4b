package reconcile

import (
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"sverka/internal/protocol"
)

// basis is what a round compares: the objects that the sides' filters admit, under the source's rules.
type basis struct {
	filter         string // stands for both sides' filters; empty if neither has one
	sourceFiltered bool
	rules          []string // nil if the source did not say
	keyless        bool
}

// basis is that of the round's reports, or the zero one for a round that has failed.
func (p *partition) basis() basis {
	source, target := p.Reports.Source, p.Reports.Target
	if source == nil || target == nil {
		return basis{}
	}
	b := basis{sourceFiltered: source.Filter != "", rules: source.Rules, keyless: source.Keyless}
	if source.Filter != "" || target.Filter != "" {
		b.filter = fmt.Sprintf("%x", xxhash.Sum64String(source.Filter+"\x00"+target.Filter))
	}
	return b
}

// mayLeaveOut says that not finding an unresolved fault proves nothing until its object has been looked up.
// An unchanged filter on the target alone only says which objects are the copy's, and the source is still read whole.
func (b basis) mayLeaveOut(d *discrepancy) bool {
	if b.filter == "" || d.resolved() || isWhole(d.kind()) {
		return false
	}
	return b.sourceFiltered || b.filter != d.Filter
}

// leftOut says, from a recheck's two copies, that a fault was not found only because the filters hide its object.
func (b basis) leftOut(d *discrepancy, source, target item) bool {
	switch {
	case source.inScope() || target.inScope():
		return false
	case !source.present() && !target.present():
		// The object is gone, unless new rules have renamed it.
		return b.keyless && b.filter != d.Filter && len(b.newRules(d)) > 0
	case b.filter != d.Filter || !isOfCopies(d.kind()):
		return true
	}
	// The object has left the very filter that it was found through: by a repair, or by growing old with its fault.
	if target.place != placeOutside && (d.kind() == protocol.KindExtra || !source.present()) {
		return false
	}
	return !protocol.SameHash(source.hash, target.hash)
}

func ruleDigest(rule string) uint32 { return uint32(xxhash.Sum64String(rule)) }

// ruleDigests is the short form of the rules that each discrepancy keeps.
func (b basis) ruleDigests() []uint32 {
	if b.rules == nil {
		return nil
	}
	digests := make([]uint32, len(b.rules))
	for i, rule := range b.rules {
		digests[i] = ruleDigest(rule)
	}
	return digests
}

// newRules lists the rules that came after a fault was last seen, if it is of a kind that a rule can clear.
func (b basis) newRules(d *discrepancy) []string {
	clearable := isMismatch(d.kind()) || b.keyless && isOfCopies(d.kind())
	if !clearable || d.Rules == nil {
		return nil
	}
	var added []string
	for _, rule := range b.rules {
		if !slices.Contains(d.Rules, ruleDigest(rule)) {
			added = append(added, rule)
		}
	}
	return added
}

// unmetUIDs lists the objects of the earlier discrepancies that the run has not seen so far.
func (f *finding) unmetUIDs(run string) []string {
	if len(f.earlier) == 0 {
		return nil
	}
	type identity struct {
		kind protocol.Kind
		uid  string
		side protocol.Side
		ref  protocol.ObjectKey
	}
	met := make(map[identity]bool, len(f.faults))
	for _, fault := range f.faults {
		met[identity{fault.kind, fault.uid, fault.side, fault.ref}] = true
	}
	var uids []string
	for _, d := range f.earlier {
		if d.run != run && !met[identity{d.kind(), d.uid, d.Side, d.Ref}] {
			uids = append(uids, d.uid)
		}
	}
	return uids
}
