package web

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
)

func (h console) tables(c echo.Context, key protocol.LinkKey) error {
	link, err := h.Overview(contextOf(c), key)
	if err != nil {
		return err
	}
	all, err := h.Tables(contextOf(c), key, c.QueryParam("search"))
	if err != nil {
		return err
	}
	page, err := pageOfSlice(c, all)
	if err != nil {
		return err
	}
	return render(c, tablesPage(link, page))
}

func (h console) forgetTable(c echo.Context, key protocol.LinkKey) error {
	if _, err := h.ForgetTable(contextOf(c), key, c.QueryParam("entity"), who(c).Actor()); err != nil {
		return err
	}
	return done(c, linkAt("/tables", key), "done.table_forgotten")
}

// lastResult is empty for a table that no run has compared.
func lastResult(table protocol.LinkTable) protocol.TableResult { return valueOf(table.LastRun).Result }

// tableState says "equal" only of a table whose every row and column was compared, and matches.
func tableState(table protocol.LinkTable) string {
	last := lastResult(table)
	unsettled := protocol.Total(table.Partitions) - table.Partitions[protocol.StateMatch] - table.Partitions[protocol.StateMismatch]
	switch {
	case table.Failed():
		return "failed"
	case protocol.Total(table.Open) > 0 || last.Caveat() == protocol.CaveatSchema:
		return "differs"
	case unsettled > 0 || table.InFlight > 0 || valueOf(table.LastRun).WrittenSince:
		return "partly"
	case table.Accepted > 0:
		return "accepted"
	case last.Caveat() == protocol.CaveatQualified:
		return "qualified"
	}
	return "equal"
}

// changedColumnsOf has the counts as they are now, the largest first, each with the patterns that the latest run found.
func changedColumnsOf(table protocol.LinkTable) []protocol.ChangedColumn {
	patterns := map[string][]protocol.Pattern{}
	for _, column := range lastResult(table).Columns {
		patterns[column.Name] = column.Patterns
	}
	var columns []protocol.ChangedColumn
	for _, name := range slices.Sorted(maps.Keys(table.Columns)) {
		columns = append(columns, protocol.ChangedColumn{Name: name, Rows: table.Columns[name], Patterns: patterns[name]})
	}
	slices.SortStableFunc(columns, func(a, b protocol.ChangedColumn) int { return cmp.Compare(b.Rows, a.Rows) })
	return columns
}

// rangesOf leaves out a range of the latest run that no longer has as many rows as are open.
func rangesOf(table protocol.LinkTable) []protocol.RowRange {
	return slices.DeleteFunc(slices.Clone(lastResult(table).Ranges), func(r protocol.RowRange) bool { return r.Rows != table.Open[r.Kind] })
}

func rangeText(ctx context.Context, r protocol.RowRange) string {
	return t(ctx, "report.range."+string(r.Kind), "rows", tn(ctx, "report.rows", r.Rows), "column", r.Column, "first", r.First, "last", r.Last)
}
