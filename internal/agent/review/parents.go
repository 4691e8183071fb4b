package review

import (
	"context"
	"fmt"
	"slices"

	"sverka/internal/agent/plan"
	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// parentFinder remembers what the plan does about the rows of the tables that it cannot take for complete.
type parentFinder struct {
	planned map[protocol.ObjectKey]bool // the plan has taken the row up
	leftOut map[protocol.ObjectKey]bool // the target lacks it, and will go on lacking it
}

// isComplete reports whether the target will have every row of a table that the source has, once the plan is written.
func (s *Sink) isComplete(table *pairing.Table) bool {
	totals := s.Audit.Totals[table.Entity]
	withheld := totals.Accepted + totals.Actions[protocol.ActionDecide]
	return s.Audit.ReadWhole(table) && s.Audit.Errors[table.Entity] == "" && withheld == 0
}

// withParents returns the changes that are not held, after the rows that they refer to and the target lacks.
// A row whose parent is held is left out with it.
func (s *Sink) withParents(ctx context.Context, changes []plan.Change) ([]plan.Change, error) {
	if s.parents.planned == nil {
		s.parents = parentFinder{planned: map[protocol.ObjectKey]bool{}, leftOut: map[protocol.ObjectKey]bool{}}
	}
	var all []plan.Change
	for len(changes) > 0 {
		passed, err := s.withoutHeld(ctx, slices.DeleteFunc(changes, s.isRepeated))
		if err != nil {
			return nil, err
		}
		all = append(passed, all...)
		changes, err = s.missingParents(ctx, passed)
		if err != nil {
			return nil, err
		}
	}
	for count := -1; count != len(all) && len(s.parents.leftOut) > 0; {
		count = len(all)
		all = slices.DeleteFunc(all, s.isBlocked)
	}
	return all, nil
}

// isRepeated reports whether the plan has brought a row in already, as a parent. If not, it notes the row.
func (s *Sink) isRepeated(change plan.Change) bool {
	if change.IfMatch != connector.Absent || s.isComplete(change.Table) {
		return false
	}
	repeated := s.parents.planned[change.Key()]
	s.parents.planned[change.Key()] = true
	return repeated
}

func (s *Sink) withoutHeld(ctx context.Context, changes []plan.Change) ([]plan.Change, error) {
	var all []plan.Change
	for page := range slices.Chunk(changes, pageRows) {
		passed, err := plan.WithoutHeld(ctx, s.Counter.Link, s.Counter.Policy, page, s.Counter.Outcomes)
		if err != nil {
			return nil, err
		}
		all = append(all, passed...)
	}
	rest := all
	for _, change := range changes {
		if len(rest) > 0 && rest[0].Key() == change.Key() {
			rest = rest[1:]
		} else if change.IfMatch == connector.Absent {
			s.parents.leftOut[change.Key()] = true
		}
	}
	return all, nil
}

// missingParents returns the inserts of the rows that the changes refer to, and that neither the target nor the plan has.
func (s *Sink) missingParents(ctx context.Context, changes []plan.Change) ([]plan.Change, error) {
	var keys []protocol.ObjectKey
	for i := range changes {
		for parent, key := range changes[i].Parents() {
			if !s.isComplete(parent) && !s.parents.planned[key] {
				keys = append(keys, key)
			}
		}
	}
	if len(keys) == 0 {
		return nil, nil
	}
	present := map[protocol.ObjectKey]bool{}
	err := s.Target.InSnapshot(ctx, func(snapshot connector.Snapshot) error {
		return s.Target.LookupKeys(ctx, snapshot, keys, func(table *pairing.Table, uid string, _ connector.Row) error {
			present[side.Key(table, uid)] = true
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	keys = slices.DeleteFunc(keys, func(key protocol.ObjectKey) bool { return present[key] })
	var parents []plan.Change
	err = s.Audit.Source.InSnapshot(ctx, func(snapshot connector.Snapshot) error {
		return s.Audit.Source.LookupKeys(ctx, snapshot, keys, func(table *pairing.Table, uid string, r connector.Row) error {
			parents = append(parents, plan.Change{Table: table, UID: uid, Row: table.Unposted(r), IfMatch: connector.Absent})
			return nil
		})
	})
	return parents, err
}

// isBlocked reports whether a change refers to a row that is left out. If so, it is left out too.
func (s *Sink) isBlocked(change plan.Change) bool {
	for _, key := range change.Parents() {
		if !s.parents.leftOut[key] {
			continue
		}
		s.Counter.Outcomes.Add(protocol.Outcome{
			Entity:  change.Table.Entity,
			UID:     protocol.Text(change.UID),
			State:   protocol.ObjectBlocked,
			Message: fmt.Sprintf("it refers to %s %s, which the plan leaves out", key.Entity, key.UID),
		})
		if change.IfMatch == connector.Absent {
			s.parents.leftOut[change.Key()] = true
		}
		return true
	}
	return false
}
