package connector

import (
	"context"
	"errors"

	"sverka/internal/row"
)

// SampledRows is how many of a server's rows are read to find how a text column spells a boolean, a UUID or the like.
const SampledRows = 10_000

// WriteOptions hold for all of a writer's batches.
type WriteOptions struct {
	// Owner says whose rows the writer changes. Writers with unlike owners may be open at once.
	Owner Owner

	// TriggersOff disables user triggers inside each batch's transaction. Foreign keys stay on.
	TriggersOff bool

	Permits Permits

	// Restores says that the rows come from this database's own journal. It then takes back values that it would refuse
	// in any other row, as far as it can: they were stored under laxer settings.
	Restores bool

	// DataDir returns the data folder. A database that has no locks of its own keeps its writer's there.
	DataDir func() (string, error)

	// Journal, if set, must be told of every write. It needs Capabilities.Journaling.
	Journal Journal

	// Warn receives what the user should know though no row failed, such as a sequence that could not be advanced.
	Warn func(message string)
}

// WarningOnce returns the options with a Warn that is never nil, and says each thing once.
func (o WriteOptions) WarningOnce() WriteOptions {
	warn := o.Warn
	said := map[string]bool{}
	o.Warn = func(message string) {
		if !said[message] && warn != nil {
			warn(message)
		}
		said[message] = true
	}
	return o
}

// Writer changes a target.
type Writer interface {
	// Apply writes a batch in one transaction, with foreign keys on, and returns an outcome for each change that did not simply
	// go through. Changes come dependencies first; it may reorder and combine them, and orders deletes children first.
	// Views are all the paired tables, so that a row in the way can be named. An error means nothing was written;
	// a *TooWideError asks for smaller batches.
	// Applying a batch again changes nothing.
	//
	// Without Capabilities.AtomicBatches there is no transaction. Only the rows of one object stand or fall together,
	// whatever their group, and a *PartialError says what was written before an error.
	Apply(ctx context.Context, views []*View, changes []Change) ([]Outcome, error)

	Close()
}

// Mode is what to do with a row.
type Mode string

// The modes, as the broker spells them.
const (
	Upsert Mode = "upsert"
	Insert Mode = "insert" // a parent that the broker pulled in: only if absent; a row that is there counts as applied, whatever it holds
	Delete Mode = "delete"
)

// Absent is the IfMatch of a row that the audit did not find.
const Absent = "absent"

// Change is one row to write, as the target takes it. The agent makes it from an object of a batch, in write/batch.go.
type Change struct {
	View   *View
	UID    string
	Mode   Mode
	Values []row.Value // the source's portable text, one for each of View.Columns; nil for a delete

	// IfMatch is the audited row.Hash in its text form, or Absent, or empty for no check. It is checked under the
	// row's lock. A row that is already as wanted counts as applied.
	IfMatch string

	// Outside says that the row fails the source's filter. Any other must meet the target's once it is written.
	Outside bool

	// Group, when not empty, ties changes that stand or fall together.
	Group string
}

// ErrInDoubt marks a batch whose commit got no answer, so that the target has either all of it or none.
var ErrInDoubt = errors.New("the commit got no answer")

// PartialError stops a batch that is not atomic.
type PartialError struct {
	Err error

	// Written has the indexes of the changes that went through.
	Written []int

	// InDoubt counts the further changes that may have.
	InDoubt int
}

func (e *PartialError) Error() string { return e.Err.Error() }

func (e *PartialError) Unwrap() error { return e.Err }

// TooWideError refuses a batch whose stored rows are too large to hold in memory together. Nothing was written.
// The caller applies it in parts, and cuts no group; a batch that is one change or one group is never refused so.
type TooWideError struct {
	// Fit is how many of the rows there was room for.
	Fit int
}

func (*TooWideError) Error() string {
	return "the batch's rows on the target are too large for one transaction"
}

// Reason says why a change was refused.
type Reason string

// The reasons. All but Altered are spelt as the broker takes them.
const (
	RefBroken Reason = "ref_broken" // it refers to a row that the target lacks
	Conflict  Reason = "conflict"   // it changed since the audit, or another row is in the way
	Refused   Reason = "error"
	Altered   Reason = "altered" // it was written, but a trigger changed the columns that Message names
)

// Outcome is what became of one change. Every member of a refused group gets one.
type Outcome struct {
	Change  int // index into the batch
	Reason  Reason
	Message string // it does not name the change's own row

	// Needs are the rows that must change with it, as one group: a unique value's holder, or a deleted row's referrers.
	Needs []RowID
}

// RowID names a row of a paired table.
type RowID struct {
	View *View
	UID  string
}
