package postgres

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
	"golang.org/x/sync/errgroup"

	"sverka/internal/connector"
	"sverka/internal/row"
)

const (
	// minRangedRows is the size from which ranges are worth the two queries that prepare them.
	minRangedRows = 20_000

	// rangesPerJob is the least that pays for a connection of its own.
	rangesPerJob = 256

	// The server holds a range's rows in memory while it hashes them. So it gives up a range that has overfull times
	// the expected rows, and keeps only the hash of a row that is longer than longRowBytes.
	overfull     = 4
	longRowBytes = 1024

	rangeAlias = `"sverka range"`
)

// rangeTypes have an order that no collation or setting changes, so bounds from one server are in order on another.
var rangeTypes = []uint32{
	pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.NumericOID, pgtype.UUIDOID,
	pgtype.DateOID, pgtype.TimestampOID, pgtype.TimestamptzOID,
}

// byIndex keeps the planner from reading the table once for each range, and from sorting a range's rows out of order.
var byIndex = []string{"enable_seqscan = off", "enable_bitmapscan = off", "enable_sort = off"}

// cheapRangesQuery asks whether a column has a plain index, and whether following that reads each page about once:
// either the rows lie in its order, or all of them fit in the server's cache.
const cheapRangesQuery = `
SELECT EXISTS (
		SELECT FROM pg_catalog.pg_index JOIN pg_catalog.pg_opclass o ON o.oid = indclass[0]
		WHERE indrelid = %[1]d AND indkey[0] = %[2]d AND indoption[0] = 0 AND indisvalid AND NOT indcheckxmin
			AND indpred IS NULL AND opcmethod = 403 AND opcdefault)
	AND (pg_catalog.pg_relation_size(%[1]d) < pg_catalog.pg_size_bytes(pg_catalog.current_setting('shared_buffers')) / 2 OR EXISTS (
		SELECT FROM pg_catalog.pg_stats
		WHERE schemaname = %[3]s AND tablename = %[4]s AND attname = %[5]s AND pg_catalog.abs(correlation) >= 0.8))`

// hasCheapRanges is false for a key of several columns, since a scan of its index stops only by the first.
// It is false under a filter too, which another index may serve far better.
func (h chunkHasher) hasCheapRanges(ctx context.Context, sel *selection) (bool, error) {
	t := sel.table
	if t.Rows < minRangedRows || t.partitioned || t.inherited || sel.view.Scoped() || len(sel.view.Key) != 1 {
		return false, nil
	}
	key := sel.rangeKey()
	if !key.notNull || !slices.Contains(rangeTypes, key.base.oid) { // a NULL would lie in no range
		return false, nil
	}
	results, err := h.snapshot.runScript(ctx, fmt.Sprintf(cheapRangesQuery, t.oid, key.number, literal(t.Schema), literal(t.Name), literal(key.Name)))
	if err != nil {
		return false, err
	}
	return isTrue(results[0][0][0]), nil
}

func (s *selection) rangeKey() *column { return s.columns[s.view.Key[0]] }

func (h chunkHasher) Bounds(ctx context.Context, view *connector.View, rangeRows, most int) ([]string, error) {
	sel, err := h.snapshot.db.selection(ctx, view)
	if err != nil {
		return nil, err
	}
	key, _ := sel.rangeKey().operand(sel.table.sql())
	next := func(condition string) string {
		return fmt.Sprintf("(%s ORDER BY %s OFFSET %d LIMIT 1)", sel.selectFrom(key, condition), key, rangeRows)
	}
	sql := fmt.Sprintf(`WITH RECURSIVE %[1]s(low) AS (SELECT %[2]s UNION ALL SELECT %[3]s FROM %[1]s WHERE low IS NOT NULL)
		SELECT low FROM (SELECT low FROM %[1]s WHERE low IS NOT NULL LIMIT %[4]d) bounds ORDER BY low`,
		rangeAlias, next(""), next(key+" >= "+rangeAlias+".low"), most)
	var bounds []string
	_, err = h.snapshot.read(ctx, query{table: sel.table, settings: byIndex, sql: sql}, func(fields [][]byte) error {
		bounds = append(bounds, string(fields[0]))
		return nil
	})
	return bounds, err
}

// chosenRanges lists the ranges that have a chosen chunk.
func chosenRanges(chunks *connector.Chunks) []int {
	var ranges []int
	for number := range chunks.Ranges() {
		if len(chunks.ChosenIn(number)) > 0 {
			ranges = append(ranges, number)
		}
	}
	return ranges
}

