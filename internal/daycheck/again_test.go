package daycheck

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

func TestHeaders(t *testing.T) {
	t.Parallel()
	runCases(t, map[string]func(*testing.T, *drop){
		"a failed export is no part, however many fail alike": func(t *testing.T, d *drop) {
			d.Content = Content{}
			for _, message := range []string{
				"ERROR: connection failed\n", "Access denied", "null\n", "Ошибка: нет связи, повторите позже\r\n",
				"psql: error: connection refused\nIs the server running?\n", "ORA-12541: TNS:no listener\n",
			} {
				d.part("A.csv", orders("A"))
				d.part("B.csv", message)
				d.part("C.csv", message)
				require.Empty(t, d.mustFind("header B", "header C").Verdict.Empty, message)
				d.part("A.csv", message)
				d.mustFind("header A", "header B", "header C")
			}
		},
		"the odd one out is named": func(t *testing.T, d *drop) {
			d.Content = Content{}
			d.part("C.csv", "order_no,date,shop,total\n")
			require.Equal(t, `2026-09-15/C.csv: its columns are not those of 2026-09-15/A.csv: it has "total" in place of "amount"`,
				d.mustFind("header C").Verdict.Problems[0].Message)
			d.part("B.csv", "order_no,date,shop,total\n")
			d.mustFind("header B", "header C")
			d.part("B.csv", "order_no,date,shop,total\n1,2026-09-15,B,1\n")
			d.part("C.csv", "id\n")
			d.mustFind("header A", "header B", "header C")
		},
		"order, spelling and left-out nulls do not count": func(_ *testing.T, d *drop) {
			d.Content = Content{}
			d.part("B.csv", ";Shop;Order No;DATE;amount\n0;B;1;2026-09-15;2\n")
			d.remove("C.csv")
			d.part("C.jsonl", `{"order_no": 1, "shop": "C"}`)
			d.mustFind()
			d.part("C.jsonl", `[]`)
			d.mustFind()
			d.part("C.jsonl", `{"message": "rate limited"}`)
			d.mustFind("header C")
		},
		"one column is a header too": func(_ *testing.T, d *drop) {
			d.Content = Content{}
			d.part("A.csv", "order no\n1\n")
			d.part("B.csv", "order no\n")
			d.part("C.csv", "Order No\n")
			d.mustFind()
		},
	})
}

func TestCheckingAgain(t *testing.T) {
	t.Parallel()
	broker := brokertest.Start(t)
	start := func(t *testing.T) (*drop, func(method, tail, body string)) {
		d := newDrop(t, broker)
		d.Dataset = strings.ReplaceAll(t.Name(), "/", "-")
		return d, func(method, tail, body string) {
			brokertest.Call[any](t, broker, method, "/datasets/"+d.Dataset+tail, body)
		}
	}
	const day = "/days/" + testDay

	t.Run("a corrected roster replaces the old plan and names the edits that it undoes", func(t *testing.T) {
		d, call := start(t)
		var notes []string
		d.RosterChanged = func(note string) { notes = append(notes, note) }
		d.write("roster.csv", "key,to\nA\nB\nC,2026-09-17\n")
		d.mustFind()
		d.mustFind()
		require.Empty(t, notes)

		call(http.MethodPost, "/roster/edits", `{"action": "add", "effective_from": "2026-09-20", "members": [{"key": "D"}]}`)
		d.write("roster.csv", "key\nA\nB\nC\n")
		d.mustFind()
		require.Len(t, notes, 2)
		require.Equal(t, "the roster file replaced the plan for C from 2026-09-18: it was not expected, and is now required (no owner)", notes[0])
		require.Contains(t, notes[1], "D from 2026-09-20: it was required (no owner), and is now not expected; that undoes an edit by ")
		d.Date = "2026-09-21"
		d.Roster = ""
		d.mustFind("missing A", "missing B", "missing C")
	})
	t.Run("leaving out the manifest does not escape it", func(t *testing.T) {
		d, call := start(t)
		d.Manifest = d.write("manifest.json", `{"snapshot_id": "s1", "parts": [{"key": "A", "count": 2}, {"key": "B"}, {"key": "C"}]}`)
		d.mustFind("count A")
		d.Manifest = ""
		require.Contains(t, printed(t, d.mustFind("count A")), "for the snapshot s1, still applies")
		call(http.MethodDelete, day+"/manifest", "")
		require.Empty(t, d.mustFind().Notes())
	})
	t.Run("a waived shop that arrives is not in the publication", func(t *testing.T) {
		d, call := start(t)
		d.remove("C.csv")
		d.mustFind("missing C")
		call(http.MethodPut, day+"/waivers/C", `{"reason": "power cut"}`)
		d.Publish = true
		require.Equal(t, protocol.DayPublishedWaived, d.mustFind().Verdict.State)
		d.Publish = false
		d.part("C.csv", orders("C"))
		require.Regexp(t, `C has come, and is not in the publication: revision 1 .*power cut`, printed(t, d.mustFind()))
	})
	t.Run("a withdrawn file stays out and faults no other", func(t *testing.T) {
		d, call := start(t)
		d.part("A.resent.csv", orders("B"))
		d.Content.KeyColumn = ""
		d.mustFind("duplicate A", "unique A", "unique B")
		call(http.MethodDelete, day+"/parts/"+string(deliveryID(testDay+"/A.resent.csv")), "")
		require.Contains(t, printed(t, d.mustFind()), "A.resent.csv was withdrawn by")
		d.part("A.resent.csv", orders("A"))
		d.mustFind("duplicate A")
	})
	t.Run("a deadline is in the dataset's zone", func(t *testing.T) {
		d, _ := start(t)
		d.Timezone = "Asia/Novosibirsk"
		d.remove("C.csv")
		require.Contains(t, printed(t, d.mustFind("missing C")), "due 2026-09-16 06:00 Asia/Novosibirsk")
	})
}
