package e2e

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

const invoices = `create table invoice (id int primary key, at timestamptz, total numeric, name text, note text);
	insert into invoice select n, timestamptz '2026-01-01Z' + n * interval '1 min', n + 0.125, 'Client ' || n, 'secret-' || n
	from generate_series(1, 3000) n`

// plant is one way in which some rows of a column are spoilt.
type plant struct {
	column string
	kind   protocol.PatternKind
	value  string
	most   int
}

// plants of one column take different rows. Those of different columns overlap.
var plants = []plant{
	{"at", protocol.PatternShift, "at + interval '3 h'", 2400},
	{"total", protocol.PatternRounding, "round(total, 2)", 80},
	{"total", protocol.PatternOther, "total + id * 7", 60},
	{"total", protocol.PatternNull, "null", 40},
	{"name", protocol.PatternCase, "upper(name)", 50},
	{"name", protocol.PatternWhitespace, "name || ' '", 50},
	{"name", protocol.PatternTruncation, "left(name, 4)", 50},
	{"note", protocol.PatternOther, "'=secret-' || md5(note)", 8},
}

// plantedPair also loses the rows from 2801 to 2900, and gains 12 in two ranges. It returns the columns of each changed row,
// and the count of each pattern of each column.
func plantedPair(t *testing.T, seed uint64) (p *pair, columnsOf map[string][]string, counts map[string]map[protocol.PatternKind]int64) {
	r := rand.New(rand.NewPCG(seed, 0))
	columnsOf = map[string][]string{}
	counts = map[string]map[protocol.PatternKind]int64{}
	script := `delete from invoice where id between 2801 and 2900;
		insert into invoice (id) select generate_series(-6, -1) union select generate_series(4001, 4006);`
	var unused []int
	for _, plant := range plants {
		if counts[plant.column] == nil {
			counts[plant.column] = map[protocol.PatternKind]int64{}
			unused = r.Perm(2800)
		}
		rows := plant.most - r.IntN(plant.most/2)
		var ids []string
		for _, n := range unused[:rows] {
			id := fmt.Sprint(n + 1)
			ids = append(ids, id)
			columnsOf[id] = append(columnsOf[id], plant.column)
		}
		unused = unused[rows:]
		counts[plant.column][plant.kind] = int64(rows)
		script += fmt.Sprintf("update invoice set %s = %s where id in (%s);", plant.column, plant.value, strings.Join(ids, ","))
	}
	return newPair(t, invoices, "", script), columnsOf, counts
}

type diffLine struct {
	UID, Kind      string
	Columns        []string
	Source, Target map[string]*string
}

func readDiff(t *testing.T, path string) map[string]diffLine {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	lines := map[string]diffLine{}
	for encoded := range strings.Lines(string(text)) {
		var line diffLine
		require.NoError(t, json.Unmarshal([]byte(encoded), &line))
		lines[line.UID] = line
	}
	return lines
}

func (p *pair) withCopies() []protocol.Discrepancy {
	return slices.DeleteFunc(p.discrepancies("include=diff"), func(d protocol.Discrepancy) bool { return d.Diff == nil })
}

