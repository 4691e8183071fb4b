// Package apply writes a batch of changes to any SQL engine. It decides what is written, in which order, and what is
// refused; an engine supplies the statements, as a Tx.
package apply

import (
	"context"
	"errors"
	"fmt"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// Tx is one transaction on the target, with foreign keys on, whose every statement sees the latest committed rows.
//
// Its methods fail in three ways. A *Fault blames the rows or the table, and the transaction goes on. An error that
// wraps ErrBusy has the batch tried again. Any other, such as a lost connection, ends the batch.
// All methods but Commit and Rollback are called inside Try.
type Tx interface {
	// Try runs fn under a savepoint and then checks deferred constraints. If either fails, all that fn did is undone.
	// Calls nest.
	Try(ctx context.Context, fn func() error) error

	// Prepare readies a table for writing, and describes it. It is called once for each view that has changes,
	// before any other method is given that view, and is not undone unless it fails.
	Prepare(ctx context.Context, view *connector.View) (Rules, error)

	// Lock locks and gives, each once, the rows with these keys that have the view's constants and meet where, which is
	// the view's filter or empty. It may add rows that only the collation calls equal. It keeps only those that wanted accepts.
	Lock(ctx context.Context, view *connector.View, where string, keys [][]row.Value, wanted func([]row.Value) bool) ([]Row, error)

	// Search reads all that Lock could give, and locks and gives the rows that wanted accepts. It may ask about a row twice.
	// When like is not nil, only rows equal to one of those can be wanted: a hint that spares reading.
	Search(ctx context.Context, view *connector.View, where string, like [][]row.Value, wanted func([]row.Value) bool) ([]Row, error)

	// Whole yields the values that rows[i], a locked row of view, has in the columns of whole, which is view.Whole().
	Whole(ctx context.Context, view, whole *connector.View, rows []Row, yield func(i int, values []row.Value)) error

	// Referrers yields each row that refers to parents[i] through ref. The parents are rows of view, already locked.
	// Where ref.View is nil the values are nil, and once for each parent is enough. A table that cannot be read in
	// full is a Fault of kind Denied. The values are also nil for another's row, unless ref.OwnRowsOnly leaves that out.
	Referrers(ctx context.Context, view *connector.View, ref *Reference, parents []Row, yield func(i int, child []row.Value)) error

	// Holders yields each stored row with which rows[i] would clash on a unique index, the key's included.
	// It may yield the row's own stored copy, and may skip an index that it cannot evaluate. Another's row is nil.
	Holders(ctx context.Context, view *connector.View, rows [][]row.Value, yield func(i int, index *Unique, holder []row.Value)) error

	// Write carries out the steps in order. When tied is false there is one step, and its rows are in an order that
	// suits foreign keys checked row by row. When it is true the rows form cycles: foreign keys must be judged only
	// once all steps are done. An insert adds the view's constants. Nothing may reach another's row.
	Write(ctx context.Context, steps []Step, tied bool) error

	// Exact says that the columns are sure to store these values as they are, which spares reading them back.
	// It is asked only about tables with no triggers, and false is always a safe result.
	Exact(view *connector.View, values []row.Value) bool

	// Coerce returns what the columns' types would make of these rows, with no trigger firing and nothing stored.
	// It is asked only about rows that did not read back as written, to tell rounding from a trigger's work.
	Coerce(ctx context.Context, view *connector.View, rows [][]row.Value) ([][]row.Value, error)

	// Recall returns the stored rows that the transaction wrote, and maybe some that a later one did. It serves only
	// to word a refusal, and nil is always a safe result.
	Recall(ctx context.Context, view *connector.View) ([]Row, error)

	Commit(ctx context.Context) error

	// Rollback ends the transaction, even when ctx is cancelled. After Commit it does nothing.
	Rollback(ctx context.Context)
}

// Row is a stored row, or one about to be.
type Row struct {
	Values []row.Value // portable text, one for each of the view's columns

	// At is the engine's own address of a stored row. It is set only where the key does not single the row out.
	At string

	// Outside says that the row fails the view's filter. This package sets it.
	Outside bool
}

// Op is what a step does to its rows.
type Op int

// The operations, in the order that frees a unique value before it is taken.
const (
	Delete Op = iota + 1
	Update
	Insert
)

// Step is one operation on some rows of one table.
type Step struct {
	View    *connector.View
	Op      Op
	Columns []int // those to insert or set, never a generated one

	Old []Row         // for Delete and Update: the rows as they were locked
	New [][]row.Value // for Insert and Update: whole rows, of which Columns are written
}

// Rules are what the target's schema means for writing one view.
type Rules struct {
	KeyIsUnique    bool // the database itself refuses a second row with the view's key and constants
	Triggers       bool // a trigger or rule may act on a write
	DeleteTriggers bool // one may act on a delete

	Unpaired []string // columns that hold data, and are neither in the view nor its constants
	Fixed    []string // columns that an insert may set but an update may not

	// Referrers are all foreign keys that lead to the table, from unpaired tables too.
	Referrers []Reference
}

// Reference is a foreign key, seen from the table that it leads to.
type Reference struct {
	Name          string // the constraint's; empty for one that only the configuration declares
	Child         string // the referring entity
	Columns       []string
	ParentColumns []string

	// OnDelete and OnUpdate say that the database would then change the referrers: CASCADE, SET NULL or SET DEFAULT.
	OnDelete, OnUpdate bool

	// Period says that the last column is a period, which the parents with the other columns' values cover between them.
	Period bool

	// Watched are further columns of the parent whose change disturbs the referrers.
	Watched []string

	// Relation is for the engine's own use. It is empty for a reference that only the configuration declares.
	Relation string

	// View is Child's, or nil when that is not paired. This package fills it in.
	View *connector.View
}

// Unique is an index that keeps two rows from holding one value.
type Unique struct {
	Name       string
	Nullable   []string // those of its columns in which a NULL frees the value
	Deferrable bool     // it is judged after a tied write, not row by row
}

// ErrBusy marks a deadlock, or a lock that was not granted in time.
var ErrBusy = errors.New("the target is busy")

// ErrDeadlock is the ErrBusy that costs no wait, and that is to be expected among many writers.
var ErrDeadlock = fmt.Errorf("%w", ErrBusy)

// FaultKind says what a Fault blames.
type FaultKind int

// The kinds of fault.
const (
	Invalid    FaultKind = iota // a value, by its type, a check or a trigger
	ForeignKey                  // a reference that would lead nowhere
	Duplicate                   // a unique value that is taken
	Denied                      // the statement, whatever its rows: a privilege, a column that has gone
	cascade                     // a referrer that the write would change; found by this package
)

// Fault is the database's refusal of a statement. Its message names the constraint or column, where there is one.
type Fault struct {
	Kind    FaultKind
	Message string
}

func (f *Fault) Error() string { return f.Message }

// AsFault returns the Fault in an error's chain, or nil.
func AsFault(err error) *Fault {
	fault, _ := errors.AsType[*Fault](err)
	return fault
}

// Deny returns a Fault that refuses a statement whatever its rows.
func Deny(format string, args ...any) error {
	return &Fault{Kind: Denied, Message: fmt.Sprintf(format, args...)}
}
