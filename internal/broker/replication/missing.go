package replication

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"sverka/internal/broker/links"
	"sverka/internal/broker/replication/closure"
	"sverka/internal/broker/replication/internal/db"
	"sverka/internal/protocol"
)

// Missing lists what one open packet asks the source for, or all those of a link.
func (s *Service) Missing(ctx context.Context, query protocol.MissingQuery) (protocol.Page[protocol.MissingObject], error) {
	page := protocol.Page[protocol.MissingObject]{Items: []protocol.MissingObject{}}
	from, err := parseMissingCursor(query.Cursor)
	if err != nil {
		return page, err
	}
	link, ids, err := s.packetsThatMiss(ctx, query, from.packet)
	if err != nil {
		return page, err
	}
	for _, id := range ids {
		if id != from.packet {
			from.position = 0
		}
		err := s.inspect(ctx, link, id, func(row db.Packet, graph *closure.Graph) {
			if row.Status != string(protocol.PacketOpen) {
				return
			}
			name := packetID(row)
			for at, object := range graph.Missing(from.position) {
				if len(page.Items) == query.Size() {
					page.NextCursor = new(missingCursor{id, at}.String())
					return
				}
				object.PacketID = name
				page.Items = append(page.Items, object)
			}
		})
		if err != nil || page.NextCursor != nil {
			return page, err
		}
	}
	if query.PacketID == "" && len(ids) == packetsPerPage(query) { // there may be more, and some of these were answered meanwhile
		page.NextCursor = new(missingCursor{packet: ids[len(ids)-1] + 1}.String())
	}
	return page, nil
}

// packetsPerPage is enough to overfill a page, even if the cursor's own packet has nothing left.
func packetsPerPage(query protocol.MissingQuery) int { return query.Size() + 2 }

func (s *Service) packetsThatMiss(ctx context.Context, query protocol.MissingQuery, first int64) (links.Link, []int64, error) {
	q := db.New(s.pool)
	if query.PacketID != "" {
		link, id, err := s.findPacket(ctx, query.PacketID)
		if err != nil {
			return link, nil, err
		}
		return link, []int64{id}, cmp.Or(checkSameLink(query.LinkKey, link, query.PacketID), expire(ctx, q, link))
	}
	if query.SourceID == "" {
		return links.Link{}, nil, protocol.Invalid("packet_id or source_id is required")
	}
	link, err := links.Find(ctx, s.pool, query.LinkKey)
	if protocol.StatusOf(err) == http.StatusNotFound {
		return link, nil, nil
	}
	if err != nil {
		return link, nil, err
	}
	if err := expire(ctx, q, link); err != nil {
		return link, nil, err
	}
	ids, err := q.ListPacketsThatMiss(ctx, db.ListPacketsThatMissParams{LinkID: link.ID, First: first, PageSize: int32(packetsPerPage(query))})
	if err != nil {
		return link, nil, fmt.Errorf("list open packets: %w", err)
	}
	return link, ids, nil
}

// missingCursor is where the next page begins.
type missingCursor struct {
	packet   int64
	position int
}

func (c missingCursor) String() string { return fmt.Sprintf("%d.%d", c.packet, c.position) }

func parseMissingCursor(text string) (missingCursor, error) {
	if text == "" {
		return missingCursor{}, nil
	}
	first, second, _ := strings.Cut(text, ".")
	packet, errPacket := strconv.ParseUint(first, 10, 62)
	position, errPosition := strconv.ParseUint(second, 10, 31)
	if errPacket != nil || errPosition != nil {
		return missingCursor{}, protocol.ErrCursor
	}
	return missingCursor{packet: int64(packet), position: int(position)}, nil
}
