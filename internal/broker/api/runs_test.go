package api_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

func putRun(t *testing.T, s *brokertest.Server, id string, outcome protocol.RunOutcome, more string) protocol.RunReceipt {
	t.Helper()
	body := fmt.Sprintf(`{"source_id": "erp", "command": "sync", "outcome": %q, "started_at": "2026-09-15T10:00:00Z"%s}`, outcome, more)
	return brokertest.Call[protocol.RunReceipt](t, s, "PUT", "/runs/"+id, body)
}

func listRuns(t *testing.T, s *brokertest.Server, query string) string {
	t.Helper()
	var runs []string
	for _, run := range brokertest.Call[protocol.Page[protocol.Run]](t, s, "GET", "/runs?"+query, nil).Items {
		runs = append(runs, run.ID+" "+string(run.Outcome))
	}
	return strings.Join(runs, ", ")
}

func TestTheHistoryOfRuns(t *testing.T) {
	t.Parallel()
	s := brokertest.Start(t)
	age := func(interval string) {
		_, err := s.Pool.Exec(t.Context(), `UPDATE runs SET heard_at = heard_at - $1::interval`, interval)
		require.NoError(t, err)
	}
	const found = `, "policy": {"extra": "delete"}, "tables": [{"entity": "E", "open": {"missing": 2}, "rows": [{"uid": "7", "kind": "missing"}]}]`

	putRun(t, s, "a", protocol.RunRunning, `, "policy": {"extra": "delete"}`)
	require.Equal(t, protocol.ExtraManual, putRun(t, s, "a", protocol.RunDiffers, found).LinkPolicy.Extra)
	putRun(t, s, "a", protocol.RunRunning, "")
	a := brokertest.Call[protocol.Run](t, s, "GET", "/runs/a", nil)
	require.Equal(t, protocol.RunDiffers, a.Outcome, "a late heartbeat changes nothing")
	require.Equal(t, "7", a.Tables[0].Rows[0].UID)
	require.Equal(t, []protocol.Override{{Setting: "extra", Link: "manual", Run: "delete"}}, a.Overrides())

	require.Equal(t, protocol.RunDiffers, putRun(t, s, "b", protocol.RunEqual, `, "partial": true`).Previous)
	require.Empty(t, putRun(t, s, "c", protocol.RunEqual, `, "incremental": true`).Previous, "a load follows only loads")
	require.Equal(t, protocol.RunDiffers, putRun(t, s, "d", protocol.RunEqual, "").Previous, "neither was a recovery")
	require.Equal(t, protocol.RunEqual, putRun(t, s, "e", protocol.RunEqual, "").Previous)

	putRun(t, s, "f", protocol.RunRunning, "")
	require.Equal(t, "f running", listRuns(t, s, "source_id=erp&limit=1"))
	age("1 min")
	require.Equal(t, "f interrupted", listRuns(t, s, "outcome=interrupted"))
	activity := brokertest.Call[protocol.Activity](t, s, "GET", "/links/erp/default/activity", nil)
	require.True(t, activity.LastRun.Silent)
	require.NotNil(t, activity.LastEqualAt)
	putRun(t, s, "f", protocol.RunFailed, "")
	require.Equal(t, "f failed", listRuns(t, s, "limit=1"), "a run that was only cut off has its say")

	require.Empty(t, listRuns(t, holderOf(t, s, `"role": "viewer", "source_id": "crm"`), ""))
	require.Empty(t, listRuns(t, holderOf(t, s, `"role": "viewer", "target_id": "dwh"`), "target_id=default"))
	holderOf(t, s, `"role": "source"`).Refused(t, 409, "PUT", "/runs/a", `{"source_id": "crm", "command": "sync", "outcome": "equal", "started_at": "2026-09-15T10:00:00Z"}`)

	age("2 h")
	require.NoError(t, s.Services.Prune(t.Context(), protocol.Retention{Bodies: time.Hour, History: time.Hour}))
	require.Equal(t, "f failed, e equal, c equal, b equal, a differs", listRuns(t, s, ""))
	a = brokertest.Call[protocol.Run](t, s, "GET", "/runs/a", nil)
	require.Empty(t, a.Tables[0].Rows)
	require.EqualValues(t, 2, a.Tables[0].Differences())
}

