package replication

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/klauspost/compress/s2"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/replication/internal/db"
	"sverka/internal/protocol"
)

// labelSet has labels by entity and uid.
type labelSet map[string]map[string]string

// encodeLabels returns nil for a call whose objects have none.
func encodeLabels(call *protocol.PacketCall) []byte {
	labels := labelSet{}
	for _, list := range objectLists(call) {
		for i := range list.objects {
			o := &list.objects[i]
			if o.Label == "" {
				continue
			}
			if labels[o.Entity] == nil {
				labels[o.Entity] = map[string]string{}
			}
			labels[o.Entity][string(o.UID)] = o.Label
		}
	}
	if len(labels) == 0 {
		return nil
	}
	return s2.Encode(nil, mustMarshal(labels))
}

func (p *packet) saveLabels(ctx context.Context, labels []byte) error {
	if labels == nil {
		return nil
	}
	err := p.linkTx.q.InsertLabels(ctx, db.InsertLabelsParams{LinkID: p.LinkID, PacketID: p.ID, CallNumber: p.linkTx.CallNumber, Labels: labels})
	if err != nil {
		return fmt.Errorf("store the labels of %s: %w", packetID(p.Packet), err)
	}
	return nil
}

func loadLabels(ctx context.Context, tx pgx.Tx, row db.Packet) (labelSet, error) {
	stored, err := db.New(tx).ListLabels(ctx, db.ListLabelsParams{LinkID: row.LinkID, PacketID: row.ID})
	if err != nil {
		return nil, err
	}
	labels := labelSet{}
	for _, block := range stored {
		text, err := s2.Decode(nil, block)
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(text, &labels); err != nil { // it merges into what is there
			return nil, err
		}
	}
	return labels, nil
}

// addLabels takes each label from the packet or, failing that, from an audit.
func addLabels(ctx context.Context, tx pgx.Tx, row db.Packet, nodes []protocol.GraphNode) error {
	posted, err := loadLabels(ctx, tx, row)
	if err != nil {
		return fmt.Errorf("read the labels of %s: %w", packetID(row), err)
	}
	var unlabelled []protocol.ObjectKey
	for i := range nodes {
		nodes[i].Label = posted[nodes[i].Entity][string(nodes[i].UID)]
		if nodes[i].Label == "" {
			unlabelled = append(unlabelled, nodes[i].Key())
		}
	}
	audited, err := ledger.Labels(ctx, tx, row.LinkID, unlabelled)
	if err != nil {
		return err
	}
	for i := range nodes {
		if nodes[i].Label == "" {
			nodes[i].Label = audited[nodes[i].Key()]
		}
	}
	return nil
}
