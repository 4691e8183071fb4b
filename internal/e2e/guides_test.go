package e2e

import (
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/mysqltest"
	"sverka/internal/testkit/pgtest"
)

// blocksOf returns the fenced blocks in one language of a page under docs.
func blocksOf(t *testing.T, name, language string) []string {
	t.Helper()
	page, err := os.ReadFile("../../docs/" + name)
	require.NoError(t, err)
	var blocks []string
	for i, part := range strings.Split(string(page), "```") {
		if block, found := strings.CutPrefix(part, language+"\n"); found && i%2 == 1 {
			blocks = append(blocks, block)
		}
	}
	require.NotEmpty(t, blocks)
	return blocks
}

// forPgloader leaves out the parameters, most of which it does not know.
func forPgloader(t *testing.T, databaseURL string) string {
	t.Helper()
	u, err := url.Parse(databaseURL)
	require.NoError(t, err)
	u.RawQuery = ""
	return u.String()
}

func TestTheTutorialShowsWhatItsCommandsPrint(t *testing.T) {
	t.Parallel()
	scripts := blocksOf(t, "tutorial.md", "sql")
	p := newPair(t, "", scripts[0], scripts[1])
	runID := regexp.MustCompile(`\d{8}-\d{6}-\w+`)
	statuses := []int{1, 1, 1, 0}
	steps := blocksOf(t, "tutorial.md", "console")
	require.Len(t, steps, len(statuses))
	for i, step := range steps {
		command, shown, _ := strings.Cut(step, "\n")
		args := strings.Fields(strings.TrimPrefix(command, "$ sverka "))
		printed := p.text(statuses[i], args[0], args[1:]...)
		require.Equal(t, runID.ReplaceAllString(shown, "RUN"), runID.ReplaceAllString(printed, "RUN"), command)
	}
	require.Equal(t, "(1,1,10.5) (2,2,20.00) (3,3,30.00)", value(t, p.target, "select p from purchase p order by id"))
}

func TestTheGuideToAMigration(t *testing.T) {
	t.Parallel()
	script, err := os.ReadFile("testdata/legacy_shop.sql")
	require.NoError(t, err)
	server := mysqltest.Shared(t)
	p := pairOf(t, server.URL(t), pgtest.URL(t))
	mysqltest.Exec(t, p.source, string(script))
	pgloader := exec.CommandContext(t.Context(), "pgloader", "--root-dir", t.TempDir(), "--set", "timezone = 'Europe/Berlin'",
		forPgloader(t, p.source), forPgloader(t, p.target))
	output, err := pgloader.CombinedOutput()
	require.NoError(t, err, string(output))
	require.NotContains(t, string(output), "ERROR")

	plain := p.run(1, "audit")
	require.Greater(t, plain.ByKind["body_mismatch"], int64(2900))
	require.Zero(t, plain.ByKind["missing"])

	blocks := blocksOf(t, "guides/migration.md", "yaml")
	require.LessOrEqual(t, strings.Count(blocks[0], "\n"), 15)
	require.Contains(t, p.text(0, "audit", "--config", configFile(t, blocks[0])), "Equal under the rules: 2 tables, 3,000 rows.")

	config := configFile(t, strings.Join(blocks, ""))
	pgtest.Exec(t, p.target, "update product set price = price + 0.01 where id = 777; delete from sale where product_id = 36")
	p.run(1, "audit", "--config", config)
	require.Equal(t, []string{"body_mismatch product 777", "missing sale 71", "missing sale 72"}, p.open())
	require.EqualValues(t, 3, p.run(0, "sync", "--config", config).Applied)
	require.Equal(t, "NULL NULL", value(t, p.target, "select sold from sale where product_id = 36"))
}

func TestTheGuideToAWarehouse(t *testing.T) {
	t.Parallel()
	p := newPair(t, "", `create schema app;
		create table app.customers (id int primary key, name text, joined timestamptz, password_hash text);
		create table app.orders (id int primary key, total numeric, paid char(1), placed timestamptz);
		insert into app.customers values (1, ' Ada ', '2026-01-01 10:00:00.000999Z', 'x'), (2, 'Bo', null, 'y');
		insert into app.orders values (1, 9.995, 'Y', '2026-01-02 10:00:00.0005Z'), (2, 1.004, 'N', null)`, `create schema raw;
		create table raw.stg_customers (id bigint, name text, joined timestamptz(3), _deleted boolean, _loaded_at timestamptz default now());
		create table raw.stg_orders (id bigint primary key, total numeric(9, 2), paid boolean, placed timestamptz(3), _deleted boolean not null);
		insert into raw.stg_customers values (1, 'Ada', '2026-01-01 10:00:00Z', null), (2, 'Bo', null, false), (3, 'Gone', null, true);
		insert into raw.stg_orders values (1, 10, true, '2026-01-02 10:00:00.001Z', false), (2, 1, false, null, false)`)
	flags := []string{"--table", "app.*", "--config", configFile(t, blocksOf(t, "guides/warehouse.md", "yaml")[0])}
	require.Contains(t, p.text(0, "audit", flags...), blocksOf(t, "guides/warehouse.md", "")[0])

	pgtest.Exec(t, p.source, `delete from app.customers where id = 2; insert into app.customers values (3, ' Back ', null, 'z');
		insert into app.orders values (3, 0.125, 'Y', '2026-01-03 10:00:00.0014Z')`)
	require.EqualValues(t, 3, p.run(0, "sync", append(flags, "--extra", "delete")...).Applied)
	require.Equal(t, "(1,Ada,) (2,Bo,t) (3,Back,f)", value(t, p.target, "select (id, name, _deleted) from raw.stg_customers order by id"))
	require.Equal(t, `(3,0.13,t,"2026-01-03 10:00:00.001+00",f)`, value(t, p.target, "select o from raw.stg_orders o where id = 3"))
}
