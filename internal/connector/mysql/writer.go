package mysql

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/go-sql-driver/mysql"

	"sverka/internal/connector"
	"sverka/internal/connector/apply"
	"sverka/internal/connector/sqlbase"
)

// lockSeconds lets the server notice that a killed writer has gone.
const lockSeconds = 2

// Writer implements connector.Database.
func (db *Database) Writer(ctx context.Context, options connector.WriteOptions) (connector.Writer, error) {
	w, err := sqlbase.NewWriter(ctx, target{db}, options)
	if err != nil {
		return nil, err
	}
	return w, nil
}

// target is a sqlbase.Target.
type target struct{ *Database }

// Connect takes the writer's lock in the very session that writes, so that neither outlives the other.
func (t target) Connect(ctx context.Context) (*sqlbase.Session, error) {
	s, err := t.connect(ctx, "SET innodb_lock_wait_timeout = 10, lock_wait_timeout = 10")
	if err != nil {
		return nil, err
	}
	if err := t.claim(ctx, s); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (t target) claim(ctx context.Context, s *sqlbase.Session) error {
	sum := sha256.Sum256([]byte(t.name)) // a lock's name is short, and is the whole server's
	rows, err := s.Texts(ctx, "SELECT @@global.read_only, GET_LOCK(?, ?)", fmt.Sprintf("sverka %x", sum[:16]), int64(lockSeconds))
	switch {
	case err != nil:
		return err
	case rows[0][0] != "0" && rows[0][0] != "OFF": // an administrator could write all the same, and break replication
		return fmt.Errorf("the server of %s is read-only, as a replica usually is; nothing was written", t.name)
	case rows[0][1] != "1":
		return fmt.Errorf("another Sverka is writing to %s; wait until it ends", t.name)
	}
	return nil
}

// Begin keeps REPEATABLE READ. Every read that a write depends on is a locking one, which sees the latest rows, and at
// this level also locks the gap where an absent row or a new referrer would go.
func (t target) Begin(ctx context.Context, s *sqlbase.Session, options connector.WriteOptions) (sqlbase.Transaction, error) {
	return &transaction{engine: &t.engine, session: s, options: options}, s.Run(ctx, "START TRANSACTION")
}

func (target) Blame(err error) error {
	refusal, ok := errors.AsType[*mysql.MySQLError](err)
	if !ok || errors.Is(err, apply.ErrBusy) {
		return err
	}
	fault := &apply.Fault{Message: refusal.Message}
	switch refusal.Number {
	case 1020, 1205, 1213: // a row changed since it was read; a lock's time-out; a deadlock
		return fmt.Errorf("%w: %w", apply.ErrBusy, err)
	case 1216, 1217, 1451, 1452:
		fault.Kind = apply.ForeignKey
	case 1062, 1586, 1761, 1762:
		fault.Kind = apply.Duplicate
	case errDatabaseDenied, errUnknownColumn, errTableDenied, errColumnDenied, errNoSuchTable, errPrivilege:
		fault.Kind = apply.Denied
	case 3, 1021, 1030, 1114, 1180, 1197, 1290, 1305, 1317, 1461, 1792, 1836, 1927:
		return err // no row's fault: the disk or a log is full, the server has turned read-only, the session was killed
	}
	if strings.HasPrefix(string(refusal.SQLState[:]), "08") { // the connection's class
		return err
	}
	return fault
}
