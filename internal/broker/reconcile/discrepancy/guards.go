package discrepancy

import (
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/protocol"
)

// DeleteGuards is what the extras of one partition must be checked against before they may be deleted without an operator.
type DeleteGuards struct {
	emptySource bool
	// The uids of the partition's unresolved missing, folded and hashed. Two that share a hash only hold back a delete.
	missing      []uint64
	knowsMissing bool
	sorted       bool
}

// GuardsOf returns the guards that a finding calls for, or nil. Similar uids are judged once all objects have been compared.
func GuardsOf(finding *compare.Finding) *DeleteGuards {
	sawAll := finding.Complete || finding.Objects != nil && finding.Objects.Range.IsAll()
	if !sawAll && (!finding.EmptySource || finding.Objects != nil) {
		return nil
	}
	return &DeleteGuards{emptySource: finding.EmptySource, knowsMissing: sawAll}
}

// WantsMissing says that AddMissing must be given each unresolved missing of the partition.
func (g *DeleteGuards) WantsMissing() bool { return g.knowsMissing }

// AddMissing tells of an object that the target lacks.
func (g *DeleteGuards) AddMissing(uid string) {
	g.missing = append(g.missing, foldedHash(uid))
	g.sorted = false
}

// MayChange says whether Apply could change any of the extras of a partition that has these unresolved discrepancies.
func (g *DeleteGuards) MayChange(unresolved Counts) bool {
	hasMissing := unresolved.Unresolved(protocol.KindMissing) > 0
	return unresolved.Count(func(s ledger.Standing) bool {
		newlyEmpty := g.emptySource && !s.Has(ledger.EmptySource)
		maybeSimilar := g.knowsMissing && (hasMissing || s.Has(ledger.SimilarUID))
		return s.Kind() == protocol.KindExtra && (newlyEmpty || maybeSimilar)
	}) > 0
}

// Apply returns the standing of an extra under the guards.
func (g *DeleteGuards) Apply(standing ledger.Standing, uid string) ledger.Standing {
	if g.emptySource {
		standing = standing.With(ledger.EmptySource, true)
	}
	if !g.knowsMissing {
		return standing
	}
	if !g.sorted {
		slices.Sort(g.missing)
		g.sorted = true
	}
	_, similar := slices.BinarySearch(g.missing, foldedHash(uid))
	return standing.With(ledger.SimilarUID, similar)
}

// foldedHash ignores letter case and outer spaces. It goes through capitals first, which joins letters that have two small forms.
func foldedHash(uid string) uint64 {
	return xxhash.Sum64String(strings.ToLower(strings.ToUpper(strings.TrimSpace(uid))))
}

// Guard applies the guards to the extras of a partition. The set must have all of the partition's unresolved discrepancies.
func (s *Set) Guard(partitionID int32, guards *DeleteGuards) {
	var extras []*Discrepancy
	for _, d := range s.byPartition[partitionID] {
		if d.isUnresolved(protocol.KindExtra) {
			extras = append(extras, d)
		}
	}
	if len(extras) == 0 {
		return
	}
	for _, d := range s.byPartition[partitionID] {
		if d.isUnresolved(protocol.KindMissing) {
			guards.AddMissing(d.Object.UID)
		}
	}
	for _, d := range extras {
		d.SetStanding(guards.Apply(d.Standing, d.Object.UID))
	}
}

// partlyCompared stands in for a partition_mismatch where the reports gave none, and the round must have one to mark.
var partlyCompared = compare.Fault{
	Kind:      protocol.KindPartitionMismatch,
	Message:   "only a part of the partition has been compared",
	Differing: compare.FieldCount,
}

// markPartial keeps on the partition_mismatch whether the partition is only partly compared. While it is, no extra of the
// entity is deleted without an operator: a later slice may hold a similar uid, the other half of a move, or too many extras.
// Only a round that goes through all objects takes the mark away.
func (s *Set) markPartial(p Partition, finding *compare.Finding, now time.Time) {
	if finding.Partial && !s.HasUnresolved(p, &partlyCompared) {
		s.findOrOpen(p, &partlyCompared, now).found(&partlyCompared, finding.Run, now)
	}
	if (finding.Partial || finding.Complete) && s.HasUnresolved(p, &partlyCompared) {
		s.find(p, &partlyCompared).setFact(ledger.Partial, finding.Partial)
	}
}
