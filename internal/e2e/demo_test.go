package e2e

import (
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/pgtest"
)

const demoLink = "source_id=head-office&target_id=warehouse"

// demo is a running `sverka demo`, known only by what it has printed.
type demo struct {
	*process

	folder string
	broker *brokertest.Server
}

func startDemo(t *testing.T, address string) *demo {
	t.Helper()
	d := &demo{folder: pgtest.Folder(t)}
	d.process = start(t, []string{"SVERKA_DATA_DIR=" + d.folder, "SVERKA_DATABASE_URL=not for the demo"}, "demo", "--listen", address)
	t.Cleanup(func() { d.stop(os.Interrupt) }) // a kill would leave its PostgreSQL running
	return d
}

func (d *demo) await(text string) {
	d.t.Helper()
	eventually(d.t, "the demo to print "+text, func() bool {
		require.NotContains(d.t, d.stderr.String(), "sverka:")
		return strings.Contains(d.stdout.String(), text)
	})
}

func (d *demo) printed(name string) string {
	d.t.Helper()
	found := regexp.MustCompile(`(?m)^  ` + name + `: +(\S+)$`).FindStringSubmatch(d.stdout.String())
	require.NotNil(d.t, found, "the %s in %s", name, d.stdout.String())
	return found[1]
}

func (d *demo) requireNothingLeft() {
	d.t.Helper()
	left, err := os.ReadDir(d.folder)
	require.NoError(d.t, err)
	require.Empty(d.t, left)
}

// stop sends a signal, and answers the exit status.
func (p *process) stop(signal os.Signal) int {
	p.t.Helper()
	_ = p.cmd.Process.Signal(signal) // it may have ended
	return p.wait()
}

func listed[T any](d *demo, path string) []T {
	d.t.Helper()
	return brokertest.Call[protocol.Page[T]](d.t, d.broker, http.MethodGet, path, nil).Items
}

func (d *demo) discrepancies(filter string) []protocol.Discrepancy {
	d.t.Helper()
	return listed[protocol.Discrepancy](d, "/reconcile/discrepancies?include=diff&"+demoLink+"&"+filter)
}

func TestDemo(t *testing.T) {
	t.Parallel()
	d := startDemo(t, "127.0.0.1:0")
	d.await("Ctrl-C")
	d.broker = &brokertest.Server{URL: d.printed("console"), Token: d.printed("token")}
	source, target := d.printed("head-office"), d.printed("warehouse")

	d.requireEveryKindOfDifference()
	d.requireAClosureWithACycle()
	d.requireEveryKindOfDay()
	d.requirePatternsAndEveryKindOfRun()
	require.True(t, brokertest.Call[protocol.Status](t, d.broker, http.MethodGet, "/reconcile/status?source_id=head-office&target_id=reporting", nil).Consistent)

	audit := pairOf(t, source, target)
	audit.run(1, "audit", "--config", "../../examples/shop.yaml", "--table", "orders")
	require.Equal(t, "Order SO-13252", *audit.discrepancies("source_uid=13252&path=documents/station/*")[0].Label)

	const testOrders = "select number from orders where id > 90000 order by id"
	require.Equal(t, "TEST-1 TEST-2", value(t, target, testOrders))
	extra := d.discrepancies("source_uid=90001&action=decide")
	require.Len(t, extra, 1)
	brokertest.Call[protocol.Decided](t, d.broker, http.MethodPost, "/reconcile/decisions", protocol.DecisionRequest{IDs: []string{extra[0].ID}, Decision: protocol.Approve})
	d.await("rows written to warehouse: 1")
	require.Equal(t, "TEST-2", value(t, target, testOrders))
	require.Len(t, d.discrepancies("source_uid=90001&status=resolved"), 1)

	require.Zero(t, d.stop(os.Interrupt))
	require.Empty(t, d.stderr.String())
	d.requireNothingLeft()
}

