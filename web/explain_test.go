package web_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"sverka/internal/agent"
	"sverka/internal/agent/journal"
	"sverka/internal/client"
	"sverka/internal/config"
	"sverka/internal/connector"
	"sverka/internal/connector/engines"
	"sverka/internal/display"
	"sverka/internal/testkit/pgtest"
)

// ordersWith makes a database of 40 orders, which it then changes.
func ordersWith(t *testing.T, change string) agent.Opener {
	url := pgtest.URL(t)
	pgtest.Exec(t, url, `
		CREATE TABLE orders (id int PRIMARY KEY, total numeric(10, 2), updated_at timestamp);
		INSERT INTO orders SELECT n, n + 0.37, timestamp '2026-09-01' + n * interval '7 minutes' FROM generate_series(1, 40) n;`+change)
	return func(ctx context.Context) (connector.Database, error) { return engines.Open(ctx, url) }
}

func TestFromAPatternToADecisionAndAReport(t *testing.T) {
	s := emptyBroker(t)
	source := ordersWith(t, "")
	target := ordersWith(t, `
		UPDATE orders SET updated_at = updated_at + interval '3 hours' WHERE id <= 30;
		UPDATE orders SET total = round(total) WHERE id BETWEEN 26 AND 35;
		DELETE FROM orders WHERE id = 40`)
	s.call("PATCH", "/links/shop-erp/warehouse", object{"conflict": "manual"})
	broker := client.New(s.URL, s.Token, nil)
	t.Cleanup(broker.Close)
	folder := t.TempDir()
	result, err := agent.Run(t.Context(), broker.Link(shop), source, target, agent.Options{
		Config: &config.Config{}, Repair: true, Progress: display.Log{Logger: slog.New(slog.DiscardHandler)},
		Journal: journal.Options{Mode: journal.Required, Folder: journal.Folder{DataDir: func() (string, error) { return folder, nil }}},
	})
	require.NoError(t, err)

	s.addUser("operator", "operator")
	b := openBrowser(t, s)
	b.open("/")
	b.signIn("operator")
	b.sees("12.5%\n5 of 40 rows")
	b.follow("a", "shop-erp")
	b.sees("updated_at 30 rows\n3 h later on the target")
	b.check("patterns")
	b.follow("a", "total")
	require.Equal(t, 10, evaluate[int](b, `document.querySelectorAll("tbody tr").length`))
	require.Contains(t, evaluate[string](b, `fetch(document.getElementById("export").href).then(answer => answer.text())`), "total, updated_at")

	b.follow("a", "Decide on these")
	b.press("[name=which]", "", kb.ArrowRight)
	b.follow("button", "Keep as it is")
	b.follow("#confirm", "")
	require.Len(t, s.list("status=accepted&column=total"), 10)
	require.Len(t, s.list(""), 25)

	b.follow(".tabs a", "Runs")
	b.follow("a", result.RunID)
	b.sees(fmt.Sprintf("sverka undo %s --target URL --broker %s", result.RunID, s.URL))
	report := filepath.Join(folder, "report.html")
	download := evaluate[string](b, `fetch(document.querySelector("a.primary").href).then(answer => answer.text())`)
	require.NoError(t, os.WriteFile(report, []byte(download), 0o600))
	b.do(chromedp.Navigate("file://" + report))
	b.sees("35 differences are open, in 1 table.")
	b.sees("3 h later on the target")
	b.check("report")
	b.do(chromedp.EmulateViewport(390, 844))
	b.check("report-narrow", "color-contrast")
}
