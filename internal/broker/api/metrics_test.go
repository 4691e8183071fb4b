package api_test

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

const alertsFolder = "../../../examples/prometheus"

func promtool(t *testing.T, stdin string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "promtool", args...)
	cmd.Dir, cmd.Stdin = alertsFolder, strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
}

func TestAlertRules(t *testing.T) {
	t.Parallel()
	promtool(t, "", "test", "rules", "alerts_test.yml")
	promtool(t, "", "check", "config", "--syntax-only", "prometheus.yml")
}

func TestMetrics(t *testing.T) {
	t.Parallel()
	s := brokertest.Start(t)
	const report = `{"source_id": "erp", "side": %q, "partition_id": %q, "entity": "E", "count": 1, "items": [{"uid": %q}]}`
	for _, body := range []string{fmt.Sprintf(report, "source", "p", "a"), fmt.Sprintf(report, "target", "p", "b"), fmt.Sprintf(report, "source", "q", "c")} {
		brokertest.Call[any](t, s, "POST", "/reconcile/report", body)
	}
	brokertest.Call[any](t, s, "POST", "/packet", `{"source_id": "crm \"2\"\n", "phase": "repair", "objects": [{"entity": "E", "uid": 1, "body": {}}]}`)
	brokertest.Call[any](t, s, "PUT", "/runs/r1", `{"source_id": "erp", "command": "audit", "outcome": "failed", "started_at": "2026-09-15T10:00:00Z"}`)
	require.Equal(t, 204, s.Do(t, "PUT", "/links/erp/default/agents/target", `{"stopped": true}`).Status)
	yesterday := protocol.DateOf(time.Now().UTC().AddDate(0, 0, -1))
	brokertest.Call[any](t, s, "PUT", "/datasets/sales", `{"deadline_minutes": 0}`)
	brokertest.Call[any](t, s, "PUT", "/datasets/sales/roster", `{"members": [{"key": "a"}, {"key": "b", "owner": "north"}]}`)
	brokertest.Call[any](t, s, "POST", "/datasets/sales/days/"+string(yesterday)+"/parts", `{"key": "a", "snapshot_id": "1", "count": 1}`)
	scrape := func(grant string) string {
		answer := holderOf(t, s, grant).Do(t, "GET", "/metrics", nil)
		require.Equal(t, 200, answer.Status)
		return string(answer.Body)
	}

	all := scrape(`"role": "viewer"`)
	promtool(t, all, "check", "metrics")
	const erp = `source_id="erp",target_id="default"} `
	for _, line := range []string{
		`sverka_consistent{` + erp + "0\n",
		`sverka_consistency_ratio{` + erp + "0\n",
		`sverka_coverage{` + erp + "0.5\n",
		`sverka_discrepancies_open{kind="missing",` + erp + "1\n",
		`sverka_discrepancies_open{kind="duplicate",` + erp + "0\n",
		`sverka_decisions_waiting{` + erp + "1\n",
		`sverka_partitions{source_id="erp",state="waiting",target_id="default"} 1`,
		`sverka_matching_ratio{` + erp + "0\n",
		`sverka_last_run_failed{` + erp + "1\n",
		`sverka_last_success_timestamp_seconds{` + erp + "0\n",
		`sverka_agent_connected{side="target",` + erp + "0\n",
		`sverka_queue_age_seconds{` + erp + "0\n",
		`sverka_queue_objects{source_id="crm \"2\"\n",target_id="default"} 1`,
		`sverka_late_part_seconds{dataset="sales",date="` + string(yesterday) + `",key="b",owner="north"}`,
		`sverka_http_requests_total{route="/packet",status="200"}`,
	} {
		require.Contains(t, all, line)
	}

	t.Run("the alerts and the manual name metrics that exist", func(t *testing.T) {
		for _, file := range []string{alertsFolder + "/alerts.yml", "../../../docs/guides/operations.md"} {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			for _, name := range regexp.MustCompile(`sverka_[a-z_]+`).FindAllString(string(text), -1) {
				require.Contains(t, all, "\n"+name+"{", file)
			}
		}
	})

	t.Run("a token sees only its own", func(t *testing.T) {
		for grant, c := range map[string]struct{ shown, hidden string }{
			`"role": "viewer", "source_id": "erp"`: {"erp", "crm|sales|go_"},
			`"role": "viewer", "dataset": "sales"`: {"north", "erp|crm|go_"},
			`"role": "producer"`:                   {"north", "erp|crm"},
			`"role": "viewer", "dataset": "stock"`: {"^$", "."},
		} {
			text := scrape(grant)
			require.Regexp(t, c.shown, text, grant)
			require.NotRegexp(t, c.hidden, text, grant)
		}
	})
}
