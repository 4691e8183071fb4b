package postgres

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"sverka/internal/connector"
	"sverka/internal/connector/apply"
)

// writerLock is the advisory lock on a whole database, which writers with an owner share: "sverka" in ASCII.
const writerLock = 0x737665726b61

// lockPatience bounds each wait for a lock, unless the user has given a limit.
// It outlasts the second in which the server notices a killed writer.
const lockPatience = 5 * time.Second

// writeSession is a writer's hold on a database.
//
// It writes on the connection that holds the lock, so that it cannot lose the one and keep the other. A pooler, though,
// may give each transaction another server connection, and then lend that to the application. Behind one, nothing may
// outlive a transaction: the lock is held by a second connection, in a transaction that stays open and has no snapshot.
type writeSession struct {
	conn   *pgx.Conn
	keeper *pgx.Conn // of the lock; it is conn unless there is a pooler

	// beginning starts a transaction and pins its settings.
	beginning string
}

// openWriteSession takes the writer's lock, waiting for stallTimeout at most.
func (db *Database) openWriteSession(ctx context.Context, owner connector.Owner, stallTimeout time.Duration) (*writeSession, error) {
	conn, err := db.connect(ctx, pgx.QueryExecModeCacheStatement)
	if err != nil {
		return nil, err
	}
	// The guards on deletes need each statement to see what was committed while the one before it waited.
	// Rows are written by key, for which the default page cost would rather scan a large table than use its index.
	s := &writeSession{conn: conn, keeper: conn, beginning: fmt.Sprintf(
		"BEGIN ISOLATION LEVEL READ COMMITTED; %s SET LOCAL lock_timeout = %d; SET LOCAL random_page_cost = 1;", db.localSettings(), stallTimeout.Milliseconds())}
	if err := s.claim(ctx, db, owner); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *writeSession) claim(ctx context.Context, db *Database, owner connector.Owner) error {
	results, err := execScript(ctx, s.keeper.PgConn(), s.beginning+`
		SELECT pg_catalog.pg_is_in_recovery(), pg_catalog.current_setting('transaction_read_only')::bool,
			pg_catalog.current_setting('session_replication_role') = 'replica', pg_catalog.pg_backend_pid()`)
	if err != nil {
		return err
	}
	state := results[0][0]
	switch {
	case isTrue(state[0]):
		return errors.New("the target is a standby, which cannot be written; repair its primary")
	case isTrue(state[1]):
		return fmt.Errorf("the target is read-only for %q: default_transaction_read_only is on", db.role)
	case isTrue(state[2]):
		return fmt.Errorf("session_replication_role is replica for %q on the target, which turns foreign keys off", db.role)
	}
	if err := s.askToBeWatched(ctx); err != nil {
		return err
	}

	// A pooler greets its client with a process id of its own making.
	if string(state[3]) == strconv.FormatUint(uint64(s.keeper.PgConn().PID()), 10) {
		if err := s.lock(ctx, "pg_advisory_lock", owner); err != nil {
			return err
		}
		_, err := s.keeper.Exec(ctx, "SET idle_session_timeout = 0; COMMIT")
		return err
	}
	if err := s.lock(ctx, "pg_advisory_xact_lock", owner); err != nil {
		return err
	}
	conn, err := db.connect(ctx, pgx.QueryExecModeCacheDescribe) // a named statement would stay behind
	if err == nil {
		s.conn = conn
	}
	return err
}

// askToBeWatched lets the server drop a killed writer in mid-statement. One on Windows refuses, and drops it afterwards.
func (s *writeSession) askToBeWatched(ctx context.Context) error {
	const watch = "SET LOCAL client_connection_check_interval = 1000;"
	_, err := s.keeper.Exec(ctx, "SAVEPOINT watch;"+watch+"RELEASE watch")
	if isBadValue(err) {
		_, err = s.keeper.Exec(ctx, "ROLLBACK TO watch; RELEASE watch")
		return err
	}
	s.beginning += watch
	return err
}

// lock takes the owner's locks with one of the server's functions, or its shared form.
func (s *writeSession) lock(ctx context.Context, function string, owner connector.Owner) error {
	for _, claim := range owner.Claims() {
		mode := ""
		if claim.Shared {
			mode = "_shared"
		}
		_, err := s.keeper.Exec(ctx, fmt.Sprintf("SELECT pg_catalog.%s%s(%d)", function, mode, lockKey(claim.ID)))
		if errors.Is(classify(err), apply.ErrBusy) {
			return fmt.Errorf("another sverka%s is writing to the target (it holds advisory lock %d); wait for it to finish, or stop it",
				owner.Rival(claim), lockKey(claim.ID))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// begin starts a transaction, with first as its first statements, if the lock is still held.
func (s *writeSession) begin(ctx context.Context, first string) error {
	if s.keeper != s.conn {
		if err := s.keeper.Ping(ctx); err != nil {
			s.close()
			return err
		}
	}
	return classify(s.conn.PgConn().Exec(ctx, s.beginning+first).Close())
}

func (s *writeSession) close() {
	ctx, cancel := context.WithTimeout(context.Background(), cancelTimeout)
	defer cancel()
	// The sockets close regardless, and the lock goes with them.
	_ = s.conn.Close(ctx)
	_ = s.keeper.Close(ctx)
}
