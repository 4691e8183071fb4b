package agent

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"sverka/internal/connector"
	"sverka/internal/protocol"
)

// maxRegroupings bounds how often the target may name yet more rows that a group needs.
const maxRegroupings = 12

// regroup sends again, as groups, the rows that the target can take only together: a row and the holder of its unique
// value, say, or an extra and the rows that refer to it.
func (s *source) regroup(ctx context.Context, out *sender) error {
	ties := ties{}
	for range maxRegroupings {
		grown := map[protocol.ObjectKey]bool{}
		for _, outcome := range s.troubles.outcomes {
			k := protocol.ObjectKey{Entity: outcome.Entity, UID: outcome.UID}
			for _, need := range outcome.Needs {
				if ties.tie(k, need) {
					grown[k] = true
				}
			}
		}
		if len(grown) == 0 {
			return nil
		}
		if err := s.sendGroups(ctx, out, ties.groupsOf(grown)); err != nil {
			return err
		}
	}
	return nil
}

// sendGroups sends those members that this run has leave to change, and skips a group of which only one is left.
func (s *source) sendGroups(ctx context.Context, out *sender, groups map[protocol.ObjectKey]int) error {
	entities := map[string]bool{}
	for k := range groups {
		entities[k.Entity] = true
	}
	packets := out.packets(protocol.PhaseRepair, true)
	members := map[int][]protocol.Object{}
	err := packets.reading(ctx, func(snapshot connector.Snapshot) error {
		for _, t := range s.plan.Paired() {
			if !entities[t.Entity] {
				continue
			}
			err := s.wanted(ctx, t, writableKinds, func(page []protocol.Discrepancy) error {
				page = slices.DeleteFunc(page, func(d protocol.Discrepancy) bool { return groups[key(t, *d.SourceUID)] == 0 })
				return s.confirmed(ctx, snapshot, t, page, func(d *protocol.Discrepancy, r *connector.Row) error {
					object := packets.mend(t, d, r)
					group := groups[object.Key()]
					object.Group = protocol.Text(strconv.Itoa(group))
					members[group] = append(members[group], object)
					return nil
				})
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}

	for _, group := range slices.Sorted(maps.Keys(members)) {
		if len(members[group]) < 2 {
			continue
		}
		for _, object := range members[group] {
			// A member that went through alone is as wanted already, and would be counted twice.
			if !s.troubles.forget(object.Key()) {
				continue
			}
			if err := packets.add(ctx, object); err != nil {
				return err
			}
		}
	}
	if err := packets.close(ctx); err != nil {
		return err
	}
	return out.drain(ctx)
}

// ties is a forest of rows that must change together. A row that is no key is its own root.
type ties map[protocol.ObjectKey]protocol.ObjectKey

func (t ties) root(k protocol.ObjectKey) protocol.ObjectKey {
	for {
		parent, ok := t[k]
		if !ok {
			return k
		}
		if grandparent, ok := t[parent]; ok {
			t[k] = grandparent
		}
		k = parent
	}
}

// tie answers whether the two were apart.
func (t ties) tie(a, b protocol.ObjectKey) bool {
	if a, b = t.root(a), t.root(b); a == b {
		return false
	}
	t[a] = b
	return true
}

// groupsOf numbers, from 1, the groups that hold these rows, and answers the number of each of their members.
func (t ties) groupsOf(rows map[protocol.ObjectKey]bool) map[protocol.ObjectKey]int {
	groups := map[protocol.ObjectKey]int{}
	for _, k := range slices.SortedFunc(maps.Keys(rows), protocol.ObjectKey.Compare) {
		if root := t.root(k); groups[root] == 0 {
			groups[root] = len(groups) + 1
		}
	}
	for _, k := range slices.Collect(maps.Keys(t)) {
		if group := groups[t.root(k)]; group != 0 {
			groups[k] = group
		}
	}
	return groups
}
