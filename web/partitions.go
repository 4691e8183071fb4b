package web

import (
	"strings"

	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
)

func scopeIn(c echo.Context, key protocol.LinkKey) protocol.Scope {
	return protocol.Scope{LinkKey: key, Prefix: c.QueryParam("prefix")}
}

type partitionList struct {
	scope    protocol.Scope
	filter   protocol.PartitionFilter
	counts   protocol.PartitionCounts
	entities []string
	page     protocol.Page[protocol.Partition]
}

func (h console) partitions(c echo.Context, key protocol.LinkKey) (err error) {
	ctx := contextOf(c)
	list := partitionList{scope: scopeIn(c, key), filter: protocol.PartitionFilter{
		PartitionID: c.QueryParam("partition_id"), Prefix: c.QueryParam("prefix"), PathSearch: c.QueryParam("path"), Entity: c.QueryParam("entity"),
	}}
	if list.counts, err = h.Reconcile.CountPartitions(ctx, protocol.PartitionCountQuery{LinkKey: key, PartitionFilter: list.filter}); err != nil {
		return err
	}
	if list.entities, err = h.Links.Entities(ctx, key); err != nil {
		return err
	}
	list.page, err = h.Reconcile.Partitions(ctx, protocol.PartitionQuery{
		LinkKey: key, Paging: paging(c), PartitionFilter: list.filter, State: protocol.PartitionState(c.QueryParam("state")),
	})
	if err != nil {
		return err
	}
	return render(c, partitionsPage(list))
}

func (h console) countPartitions(c echo.Context, scope protocol.Scope) (protocol.PartitionCounts, error) {
	filter := protocol.PartitionFilter{Prefix: scope.Prefix}
	return h.Reconcile.CountPartitions(contextOf(c), protocol.PartitionCountQuery{LinkKey: scope.LinkKey, PartitionFilter: filter})
}

func (h console) partitionTree(c echo.Context, key protocol.LinkKey) error {
	scope := scopeIn(c, key)
	counts, err := h.countPartitions(c, scope)
	if err != nil {
		return err
	}
	page, err := h.Reconcile.Tree(contextOf(c), protocol.TreeQuery{Scope: scope, Paging: paging(c)})
	if err != nil {
		return err
	}
	return render(c, partitionTreePage(scope, counts, page))
}

func (h console) auditAgain(c echo.Context, key protocol.LinkKey) error {
	request := protocol.AuditRequest{Scope: scopeIn(c, key), PartitionID: c.QueryParam("partition_id"), Entity: c.QueryParam("entity")}
	requested, err := h.Reconcile.RequestAudit(contextOf(c), request, who(c).Actor())
	if err != nil {
		return err
	}
	return doneMany(c, formPage(c), "done.audit", requested.Requested)
}

// branchAt is a page of all that lies under a branch. One with no slash at its end is a whole id, which is the prefix of no other.
func branchAt(path string, key protocol.LinkKey, branch protocol.Branch) address {
	if isFolder(branch) {
		return linkAt(path, key).with("prefix", branch.Prefix)
	}
	return linkAt(path, key).with("partition_id", branch.Prefix)
}

func isFolder(branch protocol.Branch) bool { return strings.HasSuffix(branch.Prefix, "/") }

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
