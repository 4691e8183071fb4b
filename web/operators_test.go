package web_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

func TestTwoOperatorsAtOnce(t *testing.T) {
	s := newSample(t)
	signedIn := func(name string) *browser {
		s.addUser(name, "operator")
		b := openBrowser(t, s)
		b.open("/")
		b.signIn(name)
		return b
	}
	day := signedIn("day-shift")
	night := signedIn("night-shift")
	night.do(chromedp.EmulateViewport(390, 844))

	// Both look at one row. The counts of the first confirmation stay as they were.
	confirm := "/decisions/confirm?id=" + s.extra.ID + "&" + link
	day.open(confirm + "&decision=approve")
	day.sees("1 row will be deleted from the target.")
	day.fill("deleting", "1")
	night.open(confirm + "&decision=accept")
	night.follow("#confirm", "Keep as it is")
	day.follow("#confirm", "Delete")
	day.sees("this confirmation did nothing")
	day.sees("kept as it is by night-shift")
	day.check("confirmation-overtaken")
	require.Equal(t, s.extra.ID, s.find("status=accepted").ID)

	// One turns deleting on, after being told what that deletes.
	extraPolicy := func() protocol.ExtraPolicy {
		return brokertest.Call[protocol.LinkInfo](t, s.Server, "GET", "/links/shop-erp/warehouse", nil).Extra
	}
	night.open("/policies?" + link)
	night.fill("extra", "Delete")
	night.follow("button", "Save")
	night.sees("2 rows will be deleted from the target.")
	night.check("policy-change")
	require.Equal(t, protocol.ExtraManual, extraPolicy())
	night.fill("deleting", "2")
	night.follow("#confirm", "")
	night.sees("Saved.")

	// The other turns it off, and the first saves the page that still says "Delete them".
	day.open("/policies?" + link)
	day.fill("extra", "Ask")
	day.follow("button", "Save")
	day.follow("#confirm", "")
	night.fill("conflict", "The target")
	night.follow("button", "Save")
	night.sees("nothing was saved")
	night.check("policies-stale")
	require.Equal(t, "manual", evaluate[string](night, `document.querySelector("[name=extra]").value`))
	require.Equal(t, protocol.ExtraManual, extraPolicy())

	// The target takes a delete between a confirmation and its click.
	extras := s.list("kind=extra")
	s.call("DELETE", "/packet/"+s.large, nil)
	s.call("POST", "/reconcile/decisions", object{"ids": []string{extras[0].ID, extras[1].ID}, "decision": "approve"})
	night.open("/decisions/confirm?decision=reset&which=matching&action=delete&" + link)
	night.sees("overwrite or delete no row")
	s.call("POST", "/packet", protocol.PacketCall{
		LinkKey: shop, Phase: protocol.PhaseRepair,
		Objects: []protocol.Object{{Entity: "customers", UID: protocol.Text(*extras[0].SourceUID), Deleted: true}},
	})
	batch := s.call("GET", "/export/next?"+link, nil)
	night.follow("#confirm", "")
	night.sees("It is too late for 1 row.")
	night.sees("The decision on 1 discrepancy is recorded.")
	night.check("too-late")

	s.call("POST", "/export/ack", object{"batch_id": batch["batch_id"], "failures": []object{
		{"entity": "customers", "uid": *extras[0].SourceUID, "reason": "conflict", "message": "it is still referred to by orders 7"},
	}})
	day.open("/decisions?queue=delete&" + link)
	day.sees("Not deleted")
	day.sees("still referred to by orders 7")
	day.check("refused-delete")

	day.follow("a", "Log")
	day.check("log-of-decisions")
	require.Regexp(t, `(?s)night-shift\s*user.*token`, evaluate[string](day, `document.querySelector("tbody").innerText`))
	day.follow("a", "Rows of this decision")
	day.sees(*extras[1].SourceUID)
}
