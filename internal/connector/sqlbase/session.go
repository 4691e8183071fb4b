package sqlbase

import (
	"context"
	"database/sql/driver"
	"fmt"
	"io"
	"time"

	"sverka/internal/connector"
)

// maxStatements bounds what a session keeps prepared, as MySQL limits the total of all its clients.
const maxStatements = 64

// Session is one connection. It speaks to the driver directly: database/sql would copy every value read, and could
// swap a broken connection, with its snapshot or lock, for a new one. It is not safe for concurrent use.
type Session struct {
	// QueryTimeout, if positive, bounds each Query, for an engine with no server to do that.
	QueryTimeout time.Duration

	// OnClose, if set, is called as the session ends.
	OnClose func()

	conn       driverConn
	dialect    Dialect
	statements map[string]driverStmt
}

type driverConn interface {
	driver.ConnPrepareContext
	driver.ExecerContext
	io.Closer
}

type driverStmt interface {
	driver.StmtExecContext
	driver.StmtQueryContext
	io.Closer
}

// Connect opens a session and runs some statements in it.
func Connect(ctx context.Context, source driver.Connector, dialect Dialect, setup ...string) (*Session, error) {
	conn, err := source.Connect(ctx)
	if err != nil {
		return nil, err
	}
	s := &Session{conn: conn.(driverConn), dialect: dialect, statements: map[string]driverStmt{}}
	if err := s.Run(ctx, setup...); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close ends the connection, and with it any transaction and lock.
func (s *Session) Close() {
	if s.OnClose != nil {
		s.OnClose()
	}
	s.forgetStatements()
	_ = s.conn.Close() // nothing is left to lose: all that was to be kept has been committed
}

// Driver is the driver's own connection.
func (s *Session) Driver() any { return s.conn }

// Run carries out statements that have no parameters, and stops at the first that fails.
func (s *Session) Run(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := s.conn.ExecContext(ctx, statement, nil); err != nil {
			return err
		}
	}
	return nil
}

// Exec carries out a statement and returns how many rows it matched.
func (s *Session) Exec(ctx context.Context, statement string, args []driver.Value) (int64, error) {
	prepared, err := s.prepare(ctx, statement)
	if err != nil {
		return 0, err
	}
	result, err := prepared.ExecContext(ctx, numbered(args))
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Query gives each row to each, which must not keep the values or use the session.
// The query is always prepared: MySQL's other protocol cuts a FLOAT to six digits.
func (s *Session) Query(ctx context.Context, query string, args []driver.Value, each func([]driver.Value) error) error {
	if s.QueryTimeout == 0 {
		return s.query(ctx, query, args, each)
	}
	limited, cancel := context.WithTimeout(ctx, s.QueryTimeout)
	defer cancel()
	err := s.query(limited, query, args, func(values []driver.Value) error {
		if err := limited.Err(); err != nil {
			return err
		}
		return each(values)
	})
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return fmt.Errorf("a statement took longer than %s; %s", s.QueryTimeout, connector.StatementTimeoutAdvice)
	}
	return err
}

func (s *Session) query(ctx context.Context, query string, args []driver.Value, each func([]driver.Value) error) error {
	prepared, err := s.prepare(ctx, query)
	if err != nil {
		return err
	}
	rows, err := prepared.QueryContext(ctx, numbered(args))
	if err != nil {
		return err
	}
	each = failingIfUnreadable(query, each)
	values := make([]driver.Value, len(rows.Columns()))
	for {
		err := rows.Next(values)
		if err == io.EOF { //nolint:errorlint // a wrapped EOF would be a lost connection, not the end
			return rows.Close()
		}
		if err == nil {
			err = each(values)
		}
		if err != nil {
			_ = rows.Close() // the first error is the cause
			return err
		}
	}
}

// Texts returns all rows of a small query as text, with "" for NULL.
func (s *Session) Texts(ctx context.Context, query string, args ...driver.Value) ([][]string, error) {
	var rows [][]string
	err := s.Query(ctx, query, args, func(values []driver.Value) error {
		rows = append(rows, spellAll(values))
		return nil
	})
	return rows, err
}

// Text returns the first value of a query as text, or "" if it has no rows.
func (s *Session) Text(ctx context.Context, query string, args ...driver.Value) (string, error) {
	rows, err := s.Texts(ctx, query, args...)
	if err != nil || len(rows) == 0 {
		return "", err
	}
	return rows[0][0], nil
}

func (s *Session) prepare(ctx context.Context, text string) (driverStmt, error) {
	if prepared, ok := s.statements[text]; ok {
		return prepared, nil
	}
	if s.dialect.CheckStatement != nil {
		if err := s.dialect.CheckStatement(text); err != nil {
			return nil, err
		}
	}
	if len(s.statements) == maxStatements {
		s.forgetStatements()
	}
	prepared, err := s.conn.PrepareContext(ctx, s.dialect.bind(text))
	if err != nil {
		return nil, err
	}
	s.statements[text] = prepared.(driverStmt)
	return s.statements[text], nil
}

func (s *Session) forgetStatements() {
	for _, prepared := range s.statements {
		_ = prepared.Close() // it fails only with the connection, which the next statement reports
	}
	clear(s.statements)
}

func numbered(args []driver.Value) []driver.NamedValue {
	named := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		if single, ok := arg.(float32); ok {
			arg = float64(single) // drivers give a float32, and do not take one
		}
		named[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	return named
}
