// Package plan turns what an audit found into changes to the target, in an order that keeps references whole.
//
// A plan is never held in memory. Plan.Walk reads each row afresh from the source and gives it to a Sink: send.Sender
// for a repair, Counter for a dry run, or review.Sink for a file. All therefore see the same changes.
package plan

import (
	"context"
	"iter"

	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// Sink takes a plan's changes, a step at a time.
type Sink interface {
	// BeginStep says that the changes which follow belong to this step.
	BeginStep(step Step)

	Add(ctx context.Context, change Change) error

	// EndStep says that the step has no more changes. It may have had none.
	EndStep(ctx context.Context) error
}

// Change is one row to write to the target, or to delete there, as the source sees it. Once it has crossed the broker,
// the target makes a connector.Change of it.
type Change struct {
	Table *pairing.Table
	UID   string

	// Row is the source's copy. It is unset for a delete.
	Row    connector.Row
	Delete bool

	// IfMatch is the exact hash of the target's copy as it was audited, or connector.Absent, or empty for no check.
	// The target refuses the change if its row no longer matches, so a repair never overwrites what no audit saw.
	IfMatch string

	// Group, when not empty, ties changes that the target takes together or not at all.
	Group string

	// Position is how far a target that replication feeds must get before it writes the row. See side.Lag.
	Position string

	// Cause is the discrepancy that the change mends. It is nil for the rows of a fill, and for a parent from another table.
	Cause *protocol.Discrepancy
}

// Key is the name by which the broker knows the change's row.
func (c *Change) Key() protocol.ObjectKey { return side.Key(c.Table, c.UID) }

// Joins reports whether the change is of this group, which is empty for none.
func (c *Change) Joins(group string) bool { return group != "" && c.Group == group }

// Parents yields the table and the key of each row that the change's row refers to.
func (c *Change) Parents() iter.Seq2[*pairing.Table, protocol.ObjectKey] {
	return func(yield func(*pairing.Table, protocol.ObjectKey) bool) {
		for i, key := range c.Row.Parents {
			parent := c.Table.Refs[i].Parent
			if key != nil && !yield(parent, side.Key(parent, parent.Source.KeyUID(key))) {
				return
			}
		}
	}
}

// Counts counts rows by what was done to them.
type Counts struct {
	Inserted int64 `json:"inserted"`
	Updated  int64 `json:"updated"`
	Deleted  int64 `json:"deleted"`
}

// Total is all three.
func (c Counts) Total() int64 { return c.Inserted + c.Updated + c.Deleted }
