package reconcile_test

import (
	"net/http"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

// findChanged plays an audit in which each uid differs in its columns.
func (l *link) findChanged(columnsOf map[string]protocol.ColumnSet) {
	l.t.Helper()
	var ours, theirs, named []m
	for uid, columns := range columnsOf {
		ours = append(ours, rechecked(uid, "1"))
		theirs = append(theirs, rechecked(uid, "2"))
		named = append(named, rechecked(uid, "2").with(m{"columns": columns}))
	}
	l.report(source, m{"count": len(ours), "items": ours, "confirm": true})
	l.report(target, m{"count": len(theirs), "items": theirs, "confirm": true})
	l.answerRecheck(ours, named)
}

func TestChangedColumns(t *testing.T) {
	const odd = "50%, net"
	rules(t, map[string]func(*testing.T, *link){
		"the counts follow findings and decisions": func(t *testing.T, l *link) {
			l.findChanged(map[string]protocol.ColumnSet{"1": "total", "2": "total,status", "3": protocol.NewColumnSet(odd), "4": ""})
			require.Equal(t, map[string]int64{"total": 2, "status": 1, odd: 1}, l.summary().Columns)
			require.Equal(t, []string{"total", "status"}, l.one("column", "status").Columns)
			require.Equal(t, []string{odd}, l.one("column", odd).Columns)
			require.Empty(t, l.found("column", "tot"))
			require.EqualValues(t, 2, protocol.Total(get[protocol.DiscrepancyCounts](l, "/reconcile/counts/discrepancies", "column", "total").ByKind))

			post[protocol.Decided](l, "/reconcile/decisions", m{"source_id": l.id, "filter": m{"column": "status"}, "expected_count": 1, "decision": "accept"})
			require.Equal(t, map[string]int64{"total": 1, odd: 1}, l.summary().Columns)

			l.findChanged(map[string]protocol.ColumnSet{"1": "note", "2": "total,status"})
			require.Equal(t, map[string]int64{"note": 1}, l.summary().Columns)
			l.both(hashed("1", "x:1"))
			require.Empty(t, l.summary().Columns)
		},
		"a sample has the rare column, and rows from all over the common one": func(t *testing.T, l *link) {
			columnsOf := map[string]protocol.ColumnSet{"rare": "status"}
			for n := range 2000 {
				columnsOf[strconv.Itoa(1000+n)] = "at"
			}
			l.findChanged(columnsOf)
			var uids []string
			for _, d := range get[protocol.Sample](l, "/reconcile/sample", "entity", "E", "per_column", "30").Items {
				uids = append(uids, *d.SourceUID)
			}
			slices.Sort(uids)
			require.Len(t, uids, 31)
			require.Equal(t, "rare", uids[30])
			require.Less(t, uids[0], "1500")
			require.Greater(t, uids[29], "2500")
		},
		"an empty name is refused": func(t *testing.T, l *link) {
			body := l.body(target, m{"count": 1, "items": []m{{"uid": "1", "columns": "a,,b"}}})
			require.Contains(t, l.refused(http.StatusUnprocessableEntity, "/reconcile/report", body), "columns")
		},
	})
}
