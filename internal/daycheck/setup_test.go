package daycheck

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/client"
	"sverka/internal/testkit/brokertest"
)

const (
	testDay = "2026-09-15"
	header  = "order_no,date,shop,amount\n"
)

// drop is a folder of exports and the options that check it.
type drop struct {
	Options
	t      testing.TB
	broker *client.Client
	clock  time.Time // each file is written a minute after the last, long ago
}

// newDrop has a whole day of the shops A, B and C, with one order of 10.50 each.
func newDrop(t testing.TB, broker *brokertest.Server) *drop {
	t.Helper()
	d := &drop{t: t, broker: client.New(broker.URL, broker.Token, nil), clock: time.Now().Add(-24 * time.Hour), Options: Options{
		Dir: t.TempDir(), Date: testDay,
		Content: Content{DateColumn: "date", KeyColumn: "shop", Unique: []string{"order_no"}, Totals: []string{"amount"}},
	}}
	t.Cleanup(d.broker.Close)
	d.Roster = d.write("roster.csv", "key,owner\nA\nB\nC,north-team\n")
	for _, shop := range []string{"A", "B", "C"} {
		d.part(shop+".csv", orders(shop))
	}
	return d
}

func orders(shop string) string { return header + shop + "-1," + testDay + "," + shop + ",10.50\n" }

func (d *drop) write(name, content string) string {
	d.t.Helper()
	path := filepath.Join(d.Dir, name)
	require.NoError(d.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(d.t, os.WriteFile(path, []byte(content), 0o644))
	d.clock = d.clock.Add(time.Minute)
	require.NoError(d.t, os.Chtimes(path, d.clock, d.clock))
	return path
}

func (d *drop) part(name, content string) { d.write(testDay+"/"+name, content) }

func (d *drop) remove(name string) {
	d.t.Helper()
	require.NoError(d.t, os.Remove(filepath.Join(d.Dir, testDay, name)))
}

func (d *drop) try() (Result, error) {
	check, err := New(d.Options)
	if err != nil {
		return Result{}, err
	}
	return check.Run(d.t.Context(), d.broker)
}

// mustFind runs the check and asserts exactly these faults, such as "missing C"; with none, that the day passes.
func (d *drop) mustFind(want ...string) Result {
	d.t.Helper()
	result, err := d.try()
	require.NoError(d.t, err)
	var found []string
	for _, list := range obstacles(result.Verdict) {
		for _, key := range list.keys {
			found = append(found, list.label+" "+key)
		}
	}
	for _, problem := range result.Verdict.Problems {
		if found = append(found, problem.Check); problem.Key != nil {
			found[len(found)-1] += " " + *problem.Key
		}
	}
	require.ElementsMatch(d.t, want, found, printed(d.t, result))
	require.Equal(d.t, len(want) == 0, result.Passed())
	return result
}

func printed(t testing.TB, result Result) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, result.Print(&out))
	return out.String()
}
