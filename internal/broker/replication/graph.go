package replication

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/admission"
	"sverka/internal/broker/ledger"
	"sverka/internal/broker/links"
	"sverka/internal/broker/replication/closure"
	"sverka/internal/broker/replication/internal/db"
	"sverka/internal/protocol"
)

// Graph draws a packet's closure, with what has since become of the objects that it did not apply.
func (s *Service) Graph(ctx context.Context, id string) (protocol.Graph, error) {
	link, n, err := s.findPacket(ctx, id)
	if err != nil {
		return protocol.Graph{}, err
	}
	var row db.Packet
	var picture protocol.Graph
	var noRoom error
	err = s.inspect(ctx, link, n, func(committed db.Packet, graph *closure.Graph) {
		const nodeWeight = 512 // bytes of a node and its edges
		row = committed
		noRoom = admission.Answer(ctx).GrowTo(ctx, nodeWeight*int64(graph.Len()))
		if noRoom == nil {
			picture = graph.Describe(id)
		}
	})
	if err := cmp.Or(err, noRoom); err != nil {
		return protocol.Graph{}, err
	}
	return read(ctx, s, link.Key, func(tx pgx.Tx) (protocol.Graph, error) {
		if err := addLaterDeliveries(ctx, tx, row, picture.Nodes); err != nil {
			return protocol.Graph{}, err
		}
		closure.MarkObstacles(picture)
		return picture, addLabels(ctx, tx, row, picture.Nodes)
	})
}

func addLaterDeliveries(ctx context.Context, tx pgx.Tx, row db.Packet, nodes []protocol.GraphNode) error {
	unapplied := map[string][]protocol.Text{}
	for i := range nodes {
		if node := &nodes[i]; node.State != protocol.ObjectApplied {
			unapplied[node.Entity] = append(unapplied[node.Entity], node.UID)
		}
	}
	latest := map[string]map[protocol.Text]*protocol.LastDelivery{}
	for _, entity := range slices.Sorted(maps.Keys(unapplied)) {
		deliveries, err := ledger.LastDeliveries(ctx, tx, row.LinkID, entity, unapplied[entity], row.CreatedAt)
		if err != nil {
			return err
		}
		latest[entity] = deliveries
	}
	own := packetID(row)
	for i := range nodes {
		if delivery := latest[nodes[i].Entity][nodes[i].UID]; delivery != nil && delivery.PacketID != own {
			nodes[i].Later = delivery
		}
	}
	return nil
}

// describeWithSummary is describePacket for a row that may have been stored before packets had summaries.
func (s *Service) describeWithSummary(ctx context.Context, link links.Link, row db.Packet) (protocol.Packet, error) {
	if row.Summary != nil {
		return describePacket(link, row)
	}
	err := s.inspect(ctx, link, row.ID, func(_ db.Packet, graph *closure.Graph) { row.Summary = mustMarshal(graph.Summary()) })
	if err != nil {
		return protocol.Packet{}, err
	}
	if err := db.New(s.pool).FillSummary(ctx, db.FillSummaryParams{LinkID: link.ID, ID: row.ID, Summary: row.Summary}); err != nil {
		return protocol.Packet{}, fmt.Errorf("save the summary of %s: %w", packetID(row), err)
	}
	return describePacket(link, row)
}
