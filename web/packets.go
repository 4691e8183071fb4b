package web

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
	"sverka/web/closure"
)

var packetStatuses = []protocol.PacketStatus{
	protocol.PacketOpen, protocol.PacketReady, protocol.PacketDelivered, protocol.PacketPartial, protocol.PacketFailed,
}

func packetAt(id string) address { return at("/packets/" + id) }

func (h console) packets(c echo.Context, key protocol.LinkKey) error {
	page, err := h.Replication.Packets(contextOf(c), protocol.PacketsQuery{
		LinkKey: key, Paging: paging(c), Status: protocol.PacketStatus(c.QueryParam("status")), Order: "newest",
	})
	if err != nil {
		return err
	}
	return render(c, packetsPage(key, page))
}

type packetView struct {
	protocol.Packet
	nodes   []protocol.GraphNode
	focus   *int
	drawing closure.Drawing
	// rows are indexes into nodes.
	rows protocol.Page[int]
}

func (h console) packet(c echo.Context, key protocol.LinkKey) error {
	ctx, id := contextOf(c), c.Param("id")
	packet, err := h.Replication.Packet(ctx, id, 0)
	if err != nil {
		return err
	}
	graph, err := h.Replication.Graph(ctx, id)
	if err != nil {
		return err
	}
	view := packetView{Packet: packet, nodes: graph.Nodes}
	if focus, err := strconv.Atoi(c.QueryParam("object")); err == nil && 0 <= focus && focus < len(graph.Nodes) {
		view.focus = &focus
	}
	view.drawing = closure.Draw(graph, closure.View{Unfold: c.QueryParam("entity"), Focus: view.focus})
	if view.rows, err = pageOfSlice(c, inLoadOrder(graph.Nodes, c.QueryParam("entity"), c.QueryParam("state"), c.QueryParam("search"))); err != nil {
		return err
	}
	return render(c, packetPage(key, view))
}

func (h console) cancelPacket(c echo.Context, key protocol.LinkKey) error {
	page := packetAt(c.Param("id"))
	if _, err := h.Replication.Cancel(contextOf(c), c.Param("id"), who(c).Name); err != nil {
		return sendBack(c, err, page, func() error { return h.packet(c, key) })
	}
	return done(c, page, "done.cancelled")
}

// inLoadOrder lists the nodes that pass each filter that is not empty. Those that will not be loaded come last.
func inLoadOrder(nodes []protocol.GraphNode, entity, state, search string) []int {
	var rows []int
	for i, node := range nodes {
		if (entity == "" || node.Entity == entity) && (state == "" || string(node.State) == state) && mentions(string(node.UID), search) {
			rows = append(rows, i)
		}
	}
	slices.SortStableFunc(rows, func(a, b int) int {
		return cmp.Compare(cmp.Or(nodes[a].Order, math.MaxInt), cmp.Or(nodes[b].Order, math.MaxInt))
	})
	return rows
}

func mentions(text, search string) bool {
	return search == "" || strings.Contains(strings.ToLower(text), strings.ToLower(search))
}

// clipped fits text into a box of the drawing. It keeps both ends, since names and uids often differ only at one.
func clipped(text string, most int) string {
	runes := []rune(text)
	if len(runes) <= most {
		return text
	}
	return string(runes[:most/2]) + "…" + string(runes[len(runes)-(most-1)/2:])
}
