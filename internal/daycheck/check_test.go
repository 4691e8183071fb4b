package daycheck

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/client"
	"sverka/internal/protocol"
	"sverka/internal/spelling"
	"sverka/internal/testkit/brokertest"
)

func runCases(t *testing.T, cases map[string]func(*testing.T, *drop)) {
	t.Helper()
	broker := brokertest.Start(t)
	for name, run := range cases {
		t.Run(name, func(t *testing.T) { run(t, newDrop(t, broker)) })
	}
}

func TestWhichFilesCount(t *testing.T) {
	t.Parallel()
	runCases(t, map[string]func(*testing.T, *drop){
		"checking again is a retry": func(_ *testing.T, d *drop) {
			d.mustFind()
			d.mustFind()
		},
		"three files are not three shops": func(t *testing.T, d *drop) {
			d.Dataset = "sales"
			d.mustFind()
			d.remove("C.csv")
			d.part("A.resent.csv", orders("A"))
			require.Equal(t, `sales, 2026-09-15: not ready
  expected   3: A, B, C
  received   2: A, B
  missing    C
  duplicate  A
  late       C (owner north-team), due 2026-09-16 06:00 UTC
`, printed(t, d.mustFind("missing C", "duplicate A")))
		},
		"a day without sales is headers and not an empty folder": func(t *testing.T, d *drop) {
			d.part("A.csv", header)
			d.part("B.csv", header)
			d.part("C.csv", "")
			require.Equal(t, []string{"A", "B"}, d.mustFind("unreadable C").Verdict.Empty)
			d.part("C.csv", header)
			d.mustFind()
			d.Date = "2026-09-16"
			d.mustFind("missing A", "missing B", "missing C")
		},
		"an extra shop": func(_ *testing.T, d *drop) {
			d.part("St. Ives.csv", orders("St. Ives"))
			d.mustFind("extra St. Ives")
		},
		"temporary files and companions": func(t *testing.T, d *drop) {
			d.remove("C.csv")
			litter := []string{"C.csv.tmp", "C.tmp.csv", ".C.csv", "~$C.csv", "C.csv~", "C.pdf", "A.csv.sha256", "manifest.json"}
			for _, name := range litter {
				d.part(name, orders("C"))
			}
			require.ElementsMatch(t, litter, strings.Fields(strings.ReplaceAll(strings.Join(d.mustFind("missing C").Ignored, " "), testDay+"/", "")))
		},
		"runs never mix and leftovers never count": func(_ *testing.T, d *drop) {
			d.Pattern = "{date}/{snapshot}/{key}.csv"
			for _, shop := range []string{"A", "B", "C", "D"} {
				d.part("first/"+shop+".csv", orders(shop))
			}
			d.part("again/A.csv", orders("A"))
			d.part("_temporary/B.csv", orders("B"))
			d.mustFind("stale B", "stale C")
			d.part("again/B.csv", orders("B"))
			d.part("again/C.csv", orders("C"))
			d.mustFind()
			d.Manifest = d.write("manifest.json", `{"snapshot_id": "first", "parts": [{"key": "A"}, {"key": "B"}, {"key": "C"}]}`)
			d.mustFind("extra D", "not_in_manifest D")
		},
		"the roster settles where a key ends": func(t *testing.T, d *drop) {
			d.Pattern, d.Roster = "sales_{date}_{key}_{snapshot}.*", d.write("roster.csv", "key\nnorth_1\nТверь\n007\n")
			d.write("SALES_20260915_North_1_run_2.CSV", orders("NORTH_1"))
			d.write("sales_2026-09-15_тверь_run_2.csv", orders("Тверь"))
			d.write("sales_2026-09-15_007_run_2.jsonl", `{"order_no": 1, "date": "2026-09-15", "shop": 7, "amount": 1}`)
			require.Equal(t, "run_2", *d.mustFind().Verdict.SnapshotID)
		},
	})
}