// compareItems reports one partition of both sides, whose objects are the letters.
func compareItems(t *testing.T, s *brokertest.Server, link, entity, source, target string) {
	t.Helper()
	for side, uids := range map[string]string{"source": source, "target": target} {
		var items []string
		for _, uid := range uids {
			items = append(items, fmt.Sprintf(`{"uid": "%c"}`, uid))
		}
		const report = `{"source_id": %q, "side": %q, "partition_id": "p", "entity": %q, "count": %d, "items": [%s]}`
		brokertest.Call[any](t, s, "POST", "/reconcile/report", fmt.Sprintf(report, link, side, entity, len(items), strings.Join(items, ",")))
	}
}

func TestTablesAndLinksFromFirstReportToDeletion(t *testing.T) {
	t.Parallel()
	s := brokertest.Start(t)
	overview := func(query string) []protocol.LinkOverview {
		return brokertest.Call[protocol.Page[protocol.LinkOverview]](t, s, "GET", "/overview?"+query, nil).Items
	}
	tables := func() []protocol.LinkTable {
		return brokertest.Call[protocol.Page[protocol.LinkTable]](t, s, "GET", "/links/erp/default/tables", nil).Items
	}
	compareItems(t, s, "crm", "A", "ab", "ab")
	compareItems(t, s, "erp", "A", "abcde", "abcde")
	compareItems(t, s, "erp", "B", "abcd", "abz")
	putRun(t, s, "a", protocol.RunDiffers, `, "target": {"address": "postgres:dwh/shop"}, "tables": [{"entity": "B", "columns": [{"name": "total"}]}]`)

	require.Equal(t, &protocol.MatchingRows{Compared: 10, Matching: 7, Ratio: 0.7}, overview("")[0].Rows, "the worse comes first")
	require.Equal(t, "crm", overview("search=CR")[0].SourceID)
	require.Equal(t, "total", tables()[0].LastRun.Result.Columns[0].Name)

	require.EqualValues(t, 1, brokertest.Call[protocol.Forgotten](t, s, "DELETE", "/links/erp/default/tables/B", nil).Forgotten)
	require.Len(t, tables(), 1)
	require.Equal(t, &protocol.MatchingRows{Compared: 5, Matching: 5, Ratio: 1}, overview("search=erp")[0].Rows)

	require.Nil(t, overview("search=crm")[0].Agents.Source)
	brokertest.Call[any](t, s, "GET", "/reconcile/tasks?source_id=crm&side=source&run_id=r", nil)
	require.Nil(t, overview("search=crm")[0].Agents.Source, "a one-off run is no agent")
	brokertest.Call[any](t, s, "GET", "/reconcile/tasks?source_id=crm&side=source", nil)
	require.True(t, overview("search=crm")[0].Agents.Source.Works())

	require.Equal(t, 204, s.Do(t, "PUT", "/links/crm/default/agents/target", `{"address": "postgres:dwh/shop"}`).Status)
	s.Do(t, "PATCH", "/links/crm/default", `{"missing": "manual"}`)
	stricter := brokertest.Call[protocol.StricterLinks](t, s, "POST", "/links/erp/default/stricter", `{}`).Links
	require.Equal(t, []protocol.StricterLink{{
		LinkKey: protocol.LinkKey{SourceID: "crm", TargetID: "default"}, Policies: []protocol.StricterPolicy{{Setting: "missing: manual"}},
	}}, stricter)
	within := protocol.LinkKey{SourceID: "erp"}
	stricter, err := s.Services.Runs.StricterLinks(t.Context(), within, within, protocol.PlannedRepair{})
	require.NoError(t, err)
	require.Empty(t, stricter, "a token learns nothing of a link beyond its scope")
	require.Contains(t, s.Refused(t, 409, "DELETE", "/links/crm/default", nil), "agent")

	brokertest.Call[any](t, s, "POST", "/packet", `{"source_id": "erp", "phase": "repair", "objects": [{"entity": "B", "uid": 1, "body": {}}]}`)
	require.Equal(t, 204, s.Do(t, "DELETE", "/links/erp/default", nil).Status)
	s.Refused(t, 404, "GET", "/links/erp/default", nil)
	require.EqualValues(t, 2, overview("")[0].Rows.Matching, "the other link is whole")

	t.Run("deleting a link reaches every table", func(t *testing.T) {
		rows, err := s.Pool.Query(t.Context(), `
			SELECT attrelid::regclass::text FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
			WHERE attname = 'link_id' AND relkind = 'r' AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND confdeltype = 'c')`)
		require.NoError(t, err)
		names, err := pgx.CollectRows(rows, pgx.RowTo[string])
		require.NoError(t, err)
		require.Contains(t, names, "discrepancies")
		for _, name := range names {
			require.Contains(t, readDoc(t, "../queries/links/delete.sql"), "DELETE FROM "+name+" ")
		}
	})
}
