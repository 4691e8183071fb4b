package plan

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// maxRegroupings bounds how often the target may name yet more rows that a group needs.
const maxRegroupings = 12

// WalkGroups follows a Walk whose sink has filled Outcomes. It gives again, as groups, the rows that the target said it
// can take only together: a row and the holder of its unique value, say, or an extra and the rows that refer to it.
func (p *Plan) WalkGroups(ctx context.Context, sink Sink) error {
	tied := rowSets{}
	for range maxRegroupings {
		grown := map[protocol.ObjectKey]bool{}
		for _, outcome := range p.Outcomes.List() {
			for _, needed := range outcome.Needs {
				if tied.unite(keyOf(outcome), needed) {
					grown[keyOf(outcome)] = true
				}
			}
		}
		if len(grown) == 0 {
			return nil
		}
		members, err := p.readGroups(ctx, tied.number(grown))
		if err != nil {
			return err
		}
		if err := p.giveGroups(ctx, members, sink); err != nil {
			return err
		}
	}
	return nil
}

// readGroups returns, by group, the changes of those members that this run has leave to change.
func (p *Plan) readGroups(ctx context.Context, groupOf map[protocol.ObjectKey]int) (map[int][]Change, error) {
	entities := map[string]bool{}
	for key := range groupOf {
		entities[key.Entity] = true
	}
	tables := slices.DeleteFunc(p.Audit.Source.Pairing.Paired(), func(t *pairing.Table) bool { return !entities[t.Entity] })

	members := map[int][]Change{}
	keep := func(change Change) error {
		group := groupOf[change.Key()]
		change.Group = strconv.Itoa(group)
		members[group] = append(members[group], change)
		return nil
	}
	isNoMember := func(d protocol.Discrepancy) bool {
		return groupOf[protocol.ObjectKey{Entity: d.Entity, UID: protocol.Text(*d.SourceUID)}] == 0
	}
	err := Read(ctx, p.Audit.Source, keep, func(snapshot connector.Snapshot, add func(Change) error) error {
		for _, table := range tables {
			err := p.wanted(ctx, table, MendableKinds, func(page []protocol.Discrepancy) error {
				return p.confirm(ctx, snapshot, table, slices.DeleteFunc(page, isNoMember), add)
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	return members, err
}

// giveGroups skips a group of which only one member is left: it would fail as it did before.
func (p *Plan) giveGroups(ctx context.Context, members map[int][]Change, sink Sink) error {
	sink.BeginStep(Step{Kind: Groups, Linked: true})
	for _, group := range slices.Sorted(maps.Keys(members)) {
		if len(members[group]) < 2 {
			continue
		}
		for _, change := range members[group] {
			// A member that went through alone is as wanted already, and would be counted twice.
			failedAlone := p.Outcomes.Forget(change.Key())
			if !failedAlone {
				continue
			}
			if err := sink.Add(ctx, change); err != nil {
				return err
			}
		}
	}
	return sink.EndStep(ctx)
}

// rowSets is a union-find of rows that must change together. It maps a row to its parent; a root has no entry.
type rowSets map[protocol.ObjectKey]protocol.ObjectKey

func (s rowSets) root(key protocol.ObjectKey) protocol.ObjectKey {
	for {
		parent, hasParent := s[key]
		if !hasParent {
			return key
		}
		if grandparent, ok := s[parent]; ok {
			s[key] = grandparent
		}
		key = parent
	}
}

// unite puts two rows in one set, and reports whether they were apart.
func (s rowSets) unite(a, b protocol.ObjectKey) bool {
	rootOfA := s.root(a)
	rootOfB := s.root(b)
	if rootOfA == rootOfB {
		return false
	}
	s[rootOfA] = rootOfB
	return true
}

// number numbers, from 1, the sets that hold these rows, and returns the number of each of their members.
func (s rowSets) number(rows map[protocol.ObjectKey]bool) map[protocol.ObjectKey]int {
	numbers := map[protocol.ObjectKey]int{}
	for _, key := range slices.SortedFunc(maps.Keys(rows), protocol.ObjectKey.Compare) {
		root := s.root(key)
		if numbers[root] == 0 {
			numbers[root] = len(numbers) + 1
		}
	}
	for _, key := range slices.Collect(maps.Keys(s)) {
		if number := numbers[s.root(key)]; number != 0 {
			numbers[key] = number
		}
	}
	return numbers
}