func TestWhatFilesHold(t *testing.T) {
	t.Parallel()
	runCases(t, map[string]func(*testing.T, *drop){
		"file C holds B's rows": func(t *testing.T, d *drop) {
			d.part("C.csv", orders("B"))
			require.Equal(t, `2026-09-15/C.csv, line 2: shop is "B", not "C"`, d.mustFind("key C").Verdict.Problems[0].Message)
			d.Content.KeyColumn = ""
			require.Equal(t, `2026-09-15/B.csv, line 2: order_no "B-1" is also in 2026-09-15/C.csv, line 2`,
				d.mustFind("unique B", "unique C").Verdict.Problems[0].Message)
		},
		"a business key of two columns": func(_ *testing.T, d *drop) {
			d.part("C.csv", header+"B-1,2026-09-15,C,1\n")
			d.Content.Unique = []string{"shop", "order_no"}
			d.mustFind()
			d.part("C.csv", header+"B-1,2026-09-15,C,1\nB-1,2026-09-15,c,2\n")
			d.mustFind("unique C")
		},
		"another day's rows, by the dataset's clock": func(_ *testing.T, d *drop) {
			d.part("C.csv", header+"C-1,2026-09-14T22:30:00Z,C,1\n")
			d.mustFind("date C")
			d.Timezone = "Europe/Berlin"
			d.mustFind()
		},
		"a manifest's counts, checksums and totals": func(_ *testing.T, d *drop) {
			d.part("C.csv", "Продажи;;;\nORDER NO;Date;Shop;Amount\nC-1;15.09.2026;c;1 000,01\nR-1;15.09.2026;c;-5,00\n")
			d.Manifest = d.write("manifest.json", fmt.Sprintf("\ufeff"+`{"snapshot_id": "s1", "totals": {"Amount": 1021.01, "count": 4},
				"parts": [{"key": "a", "checksum": "%X"}, {"key": "B", "count": "1"}, {"key": "C", "count": 2.0}]}`, sha256.Sum256([]byte(orders("A")))))
			d.mustFind("total")
			d.Content.TotalSkips = []string{"order_no=r-*"}
			d.mustFind()
			d.part("A.csv", orders("A")+"\n")
			d.part("B.csv", header)
			d.mustFind("checksum A", "count B", "total", "total")
		},
		"a bad manifest is named": func(t *testing.T, d *drop) {
			for content, cause := range map[string]string{
				`{"snapshot_id": "s1", "parts": [`:                             "not whole, valid JSON",
				`{"snapshot_id": "s1", "parts": [], "total": {}}`:              "/total is not a field",
				`{"snapshot_id": "s1", "parts": [{"key": "A", "count": 1.5}]}`: "/parts/0/count is not a whole number",
				`{"snapshot_id": "s1", "parts": {}}`:                           "/parts has the wrong kind",
			} {
				d.Manifest = d.write("manifest.json", content)
				_, err := d.try()
				require.ErrorContains(t, err, cause)
			}
		},
		"a doubtful number is named until its mark is": func(t *testing.T, d *drop) {
			d.part("C.csv", header+`C-1,2026-09-15,C,"1,234"`)
			require.Contains(t, d.mustFind("total C").Verdict.Problems[0].Message, "--decimal-mark")
			d.Content.DecimalMark = spelling.Point
			d.mustFind()
		},
		"a cut-off archive is a problem and no count": func(t *testing.T, d *drop) {
			d.remove("C.csv")
			d.part("C.csv.gz", "\x1f\x8b\x08")
			d.Manifest = d.write("manifest.json", `{"snapshot_id": "s1", "parts": [{"key": "A"}, {"key": "B"}, {"key": "C", "count": 1}]}`)
			require.Empty(t, d.mustFind("unreadable C").Verdict.Empty)
		},
	})
}

