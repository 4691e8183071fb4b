package reconcile_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"sverka/internal/broker/reconcile"
	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/pgtest"
)

// shop makes the reports of a chain of shops: a partition for each shop and day.
type shop struct {
	tb      testing.TB
	service *reconcile.Service
	key     protocol.LinkKey
}

func newShop(tb testing.TB, service *reconcile.Service) shop {
	return shop{tb, service, protocol.LinkKey{SourceID: rand.Text()}}
}

// audit reports both sides of so many partitions, a thousand a call. fill gives each report its count.
func (s shop) audit(partitions int, fill func(r *protocol.Report, n int)) (tasks []protocol.TaskRef) {
	for first := 0; first < partitions; first += protocol.MaxReports {
		for _, side := range []protocol.Side{source, target} {
			reports := make([]protocol.Report, min(protocol.MaxReports, partitions-first))
			for i := range reports {
				n := first + i
				date := time.Date(2026, 1, 1+n%100, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
				reports[i] = protocol.Report{LinkKey: s.key, Side: side, Entity: "Order", PartitionID: fmt.Sprintf("documents/shop_%04d/%s", n/100, date)}
				fill(&reports[i], n)
			}
			answer, err := s.service.Reports(s.tb.Context(), protocol.Reports{Reports: reports})
			require.NoError(s.tb, err)
			for _, p := range answer.Items {
				if side == target {
					tasks = append(tasks, p.Tasks...)
				}
			}
		}
	}
	return tasks
}

// auditByLists has every partition differ by its count, and then by one missing object.
func (s shop) auditByLists(partitions int) {
	tasks := s.audit(partitions, func(r *protocol.Report, _ int) {
		if r.Count = new(int64(0)); r.Side == source {
			*r.Count = 1
		}
	})
	for some := range slices.Chunk(tasks, protocol.MaxReports) {
		answers := make([]protocol.Answer, len(some))
		for i, task := range some {
			answers[i] = protocol.Answer{TaskID: task.ID, Total: new(int64(1)), Items: []protocol.Item{{UID: protocol.Text(task.ID)}}}
		}
		_, err := s.service.Answers(s.tb.Context(), protocol.Answers{LinkKey: s.key, Side: source, Answers: answers})
		require.NoError(s.tb, err)
	}
}

type statementCounter struct{ atomic.Int64 }

func (c *statementCounter) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	c.Add(1)
	return ctx
}

func (*statementCounter) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

func TestABulkCallTakesAFixedNumberOfStatements(t *testing.T) {
	t.Parallel()
	var counter statementCounter
	config := pgtest.Broker(t).Config()
	config.ConnConfig.Tracer, config.MaxConns = &counter, 1
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	require.NoError(t, err)
	defer pool.Close()
	require.NoError(t, pool.Ping(t.Context()))

	statements := func(partitions int) int64 {
		counter.Store(0)
		s := newShop(t, reconcile.New(pool, nil))
		s.auditByLists(partitions)
		s.auditByLists(partitions)
		return counter.Load()
	}
	few := statements(2)
	require.Positive(t, few)
	require.Equal(t, few, statements(protocol.MaxReports))
}

func timed(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}

// BenchmarkPartitions reports how much longer ten times the partitions take, from reports to discrepancies.
func BenchmarkPartitions(b *testing.B) {
	service := brokertest.Start(b).Services.Reconcile
	var few, many float64
	for b.Loop() {
		// The small audit runs before and after the large one, so that a drift in the machine's load cancels out.
		few += timed(func() { newShop(b, service).auditByLists(10_000) }) / 2
		many += timed(func() { newShop(b, service).auditByLists(100_000) })
		few += timed(func() { newShop(b, service).auditByLists(10_000) }) / 2
	}
	b.ReportMetric(many/few, "x/tenfold")
	b.ReportMetric(few*1e6/10_000/float64(b.N), "µs/partition")
}

