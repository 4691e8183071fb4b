package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// A chunk is hashed in one of two ways. In ranges of the key (chunks_ranges.go) its rows come in one order on both
// sides, so one SHA-256 covers them all. Without ranges, each row has its own SHA-256 and those are summed. That takes
// the server over twice as long, but needs only one pass over the table, in any order.

// chunkHasher is a snapshot as a connector.ChunkHasher.
type chunkHasher struct {
	snapshot *snapshot
}

// ChunkHasher implements connector.Snapshot.
func (s *snapshot) ChunkHasher() connector.ChunkHasher { return chunkHasher{snapshot: s} }

func (h chunkHasher) Probe(ctx context.Context, bytes int) error {
	_, err := h.snapshot.runScript(ctx, fmt.Sprintf("SELECT pg_catalog.repeat(pg_catalog.repeat('x', 1024), %d)", bytes/1024))
	return err
}

func (h chunkHasher) Describe(ctx context.Context, view *connector.View) (connector.Hashing, error) {
	sel, err := h.snapshot.db.selection(ctx, view)
	if err != nil {
		return connector.Hashing{}, err
	}
	var hashing connector.Hashing
	for _, c := range sel.columns {
		_, encoding := c.hashed(sel.table.sql())
		hashing.Encodings = append(hashing.Encodings, encoding)
	}
	hashing.Ranges, err = h.hasCheapRanges(ctx, sel)
	return hashing, err
}

// hashed returns the expression by which the column goes into record_send, and the name of that encoding.
// It is what a scan reads: the binary form of a built-in type, and the text of any other, whose binary form may hold
// an OID of this database's own.
func (c *column) hashed(relation string) (expression, encoding string) {
	switch {
	case c.base.oid == pgtype.TextOID || c.base.oid == pgtype.VarcharOID:
		return c.in(relation) + "::pg_catalog.text", "text"
	case slices.Contains(directTypes, c.base.oid):
		return c.in(relation) + "::" + c.base.sql(), c.base.name
	default:
		return c.text(relation), "text"
	}
}

// rowBytes is an expression for a row as bytes, in which each value has its type and its length, or is marked as NULL.
func (s *selection) rowBytes() string {
	list := make([]string, len(s.columns))
	for i, c := range s.columns {
		list[i], _ = c.hashed(s.table.sql())
	}
	return "pg_catalog.record_send(ROW(" + strings.Join(list, ", ") + "))"
}

// keyBits is an expression for the number of a row's chunk within its range.
func (s *selection) keyBits(chunks *connector.Chunks) string {
	key := s.pick(s.view.Key)
	relation := s.table.sql()
	if len(key) == 1 && slices.Contains([]uint32{pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID}, key[0].base.oid) {
		return fmt.Sprintf("(pg_catalog.hashint8(%s::pg_catalog.int8) & %d)", key[0].in(relation), chunks.Mask())
	}
	return fmt.Sprintf(`(pg_catalog.hashtext(pg_catalog.concat_ws(',', %s) COLLATE pg_catalog."C") & %d)`, selectList(relation, key), chunks.Mask())
}

// isChosen is the condition that the chunk with this number is chosen. It takes chosenParameter as $1.
func isChosen(chunks *connector.Chunks, chunk string) string {
	if chunks.Chosen == nil {
		return "$1::pg_catalog.bytea IS NULL"
	}
	return "pg_catalog.get_bit($1::pg_catalog.bytea, " + chunk + ") = 1"
}

func chosenParameter(chunks *connector.Chunks) []byte {
	if chunks.Chosen == nil {
		return nil
	}
	return fmt.Appendf(nil, `\x%x`, chunks.Chosen)
}

// packedHashes is a SELECT of one value for connector.UnpackChunkHashes. The rows must have a column named chunk, and
// content is an aggregate of them that gives bytes.
func packedHashes(rows, content string) string {
	return fmt.Sprintf(`SELECT pg_catalog.string_agg(packed, '') FROM (
		SELECT pg_catalog.int4send(chunk) || pg_catalog.int4send(pg_catalog.count(*)::pg_catalog.int4)
			|| pg_catalog.substr(pg_catalog.sha256(%s), 1, 16) packed
		FROM (%s) hashed GROUP BY chunk) chunks`, content, rows)
}

func (h chunkHasher) Hash(ctx context.Context, view *connector.View, chunks *connector.Chunks, jobs int) ([]connector.ChunkHash, error) {
	sel, err := h.snapshot.db.selection(ctx, view)
	if err != nil {
		return nil, err
	}
	if len(chunks.Bounds) > 0 {
		return h.hashRanges(ctx, sel, chunks, jobs)
	}
	chunk := sel.keyBits(chunks)
	list := fmt.Sprintf("%s chunk, pg_catalog.encode(pg_catalog.sha256(%s), 'hex') digits", chunk, sel.rowBytes())
	rows := sel.selectFrom(list, view.Where, isChosen(chunks, chunk)) + " OFFSET 0" // so that each row is hashed once
	sum := func(from int) string {
		return fmt.Sprintf("pg_catalog.numeric_send(pg_catalog.sum(('x' || pg_catalog.substr(digits, %d, 16))::bit(64)::pg_catalog.int8))", from)
	}
	return h.readHashes(ctx, query{
		table:    sel.table,
		settings: []string{"enable_sort = off"}, // there are few chunks, which the planner cannot know
		sql:      packedHashes(rows, sum(1)+" || "+sum(17)),
		params:   [][]byte{chosenParameter(chunks)},
	})
}

// readHashes runs a query whose rows are made by packedHashes.
func (h chunkHasher) readHashes(ctx context.Context, q query) ([]connector.ChunkHash, error) {
	q.types = []uint32{pgtype.ByteaOID}
	var packed []byte
	_, err := h.snapshot.read(ctx, q, func(fields [][]byte) error {
		packed = append(packed, fields[0]...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return connector.UnpackChunkHashes(packed)
}

func (h chunkHasher) Scan(ctx context.Context, view *connector.View, chunks *connector.Chunks, sinks []func(*row.Builder) error) error {
	sel, err := h.snapshot.db.selection(ctx, view)
	if err != nil {
		return err
	}
	list := selectList(sel.table.sql(), sel.columns)
	var q query
	if len(chunks.Bounds) > 0 {
		q = sel.inRanges(chunks, chosenRanges(chunks), func(_, condition string) string { return sel.selectFrom(list, condition) + " OFFSET 0" })
	} else {
		sql := sel.selectFrom(list, view.Where, isChosen(chunks, sel.keyBits(chunks)))
		q = query{table: sel.table, sql: sql, params: [][]byte{chosenParameter(chunks)}}
	}
	scanner := newRowScanner(sel)
	q.types = scanner.types
	_, err = h.snapshot.read(ctx, q, func(fields [][]byte) error { return sinks[0](scanner.build(fields)) })
	return err
}
