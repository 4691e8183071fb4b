package web_test

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/web"
)

const (
	link     = "source_id=shop-erp&target_id=warehouse"
	password = "a phrase for tests"
	// markup and formula are uids that must stay text.
	markup  = `<img src=x onerror="alert(1)">`
	formula = `=HYPERLINK("x")`
)

var shop = protocol.LinkKey{SourceID: "shop-erp", TargetID: "warehouse"}

type object = map[string]any

// sample is a broker with something on every page, all of it put there through the API.
type sample struct {
	*brokertest.Server
	t testing.TB
	// conflict is a body_mismatch that waits for a decision and has both bodies.
	conflict, extra protocol.Discrepancy
	// small is a partial packet with a cycle, and large an open one that must be folded.
	small, large string
	// decision is the id of one in the log, once a test has made it.
	decision string
}

func emptyBroker(t testing.TB) *sample {
	t.Helper()
	return &sample{Server: brokertest.Start(t, web.Mount), t: t}
}

func newSample(t testing.TB) *sample {
	t.Helper()
	s := emptyBroker(t)
	s.call("PATCH", "/links/shop-erp/warehouse", object{"conflict": "manual", "entities": object{"products": object{"conflict": "source_wins"}}})
	s.audit()
	s.conflict, s.extra = s.find("kind=body_mismatch&source_uid=C-1007"), s.find("kind=extra&source_uid=C-2001")
	s.uploadBodies()
	s.sendPackets()
	s.recordRuns()
	s.deliverDays()
	return s
}

func (s *sample) call(method, path string, body any) object {
	s.t.Helper()
	return brokertest.Call[object](s.t, s.Server, method, path, body)
}

func (s *sample) addUser(name, role string) {
	s.call("POST", "/users", object{"name": name, "password": password, "role": role})
}

func (s *sample) list(filter string) []protocol.Discrepancy {
	s.t.Helper()
	return brokertest.Call[protocol.Page[protocol.Discrepancy]](s.t, s.Server, "GET", "/reconcile/discrepancies?limit=10000&"+link+"&"+filter, nil).Items
}

func (s *sample) find(filter string) protocol.Discrepancy { return s.list(filter)[0] }

func daysAgo(n int) string { return time.Now().UTC().AddDate(0, 0, -n).Format(time.DateOnly) }

func item(uid, hash, label string) protocol.Item {
	return protocol.Item{UID: protocol.Text(uid), BodyHash: "md5:" + hash, Label: label}
}

// compared is both sides' reports of one partition.
func compared(key protocol.LinkKey, run, partition, entity string, source, target []protocol.Item) []protocol.Report {
	report := func(side protocol.Side, items []protocol.Item) protocol.Report {
		return protocol.Report{
			LinkKey: key, Side: side, RunID: run, PartitionID: partition, Entity: entity,
			Count: new(int64(len(items))), Items: append([]protocol.Item{}, items...),
		}
	}
	return []protocol.Report{report(protocol.Source, source), report(protocol.Target, target)}
}

func (s *sample) report(reports ...protocol.Report) {
	s.t.Helper()
	s.call("POST", "/reconcile/reports", protocol.Reports{Reports: reports})
}

func (s *sample) audit() {
	var reports []protocol.Report
	for store := 1; store <= 3; store++ {
		for day := 1; day <= 40; day++ {
			var orders []protocol.Item
			for n := range 14 {
				number := fmt.Sprint(store*100_000 + day*100 + n)
				orders = append(orders, item(number, "aa", "Order "+number))
			}
			lost := map[[2]int]int{{1, 3}: 12, {2, 9}: 2, {3, 30}: 1}[[2]int{store, day}]
			reports = append(reports, compared(shop, "night-1", fmt.Sprintf("orders/store_%03d/%s", store, daysAgo(day)), "orders", orders, orders[lost:])...)
		}
	}
	s.report(reports...)
	s.report(compared(shop, "night-2", "catalog/customers", "customers",
		[]protocol.Item{item("C-1007", "01", "Harbour Foods Ltd"), item("C-1012", "02", "ООО «Северный ветер»"), item("C-1019 ", "03", "")},
		[]protocol.Item{item("C-1007", "11", ""), item("C-1012", "12", ""), item("C-2001", "13", "Test customer"), item(markup, "14", ""), item(formula, "15", "")})...)
	s.report(compared(shop, "night-3", "catalog/products", "products", []protocol.Item{item("007", "01", "Tea, 250 g")}, []protocol.Item{item("007", "02", "")})...)
	s.report(compared(shop, "night-3", "orders/store_001/"+daysAgo(0), "orders", nil, nil)[0])
	unreadable := compared(shop, "night-3", "registers/stock", "stock", nil, nil)[1]
	unreadable.Errors = []protocol.ReportError{{Message: "permission denied for table stock"}}
	s.report(unreadable)

	same := []protocol.Item{item("1", "aa", "")}
	s.report(compared(protocol.LinkKey{SourceID: "billing", TargetID: "replica"}, "", "invoices", "invoices", same, same)...)
}

