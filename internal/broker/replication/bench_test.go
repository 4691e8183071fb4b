package replication_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

// BenchmarkClosure reports how many times longer a closure of 50,000 objects takes than one of 5,000,
// from the first call to the last acknowledgement. Linear growth is 10.
func BenchmarkClosure(b *testing.B) {
	const small, perCall = 5000, 250
	chain := func(from, to, length int) []protocol.Object {
		objects := make([]protocol.Object, 0, to-from)
		for i := from; i < to; i++ {
			if objects = append(objects, object(fmt.Sprint(i))); i+1 < length {
				objects[i-from].Refs = keys(fmt.Sprint(i + 1))
			}
		}
		return objects
	}
	for _, shape := range []struct {
		name string
		post func(l link, n int)
	}{
		{"wide", func(l link, n int) {
			root := object("root")
			for i := range n {
				root.Refs = append(root.Refs, key(fmt.Sprint(i)))
			}
			for p := l.actualize(root); p.Missing > 0; {
				var answer []protocol.Object
				for _, m := range get[protocol.Page[protocol.MissingObject]](l, l.path(fmt.Sprint("/missing?limit=", perCall))).Items {
					answer = append(answer, object(string(m.UID)))
				}
				p = l.supply(p, answer...)
			}
		}},
		{"deep", func(l link, n int) {
			p := l.actualize(object("root", "0"))
			for from := 0; from < n; from += perCall {
				l.supply(p, chain(from, from+perCall, n)...)
			}
		}},
		{"more", func(l link, n int) {
			p := l.call(protocol.PacketCall{Phase: protocol.PhaseActualization, Objects: []protocol.Object{object("root")}, More: new(true)})
			for from := 0; from < n; from += perCall {
				l.call(protocol.PacketCall{PacketID: p.PacketID, Roots: chain(from, from+perCall, n), More: new(from+perCall < n)})
			}
		}},
	} {
		b.Run(shape.name, func(b *testing.B) {
			server, links := brokertest.Start(b), 0
			timed := func(n int) time.Duration {
				links++
				l, start := linkOn(b, server, fmt.Sprint("link", links), fields{"max_depth": n}), time.Now()
				shape.post(l, n)
				require.Len(b, l.drain("max_objects=1000"), n+1)
				return time.Since(start)
			}
			timed(small) // warms the connections and their statements
			var few, many time.Duration
			for b.Loop() {
				few += timed(small)
				many += timed(10 * small)
			}
			b.ReportMetric(float64(many)/float64(few), "times-5000")
		})
	}
}

// BenchmarkFill sends packets as a fill of an empty table does, several queued at once. It reports the time of
// post, export and acknowledgement an object, and how many times longer that is than storing the same bytes
// in PostgreSQL and reading them back.
func BenchmarkFill(b *testing.B) {
	const perPacket, queued = 10_000, 4
	l := linkOn(b, brokertest.Start(b), "shop", nil)
	call := protocol.PacketCall{LinkKey: l.key(), Phase: protocol.PhaseActualization, AssumePresent: []string{"public.orders", "public.customers"}}
	for i := range perPacket {
		call.Objects = append(call.Objects, protocol.Object{
			Entity: "public.orders", UID: protocol.Text(fmt.Sprint(1_000_000 + i)), IfMatch: jsontext.Value(`"absent"`),
			Refs: []protocol.ObjectKey{{Entity: "public.customers", UID: protocol.Text(fmt.Sprint(i * 7))}},
			Body: fmt.Appendf(nil, `{"id":"%d","customer_id":"%d","total":"1042.50","created_at":"2026-09-15T10:00:00Z","note":%q}`,
				i, i*7, strings.Repeat("note ", 20)),
		})
	}
	body, err := json.Marshal(call)
	require.NoError(b, err)
	_, err = l.Pool.Exec(b.Context(), "CREATE TABLE yardstick (id serial PRIMARY KEY, data bytea); ALTER TABLE yardstick ALTER data SET STORAGE EXTERNAL")
	require.NoError(b, err)

	var yardstick time.Duration
	for b.Loop() {
		for range queued {
			post[protocol.Packet](l, "/packet", body)
		}
		for range queued {
			// Only the head is parsed: reading the objects is the target's cost, not the broker's.
			head, _, _ := bytes.Cut(l.Do(b, http.MethodGet, l.path("/export/next"), nil).Body, []byte(`,"objects"`))
			var batch protocol.Batch
			require.NoError(b, json.Unmarshal(append(head, '}'), &batch))
			require.Equal(b, perPacket, l.ack(&batch).Counts[protocol.ObjectApplied])
		}

		b.StopTimer()
		start := time.Now()
		for range queued {
			var id int
			var data []byte
			require.NoError(b, l.Pool.QueryRow(b.Context(), "INSERT INTO yardstick (data) VALUES ($1) RETURNING id", body).Scan(&id))
			require.NoError(b, l.Pool.QueryRow(b.Context(), "SELECT data FROM yardstick WHERE id = $1", id).Scan(&data))
		}
		yardstick += time.Since(start)
		b.StartTimer()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*queued*perPacket), "ns/object")
	b.ReportMetric(float64(b.Elapsed())/float64(yardstick), "times-storing")
}
