package web

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
	"sverka/web/closure"
)

type packetView struct {
	protocol.Packet
	// nodes have the states that closure.StateOf gives.
	nodes    []protocol.GraphNode
	entities []string
	// mended counts the objects that another packet has applied since.
	mended  int
	focus   *int
	drawing closure.Drawing
	// counts are of the nodes that pass every filter but the state. rows are indexes of those that pass all.
	counts map[protocol.ObjectState]int
	rows   protocol.Page[int]
}

func (h console) packet(c echo.Context, key protocol.LinkKey) error {
	packet, err := h.Replication.Packet(contextOf(c), c.Param("id"), 0)
	if err != nil {
		return err
	}
	graph, err := h.Replication.Graph(contextOf(c), c.Param("id"))
	if err != nil {
		return err
	}
	view := packetView{Packet: packet, nodes: graph.Nodes}
	focused := protocol.ObjectKey{Entity: c.QueryParam("object_entity"), UID: protocol.Text(c.QueryParam("object_uid"))}
	entities := map[string]bool{}
	for i := range view.nodes {
		node := &view.nodes[i]
		node.State = closure.StateOf(*node, packet.Status)
		entities[node.Entity] = true
		if closure.IsMended(*node) {
			view.mended++
		}
		if node.Key() == focused {
			view.focus = &i
		}
	}
	view.entities = slices.Sorted(maps.Keys(entities))
	view.drawing = closure.Draw(graph, closure.View{Unfold: c.QueryParam("unfold"), Focus: view.focus})

	var rows []int
	rows, view.counts = filterNodes(view.nodes, c.QueryParam("entity"), protocol.ObjectState(c.QueryParam("state")), c.QueryParam("search"))
	sortByLoadOrder(view.nodes, rows)
	if view.rows, err = pageOfSlice(c, rows); err != nil {
		return err
	}
	return render(c, packetPage(key, view))
}

// filterNodes lists the nodes that pass each filter that is not empty, and counts by state those that pass the other two.
func filterNodes(nodes []protocol.GraphNode, entity string, state protocol.ObjectState, search string) ([]int, map[protocol.ObjectState]int) {
	var rows []int
	counts := map[protocol.ObjectState]int{}
	for i, node := range nodes {
		if entity != "" && node.Entity != entity || !mentions(string(node.UID), search) && !mentions(node.Label, search) {
			continue
		}
		counts[node.State]++
		if state == "" || node.State == state {
			rows = append(rows, i)
		}
	}
	return rows, counts
}

// sortByLoadOrder puts the nodes with no place last: the gravest first, and of equals the dependencies.
func sortByLoadOrder(nodes []protocol.GraphNode, rows []int) {
	states := closure.States()
	slices.SortStableFunc(rows, func(a, b int) int {
		x, y := &nodes[a], &nodes[b]
		return cmp.Or(
			cmp.Compare(cmp.Or(x.Order, math.MaxInt), cmp.Or(y.Order, math.MaxInt)),
			cmp.Compare(slices.Index(states, x.State), slices.Index(states, y.State)),
			cmp.Compare(y.Depth, x.Depth),
		)
	})
}

// objectOn leads to an object's facts, which stand right above the graph. page keeps its filter.
func objectOn(page address, key protocol.ObjectKey) string {
	return page.with("object_entity", key.Entity).with("object_uid", string(key.UID)).at("object").String()
}

// graphWith leads to the graph with no object in focus, and with one entity unfolded or, for "", none.
func graphWith(ctx context.Context, unfolded string) string {
	return here(ctx).with("object_entity", "").with("object_uid", "").with("unfold", unfolded).at("graph").String()
}

// holdID is the id of the words for why a root is held, which is a guard or a decision.
func holdID(reason string) string {
	if slices.Contains([]string{protocol.HoldMoved, protocol.HoldAccepted, protocol.HoldUndecided, protocol.HoldUnaudited, protocol.HoldParent}, reason) {
		return "hold." + reason
	}
	return "guard." + reason
}
