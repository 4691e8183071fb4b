package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// query is one SELECT from a user's table.
type query struct {
	table  *table
	sql    string
	params [][]byte // in text format
	limit  int      // if positive, readFiltered stops after so many rows

	// settings hold for this query alone.
	settings []string

	// types has, for each column of the result, the one of directTypes that it must have, or 0 for any that comes as text.
	// Without it, all come as text.
	types []uint32
}

// read gives each row of a query. The fields are valid during the call only. It returns how many it gave.
func (s *snapshot) read(ctx context.Context, q query, each func(fields [][]byte) error) (rows int64, err error) {
	err = s.use(ctx, func(conn *pgconn.PgConn) error {
		rows, err = q.run(ctx, conn, each)
		if err != nil {
			recoverFrom(ctx, conn)
		}
		return err
	})
	if err != nil && ctx.Err() != nil {
		return rows, ctx.Err()
	}
	return rows, s.db.explain(q.table, err)
}

// run sends the settings, the query and the check of its tables together, so that they take one round trip.
func (q query) run(ctx context.Context, conn *pgconn.PgConn, each func(fields [][]byte) error) (rows int64, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	results := conn.ExecBatch(ctx, q.batch())
	for range q.settings {
		if results.NextResult() {
			_, _ = results.ResultReader().Close() // results keeps its error
		}
	}
	if results.NextResult() {
		rows, err = q.giveRows(results.ResultReader(), inboxOf(conn), each)
	}
	if err != nil {
		cancel()
		_ = results.Close() // it can only report the cancelling
		return rows, err
	}
	rest, err := results.ReadAll()
	if err != nil {
		return rows, err
	}
	return rows, checkUnchanged(q.table, rest)
}

func (q query) batch() *pgconn.Batch {
	formats := make([]int16, len(q.types))
	for i, oid := range q.types {
		if oid != 0 && !isCheaperAsText(oid) {
			formats[i] = pgtype.BinaryFormatCode
		}
	}
	batch := &pgconn.Batch{}
	for _, setting := range q.settings {
		batch.ExecParams("SET LOCAL "+setting, nil, nil, nil, nil)
	}
	batch.ExecParams(q.sql, q.params, nil, nil, formats)
	for _, statement := range append(stateQueries(q.table), backToSavepoint) {
		batch.ExecParams(statement, nil, nil, nil, nil)
	}
	return batch
}

// giveRows returns only its own errors and those of each. The server's stay with the batch's results.
func (q query) giveRows(result *pgconn.ResultReader, in *inbox, each func(fields [][]byte) error) (rows int64, err error) {
	for i, field := range result.FieldDescriptions() {
		if i < len(q.types) && q.types[i] != 0 && field.DataTypeOID != q.types[i] {
			return 0, fmt.Errorf("the type of %s.%s has changed since the catalog was read", q.table.Entity(), field.Name)
		}
	}
	for result.NextRow() {
		rows++
		if err := each(result.Values()); err != nil {
			return rows, err
		}
		taken, err := in.takeRows(len(result.Values()), each)
		rows += taken
		if err != nil {
			return rows, err
		}
	}
	_, _ = result.Close()
	return rows, nil
}
