package plan

import (
	"context"

	"sverka/internal/client"
	"sverka/internal/protocol"
)

// namedChanges is how many of a table's changes a Counter keeps. It counts them all.
const namedChanges = 1000

// Counter is the Sink of a dry run. It writes nothing, and counts the changes that the broker would let through.
type Counter struct {
	Link   *client.Link
	Policy protocol.Policy

	// Outcomes gets the changes that the broker would hold.
	Outcomes *Outcomes

	// Tables has the result, by entity.
	Tables map[string]*Counted

	pending []Change // the broker has yet to be asked about these
}

// Counted is what a repair would do to one table.
type Counted struct {
	Counts Counts

	// First has the discrepancies behind the table's first changes.
	First []protocol.Discrepancy
}

// BeginStep does nothing: order does not change a count.
func (c *Counter) BeginStep(Step) {}

// Add takes a change.
func (c *Counter) Add(ctx context.Context, change Change) error {
	change.Row.Values = nil // only its key is needed, and a row may be large
	c.pending = append(c.pending, change)
	if len(c.pending) < protocol.MaxLimit {
		return nil
	}
	return c.EndStep(ctx)
}

// EndStep counts the changes so far.
func (c *Counter) EndStep(ctx context.Context) error {
	changes := c.pending
	c.pending = nil
	passed, err := WithoutHeld(ctx, c.Link, c.Policy, changes, c.Outcomes)
	if err != nil {
		return err
	}
	for _, change := range passed {
		c.Count(change)
	}
	return nil
}

// Count counts a change that is known not to be held.
func (c *Counter) Count(change Change) {
	if c.Tables == nil {
		c.Tables = map[string]*Counted{}
	}
	table := c.Tables[change.Table.Entity]
	if table == nil {
		table = &Counted{}
		c.Tables[change.Table.Entity] = table
	}
	switch {
	case change.Delete:
		table.Counts.Deleted++
	case change.inserts():
		table.Counts.Inserted++
	default:
		table.Counts.Updated++
	}
	if change.Cause != nil && len(table.First) < namedChanges {
		table.First = append(table.First, *change.Cause)
	}
}

// inserts reports whether the target lacks the row. One that has moved is missing from its partition only.
func (c *Change) inserts() bool {
	return c.Cause == nil || c.Cause.Kind == protocol.KindMissing && c.Cause.Details.MovedFrom == ""
}

// WithoutHeld asks the broker which of the changes a policy, a guard or a decision forbids. It adds those to outcomes
// and returns the rest. A sink that does not go through the broker must ask this itself.
func WithoutHeld(ctx context.Context, link *client.Link, policy protocol.Policy, changes []Change, outcomes *Outcomes) ([]Change, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	roots := make([]protocol.HoldsRoot, len(changes))
	for i, change := range changes {
		roots[i] = protocol.HoldsRoot{Entity: change.Table.Entity, UID: protocol.Text(change.UID), Deleted: change.Delete}
	}
	holds, err := link.Holds(ctx, policy, roots)
	if err != nil {
		return nil, err
	}
	held := make(map[protocol.ObjectKey]bool, len(holds))
	for _, hold := range holds {
		held[protocol.ObjectKey{Entity: hold.Entity, UID: hold.UID}] = true
		outcomes.Add(protocol.Outcome{Entity: hold.Entity, UID: hold.UID, State: protocol.ObjectHeld, Message: hold.Reason})
	}
	var passed []Change
	for _, change := range changes {
		if !held[change.Key()] {
			passed = append(passed, change)
		}
	}
	return passed, nil
}
