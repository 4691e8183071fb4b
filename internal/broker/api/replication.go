package api

import (
	"sverka/internal/broker"
	"sverka/internal/broker/replication"
	"sverka/internal/protocol"
)

var (
	sources = roles{protocol.RoleSource}
	targets = roles{protocol.RoleTarget}
)

type packetPath struct {
	ID string `path:"id" example:"packet-1-1"`
}

func packetRoutes(s *broker.Services) []route {
	type idempotent struct {
		Key string `header:"Idempotency-Key" doc:"Makes a retry of the first call return the same packet."`
	}
	type packetWait struct {
		packetPath
		Wait float64 `query:"wait" minimum:"0" doc:"Seconds to wait for the packet to end or to miss something; at most 60."`
	}
	type packetPage struct {
		packetPath
		protocol.Paging
	}
	return []route{
		newRoute("POST /packet", "Start a packet, or add to one", sources,
			func(c call, p idempotent, body protocol.PacketCall) (protocol.Packet, error) {
				if err := c.requirePost(&body); err != nil {
					return protocol.Packet{}, err
				}
				return s.Replication.Post(c, body, p.Key)
			}).withExample(`{"source_id": "src-1c-prod", "phase": "actualization", "objects": [{
				"entity": "Document_Order", "uid": "ord-1", "version": "172345", "body": {"number": "SO-001", "total": "10.50"},
				"refs": [{"entity": "Catalog_Counterparty", "uid": "cp-1"}]}]}`),

		newRoute("GET /packets", "List a link's packets", linkReaders,
			func(c call, query protocol.PacketsQuery, _ none) (protocol.Page[protocol.Packet], error) {
				return s.Replication.Packets(c, query)
			}),

		newRoute("GET /packet/{id}", "Read a packet", linkReaders,
			func(c call, p packetWait, _ none) (protocol.Packet, error) {
				if err := c.requirePacket(p.ID); err != nil {
					return protocol.Packet{}, err
				}
				return s.Replication.Packet(c, p.ID, p.Wait)
			}),

		newRoute("DELETE /packet/{id}", "Cancel a packet", roles{protocol.RoleSource, protocol.RoleOperator},
			func(c call, p packetPath, _ none) (protocol.Packet, error) {
				if err := c.requirePacket(p.ID); err != nil {
					return protocol.Packet{}, err
				}
				return s.Replication.Cancel(c, p.ID, c.Actor())
			}),

		newRoute("GET /packet/{id}/graph", "Draw a packet's closure", linkReaders,
			func(c call, p packetPath, _ none) (protocol.Graph, error) {
				if err := c.requirePacket(p.ID); err != nil {
					return protocol.Graph{}, err
				}
				return s.Replication.Graph(c, p.ID)
			}),

		newRoute("GET /packet/{id}/outcomes", "List a packet's objects that were not plainly applied", linkReaders,
			func(c call, p packetPage, _ none) (protocol.Page[protocol.Outcome], error) {
				if err := c.requirePacket(p.ID); err != nil {
					return protocol.Page[protocol.Outcome]{}, err
				}
				return s.Replication.Outcomes(c, p.ID, p.Paging)
			}),

		newRoute("POST /packet/holds", "Ask which roots a packet would hold back", linkReaders,
			func(c call, _ none, query protocol.HoldsQuery) (protocol.Holds, error) {
				return s.Replication.Holds(c, query)
			}).withExample(`{"source_id": "src-1c-prod", "objects": [{"entity": "Document_Order", "uid": "ord-9", "deleted": true}]}`),

		newRoute("GET /missing", "List what open packets ask the source for", linkReaders,
			func(c call, query protocol.MissingQuery, _ none) (protocol.Page[protocol.MissingObject], error) {
				if query.PacketID != "" {
					if err := c.requirePacket(query.PacketID); err != nil {
						return protocol.Page[protocol.MissingObject]{}, err
					}
				}
				return s.Replication.Missing(c, query)
			}),
	}
}

func (c call) requirePacket(id string) error { return c.requireID(replication.PacketPrefix, id) }

// requirePost keeps a policy, which can release deletes that the link's settings hold, to operators.
func (c call) requirePost(body *protocol.PacketCall) error {
	if body.PacketID != "" {
		return c.requirePacket(body.PacketID)
	}
	if body.Policy != (protocol.Policy{}) && !c.May(protocol.RoleOperator) {
		return protocol.Forbidden("a packet's policy needs the role %s; %q has %v", protocol.RoleOperator, c.Name, c.Roles)
	}
	return nil
}

func exportRoutes(s *broker.Services) []route {
	return []route{
		newRoute("GET /export/next", "Take the link's next batch", targets,
			func(c call, query protocol.ExportQuery, _ none) (encoded[protocol.Batch], error) {
				return s.Replication.Next(c, query)
			}),

		newRoute("POST /export/ack", "Say what became of a batch", targets,
			func(c call, _ none, ack protocol.Ack) (protocol.Packet, error) {
				id, _, err := replication.PacketOfBatch(ack.BatchID)
				if err != nil {
					return protocol.Packet{}, err
				}
				if err := c.requirePacket(id); err != nil {
					return protocol.Packet{}, err
				}
				return s.Replication.Acknowledge(c, ack)
			}).withExample(`{"batch_id": "packet-1-1-batch-1", "failures": [{"entity": "Document_Order", "uid": "ord-1",
				"reason": "ref_broken", "ref": {"entity": "Catalog_Counterparty", "uid": "cp-1"}}]}`),

		newRoute("POST /inventory", "Say what the target has and lacks", targets,
			func(c call, _ none, inventory protocol.Inventory) (none, error) {
				return none{}, s.Replication.Inventory(c, inventory)
			}).withExample(`{"source_id": "src-1c-prod", "present": [{"entity": "Catalog_Counterparty", "uid": "cp-1"}]}`),
	}
}