func TestRosterFiles(t *testing.T) {
	t.Parallel()
	runCases(t, map[string]func(*testing.T, *drop){
		"a shop closed today still owes yesterday": func(_ *testing.T, d *drop) {
			d.remove("C.csv")
			d.Roster = d.write("roster.csv", "Shops;;;\r\nKEY;Required;From;To\r\nA;да;;\r\nB;;;\r\nC;TRUE;01.01.2026;15.09.2026\r\nD;no;;\r\n;;;\r\n")
			d.Date = "2026-09-16"
			d.mustFind("missing A", "missing B")
			d.Date, d.Roster = testDay, ""
			d.mustFind("missing C")
		},
		"striking a shop from the file leaves earlier days alone": func(_ *testing.T, d *drop) {
			d.remove("C.csv")
			d.mustFind("missing C")
			d.Date, d.Roster = "2026-09-16", d.write("roster.csv", "key\nA\n")
			d.mustFind("missing A")
			d.Date, d.Roster = testDay, ""
			d.mustFind("missing C")
		},
		"a backfill leaves later days alone": func(_ *testing.T, d *drop) {
			d.Publish = true
			d.mustFind()
			d.Date, d.Roster = "2026-09-01", d.write("roster.csv", "key\nA\n")
			d.mustFind("missing A")
			d.Date, d.Roster = testDay, ""
			d.mustFind()
		},
		"mistakes are named": func(t *testing.T, d *drop) {
			for content, cause := range map[string]string{
				"":                                   "is empty",
				"key\n":                              "no keys",
				"shop\nA\n":                          `no column "key"`,
				"key\nA\nB\nA\n":                     "lines 2 and 4",
				"key,required\nA,maybe\n":            `line 2: required is "maybe"`,
				"key,to\nA,01/02/2026\n":             "--date-order",
				"key,from,to\nA,2.1.2026,1.1.2026\n": "is before",
			} {
				d.write("roster.csv", content)
				_, err := d.try()
				require.ErrorContains(t, err, cause)
			}
			d.Roster = ""
			_, err := d.try()
			require.ErrorContains(t, err, "--roster")
		},
	})
}

func TestWaitingAndPublishing(t *testing.T) {
	t.Parallel()
	runCases(t, map[string]func(*testing.T, *drop){
		"a file that changed after publishing is named": func(t *testing.T, d *drop) {
			d.Publish = true
			require.Equal(t, 1, d.mustFind().Verdict.Published.Revision)
			require.Empty(t, d.mustFind().Changed)
			d.part("B.csv", header)
			result := d.mustFind()
			require.Equal(t, []string{"2026-09-15/B.csv has changed since revision 1 was published"}, result.Changed)
			require.Equal(t, 2, result.Verdict.Published.Revision)
		},
		"it waits for the last part and the manifest": func(t *testing.T, d *drop) {
			d.remove("C.csv")
			d.Wait, d.Publish, d.Manifest = time.Minute, true, filepath.Join(d.Dir, "manifest.json")
			d.Waiting = func(awaited string) {
				require.Contains(t, awaited, "missing C")
				d.part("C.csv", orders("C"))
				d.write("manifest.json", `{"snapshot_id": "s1", "parts": [{"key": "A"}, {"key": "B"}, {"key": "C"}]}`)
			}
			require.Equal(t, "s1", *d.mustFind().Verdict.Published.SnapshotID)
		},
		"a manifest that never comes publishes nothing": func(t *testing.T, d *drop) {
			d.Wait, d.Publish, d.Manifest = time.Millisecond, true, filepath.Join(d.Dir, "manifest.json")
			require.Nil(t, d.mustFind("no_manifest A", "no_manifest B", "no_manifest C").Verdict.Published)
		},
		"a day to come is refused": func(t *testing.T, d *drop) {
			d.Date, d.Pattern, d.Content, d.Publish = "2999-01-01", testDay+"/{key}.csv", Content{}, true
			result, err := d.try()
			require.NoError(t, err)
			require.False(t, result.Passed())
			require.Contains(t, result.Refused, "cannot be published")
		},
	})
}

func TestAProducerNeedsNoRightToAnUnchangedRoster(t *testing.T) {
	t.Parallel()
	broker := brokertest.Start(t)
	d := newDrop(t, broker)
	d.mustFind()
	made := brokertest.Call[map[string]any](t, broker, http.MethodPost, "/tokens", `{"name": "export", "role": "producer"}`)
	d.broker, d.Publish = client.New(broker.URL, made["token"].(string), nil), true
	defer d.broker.Close()
	d.mustFind()

	d.write("roster.csv", "key\nA\n")
	_, err := d.try()
	require.Equal(t, http.StatusForbidden, protocol.StatusOf(err))
	require.ErrorContains(t, err, "roster file differs")
}
