package replication

import (
	"context"
	"fmt"
	"math"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/links"
	"sverka/internal/broker/replication/closure"
	"sverka/internal/broker/replication/internal/db"
	"sverka/internal/protocol"
)

// Packet reads a packet. It waits up to so many seconds for it to end or to miss something.
func (s *Service) Packet(ctx context.Context, id string, wait float64) (protocol.Packet, error) {
	var p protocol.Packet
	link, n, err := s.findPacket(ctx, id)
	if err != nil {
		return p, err
	}
	q := db.New(s.pool)
	err = s.signals.Wait(ctx, topic(link.Key), protocol.WaitTime(wait), func() (bool, error) {
		if err := expire(ctx, q, link); err != nil {
			return false, err
		}
		row, err := read(ctx, s, link.Key, func(tx pgx.Tx) (db.Packet, error) {
			return packetRow(db.New(tx).GetPacket(ctx, db.GetPacketParams{LinkID: link.ID, ID: n}))
		})
		if err != nil {
			return false, err
		}
		p, err = s.describeWithSummary(ctx, link, row)
		return p.Status.Ended() || p.Missing > 0, err
	})
	return p, err
}

// Packets lists a link's packets.
func (s *Service) Packets(ctx context.Context, query protocol.PacketsQuery) (protocol.Page[protocol.Packet], error) {
	var none protocol.Page[protocol.Packet]
	statuses, err := statusesOf(query.Status)
	if err != nil {
		return none, err
	}
	link, err := links.Find(ctx, s.pool, query.LinkKey)
	if err != nil {
		return none, err
	}
	q := db.New(s.pool)
	if err := expire(ctx, q, link); err != nil {
		return none, err
	}
	rows, err := read(ctx, s, link.Key, func(tx pgx.Tx) ([]db.Packet, error) {
		return listPackets(ctx, db.New(tx), link, statuses, query)
	})
	if err != nil {
		return none, err
	}
	packets := make([]protocol.Packet, len(rows))
	for i, row := range rows {
		packets[i], err = s.describeWithSummary(ctx, link, row)
		if err != nil {
			return none, err
		}
	}
	return protocol.PageOf(query.Paging, packets, func(p protocol.Packet) (protocol.Packet, int64) {
		_, n, _ := links.ParseID(PacketPrefix, p.PacketID)
		return p, n
	}), nil
}

func statusesOf(filter protocol.PacketStatus) ([]string, error) {
	all := []string{
		string(protocol.PacketOpen), string(protocol.PacketReady),
		string(protocol.PacketDelivered), string(protocol.PacketPartial), string(protocol.PacketFailed),
	}
	switch {
	case filter == "":
		return all, nil
	case filter == protocol.PacketUnfinished:
		return all[:2], nil
	case filter == protocol.PacketOpen, filter == protocol.PacketReady, filter.Ended():
		return []string{string(filter)}, nil
	}
	return nil, protocol.Invalid("status must be %s or one of %v", protocol.PacketUnfinished, all)
}

func listPackets(ctx context.Context, q *db.Queries, link links.Link, statuses []string, query protocol.PacketsQuery) ([]db.Packet, error) {
	newest := query.Order == "newest"
	start := int64(0)
	if newest {
		start = math.MaxInt64
	}
	last, err := query.Position(start)
	if err != nil {
		return nil, err
	}
	var rows []db.Packet
	if newest {
		rows, err = q.ListNewestPackets(ctx, db.ListNewestPacketsParams{LinkID: link.ID, Statuses: statuses, Before: last, PageSize: query.Fetch()})
	} else {
		rows, err = q.ListOldestPackets(ctx, db.ListOldestPacketsParams{LinkID: link.ID, Statuses: statuses, After: last, PageSize: query.Fetch()})
	}
	if err != nil {
		return nil, fmt.Errorf("list the packets of %s: %w", link.Key, err)
	}
	return rows, nil
}

// Outcomes lists the objects of a packet that are settled but not plainly applied.
func (s *Service) Outcomes(ctx context.Context, id string, paging protocol.Paging) (protocol.Page[protocol.Outcome], error) {
	page := protocol.Page[protocol.Outcome]{Items: []protocol.Outcome{}}
	from, err := paging.Position(0)
	if err != nil {
		return page, err
	}
	link, n, err := s.findPacket(ctx, id)
	if err != nil {
		return page, err
	}
	err = s.inspect(ctx, link, n, func(_ db.Packet, graph *closure.Graph) {
		for at, outcome := range graph.Outcomes(int(from)) {
			if len(page.Items) == paging.Size() {
				page.NextCursor = new(fmt.Sprint(at))
				return
			}
			page.Items = append(page.Items, outcome)
		}
	})
	return page, err
}

// inspect shows visit a packet as it was last committed.
func (s *Service) inspect(ctx context.Context, link links.Link, id int64, visit func(db.Packet, *closure.Graph)) error {
	leave, err := s.graphs.enter(ctx, link.ID)
	if err != nil {
		return err
	}
	defer leave()
	q := db.New(s.pool)
	row, err := packetRow(q.GetPacket(ctx, db.GetPacketParams{LinkID: link.ID, ID: id}))
	if err != nil {
		return err
	}
	graph, err := s.graphs.checkOut(ctx, q, row)
	if err != nil {
		return err
	}
	visit(row, graph)
	s.graphs.put(row, graph)
	return nil
}
