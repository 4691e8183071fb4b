package database

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/admission"
	"sverka/internal/protocol"
)

const (
	// maxResultBytes bounds one statement of a read. It has room for both bodies of a diff at their largest.
	maxResultBytes = 2*protocol.MaxBodyBytes + 1<<20
	// resultWeight is how many times a result's bytes count: as rows, as the layer's values, and as the answer.
	resultWeight = 3
	rowOverhead  = 128
)

// meteredTx counts what each statement returns against the call's memory. A page is bounded in rows, but labels,
// bodies and notes are as long as their writers made them.
type meteredTx struct{ pgx.Tx }

func (tx meteredTx) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	rows, err := tx.Tx.Query(ctx, sql, args...)
	return &meteredRows{Rows: rows, ctx: ctx, share: admission.Answer(ctx)}, err
}

func (tx meteredTx) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	rows, _ := tx.Query(ctx, sql, args...) // the rows return the error too
	return firstRow{rows: rows}
}

type meteredRows struct {
	pgx.Rows
	ctx   context.Context
	share *admission.Share
	bytes int64
	err   error
}

func (r *meteredRows) Next() bool {
	if !r.Rows.Next() {
		return false
	}
	r.bytes += rowOverhead
	for _, value := range r.RawValues() {
		r.bytes += int64(len(value))
	}
	if r.bytes > maxResultBytes {
		r.err = protocol.AnswerTooLarge(maxResultBytes)
	} else {
		r.err = r.share.GrowTo(r.ctx, resultWeight*r.bytes)
	}
	if r.err != nil {
		r.Close()
	}
	return r.err == nil
}

func (r *meteredRows) Err() error { return cmp.Or(r.err, r.Rows.Err()) }

type firstRow struct{ rows pgx.Rows }

func (r firstRow) Scan(targets ...any) error {
	_, err := pgx.CollectOneRow(r.rows, func(row pgx.CollectableRow) (struct{}, error) {
		return struct{}{}, row.Scan(targets...)
	})
	return err
}