func (d *demo) requireEveryKindOfDifference() {
	t := d.t
	require.Len(t, d.discrepancies("action=decide&kind=extra"), 3)
	require.Len(t, d.discrepancies("action=decide&kind=version_mismatch"), 2)
	require.Len(t, d.discrepancies("status=accepted"), 1)
	require.Contains(t, d.discrepancies("source_uid=12651&kind=missing")[0].Details.MovedFrom, "riverside")

	var unseen []string
	for _, field := range d.discrepancies("entity=public.counterparties&source_uid=3")[0].Diff {
		unseen = append(unseen, field.Path+"="+string(field.Target))
	}
	require.Subset(t, unseen, []string{`/email=null`, `/name="Lighthouse Bakery "`, `/note=""`})

	refused := brokertest.Call[protocol.DiscrepancyDetail](t, d.broker, http.MethodGet, "/reconcile/discrepancies/"+d.discrepancies("source_uid=13252")[0].ID, nil)
	require.Contains(t, refused.LastDelivery.Message, "discount_at_most_half")
}

func (d *demo) requirePatternsAndEveryKindOfRun() {
	var patterns, runs []string
	for _, table := range listed[protocol.LinkTable](d, "/links/head-office/warehouse/tables") {
		for _, column := range table.LastRun.Result.Columns {
			patterns = append(patterns, column.Name+" "+string(column.Patterns[0].Kind))
		}
	}
	require.Subset(d.t, patterns, []string{"created_at shift", "email case"})
	for _, run := range listed[protocol.Run](d, "/runs?"+demoLink) {
		runs = append(runs, run.Command+" "+string(run.Outcome))
		require.Equal(d.t, run.Applied > 0, run.Undoable, run.ID)
		require.NotEmpty(d.t, run.Target.Address, run.ID)
	}
	require.Subset(d.t, runs, []string{"audit failed", "audit equal", "audit differs", "sync differs"})
}

func (d *demo) requireAClosureWithACycle() {
	var pulledIn, inCycle []string
	for _, packet := range listed[protocol.Packet](d, "/packets?"+demoLink) {
		for _, node := range brokertest.Call[protocol.Graph](d.t, d.broker, http.MethodGet, "/packet/"+packet.PacketID+"/graph", nil).Nodes {
			if node.Depth > 0 && node.State == protocol.ObjectApplied {
				if pulledIn = append(pulledIn, node.Entity); node.Group != "" {
					inCycle = append(inCycle, node.Entity)
				}
			}
		}
	}
	require.Subset(d.t, pulledIn, []string{"public.orders", "public.addresses", "public.products", "public.units"})
	require.ElementsMatch(d.t, []string{"public.counterparties", "public.contracts"}, inCycle)
}

func (d *demo) requireEveryKindOfDay() {
	days := listed[protocol.Verdict](d, "/datasets/daily-sales/days")
	for kind, is := range map[string]func(protocol.Verdict) bool{
		"published again": func(v protocol.Verdict) bool { return v.Published != nil && v.Published.Revision == 2 },
		"ready":           func(v protocol.Verdict) bool { return v.Ready && v.Published == nil },
		"late":            func(v protocol.Verdict) bool { return len(v.Late) == 1 && *v.Late[0].Owner == "coast-team" },
		"duplicate":       func(v protocol.Verdict) bool { return len(v.Duplicates) == 1 },
		"cut short":       func(v protocol.Verdict) bool { return len(v.Problems) > 0 && len(v.Missing)+len(v.Duplicates) == 0 },
		"waived":          func(v protocol.Verdict) bool { return v.Published != nil && len(v.OptionalMissing) == 1 },
		"empty":           func(v protocol.Verdict) bool { return v.Published != nil && len(v.Empty) == 1 },
		"silent":          func(v protocol.Verdict) bool { return len(v.Received) == 0 },
	} {
		require.True(d.t, slices.ContainsFunc(days, is), "a day that is %s", kind)
	}
}

func TestADemoWhoseTerminalClosesHalfwayLeavesNothing(t *testing.T) {
	t.Parallel()
	d := startDemo(t, "127.0.0.1:0")
	d.await("== sverka audit")
	require.Zero(t, d.stop(syscall.SIGHUP))
	d.requireNothingLeft()
}

func TestADemoOnATakenPortSaysSoAndLeavesNothing(t *testing.T) {
	t.Parallel()
	d := startDemo(t, listen(t).Addr().String())
	require.Equal(t, 2, d.wait())
	require.Contains(t, d.stderr.String(), "--listen")
	d.requireNothingLeft()
}
