package replication

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/klauspost/compress/s2"

	"sverka/internal/broker/admission"
	"sverka/internal/broker/replication/closure"
	"sverka/internal/broker/replication/internal/db"
	"sverka/internal/protocol"
)

// piece is a stretch of one block that belongs at some place in a batch.
type piece struct {
	callNumber      int64
	block, from, to int32
	out             int
}

func compareBlocks(a, b piece) int {
	return cmp.Or(cmp.Compare(a.callNumber, b.callNumber), cmp.Compare(a.block, b.block))
}

// render splices the packet's latest batch together from its chunks, without parsing them.
// It writes the batch with a gap for each object's stored text, and then fills the gaps a block at a time.
func (p *packet) render(ctx context.Context, objects []closure.Outgoing) ([]byte, error) {
	const objectOverhead = len(`,"mode":"upsert","group":null},`)
	id := packetID(p.Packet)
	head := mustMarshal(protocol.Batch{
		BatchID: batchID(p.Packet), Sequence: p.LastBatch, PacketID: id, Phase: protocol.Phase(p.Phase), Position: p.Position, Sender: p.Sender,
	})
	size := len(head) + objectOverhead
	for i := range objects {
		size += int(objects[i].Length) + objectOverhead
	}

	if err := admission.Answer(ctx).GrowTo(ctx, int64(size)); err != nil {
		return nil, err
	}

	pieces := make([]piece, 0, len(objects)+size/blockSize+1)
	b := append(make([]byte, 0, size), bytes.TrimSuffix(head, []byte("}"))...)
	b = append(b, `,"objects":[`...)
	for i := range objects {
		o := &objects[i]
		if i > 0 {
			b = append(b, ',')
		}
		pieces = appendPieces(pieces, o.Span, len(b))
		b = slices.Grow(b, int(o.Length))[:len(b)+int(o.Length)]
		b = append(append(b, `,"mode":"`...), o.Mode...)
		b = append(appendText(append(b, `","group":`...), closure.GroupName(id, o.Unit, o.Group)), '}')
	}
	b = append(b, "]}"...)

	if err := p.fill(ctx, b, pieces); err != nil {
		return nil, fmt.Errorf("read the objects of %s: %w", id, err)
	}
	return b, nil
}

// appendPieces cuts a span at the ends of blocks. Its text belongs at out.
func appendPieces(pieces []piece, span closure.Span, out int) []piece {
	end := span.Offset + span.Length
	for at := span.Offset; at < end; {
		from := at % blockSize
		length := min(end-at, blockSize-from)
		pieces = append(pieces, piece{callNumber: span.CallNumber, block: at / blockSize, from: from, to: from + length, out: out})
		at += length
		out += int(length)
	}
	return pieces
}

// fill copies the pieces into batch, reading each of their blocks once and all in one query.
func (p *packet) fill(ctx context.Context, batch []byte, pieces []piece) error {
	slices.SortFunc(pieces, compareBlocks)
	startsBlock := func(i int) bool { return i == 0 || compareBlocks(pieces[i-1], pieces[i]) != 0 }

	params := db.ReadBlocksParams{LinkID: p.LinkID, PacketID: p.ID}
	for i, piece := range pieces {
		if startsBlock(i) {
			params.CallNumbers = append(params.CallNumbers, piece.callNumber)
			params.Blocks = append(params.Blocks, piece.block)
		}
	}
	blocks, err := p.linkTx.q.ReadBlocks(ctx, params)
	if err != nil {
		return err
	}
	var text []byte
	for i, piece := range pieces {
		if startsBlock(i) {
			text, err = s2.Decode(text[:cap(text)], blocks[0])
			if err != nil {
				return fmt.Errorf("block %d of call %d is gone or damaged: %w", piece.block, piece.callNumber, err)
			}
			blocks = blocks[1:]
		}
		copy(batch[piece.out:], text[piece.from:piece.to])
	}
	return nil
}