func (s *sample) uploadBodies() {
	s.call("POST", "/reconcile/bodies", object{"ids": []string{s.conflict.ID}})
	for side, body := range map[string]string{
		"source": `{"name": "Harbour Foods Ltd", "credit_limit": "12500.00", "phone": null, "city": "Leith", "vat": 20, "note": "Ring\u00a0twice"}`,
		"target": `{"name": "Harbour Foods Ltd", "credit_limit": "12050.00", "phone": "", "city": "Leith  ", "vat": "20"}`,
	} {
		task := brokertest.Call[protocol.Tasks](s.t, s.Server, "GET", "/reconcile/tasks?kind=bodies&side="+side+"&"+link, nil).Items[0]
		s.call("POST", "/reconcile/tasks/"+task.ID+"/bodies", object{"objects": []object{{"uid": "C-1007", "body": jsontext.Value(body)}}})
	}
}

const repairRun = "20260915-100000-REPAIR"

// recordRuns leaves a run that could not connect, and then a repair that can be undone.
func (s *sample) recordRuns() {
	began := time.Now().Add(-time.Minute)
	s.call("PUT", "/runs/20260915-090000-BROKEN", protocol.Run{
		LinkKey: shop, Command: protocol.CommandAudit, Outcome: protocol.RunFailed, StartedAt: began, Error: "no database is named " + markup,
	})
	s.call("PUT", "/runs/"+repairRun, protocol.Run{
		LinkKey: shop, Command: protocol.CommandSync, Outcome: protocol.RunDiffers, StartedAt: began, Applied: 3, Undoable: true,
		Policy: protocol.Policy{Missing: protocol.MissingManual},
		Tables: []protocol.TableResult{{
			Entity: "customers", SourceRows: 3, TargetRows: 5, Open: map[protocol.Kind]int64{protocol.KindExtra: 3}, Written: protocol.Written{Updated: 3},
			InForce: protocol.InForce{Ignored: []string{"synced_at"}},
			Rows:    []protocol.Difference{{ID: s.extra.ID, Kind: protocol.KindExtra, UID: markup}},
		}},
	})
}

// connectAgents sends a heartbeat for each side.
func (s *sample) connectAgents(beat protocol.Heartbeat) {
	for _, side := range []string{"source", "target"} {
		require.Less(s.t, s.Do(s.t, "PUT", "/links/shop-erp/warehouse/agents/"+side, beat).Status, 300)
	}
}

func row(entity, uid string, refs ...string) protocol.Object {
	o := protocol.Object{Entity: entity, UID: protocol.Text(uid), Body: []byte(`{}`)}
	for i := 0; i < len(refs); i += 2 {
		o.Refs = append(o.Refs, protocol.ObjectKey{Entity: refs[i], UID: protocol.Text(refs[i+1])})
	}
	return o
}

