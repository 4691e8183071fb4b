package web

import (
	"context"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
)

// filterParameters are those that filterIn reads.
var filterParameters = []string{"status", "kind", "action", "entity", "column", "search", "path", "partition_id", "prefix", "source_uid", "run_id"}

// exactFilters come from links on other pages. They have no field, and are shown as tags that can be taken off.
var exactFilters = filterParameters[7:]

func filterIn(query url.Values) protocol.DiscrepancyFilter {
	return protocol.DiscrepancyFilter{
		Status: protocol.DiscrepancyStatus(query.Get("status")), Kind: protocol.Kind(query.Get("kind")),
		Action: protocol.Action(query.Get("action")), Entity: query.Get("entity"), Column: query.Get("column"), Search: query.Get("search"),
		PathSearch: query.Get("path"), PartitionID: query.Get("partition_id"), Prefix: query.Get("prefix"),
		SourceUID: protocol.Text(query.Get("source_uid")), RunID: query.Get("run_id"), SkipReplaced: true,
	}
}

func isFiltered(query url.Values) bool { return filterIn(query) != filterIn(nil) }

type discrepancyList struct {
	key protocol.LinkKey
	// query is the page's filter with its defaults filled in: what "all that match" means.
	query    url.Values
	overview protocol.Overview
	// counts are under the filter, less the part of it that the counts themselves choose.
	counts   protocol.DiscrepancyCounts
	entities []string
	// columns are those to filter by.
	columns []string
	page    protocol.Page[protocol.Discrepancy]
}

func (h console) discrepancies(c echo.Context, key protocol.LinkKey) error {
	counted := filterIn(c.QueryParams())
	counted.Kind = ""
	list, err := h.listDiscrepancies(c, key, c.QueryParams(), counted)
	if err != nil {
		return err
	}
	return render(c, discrepanciesPage(list))
}

func (h console) listDiscrepancies(c echo.Context, key protocol.LinkKey, query url.Values, counted protocol.DiscrepancyFilter) (list discrepancyList, err error) {
	ctx := contextOf(c)
	list = discrepancyList{key: key, query: query}
	if list.overview, err = h.Reconcile.Overview(ctx, key); err != nil {
		return list, err
	}
	if list.counts, err = h.Reconcile.CountDiscrepancies(ctx, protocol.DiscrepancyCountQuery{LinkKey: key, DiscrepancyFilter: counted}); err != nil {
		return list, err
	}
	if list.entities, err = h.Links.Entities(ctx, key); err != nil {
		return list, err
	}
	if list.columns, err = h.Reconcile.ChangedColumns(ctx, key, query.Get("entity")); err != nil {
		return list, err
	}
	if chosen := query.Get("column"); chosen != "" && !slices.Contains(list.columns, chosen) {
		list.columns = append(list.columns, chosen)
	}
	list.page, err = h.Reconcile.Discrepancies(ctx, protocol.DiscrepancyQuery{LinkKey: key, Paging: paging(c), DiscrepancyFilter: filterIn(query), Include: "refused"})
	return list, err
}

func discrepancyAt(id string) address { return at("/discrepancies/" + id) }

// shownColumns is how many of a discrepancy's columns a list names.
const shownColumns = 6

func listOfColumn(ctx context.Context, key protocol.LinkKey, d protocol.Discrepancy, column string) address {
	list := linkAt("/discrepancies", key).with("status", here(ctx).query.Get("status"))
	if here(ctx).path == at("/decisions").path {
		list = here(ctx)
	}
	return list.narrowed("entity", d.Entity).with("column", column)
}