func TestPlantedPatternsAreCountedAndExplained(t *testing.T) {
	t.Parallel()
	p, columnsOf, counts := plantedPair(t, 17)
	diff := filepath.Join(t.TempDir(), "diff.jsonl")
	table := p.run(1, "audit", "--no-bodies", "--diff-out", diff).Tables[0]

	require.Len(t, table.Columns, len(counts))
	for _, column := range table.Columns {
		require.Equal(t, protocol.Total(counts[column.Name]), column.Rows, column.Name)
		found := map[protocol.PatternKind]int64{}
		for _, pattern := range column.Patterns {
			found[pattern.Kind] += pattern.Rows
		}
		if column.Name == "at" {
			require.Equal(t, []protocol.Pattern{{Kind: protocol.PatternShift, Detail: "3 h later on the target", Rows: 200, Sampled: 200}}, column.Patterns)
		} else {
			require.Equal(t, counts[column.Name], found, column.Name)
		}
	}
	require.Equal(t, []protocol.RowRange{{Kind: protocol.KindMissing, Column: "at", First: "2026-01-02 22:41:00+00", Last: "2026-01-03 00:20:00+00", Rows: 100}}, table.Ranges)
	for name := range counts {
		require.True(t, slices.ContainsFunc(table.Rows, func(d protocol.Difference) bool { return slices.Contains(d.Columns, name) }), "%s is listed", name)
	}

	lines := readDiff(t, diff)
	require.Len(t, lines, len(columnsOf)+100+12)
	for uid, columns := range columnsOf {
		require.Equal(t, columns, lines[uid].Columns, uid)
		require.NotEqual(t, lines[uid].Source[columns[0]], lines[uid].Target[columns[0]], uid)
	}
	require.Nil(t, lines["2801"].Target)
	require.Nil(t, lines["4001"].Source)

	for _, name := range column(t, p.broker.Pool.Config().ConnString(), "select tablename::text from pg_tables where schemaname = current_schema") {
		var leaks int
		query := `select count(*) from ` + name + ` t where t::text ~ ('secret-|3 h later|22:41:00\+|' || encode('secret-', 'hex'))`
		require.NoError(t, p.broker.Pool.QueryRow(t.Context(), query).Scan(&leaks))
		require.Zero(t, leaks, "values in the broker's %s", name)
	}

	p.run(1, "audit", "--bodies", "12")
	uploaded := p.withCopies()
	require.Len(t, uploaded, 12)
	require.True(t, slices.ContainsFunc(uploaded, func(d protocol.Discrepancy) bool { return slices.Contains(d.Columns, "note") }))

	rule := table.Columns[slices.IndexFunc(table.Columns, func(c protocol.ChangedColumn) bool { return c.Name == "total" })].Patterns
	rounding := rule[slices.IndexFunc(rule, func(p protocol.Pattern) bool { return p.Kind == protocol.PatternRounding })]
	forgiven := p.run(1, "audit", "--bodies", "all", "--config", configFile(t, "tables: {invoice: {columns: {"+rounding.Rule+"}}}")).Tables[0]
	uploaded = p.withCopies()
	require.Len(t, uploaded, int(forgiven.Differences()))
	for _, d := range uploaded {
		if d.Kind == protocol.KindBodyMismatch {
			require.Len(t, d.Diff, len(d.Columns), "a total within its tolerance does not differ")
		}
	}
	require.Len(t, p.discrepancies("column=total"), int(protocol.Total(counts["total"])-rounding.Rows))
}

func TestAgentsExplainAndWriteFiles(t *testing.T) {
	t.Parallel()
	p := newPair(t, invoices, "delete from invoice where id > 2700", `update invoice set note = '=1+1' where id = 7; update invoice set at = null where id = 2999`)
	diff := filepath.Join(t.TempDir(), "diff.csv")
	report := filepath.Join(t.TempDir(), "report.md")
	p.agent(protocol.Target)
	p.agent(protocol.Source, "--diff-out", diff, "--report", report)
	var text []byte
	eventually(t, "the report", func() bool {
		text, _ = os.ReadFile(report)
		return len(text) > 0
	})
	require.Contains(t, string(text), "Extra: 300 rows, all those of the target with id from 2701 to 3000.")
	require.Contains(t, string(text), "| `note` | `secret-7` | `=1+1` |")

	text, err := os.ReadFile(diff)
	require.NoError(t, err)
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(string(text), "\uFEFF"))).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 1+301)
	changed := rows[slices.IndexFunc(rows, func(row []string) bool { return row[1] == "7" })]
	require.Equal(t, []string{"public.invoice", "7", "body_mismatch", "note"}, changed[:4])
	require.Contains(t, changed[5], `"note":"=1+1"`)
}

func TestWideRowsAndMovedRowsAreExplained(t *testing.T) {
	t.Parallel()
	p := newPair(t, `create table scan (id int primary key, day date, picture text);
		insert into scan select n, '2026-01-01', repeat(md5(n::text), 40000) from generate_series(1, 12) n`, "",
		`update scan set picture = picture || ' ' where id > 3; update scan set day = day + 1 where id <= 3`)
	diff := filepath.Join(t.TempDir(), "diff.jsonl")
	config := configFile(t, `tables: {scan: {partition: "scans/{day}"}}`)
	table := p.run(1, "audit", "--diff-out", diff, "--config", config).Tables[0]
	require.Equal(t, []protocol.ChangedColumn{
		{Name: "picture", Rows: 9, Patterns: []protocol.Pattern{
			{Kind: protocol.PatternWhitespace, Detail: "white space at the ends differs", Rows: 9, Sampled: 9, Rule: "picture: {trim: true}"}}},
		{Name: "day", Rows: 3, Patterns: []protocol.Pattern{{Kind: protocol.PatternShift, Detail: "1 d later on the target", Rows: 3, Sampled: 3}}},
	}, table.Columns)
	lines := readDiff(t, diff)
	require.Len(t, lines, 12)
	require.Equal(t, *lines["12"].Source["picture"]+" ", *lines["12"].Target["picture"])
}
