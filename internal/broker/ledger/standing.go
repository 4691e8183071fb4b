package ledger

import (
	"slices"

	"sverka/internal/protocol"
)

// Standing is a discrepancy's kind with every fact about it that a policy looks at.
// The link's policy and a packet's both go through Rule, so an action and a hold cannot disagree.
type Standing int16

// The facts. The low bits hold the kind. These values are stored: add to them, never reorder them.
const (
	Resolved    Standing = 1 << (kindBits + iota)
	Approved             // by an operator
	Accepted             // by an operator
	Lapsed               // it was accepted, and has changed since
	Moved                // a missing with an extra in another partition, or that extra
	EmptySource          // an extra in a partition that the source reported empty
	SimilarUID           // an extra whose uid a missing has, but for letter case or outer spaces
	OnSource             // a fault of the source's own data
	Decided              // resolved, with a decision in its history
	Unread               // the latest comparison's filter left its object out
)

// Facts of a partition_mismatch. The stored 16 bits have no room for both, so each reuses the bit of a fact that only an extra
// can have. Has cannot tell such a pair apart: ask IsPartial and IsReplaced, which look at the kind too.
const (
	Partial  = EmptySource // only some slices of the partition have been compared
	Replaced = SimilarUID  // it was resolved because the same audit went on to name the rows, and not because it was mended
)

const (
	kindBits = 4
	kindMask = 1<<kindBits - 1
)

var storedKinds = []protocol.Kind{
	protocol.KindMissing, protocol.KindExtra, protocol.KindVersionMismatch, protocol.KindBodyMismatch,
	protocol.KindRefBroken, protocol.KindDuplicate, protocol.KindPartitionMismatch, protocol.KindReportError,
}

// Kind is the discrepancy's kind.
func (s Standing) Kind() protocol.Kind { return storedKinds[s&kindMask] }

// As is s with another kind.
func (s Standing) As(kind protocol.Kind) Standing {
	return s&^kindMask | Standing(slices.Index(storedKinds, kind))
}

// Has says whether any of the facts holds.
func (s Standing) Has(facts Standing) bool { return s&facts != 0 }

// IsReplaced says that the fact Replaced holds.
func (s Standing) IsReplaced() bool {
	return s.Kind() == protocol.KindPartitionMismatch && s.Has(Replaced)
}

// With sets or clears facts.
func (s Standing) With(facts Standing, hold bool) Standing {
	if hold {
		return s | facts
	}
	return s &^ facts
}

// IsConflict says that both sides have the object, so that a repair overwrites the target's copy.
func (s Standing) IsConflict() bool {
	return s.Has(Moved) || s.Kind() == protocol.KindVersionMismatch || s.Kind() == protocol.KindBodyMismatch
}

// CountsToLimit says that this is an undecided extra that policy would delete, guards aside.
func (s Standing) CountsToLimit(policy protocol.EntityPolicy) bool {
	return s.Kind() == protocol.KindExtra && policy.Extra == protocol.ExtraDelete && !s.Has(Resolved|Approved|Accepted|Moved|Unread)
}

// IsPartial says that this is the partition_mismatch of a partition that is only partly compared.
func (s Standing) IsPartial() bool {
	return s.Kind() == protocol.KindPartitionMismatch && s.Has(Partial)
}

// Guards are what holds back a delete, beside the facts of the extra itself.
type Guards struct {
	OverLimit bool // more extras of the link count to max_auto_delete than it allows
	Partial   bool // some partition of the entity is only partly compared, and the other guards need all of it
}

// Ruling is what a policy makes of a standing.
type Ruling struct {
	Status protocol.DiscrepancyStatus
	Action protocol.Action
	Reason string
}

// Rule chooses the status and the action.
func (s Standing) Rule(policy protocol.EntityPolicy, guards Guards) Ruling {
	kind := s.Kind()
	switch {
	case s.Has(Resolved):
		return Ruling{Status: protocol.DiscrepancyResolved, Action: protocol.ActionNone}
	case s.Has(Accepted):
		return standsAccepted
	case kind == protocol.KindExtra && s.Has(Moved):
		return Ruling{Status: s.ruleConflict(policy.Conflict).Status, Action: protocol.ActionNone}
	case s.IsConflict():
		return s.ruleConflict(policy.Conflict)
	case kind == protocol.KindExtra:
		return s.ruleExtra(policy.Extra, guards)
	case kind == protocol.KindMissing:
		return s.ruleMissing(policy.Missing)
	case kind == protocol.KindRefBroken && !s.Has(OnSource):
		return openFor(protocol.ActionActualize)
	}
	return openFor(protocol.ActionNone)
}

func (s Standing) ruleMissing(policy protocol.MissingPolicy) Ruling {
	switch {
	case s.Has(Approved):
		return openFor(protocol.ActionActualize)
	case s.Has(Lapsed):
		return waitsFor(protocol.GuardLapsed)
	case policy == protocol.MissingManual:
		return openFor(protocol.ActionDecide)
	}
	return openFor(protocol.ActionActualize)
}

func (s Standing) ruleConflict(policy protocol.ConflictPolicy) Ruling {
	switch {
	case s.Has(Approved):
		return openFor(protocol.ActionRepair)
	case s.Has(Lapsed):
		return waitsFor(protocol.GuardLapsed)
	case policy == protocol.SourceWins:
		return openFor(protocol.ActionRepair)
	case policy == protocol.TargetWins:
		return standsAccepted
	}
	return openFor(protocol.ActionDecide)
}

func (s Standing) ruleExtra(policy protocol.ExtraPolicy, guards Guards) Ruling {
	switch {
	case s.Has(Approved):
		return openFor(protocol.ActionDelete)
	case s.Has(Lapsed):
		return waitsFor(protocol.GuardLapsed)
	case policy == protocol.ExtraKeep:
		return standsAccepted
	case policy != protocol.ExtraDelete:
		return openFor(protocol.ActionDecide)
	case s.Has(Unread):
		return waitsFor(protocol.GuardUnread)
	case s.Has(EmptySource):
		return waitsFor(protocol.GuardEmptySource)
	case s.Has(SimilarUID):
		return waitsFor(protocol.GuardSimilarUID)
	case guards.OverLimit:
		return waitsFor(protocol.GuardMaxAutoDelete)
	case guards.Partial:
		return waitsFor(protocol.GuardPartial)
	}
	return openFor(protocol.ActionDelete)
}

var standsAccepted = Ruling{Status: protocol.DiscrepancyAccepted, Action: protocol.ActionNone}

func openFor(action protocol.Action) Ruling {
	return Ruling{Status: protocol.DiscrepancyOpen, Action: action}
}

func waitsFor(guard string) Ruling {
	return Ruling{Status: protocol.DiscrepancyOpen, Action: protocol.ActionDecide, Reason: guard}
}
