package database

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
)

// checkOwnSessions finds a pooler in transaction mode, which would otherwise show as stray errors and a lock that never goes.
// Such a pooler lends an idle client's server process to a second client, or else moves the first on to another.
func checkOwnSessions(ctx context.Context, config *pgx.ConnConfig) error {
	first, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer first.Close(context.WithoutCancel(ctx))
	before, err := serverProcess(ctx, first)
	if err != nil || before == first.PgConn().PID() { // a pooler greets its client with an id of its own making
		return err
	}
	second, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer second.Close(context.WithoutCancel(ctx))
	lent, err := serverProcess(ctx, second)
	if err != nil {
		return err
	}
	after, err := serverProcess(ctx, first)
	if err == nil && (lent == before || after != before) {
		return errors.New("a pooler in transaction mode stands before it; connect directly, or through one in session mode")
	}
	return err
}

func serverProcess(ctx context.Context, conn *pgx.Conn) (id uint32, err error) {
	err = conn.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeSimpleProtocol).Scan(&id)
	return id, err
}
