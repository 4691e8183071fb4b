package sqlbase

import (
	"context"
	"sync"

	"sverka/internal/connector"
	"sverka/internal/connector/apply"
)

// WriteEngine is what differs between engines when writing.
type WriteEngine interface {
	Engine

	// Connect opens a session that may write, with foreign keys on.
	Connect(ctx context.Context) (*Session, error)

	// Begin starts a transaction in such a session.
	Begin(ctx context.Context, s *Session, options connector.WriteOptions) (Transaction, error)

	// Blame turns a driver's error into an *apply.Fault or an apply.ErrBusy, and leaves any other error as it is.
	Blame(err error) error
}

// Transaction is an engine's part in one transaction.
type Transaction interface {
	// Prepare readies a table for writing, or refuses it with an *apply.Fault.
	Prepare(ctx context.Context, table *Table) (Rules, error)

	// Deferred runs fn with foreign keys judged only at its end, if the engine can; else as usual.
	Deferred(ctx context.Context, fn func() error) error

	// Check fails if a deferred constraint is broken.
	Check() error

	// Finish does what is due just before the commit.
	Finish(ctx context.Context) error
}

// Rules are what an engine knows about writing a table. A reference's Relation is the referring table's name in SQL.
type Rules struct {
	apply.Rules

	// OnConflict follows the word INSERT or UPDATE.
	OnConflict string

	// Unguarded, when not empty, says why some foreign keys to the table may be unknown. Nothing that could
	// cascade is then written.
	Unguarded string

	// Caveat, when not empty, is a doubt of that kind that no ordinary user could rule out. It is a warning.
	Caveat string
}

// Acts reports whether a foreign key's ON DELETE or ON UPDATE rule changes the referring rows.
func Acts(rule string) bool { return rule != "NO ACTION" && rule != "RESTRICT" }

// Writer is a connector.Writer.
type Writer struct {
	engine  WriteEngine
	options connector.WriteOptions
	odd     oddKeyCache
	refused apply.RefusedInserts

	mutex   sync.Mutex
	session *Session // nil once it has been given up
}

// NewWriter connects at once, so that a target that cannot be written says so early.
func NewWriter(ctx context.Context, engine WriteEngine, options connector.WriteOptions) (*Writer, error) {
	session, err := engine.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &Writer{engine: engine, options: options.WarningOnce(), odd: oddKeyCache{}, session: session}, nil
}

// Apply implements connector.Writer.
func (w *Writer) Apply(ctx context.Context, views []*connector.View, changes []connector.Change) ([]connector.Outcome, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return apply.Batch(ctx, w.begin, &w.refused, w.options.Journal, views, changes)
}

// Close implements connector.Writer.
func (w *Writer) Close() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.disconnect()
}

func (w *Writer) disconnect() {
	if w.session != nil {
		w.session.Close()
		w.session = nil
	}
}

func (w *Writer) begin(ctx context.Context) (apply.Tx, error) {
	if w.session != nil && w.session.Run(ctx, "SELECT 1") != nil { // a server drops a connection that sat idle
		w.disconnect()
	}
	if w.session == nil {
		session, err := w.engine.Connect(ctx)
		if err != nil {
			return nil, w.engine.Blame(err)
		}
		w.session = session
	}
	engineTx, err := w.engine.Begin(ctx, w.session, w.options)
	if err != nil {
		return nil, w.engine.Blame(err)
	}
	w.odd.dropStale()
	return &tx{reader: newReader(w.engine, w.session, w.odd), writer: w, engineTx: engineTx, writing: map[*connector.View]*writeTable{}}, nil
}
