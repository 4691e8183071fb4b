package sqlite

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"sverka/internal/connector"
	"sverka/internal/connector/apply"
	"sverka/internal/connector/sqlbase"
)

// Writer implements connector.Database.
func (db *Database) Writer(ctx context.Context, options connector.WriteOptions) (connector.Writer, error) {
	locks, err := db.claimAll(ctx, options.Owner)
	if err != nil {
		return nil, err
	}
	w, err := sqlbase.NewWriter(ctx, writeEngine{db}, options)
	if err != nil {
		release(locks)
		return nil, err
	}
	return &lockedWriter{Writer: w, locks: locks}, nil
}

type lockedWriter struct {
	*sqlbase.Writer
	locks []*flock.Flock
}

func (w *lockedWriter) Close() {
	w.Writer.Close()
	release(w.locks)
}

// writeEngine is a sqlbase.WriteEngine.
type writeEngine struct{ *Database }

func (e writeEngine) Connect(ctx context.Context) (*sqlbase.Session, error) {
	return e.connect(ctx, "mode=rw", "PRAGMA foreign_keys = ON", "PRAGMA cache_size = -32000", "PRAGMA temp_store = MEMORY")
}

// Begin locks the whole file against other writers, which stands in for every lock on a row.
func (e writeEngine) Begin(ctx context.Context, s *sqlbase.Session, options connector.WriteOptions) (sqlbase.Transaction, error) {
	begun := e.noteBeginning()
	defer begun()
	return &transaction{session: s, options: options}, s.Run(ctx, "BEGIN IMMEDIATE")
}

func (e writeEngine) Blame(err error) error {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok || errors.Is(err, apply.ErrBusy) {
		return err
	}
	message := strings.TrimSuffix(failure.Error(), fmt.Sprintf(" (%d)", failure.Code()))
	fault := &apply.Fault{Message: strings.TrimPrefix(message, "constraint failed: ")}
	code := failure.Code()
	class := code & 0xff
	switch {
	case class == codes.SQLITE_BUSY || class == codes.SQLITE_LOCKED:
		return fmt.Errorf("%w: another program holds %s: %w", apply.ErrBusy, e.path, err)
	case code == codes.SQLITE_CONSTRAINT_FOREIGNKEY || fault.Message == foreignKeyFailed: // RESTRICT has a trigger's code
		fault.Kind = apply.ForeignKey
	case code == codes.SQLITE_CONSTRAINT_UNIQUE || code == codes.SQLITE_CONSTRAINT_PRIMARYKEY:
		fault.Kind = apply.Duplicate
	case class == codes.SQLITE_CONSTRAINT || class == codes.SQLITE_MISMATCH || class == codes.SQLITE_TOOBIG || class == codes.SQLITE_ERROR:
	default:
		return err
	}
	return fault
}
