package mysql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-sql-driver/mysql"

	"sverka/internal/connector"
	"sverka/internal/connector/apply"
	"sverka/internal/connector/sqlbase"
)

// Writer implements connector.Database.
func (db *Database) Writer(ctx context.Context, options connector.WriteOptions) (connector.Writer, error) {
	w, err := sqlbase.NewWriter(ctx, writeEngine{Database: db, owner: options.Owner}, options)
	if err != nil {
		return nil, err
	}
	return w, nil
}

// writeEngine is a sqlbase.WriteEngine.
type writeEngine struct {
	*Database
	owner connector.Owner
}

// Connect takes the writer's lock in the very session that writes, so that neither outlives the other.
func (e writeEngine) Connect(ctx context.Context) (*sqlbase.Session, error) {
	s, err := e.connectWith(ctx, lockSettings(cmp.Or(e.timeouts.Lock, writePatience)))
	if err != nil {
		return nil, err
	}
	if err := e.claim(ctx, s); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (e writeEngine) claim(ctx context.Context, s *sqlbase.Session) error {
	rows, err := s.Show(ctx, "SELECT @@global.read_only, @@log_bin AND @@binlog_format = 'STATEMENT'")
	if err != nil {
		return err
	}
	readOnly := rows[0][0]
	logsStatements := rows[0][1]
	if readOnly != "0" && readOnly != "OFF" { // an administrator could write all the same, and break replication
		return fmt.Errorf("the server of %s is read-only, as a replica usually is; nothing was written", e.name)
	}
	for _, claim := range e.owner.Claims() {
		granted, err := e.namedLock(s, claim).take(ctx, claim.Shared)
		if err != nil {
			return err
		}
		if !granted {
			return fmt.Errorf("another Sverka%s is writing to %s; wait until it ends", e.owner.Rival(claim), e.name)
		}
	}
	if len(e.owner) == 0 || logsStatements == "1" {
		return nil
	}
	// The gap after one owner's rows is the gap before the next one's, and locks on gaps would deadlock them.
	// A server that logs statements refuses this level, and there the deadlocked batch is begun again.
	return s.Run(ctx, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED")
}

// Begin keeps the session's level. Every read that a write depends on is a locking one, which sees the latest rows.
// At REPEATABLE READ it also locks the gap where an absent row or a new referrer would go.
func (e writeEngine) Begin(ctx context.Context, s *sqlbase.Session, options connector.WriteOptions) (sqlbase.Transaction, error) {
	if options.Restores { // also ends the lax mode, if a broken-off batch has left it on
		if err := s.Run(ctx, dialect.EndLax); err != nil {
			return nil, err
		}
	}
	return &transaction{engine: &e.engine, session: s, options: options}, s.Run(ctx, "START TRANSACTION")
}

func (writeEngine) Blame(err error) error {
	refusal, ok := errors.AsType[*mysql.MySQLError](err)
	if !ok || errors.Is(err, apply.ErrBusy) {
		return err
	}
	fault := &apply.Fault{Message: refusal.Message}
	switch refusal.Number {
	case 1213:
		return fmt.Errorf("%w: %w", apply.ErrDeadlock, err)
	case errMariaDBStatementTimeout, errMySQLStatementTimeout:
		return explainTimeout(err)
	case 1020, errLockTimeout: // the first is a row that changed since it was read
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