// faulty lists objects of which half differ, a quarter are missing and a quarter extra.
func faulty(faults int) func(r *protocol.Report, n int) {
	return func(r *protocol.Report, n int) {
		r.Items = []protocol.Item{}
		for i := range faults {
			if i%4 == 0 && r.Side == target || i%4 == 1 && r.Side == source {
				continue
			}
			r.Items = append(r.Items, protocol.Item{UID: protocol.Text(fmt.Sprint(n*faults + i)), BodyHash: fmt.Sprintf("row128:%032x", r.Side)})
		}
		r.Count = new(int64(len(r.Items)))
	}
}

// BenchmarkDiscrepancies reports what one discrepancy costs to open, to see again and to resolve, 10,000 at a time.
func BenchmarkDiscrepancies(b *testing.B) {
	const faults = 10_000
	service := brokertest.Start(b).Services.Reconcile
	var open, again, resolve float64
	for b.Loop() {
		s := newShop(b, service)
		open += timed(func() { s.audit(1, faulty(faults)) })
		again += timed(func() { s.audit(1, faulty(faults)) })
		resolve += timed(func() {
			s.audit(1, func(r *protocol.Report, _ int) { r.Count, r.BodyHash = new(int64(faults)), "row128:00" })
		})
	}
	for unit, seconds := range map[string]float64{"µs/open": open, "µs/again": again, "µs/resolve": resolve} {
		b.ReportMetric(seconds*1e6/faults/float64(b.N), unit)
	}
}

// BenchmarkFirstPages reports how much longer each read takes with 1,000,000 discrepancies over 100,000 partitions
// than with a hundredth of that.
func BenchmarkFirstPages(b *testing.B) {
	var shops [2]shop
	for i, partitions := range []int{1000, 100_000} {
		shops[i] = newShop(b, brokertest.Start(b).Services.Reconcile)
		shops[i].audit(partitions, faulty(10))
	}
	ctx := b.Context()
	discrepancies := func(filter protocol.DiscrepancyFilter) func(shop) (any, error) {
		return func(s shop) (any, error) {
			return s.service.Discrepancies(ctx, protocol.DiscrepancyQuery{LinkKey: s.key, DiscrepancyFilter: filter})
		}
	}
	partitions := func(state protocol.PartitionState) func(shop) (any, error) {
		return func(s shop) (any, error) {
			return s.service.Partitions(ctx, protocol.PartitionQuery{LinkKey: s.key, State: state})
		}
	}
	for name, read := range map[string]func(shop) (any, error){
		"overview": func(s shop) (any, error) { return s.service.Overview(ctx, s.key) },
		"days":     func(s shop) (any, error) { return s.service.Days(ctx, protocol.Scope{LinkKey: s.key}) },
		"tree": func(s shop) (any, error) {
			return s.service.Tree(ctx, protocol.TreeQuery{Scope: protocol.Scope{LinkKey: s.key}})
		},
		"tasks": func(s shop) (any, error) {
			return s.service.Tasks(ctx, protocol.TaskQuery{LinkKey: s.key, Side: source})
		},
		"partitions":       partitions(""),
		"failed":           partitions(protocol.StateError),
		"discrepancies":    discrepancies(protocol.DiscrepancyFilter{}),
		"decisions":        discrepancies(protocol.DiscrepancyFilter{Action: protocol.ActionDecide}),
		"by uid":           discrepancies(protocol.DiscrepancyFilter{SourceUID: "9000"}),
		"by narrow prefix": discrepancies(protocol.DiscrepancyFilter{Prefix: "documents/shop_0009/"}),
		"by wide prefix":   discrepancies(protocol.DiscrepancyFilter{Prefix: "documents/"}),
	} {
		b.Run(name, func(b *testing.B) {
			var seconds [2]float64
			for b.Loop() {
				for i, s := range shops {
					seconds[i] += timed(func() {
						_, err := read(s)
						require.NoError(b, err)
					})
				}
			}
			b.ReportMetric(seconds[1]/seconds[0], "x/hundredfold")
		})
	}
}
