package replication

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"sverka/internal/broker/replication/closure"
	"sverka/internal/broker/replication/internal/db"
	"sverka/internal/protocol"
)

// render splices the packet's latest batch together from its chunks, without parsing them.
func (p *packet) render(ctx context.Context, objects []closure.Outgoing) ([]byte, error) {
	const objectOverhead = len(`,"mode":"upsert","group":null},`)
	stored, err := p.readCopies(ctx, objects)
	if err != nil {
		return nil, err
	}
	id := packetID(p.Packet)
	head := mustMarshal(protocol.Batch{
		BatchID: batchID(p.Packet), Sequence: p.LastBatch, PacketID: id, Phase: protocol.Phase(p.Phase), Position: p.Position,
	})
	size := len(head) + objectOverhead
	for _, text := range stored {
		size += len(text) + objectOverhead
	}
	b := append(make([]byte, 0, size), bytes.TrimSuffix(head, []byte("}"))...)
	b = append(b, `,"objects":[`...)
	for i := range objects {
		o := &objects[i]
		if i > 0 {
			b = append(b, ',')
		}
		b = append(b, stored[i]...)
		b = append(append(b, `,"mode":"`...), o.Mode...)
		b = append(appendText(append(b, `","group":`...), closure.GroupName(id, o.Knot, o.Group)), '}')
	}
	return append(b, "]}"...), nil
}

// readCopies gives the stored text of each object, in one query.
func (p *packet) readCopies(ctx context.Context, objects []closure.Outgoing) ([][]byte, error) {
	parts, partOf := coalesce(objects)
	params := db.ReadChunkPartsParams{LinkID: p.LinkID, PacketID: p.ID}
	for _, part := range parts {
		params.Stamps = append(params.Stamps, part.Stamp)
		params.Offsets = append(params.Offsets, part.Offset)
		params.Lengths = append(params.Lengths, part.Length)
	}
	read, err := p.lane.q.ReadChunkParts(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("read the objects of %s: %w", packetID(p.Packet), err)
	}
	if !slices.EqualFunc(read, parts, func(data []byte, part closure.Span) bool { return len(data) == int(part.Length) }) {
		return nil, fmt.Errorf("some objects of %s are gone from the database", packetID(p.Packet))
	}
	stored := make([][]byte, len(objects))
	for i := range objects {
		start := objects[i].Offset - parts[partOf[i]].Offset
		stored[i] = read[partOf[i]][start : start+objects[i].Length]
	}
	return stored, nil
}

// coalesce covers the objects with few spans, and tells which of them holds each object.
func coalesce(objects []closure.Outgoing) (parts []closure.Span, partOf []int) {
	const smallGap = 2048 // PostgreSQL reads a long value in pieces of about this size anyway
	inStore := make([]int, len(objects))
	for i := range inStore {
		inStore[i] = i
	}
	slices.SortFunc(inStore, func(a, b int) int {
		return cmp.Or(cmp.Compare(objects[a].Stamp, objects[b].Stamp), cmp.Compare(objects[a].Offset, objects[b].Offset))
	})
	partOf = make([]int, len(objects))
	for _, i := range inStore {
		span, last := objects[i].Span, len(parts)-1
		if last >= 0 && parts[last].Stamp == span.Stamp && span.Offset-parts[last].Offset-parts[last].Length <= smallGap {
			parts[last].Length = span.Offset + span.Length - parts[last].Offset
		} else {
			parts = append(parts, span)
		}
		partOf[i] = len(parts) - 1
	}
	return parts, partOf
}