func (s *sample) sendPackets() {
	post := func(call protocol.PacketCall) string {
		return brokertest.Call[protocol.Packet](s.t, s.Server, "POST", "/packet", call).PacketID
	}
	s.small = post(protocol.PacketCall{LinkKey: shop, Phase: protocol.PhaseActualization, Objects: []protocol.Object{
		row("orders", "100300", "customers", "C-1007", "contracts", "K-17"), row("orders", "100301", "couriers", markup),
	}})
	post(protocol.PacketCall{PacketID: s.small, Unavailable: []protocol.ObjectKey{{Entity: "couriers", UID: markup}}, Objects: []protocol.Object{
		row("contracts", "K-17", "departments", "sales"), row("departments", "sales", "employees", "E-4"), row("employees", "E-4", "departments", "sales"),
	}})
	batch := brokertest.Call[protocol.Batch](s.t, s.Server, "GET", "/export/next?"+link, nil)
	s.call("POST", "/export/ack", protocol.Ack{BatchID: batch.BatchID, Failures: []protocol.AckFailure{
		{Entity: "orders", UID: "100300", Reason: protocol.ReasonError, Message: `new row violates check constraint "total_is_positive"`},
	}})

	var lines, orders []protocol.Object
	for n := range 120 {
		lines = append(lines, row("order_lines", fmt.Sprint("L-", n), "orders", fmt.Sprint("O-", n/3), "products", fmt.Sprint("P-", n%9)))
	}
	for n := range 40 {
		orders = append(orders, row("orders", fmt.Sprint("O-", n), "customers", fmt.Sprint("N-", n%5)))
	}
	s.large = post(protocol.PacketCall{LinkKey: shop, Phase: protocol.PhaseActualization, Objects: lines})
	post(protocol.PacketCall{PacketID: s.large, Objects: orders})
}

// deliverDays publishes days 4 to 12 ago. Three days ago lacks store_004, and two days ago is at fault in several ways.
func (s *sample) deliverDays() {
	s.call("PUT", "/datasets/sales", object{})
	var members []object
	for n := 1; n <= 6; n++ {
		members = append(members, object{"key": fmt.Sprintf("store_%03d", n), "owner": []string{"north-team", "south-team"}[n%2], "required": n != 6})
	}
	s.call("PUT", "/datasets/sales/roster", object{"members": members})
	for ago := 2; ago <= 12; ago++ {
		day := "/datasets/sales/days/" + daysAgo(ago)
		var declared []object
		for _, member := range members[:5] {
			if key := member["key"]; ago > 3 || key != "store_004" {
				declared = append(declared, object{"key": key, "count": 1240})
				s.call("POST", day+"/parts", object{
					"key": key, "snapshot_id": "run-1", "count": 1240, "totals": object{"amount": "1500.25"}, "location": fmt.Sprint(daysAgo(ago), "/", key, ".csv"),
				})
			}
		}
		switch {
		case ago == 2:
			declared[0]["count"] = 1300
			s.call("PUT", day+"/manifest", object{"snapshot_id": "run-1", "parts": declared, "totals": object{"amount": "6100.00"}})
			s.call("POST", day+"/parts", object{"key": markup, "snapshot_id": "run-1", "count": 0})
		case ago > 3:
			s.call("POST", day+"/publish", object{})
		}
	}
}

func dayPath(ago int) string { return "/day?dataset=sales&date=" + daysAgo(ago) }

// pages names a view of each kind that an admin can open.
func (s *sample) pages() map[string]string {
	return map[string]string{
		"overview":        "/",
		"tables":          "/tables?" + link,
		"runs":            "/runs?" + link,
		"run":             "/run?id=" + repairRun + "&" + link,
		"delete":          "/delete?" + link,
		"partitions":      "/partitions?" + link,
		"tree":            "/partitions/tree?prefix=orders/&" + link,
		"heat-map":        "/partitions/days?" + link,
		"discrepancies":   "/discrepancies?" + link,
		"no-match":        "/discrepancies?run_id=" + url.QueryEscape(markup) + "&" + link,
		"discrepancy":     "/discrepancies/" + s.conflict.ID,
		"undelivered":     "/discrepancies/" + s.find("source_uid=100300").ID,
		"decisions":       "/decisions?" + link,
		"confirm":         "/decisions/confirm?decision=approve&which=matching&action=decide&" + link,
		"packets":         "/packets?" + link,
		"packet":          "/packets/" + s.small + "?object_entity=orders&object_uid=100301",
		"packet-folded":   "/packets/" + s.large,
		"packet-unfolded": "/packets/" + s.large + "?unfold=customers",
		"policies":        "/policies?" + link,
		"log":             "/log?" + link,
		"calendar":        "/calendar?dataset=sales&date=" + daysAgo(2),
		"day":             dayPath(2),
		"day-published":   dayPath(5),
		"roster":          "/roster?dataset=sales",
		"users":           "/users",
		"tokens":          "/tokens",
	}
}
