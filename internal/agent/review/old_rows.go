package review

import (
	"context"
	"fmt"
	"slices"

	"sverka/internal/agent/plan"
	"sverka/internal/agent/planfile"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/row"
)

// copiesID names the copies of one row in a table with no key.
type copiesID struct {
	table *pairing.Table
	hash  row.Hash
}

// addToBatch gives each change the target's row, and leaves out those that the target would not take or does not need.
func (s *Sink) addToBatch(ctx context.Context, changes []plan.Change) error {
	return s.Target.InSnapshot(ctx, func(snapshot connector.Snapshot) error {
		for len(changes) > 0 {
			table := changes[0].Table
			n := slices.IndexFunc(changes, func(c plan.Change) bool { return c.Table != table })
			if n < 0 {
				n = len(changes)
			}
			add := s.addRows
			if len(table.Target.Key) == 0 {
				add = s.addCopies
			}
			if err := add(ctx, snapshot, table, changes[:n]); err != nil {
				return fmt.Errorf("read rows of %s on the target: %w", table.Entity, err)
			}
			changes = changes[n:]
		}
		return nil
	})
}

func uidsOf(changes []plan.Change) []string {
	uids := make([]string, len(changes))
	for i := range changes {
		uids[i] = changes[i].UID
	}
	return uids
}

func (s *Sink) addRows(ctx context.Context, snapshot connector.Snapshot, table *pairing.Table, changes []plan.Change) error {
	stored := make(map[string][]connector.Row, len(changes))
	err := connector.Lookup(ctx, snapshot, table.Target.WithoutRefs(), uidsOf(changes), func(uid string, r connector.Row) error {
		stored[uid] = append(stored[uid], r)
		return nil
	})
	if err != nil {
		return err
	}
	for _, change := range changes {
		planned := planfile.Change{View: table.Target, UID: change.UID, New: wantedValues(change), Outside: change.Row.Outside}
		var old connector.Row
		if rows := stored[change.UID]; len(rows) > 0 {
			old = rows[0]
			planned.Old = old.Values
		}
		isDone := planned.IsWanted(planned.Old)
		switch {
		case len(stored[change.UID]) > 1:
			s.Counter.Outcomes.Fail(change.Key(), "several rows of the target have this key; remove all but one")
		case isDone && !change.Delete && old.Outside != change.Row.Outside:
			s.Counter.Outcomes.Fail(change.Key(), "it meets the filter on one side only, and no compared column differs, so no write would mend it")
		case isDone:
		case planned.Expected() != change.IfMatch:
			s.Counter.Outcomes.Fail(change.Key(), "it changed on the target since the audit")
		case change.Delete && old.Outside:
			s.Counter.Outcomes.Fail(change.Key(), "it is outside the target's filter now, and is not deleted")
		default:
			s.keep(change, planned)
		}
	}
	return nil
}

// addCopies numbers the copies anew, so that each change adds or removes exactly one, and always the last.
func (s *Sink) addCopies(ctx context.Context, snapshot connector.Snapshot, table *pairing.Table, changes []plan.Change) error {
	stored, err := connector.FindCopies(ctx, snapshot, table.Target, uidsOf(changes))
	if err != nil {
		return err
	}
	if s.copies == nil {
		s.copies = map[copiesID]int{}
	}
	for _, change := range changes {
		hash, n, _ := row.ParseCopyUID(change.UID)
		id := copiesID{table: table, hash: hash}
		count, known := s.copies[id]
		if !known {
			count = len(stored[hash])
		}
		switch {
		case change.Delete && n <= len(stored[hash]) && 0 < count && count <= len(stored[hash]):
			s.copies[id] = count - 1
			s.keep(change, planfile.Change{View: table.Target, UID: row.CopyUID(hash, count), Old: stored[hash][count-1]})
		case !change.Delete && n > len(stored[hash]):
			s.copies[id] = count + 1
			s.keep(change, planfile.Change{View: table.Target, UID: row.CopyUID(hash, count+1), New: wantedValues(change)})
		}
	}
	return nil
}

func wantedValues(change plan.Change) []row.Value {
	if change.Delete {
		return nil
	}
	return change.Table.InTargetForm(change.Row.Values)
}

func (s *Sink) keep(change plan.Change, planned planfile.Change) {
	s.Counter.Count(change)
	s.batch = append(s.batch, planned)
	s.batchSize += sizeOf(planned.Old) + sizeOf(planned.New)
}
