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

	// binaryTypes has, for each column of the result, the type that it must have to come in binary, or 0 for text.
	// Without it, all come as text.
	binaryTypes []uint32
}

// read gives each row of a query. The fields are valid during the call only. It returns how many it gave.
func (s *snapshot) read(ctx context.Context, q query, each func(fields [][]byte) error) (rows int64, err error) {
	err = s.use(ctx, func(conn *pgconn.PgConn) error {
		rows, err = q.run(ctx, conn, each)
		if err == nil {
			err = checkUnchanged(ctx, conn, q.table)
		}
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

func (q query) run(ctx context.Context, conn *pgconn.PgConn, each func(fields [][]byte) error) (rows int64, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	formats := make([]int16, len(q.binaryTypes))
	for i, oid := range q.binaryTypes {
		if oid != 0 {
			formats[i] = pgtype.BinaryFormatCode
		}
	}
	result := conn.ExecParams(ctx, q.sql, q.params, nil, nil, formats)
	for i, field := range result.FieldDescriptions() {
		if field.Format == pgtype.BinaryFormatCode && field.DataTypeOID != q.binaryTypes[i] {
			err = fmt.Errorf("the type of %s.%s has changed since the catalog was read", q.table.Entity(), field.Name)
		}
	}
	for ; err == nil && result.NextRow(); rows++ {
		err = each(result.Values())
	}
	if err != nil {
		cancel()
		_, _ = result.Close() // it can only report the cancelling
		return rows, err
	}
	_, err = result.Close()
	return rows, err
}
