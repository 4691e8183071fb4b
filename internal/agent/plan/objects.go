package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"sverka/internal/agent/audit"
	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/graph"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// A target with tabular sections writes an object and its lines in one call, and may then post it. Half of such a repair
// would post a document that neither side has. So the changes to one object go as a group, or not at all.
// Unlike any other step, this one holds its changes in memory.

// object is the changes to a row and its lines.
type object struct {
	key     protocol.ObjectKey
	table   *pairing.Table
	changes []Change

	// isOutside says that only lines are to change, and that the source's filter leaves their owner out.
	isOutside bool
}

func isSection(table *pairing.Table) bool { return table.Owner != nil && table.Owner.Err == nil }

// objectOf returns the object that a row is, or is a line of.
func objectOf(table *pairing.Table, uid string) (*pairing.Table, protocol.ObjectKey) {
	if owner, isLine := table.OwnerOf(uid); isLine {
		return table.Owner, side.Key(table.Owner, owner)
	}
	return table, side.Key(table, uid)
}

// walkObjects gives the changes of a step of kind Objects.
func (p *Plan) walkObjects(ctx context.Context, step Step, sink Sink) error {
	changes, err := p.readObjects(ctx, step)
	if err != nil || len(changes) == 0 {
		return err
	}
	incomplete, err := p.incompleteObjects(ctx, step.Tables)
	if err != nil {
		return err
	}
	objects := groupByObject(changes)
	if err := p.findOutside(ctx, objects); err != nil {
		return err
	}
	for n, cycle := range inOrder(objects) {
		for _, o := range cycle {
			if p.withhold(o, incomplete) {
				continue
			}
			for _, change := range o.changes {
				change.Group = "object " + strconv.Itoa(n)
				if err := sink.Add(ctx, change); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// readObjects returns the step's changes that the broker would not hold.
func (p *Plan) readObjects(ctx context.Context, step Step) ([]Change, error) {
	var changes []Change
	keep := func(change Change) error {
		changes = append(changes, change)
		return nil
	}
	if err := p.insert(ctx, step, keep); err != nil {
		return nil, err
	}
	sections := slices.DeleteFunc(slices.Clone(step.Tables), func(t *pairing.Table) bool { return !isSection(t) })
	if err := p.mend(ctx, sections, extraKinds, keep); err != nil {
		return nil, err
	}
	changes, err := p.withoutLinesOfExtras(ctx, changes)
	if err != nil {
		return nil, err
	}
	var passed []Change
	for page := range slices.Chunk(changes, protocol.MaxLimit) {
		page, err := WithoutHeld(ctx, p.Audit.Source.Link, p.Policy, page, p.Outcomes)
		if err != nil {
			return nil, err
		}
		passed = append(passed, page...)
	}
	return passed, nil
}

// withoutLinesOfExtras drops the deletes of the lines whose owner the source lacks too. They stay with it when it is marked.
func (p *Plan) withoutLinesOfExtras(ctx context.Context, changes []Change) ([]Change, error) {
	var owners []protocol.ObjectKey
	for _, change := range changes {
		if _, owner := objectOf(change.Table, change.UID); change.Delete {
			owners = append(owners, owner)
		}
	}
	if len(owners) == 0 {
		return changes, nil
	}
	present := map[protocol.ObjectKey]bool{}
	source := p.Audit.Source
	err := source.InSnapshot(ctx, func(snapshot connector.Snapshot) error {
		return source.LookupKeys(ctx, snapshot, owners, func(table *pairing.Table, uid string, _ connector.Row) error {
			present[side.Key(table, uid)] = true
			return nil
		})
	})
	return slices.DeleteFunc(changes, func(change Change) bool {
		_, owner := objectOf(change.Table, change.UID)
		return change.Delete && owner != change.Key() && !present[owner]
	}), err
}

// incompleteObjects returns, by object, a row of it whose difference stays open: it waits for a decision, is held, or
// cannot be sent. An accepted difference keeps nothing back.
func (p *Plan) incompleteObjects(ctx context.Context, tables []*pairing.Table) (map[protocol.ObjectKey]protocol.ObjectKey, error) {
	incomplete := map[protocol.ObjectKey]protocol.ObjectKey{}
	note := func(table *pairing.Table, uid string) {
		_, key := objectOf(table, uid)
		incomplete[key] = side.Key(table, uid)
	}
	for _, outcome := range p.Outcomes.List() {
		table := p.Audit.Source.Table(outcome.Entity)
		if table != nil && outcome.State != protocol.ObjectApplied && outcome.Message != protocol.HoldAccepted {
			note(table, string(outcome.UID))
		}
	}
	for _, table := range tables {
		for _, kind := range MendableKinds {
			if table.Family() == nil || p.Audit.Totals[table.Entity].Open[kind] == 0 || audit.LetsStand(p.Policy, kind) {
				continue
			}
			for page, err := range p.Audit.Source.Link.Discrepancies(ctx, unresolved(table, kind, p.Audit.RunID)) {
				if err != nil {
					return nil, err
				}
				for _, d := range page {
					if d.Status == protocol.DiscrepancyOpen && d.Details.MovedTo == "" && !Wants(&d, p.Policy) {
						note(table, *d.SourceUID)
					}
				}
			}
		}
	}
	return incomplete, nil
}

func groupByObject(changes []Change) []*object {
	var objects []*object
	byKey := map[protocol.ObjectKey]*object{}
	for _, change := range changes {
		table, key := objectOf(change.Table, change.UID)
		if byKey[key] == nil {
			byKey[key] = &object{key: key, table: table}
			objects = append(objects, byKey[key])
		}
		byKey[key].changes = append(byKey[key].changes, change)
	}
	return objects
}

// findOutside sets isOutside. A filter on an owner does not narrow its sections, whose lines would bring it in.
func (p *Plan) findOutside(ctx context.Context, objects []*object) error {
	inDoubt := map[protocol.ObjectKey]*object{}
	for _, o := range objects {
		isOwn := func(change Change) bool { return change.Table == o.table }
		if o.table.Source.Where != "" && !slices.ContainsFunc(o.changes, isOwn) {
			o.isOutside = true // until it is found
			inDoubt[o.key] = o
		}
	}
	if len(inDoubt) == 0 {
		return nil
	}
	source := p.Audit.Source
	return source.InSnapshot(ctx, func(snapshot connector.Snapshot) error {
		return source.LookupKeys(ctx, snapshot, slices.Collect(maps.Keys(inDoubt)), func(table *pairing.Table, uid string, r connector.Row) error {
			inDoubt[side.Key(table, uid)].isOutside = r.Outside
			return nil
		})
	})
}

// inOrder returns the objects in cycles and alone, each after those that it refers to.
func inOrder(objects []*object) [][]*object {
	nodeOf := make(map[protocol.ObjectKey]int32, len(objects))
	for i, o := range objects {
		nodeOf[o.key] = int32(i)
	}
	references := graph.New(len(objects), func(add func(from, to int32)) {
		for i, o := range objects {
			for _, change := range o.changes {
				for _, parent := range change.Parents() {
					if node, inStep := nodeOf[parent]; inStep {
						add(int32(i), node)
					}
				}
			}
		}
	})
	return graph.Groups(references, objects)
}

// withhold reports whether an object cannot go whole, and if so records each of its changes as held.
func (p *Plan) withhold(o *object, incomplete map[protocol.ObjectKey]protocol.ObjectKey) bool {
	reason := p.whyNotWhole(o, incomplete)
	if reason == "" {
		return false
	}
	for _, change := range o.changes {
		if change.inserts() {
			p.heldParents[rowHash(change.Key())] = true
		}
		p.Outcomes.Add(protocol.Outcome{Entity: change.Table.Entity, UID: protocol.Text(change.UID), State: protocol.ObjectHeld, Message: reason})
	}
	return true
}

func (p *Plan) whyNotWhole(o *object, incomplete map[protocol.ObjectKey]protocol.ObjectKey) string {
	if slices.ContainsFunc(o.changes, func(change Change) bool { return p.holdForParent(&change) }) {
		return protocol.HoldParent
	}
	if o.isOutside {
		return fmt.Sprintf("an object is written whole, and the filter of %s leaves it out; give its lines that filter too, in 1C as Ref/Field", o.table.Entity)
	}
	if open, found := incomplete[o.key]; found {
		return fmt.Sprintf("an object is written whole, and a difference in its %s stays open; an extra line takes --extra delete, or a decision", open.Entity)
	}
	if isSection(o.table) {
		return fmt.Sprintf("an object is written whole, and the keys by which %s and its lines are compared do not tell whose line it is", o.table.Owner.Entity)
	}
	if o.table.Target.Table.Posted == "" {
		return ""
	}
	for _, member := range o.table.Family() {
		if !member.Selected || member.Err != nil || p.Audit.Errors[member.Entity] != "" {
			return fmt.Sprintf("a document is written whole, and %s was not compared; compare it too, or --exclude it", member.Entity)
		}
	}
	return ""
}
