package ledger

import (
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

// everyCase visits every standing that a discrepancy can have, under every policy.
func everyCase(visit func(s Standing, rules holdRules)) {
	for _, kind := range protocol.Kinds() {
		for facts := Standing(0); facts < Decided; facts += Resolved {
			s := facts.As(kind)
			if s.Has(Approved) && s.Has(Accepted) || s.Has(Moved) && kind != protocol.KindMissing && kind != protocol.KindExtra {
				continue
			}
			for _, conflict := range []protocol.ConflictPolicy{protocol.SourceWins, protocol.TargetWins, protocol.ConflictManual} {
				for _, extra := range []protocol.ExtraPolicy{protocol.ExtraManual, protocol.ExtraKeep, protocol.ExtraDelete} {
					for _, overLimit := range []bool{false, true} {
						for _, missing := range []protocol.MissingPolicy{protocol.MissingInsert, protocol.MissingManual} {
							visit(s, holdRules{settings: protocol.Settings{Conflict: conflict, Extra: extra, Missing: missing}, overLimit: overLimit})
						}
					}
				}
			}
		}
	}
}

func TestNothingIsDeletedOrOverwrittenWithoutLeave(t *testing.T) {
	everyCase(func(s Standing, rules holdRules) {
		policy := rules.policyFor("")
		ruling, standing := s.Rule(policy, Guards{OverLimit: rules.overLimit}), !s.Has(Resolved|Accepted)
		mayDelete := standing && s.Kind() == protocol.KindExtra && !s.Has(Moved) &&
			(s.Has(Approved) || policy.Extra == protocol.ExtraDelete && !rules.overLimit && !s.Has(Lapsed|EmptySource|SimilarUID))
		mayRepair := standing && s.IsConflict() && s.Kind() != protocol.KindExtra &&
			(s.Has(Approved) || policy.Conflict == protocol.SourceWins && !s.Has(Lapsed))
		if mayDelete != (ruling.Action == protocol.ActionDelete) || mayRepair != (ruling.Action == protocol.ActionRepair) {
			t.Fatalf("%s %b under %v gives %v", s.Kind(), s, policy, ruling)
		}
	})
}

func TestAHoldLetsThroughJustWhatTheActionAsksFor(t *testing.T) {
	everyCase(func(s Standing, rules holdRules) {
		if s.Has(Resolved) {
			return
		}
		action := s.Rule(rules.policyFor(""), Guards{OverLimit: rules.overLimit}).Action
		if s.Kind() == protocol.KindExtra && rules.judge(Root{Deleted: true}, s).Held == (action == protocol.ActionDelete) {
			t.Fatalf("the delete of extra %b, whose action is %s", s, action)
		}
		if s.Kind() == protocol.KindMissing && !s.IsConflict() {
			mayInsert := !s.Has(Accepted) && (s.Has(Approved) || rules.settings.Missing == protocol.MissingInsert && !s.Has(Lapsed))
			if mayInsert != (action == protocol.ActionActualize) || rules.judge(Root{}, s).Held == mayInsert || rules.judge(Root{Dependency: true}, s).Absent == mayInsert {
				t.Fatalf("the insert of missing %b, whose action is %s", s, action)
			}
		}
		if s.IsConflict() && s.Kind() != protocol.KindExtra && rules.judge(Root{}, s).Held == (action == protocol.ActionRepair) {
			t.Fatalf("the repair of %s %b, whose action is %s", s.Kind(), s, action)
		}
	})
}

func TestEveryKindCanBeStored(t *testing.T) {
	require.ElementsMatch(t, protocol.Kinds(), storedKinds)
}
