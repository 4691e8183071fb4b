package sqlbase

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"strconv"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// ChunkSQL is what an engine must spell for its server to hash rows. See connector.ChunkHasher.
type ChunkSQL interface {
	// Probe is a SELECT that returns about so many bytes.
	Probe(bytes int) string

	// Encoding is a column's entry in connector.Hashing.
	Encoding(column *Column) string

	// KeyHash is an expression for a hash of these columns, which is an integer and never NULL.
	KeyHash(key []*Column) string

	// HasBit is the condition that these bytes have the bit with this number, as in connector.Chunks.
	HasBit(bits []byte, number string) string

	// Hashes returns what stands before and after the FROM and WHERE clauses in a SELECT of the chunks' hashes.
	// Each of its rows has one value, for connector.UnpackChunkHashes.
	Hashes(chunk string, columns []*Column) (head, tail string)
}

// chunkHasher hashes a view as one range.
type chunkHasher struct {
	snapshot *Snapshot
	sql      ChunkSQL
}

// ChunkHasher implements connector.Snapshot.
func (s *Snapshot) ChunkHasher() connector.ChunkHasher {
	if s.hooks.ChunkSQL == nil {
		return nil
	}
	return chunkHasher{snapshot: s, sql: s.hooks.ChunkSQL}
}

func (h chunkHasher) Probe(ctx context.Context, bytes int) error {
	h.snapshot.mutex.Lock()
	defer h.snapshot.mutex.Unlock()
	return h.snapshot.query(ctx, plain(h.sql.Probe(bytes)), func([]driver.Value) error { return nil })
}

func (h chunkHasher) Describe(ctx context.Context, view *connector.View) (connector.Hashing, error) {
	var hashing connector.Hashing
	err := h.snapshot.read(ctx, view, func(p *selection) error {
		for _, f := range p.fields {
			hashing.Encodings = append(hashing.Encodings, h.sql.Encoding(f.Column))
		}
		return nil
	})
	return hashing, err
}

func (chunkHasher) Bounds(context.Context, *connector.View, int, int) ([]string, error) {
	return nil, errors.New("this engine does not hash ranges of keys")
}

func (h chunkHasher) Hash(ctx context.Context, view *connector.View, chunks *connector.Chunks, _ int) ([]connector.ChunkHash, error) {
	var packed []byte
	err := h.snapshot.read(ctx, view, func(p *selection) error {
		head, tail := h.sql.Hashes(h.chunkOf(p, chunks), p.fields.columns())
		query := concat(plain(head+" FROM "+p.from), p.inScope(h.isChosen(p, chunks)), plain(tail))
		return h.snapshot.query(ctx, query, func(stored []driver.Value) error {
			hash, isBytes := stored[0].([]byte)
			if !isBytes {
				return fmt.Errorf("the server gave %v for the hash of a chunk", stored[0])
			}
			packed = append(packed, hash...)
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return connector.UnpackChunkHashes(packed)
}

func (h chunkHasher) Scan(ctx context.Context, view *connector.View, chunks *connector.Chunks, sinks []func(*row.Builder) error) error {
	return h.snapshot.read(ctx, view, func(p *selection) error {
		return h.snapshot.scan(ctx, p, h.isChosen(p, chunks), sinks[0])
	})
}

// chunkOf is an expression for the number of a row's chunk.
func (h chunkHasher) chunkOf(p *selection, chunks *connector.Chunks) string {
	return "(" + h.sql.KeyHash(p.key.columns()) + " & " + strconv.Itoa(chunks.Mask()) + ")"
}

func (h chunkHasher) isChosen(p *selection, chunks *connector.Chunks) clause {
	if chunks.Chosen == nil {
		return clause{}
	}
	return plain(h.sql.HasBit(chunks.Chosen, h.chunkOf(p, chunks)))
}

func (fs fields) columns() []*Column {
	columns := make([]*Column, len(fs))
	for i, f := range fs {
		columns[i] = f.Column
	}
	return columns
}
