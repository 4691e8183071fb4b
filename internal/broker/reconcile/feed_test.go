package reconcile_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

// readFeed follows the feed from a cursor to its end, and returns the ids and the last cursor.
func (l *link) readFeed(cursor string, limit int) (ids []string, last string) {
	for {
		page := get[protocol.Page[protocol.Discrepancy]](l, "/reconcile/changes", "cursor", cursor, "limit", fmt.Sprint(limit))
		if len(page.Items) == 0 {
			return ids, cursor
		}
		for _, d := range page.Items {
			ids = append(ids, d.ID)
		}
		cursor = *page.NextCursor
	}
}

// storedChanges is what the feed must give after a cursor, by a plain sort of the table.
func (l *link) storedChanges(cursor string) []string {
	rows, err := l.server.Pool.Query(l.t.Context(), `SELECT concat_ws('-', 'disc', link_id, partition_id, id) FROM discrepancies
		WHERE link_id = (SELECT id FROM links WHERE source_id = $1) AND ARRAY[change, id] > string_to_array($2, '.')::bigint[]
		ORDER BY change, id`, l.id, cursor)
	require.NoError(l.t, err)
	ids, err := pgx.AppendRows([]string(nil), rows, pgx.RowTo[string])
	require.NoError(l.t, err)
	return ids
}

func TestTheFeedHasEveryChangeOnceAndInOrder(t *testing.T) {
	t.Parallel()
	for _, server := range []*brokertest.Server{brokertest.Start(t), slicingBroker(t)} {
		prune := func() {
			require.NoError(t, server.Services.Reconcile.Prune(t.Context(), protocol.Retention{History: time.Hour, Bodies: time.Hour}))
		}
		for seed := range *seeds {
			r := rand.New(rand.NewPCG(seed, 17))
			l := newLink(t, server)
			cursors := []string{"0.0"}
			for n := range 8 {
				changeSomething(l, r, n)
				prune()
				for _, from := range []string{cursors[r.IntN(len(cursors))], cursors[len(cursors)-1]} {
					ids, last := l.readFeed(from, 1+r.IntN(30))
					require.Equal(t, l.storedChanges(from), ids, "seed %d, step %d, from %s", seed, n, from)
					cursors = append(cursors, last)
				}
			}

			brokertest.Call[m](t, server, http.MethodDelete, l.address("/reconcile/partitions", "prefix", "E"), nil)
			prune()
			require.Zero(t, l.stored("openings"), "none is as it was opened")
		}
	}
}

// changeSomething audits a partition, or several entities in one call, or decides, or changes the policy.
func changeSomething(l *link, r *rand.Rand, n int) {
	switch r.IntN(6) {
	case 0:
		l.set(m{"extra": []string{"manual", "delete", "keep"}[r.IntN(3)]})
	case 1:
		if search := fmt.Sprint(r.IntN(4)); len(l.found("status", "unresolved", "search", search)) > 0 {
			l.decide(protocol.Accept, "search", search)
		}
	case 2, 3:
		for _, side := range []protocol.Side{source, target} {
			var reports []m
			for i, entity := range []string{"F", "G", "F", "F"} {
				own := rows{fmt.Sprint(r.IntN(9)): "1", fmt.Sprint(r.IntN(9)): "2"}
				reports = append(reports, l.body(side, own.listed(), in(fmt.Sprint("E/", i)), m{"entity": entity}))
			}
			post[m](l, "/reconcile/reports", m{"reports": reports})
		}
	default:
		randomSides(r, []string{"E", "Eb"}[r.IntN(2)]).audit(l, fmt.Sprint("run-", n))
	}
}