// inRanges is a query that runs a SELECT once for each of some ranges. The function makes that SELECT, from an expression
// for a row's chunk and the condition that the row lies in a chosen chunk of the range.
func (s *selection) inRanges(chunks *connector.Chunks, ranges []int, selectOf func(chunk, condition string) string) query {
	bound := func(i int) row.Value {
		if i < 0 || i == len(chunks.Bounds) {
			return row.Value{Null: true}
		}
		return row.Value{Text: chunks.Bounds[i]}
	}
	listed := make([][]row.Value, len(ranges))
	for i, number := range ranges {
		listed[i] = []row.Value{{Text: strconv.Itoa(number << chunks.Bits)}, bound(number - 1), bound(number)}
	}

	key, keyType := s.rangeKey().operand(s.table.sql())
	chunk := "(" + rangeAlias + ".first_chunk + " + s.keyBits(chunks) + ")"
	fromLow := key + " >= " + rangeAlias + ".low"
	belowHigh := key + " < " + rangeAlias + ".high"
	var selects []string
	for _, kind := range []struct{ ranges, keys string }{
		{ranges: "low IS NULL", keys: belowHigh},
		{ranges: "low IS NOT NULL AND high IS NOT NULL", keys: fromLow + " AND " + belowHigh},
		{ranges: "high IS NULL", keys: fromLow},
	} {
		selects = append(selects, fmt.Sprintf("SELECT found.* FROM (SELECT * FROM ranges WHERE %s) %s, LATERAL (%s) found",
			kind.ranges, rangeAlias, selectOf(chunk, allOf(kind.keys, isChosen(chunks, chunk)))))
	}
	with := fmt.Sprintf(`WITH ranges(first_chunk, low, high) AS (
		SELECT pg_catalog.unnest($2::pg_catalog.int4[]), pg_catalog.unnest($3::%[1]s[]), pg_catalog.unnest($4::%[1]s[])) `, keyType)
	return query{
		table:    s.table,
		settings: byIndex,
		sql:      with + strings.Join(selects, " UNION ALL "),
		params:   [][]byte{chosenParameter(chunks), arrayOf(listed, 0), arrayOf(listed, 1), arrayOf(listed, 2)},
	}
}

// hashRanges relies on the order of the rows only for speed: in another order, equal rows would merely look unequal.
func (h chunkHasher) hashRanges(ctx context.Context, sel *selection, chunks *connector.Chunks, jobs int) ([]connector.ChunkHash, error) {
	limit := overfull * chunks.RangeRows
	key, _ := sel.rangeKey().operand(sel.table.sql())
	// A row's bytes begin with a zero, as no row has 2^24 columns. So they cannot be taken for a long row's hash.
	content := fmt.Sprintf(`pg_catalog.string_agg(CASE WHEN pg_catalog.length(bytes) <= %d THEN bytes
		ELSE '\xff'::pg_catalog.bytea || pg_catalog.sha256(bytes) END, '')`, longRowBytes)
	selectOf := func(chunk, condition string) string {
		rows := sel.selectFrom(chunk+" chunk, "+sel.rowBytes()+" bytes", condition)
		return packedHashes(fmt.Sprintf("%s ORDER BY %s LIMIT %d", rows, key, limit), content)
	}

	ranges := chosenRanges(chunks)
	parts := make([][]connector.ChunkHash, max(1, min(jobs, len(ranges)/rangesPerJob)))
	group, ctx := errgroup.WithContext(ctx)
	for i := range parts {
		share := ranges[len(ranges)*i/len(parts) : len(ranges)*(i+1)/len(parts)]
		group.Go(func() (err error) {
			parts[i], err = h.readHashes(ctx, sel.inRanges(chunks, share, selectOf))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return forgetCutRanges(slices.Concat(parts...), chunks, limit), nil
}

// forgetCutRanges marks as unknown every chosen chunk of the ranges that reached the limit, and so may have more rows.
func forgetCutRanges(hashes []connector.ChunkHash, chunks *connector.Chunks, limit int) []connector.ChunkHash {
	rows := make([]int, chunks.Ranges())
	for _, h := range hashes {
		rows[h.Chunk>>chunks.Bits] += int(h.Rows)
	}
	hashes = slices.DeleteFunc(hashes, func(h connector.ChunkHash) bool { return rows[h.Chunk>>chunks.Bits] >= limit })
	for number, count := range rows {
		if count < limit {
			continue
		}
		for _, chunk := range chunks.ChosenIn(number) {
			hashes = append(hashes, connector.ChunkHash{Chunk: chunk})
		}
	}
	return hashes
}
