package postgres

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
)

const (
	benchmarkBatch = 10_000
	ordersSchema   = `CREATE TABLE shop (id int PRIMARY KEY); INSERT INTO shop SELECT generate_series(0, 99);
		CREATE TABLE orders (id bigint PRIMARY KEY, token uuid NOT NULL, buyer text NOT NULL, total numeric(12, 2) CHECK (total >= 0),
			placed timestamptz NOT NULL, paid bool NOT NULL, shop int REFERENCES shop);`
)

func orderRow(id int, total string) string {
	return fmt.Sprintf("%d|00000000-0000-0000-0000-%012[1]d|buyer %[1]d|%s|2026-01-01 10:00:00.25+00|true|%d", id, total, id%100)
}

// timed adds the time that a job takes to a total.
func timed(total *time.Duration, job func()) {
	start := time.Now()
	job()
	*total += time.Since(start)
}

// BenchmarkWriteNewRows sets a batch of new rows against a binary COPY of the same.
func BenchmarkWriteNewRows(b *testing.B) {
	r := newRepair(b, ordersSchema)
	changes := make([]connector.Change, benchmarkBatch)
	for id := range changes {
		changes[id] = r.add("orders", orderRow(id, "9.50"))
	}
	conn := r.writer.conn.PgConn()
	var ours, floor time.Duration
	for b.Loop() {
		timed(&ours, func() { require.Empty(b, r.apply(changes...)) })
		var data bytes.Buffer
		_, err := conn.CopyTo(b.Context(), &data, "COPY orders TO STDOUT (FORMAT binary)")
		require.NoError(b, err)
		r.exec("TRUNCATE orders")
		timed(&floor, func() { _, err = conn.CopyFrom(b.Context(), &data, "COPY orders FROM STDIN (FORMAT binary)") })
		require.NoError(b, err)
		r.exec("TRUNCATE orders")
	}
	b.ReportMetric(ours.Seconds()/floor.Seconds(), "x-copy")
}

// BenchmarkWriteScatteredChanges sets a checked repair of a large table against three bare statements that do the same.
func BenchmarkWriteScatteredChanges(b *testing.B) {
	const gap = 100
	r := newRepair(b, ordersSchema+fmt.Sprintf(`ALTER TABLE orders DROP CONSTRAINT orders_shop_fkey;
		INSERT INTO orders SELECT n, lpad(n::text, 32, '0')::uuid, 'buyer ' || n, 9.5, '2026-01-01 10:00:00.25Z', true, n %% 100
		FROM generate_series(0, %d) n WHERE n %% %d <> %d; ALTER TABLE orders ADD FOREIGN KEY (shop) REFERENCES shop; ANALYZE`,
		benchmarkBatch*gap, 4*gap, 3*gap))
	var changes []connector.Change
	for n := range benchmarkBatch {
		switch id := n * gap; n % 4 {
		case 0, 1:
			changes = append(changes, audited(r.put("orders", orderRow(id, "1.00")), orderRow(id, "9.50")))
		case 2:
			changes = append(changes, audited(r.remove("orders", fmt.Sprint(id)), orderRow(id, "9.50")))
		default:
			changes = append(changes, r.add("orders", orderRow(id, "9.50")))
		}
	}
	every := func(offset int) string {
		return fmt.Sprintf("ARRAY(SELECT generate_series(%d, %d, %d))", offset*gap, benchmarkBatch*gap-1, 4*gap)
	}
	undo := fmt.Sprintf(`UPDATE orders SET total = 9.5 WHERE id = ANY (%s || %s); DELETE FROM orders WHERE id = ANY (%s);
		INSERT INTO orders SELECT n, lpad(n::text, 32, '0')::uuid, 'buyer ' || n, 9.5, '2026-01-01 10:00:00.25Z', true, n %% 100 FROM unnest(%s) n`,
		every(0), every(1), every(3), every(2))
	var ours, floor time.Duration
	for b.Loop() {
		timed(&ours, func() { require.Empty(b, r.apply(changes...)) })
		timed(&floor, func() { r.exec(undo) })
	}
	b.ReportMetric(ours.Seconds()/floor.Seconds(), "x-sql")
	b.ReportMetric(ours.Seconds()/float64(b.N), "s/batch")
}

// BenchmarkWriteRefusedRows shows how the cost of a batch in which every other row fails grows with ten times the rows.
func BenchmarkWriteRefusedRows(b *testing.B) {
	r := newRepair(b, ordersSchema)
	changes := make([]connector.Change, benchmarkBatch)
	for id := range changes {
		changes[id] = r.add("orders", orderRow(id, fmt.Sprint(-(id%2))))
	}
	var large, small time.Duration
	for b.Loop() {
		for total, size := range map[*time.Duration]int{&small: benchmarkBatch / 10, &large: benchmarkBatch} {
			timed(total, func() { require.Len(b, r.apply(changes[:size]...), size/2) })
			r.exec("TRUNCATE orders")
		}
	}
	b.ReportMetric(large.Seconds()/small.Seconds(), "x-tenth")
}
