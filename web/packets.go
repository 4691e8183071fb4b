package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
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

func (h console) cancelPacket(c echo.Context, key protocol.LinkKey) error {
	page := packetAt(c.Param("id"))
	if _, err := h.Replication.Cancel(contextOf(c), c.Param("id"), who(c).Actor()); err != nil {
		return sendBack(c, err, page, func() error { return h.packet(c, key) })
	}
	return done(c, page, "done.cancelled")
}

// entitiesBySize lists a packet's entities, those with the most objects first.
func entitiesBySize(p protocol.Packet) []string {
	return slices.SortedFunc(maps.Keys(p.Entities), func(a, b string) int {
		return cmp.Or(p.Entities[b]-p.Entities[a], strings.Compare(a, b))
	})
}

func mentions(text, search string) bool {
	return search == "" || strings.Contains(strings.ToLower(text), strings.ToLower(strings.TrimSpace(search)))
}

// clipped fits text into a box of the drawing. It keeps both ends, since names and uids often differ only at one.
func clipped(text string, most int) string {
	runes := []rune(text)
	if len(runes) <= most {
		return text
	}
	return string(runes[:most/2]) + "…" + string(runes[len(runes)-(most-1)/2:])
}
