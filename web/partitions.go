package web

import (
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
)

func scopeIn(c echo.Context, key protocol.LinkKey) protocol.Scope {
	return protocol.Scope{LinkKey: key, Prefix: c.QueryParam("prefix")}
}

type partitionList struct {
	scope    protocol.Scope
	status   protocol.Status
	entities []string
	page     protocol.Page[protocol.Partition]
}

func (h console) partitions(c echo.Context, key protocol.LinkKey) (err error) {
	ctx, list := contextOf(c), partitionList{scope: scopeIn(c, key)}
	if list.status, err = h.Reconcile.Status(ctx, list.scope); err != nil {
		return err
	}
	if list.entities, err = h.Links.Entities(ctx, key); err != nil {
		return err
	}
	list.page, err = h.Reconcile.Partitions(ctx, protocol.PartitionQuery{
		LinkKey: key, Paging: paging(c), Prefix: list.scope.Prefix, Path: containing(c.QueryParam("path")),
		Entity: c.QueryParam("entity"), State: protocol.PartitionState(c.QueryParam("state")),
	})
	if err != nil {
		return err
	}
	return render(c, partitionsPage(list))
}

// containing lets someone who types part of a path find it. A pattern with a * of its own is taken as it is.
func containing(pattern string) string {
	if pattern == "" || strings.Contains(pattern, "*") {
		return pattern
	}
	return "*" + pattern + "*"
}

func (h console) partitionTree(c echo.Context, key protocol.LinkKey) error {
	scope := scopeIn(c, key)
	page, err := h.Reconcile.Tree(contextOf(c), protocol.TreeQuery{Scope: scope, Paging: paging(c)})
	if err != nil {
		return err
	}
	return render(c, partitionTreePage(scope, page))
}

func (h console) partitionDays(c echo.Context, key protocol.LinkKey) error {
	scope := scopeIn(c, key)
	days, err := h.Reconcile.Days(contextOf(c), scope)
	if err != nil {
		return err
	}
	return render(c, partitionDaysPage(scope, heatMap(days)))
}

func (h console) auditAgain(c echo.Context, key protocol.LinkKey) error {
	requested, err := h.Reconcile.RequestAudit(contextOf(c), protocol.AuditRequest{Scope: scopeIn(c, key), Entity: c.QueryParam("entity")}, who(c).Name)
	if err != nil {
		return err
	}
	return doneMany(c, formPage(c), "done.audit", requested.Requested)
}

func scopeAt(path string, scope protocol.Scope) address {
	return linkAt(path, scope.LinkKey).with("prefix", scope.Prefix)
}

// folder is one step of a prefix, and the prefix up to its end.
type folder struct{ name, prefix string }

func foldersOf(prefix string) []folder {
	var folders []folder
	end := 0
	for name := range strings.SplitAfterSeq(prefix, "/") {
		if end += len(name); name != "" {
			folders = append(folders, folder{strings.TrimSuffix(name, "/"), prefix[:end]})
		}
	}
	return folders
}

// heatMonth is a row of the heat map. A day with no partition is nil.
type heatMonth struct {
	first time.Time
	days  []*protocol.PartitionDay
}

// heatMap sorts days, given oldest first, into months, newest first. A silent month is drawn unless it is one of a long run.
func heatMap(days []protocol.PartitionDay) []heatMonth {
	const longestSilence = 3
	var months []heatMonth
	for i, day := range days {
		date, err := time.Parse(time.DateOnly, day.Date)
		if err != nil {
			continue // digits in a name that only look like a date
		}
		first := firstOfMonth(date)
		for len(months) == 0 || months[len(months)-1].first.Before(first) {
			next := first
			if n := len(months); n > 0 && !months[n-1].first.AddDate(0, longestSilence+1, 0).Before(first) {
				next = months[n-1].first.AddDate(0, 1, 0)
			}
			months = append(months, heatMonth{next, make([]*protocol.PartitionDay, lastOfMonth(next).Day())})
		}
		months[len(months)-1].days[date.Day()-1] = &days[i]
	}
	slices.Reverse(months)
	return months
}

// gravest is the state that a group of partitions is drawn in: one bad partition is never hidden by many good ones.
func gravest(counts map[protocol.PartitionState]int64) protocol.PartitionState {
	for _, state := range []protocol.PartitionState{
		protocol.StateMismatch, protocol.StateError, protocol.StateOverdue, protocol.StateNeedsItems, protocol.StateWaiting,
	} {
		if counts[state] > 0 {
			return state
		}
	}
	return protocol.StateMatch
}
