package connector

import (
	"context"
	"encoding/binary"
	"errors"

	"sverka/internal/row"
)

// ChunkHasher has the server hash a view's rows in chunks, so that those which both sides have alike need not travel.
// It reads the same rows as its snapshot's Scan. The view must have a key. Hash and Scan may be called concurrently.
type ChunkHasher interface {
	// Probe has the server send about so many bytes, by which the caller can time the line.
	Probe(ctx context.Context, bytes int) error

	// Describe says how Hash would treat the view.
	Describe(ctx context.Context, view *View) (Hashing, error)

	// Bounds returns the keys that cut a view with Hashing.Ranges into ranges of so many rows: the first few, at most.
	Bounds(ctx context.Context, view *View, rangeRows, most int) ([]string, error)

	// Hash returns, in no order, the hashes of those chosen chunks that have rows. It uses up to so many connections.
	Hash(ctx context.Context, view *View, chunks *Chunks, jobs int) ([]ChunkHash, error)

	// Scan is Snapshot.Scan for the rows of the chosen chunks.
	Scan(ctx context.Context, view *View, chunks *Chunks, sinks []func(*row.Builder) error) error
}

// Hashing is how a server hashes a view.
type Hashing struct {
	// Encodings names, for each column, how its values become the bytes that are hashed. Two sides that name the same
	// encoding, and have the same bytes, have values with the same canonical form.
	Encodings []string

	// Ranges says that the table is cheap to read in ranges of its key, and that every server orders those keys alike.
	Ranges bool
}

// Chunks divides a view's rows so that each lies in exactly one chunk, and chooses some chunks.
//
// The keys are cut into ranges, and each range into 2^Bits chunks by the low bits of a hash of the key, which is the
// engine's own. A chunk's number is that of its range, followed by those bits.
type Chunks struct {
	// Bounds has the least key of each range but the first, in portable text. Without any, the view is one range.
	Bounds []string

	// RangeRows is how many rows a range is expected to have. A server need not hash one that has far more.
	RangeRows int

	Bits int

	// Chosen has a bit for each chunk, from the lowest bit of the first byte on. Nil chooses all.
	Chosen []byte
}

// Ranges returns the number of ranges.
func (c *Chunks) Ranges() int { return len(c.Bounds) + 1 }

// Len returns the number of chunks, chosen or not.
func (c *Chunks) Len() int { return c.Ranges() << c.Bits }

// Mask picks the bits of a key's hash that choose a chunk within its range.
func (c *Chunks) Mask() int { return 1<<c.Bits - 1 }

// IsChosen reports whether a chunk is chosen.
func (c *Chunks) IsChosen(chunk int) bool {
	return c.Chosen == nil || c.Chosen[chunk/8]&(1<<(chunk%8)) != 0
}

// ChosenIn lists the chosen chunks of a range.
func (c *Chunks) ChosenIn(rangeNumber int) []int {
	var chosen []int
	for chunk := rangeNumber << c.Bits; chunk < (rangeNumber+1)<<c.Bits; chunk++ {
		if c.IsChosen(chunk) {
			chosen = append(chosen, chunk)
		}
	}
	return chosen
}

// Split returns Chunks that choose only the given chunks, each divided into 2^bits.
func (c *Chunks) Split(chunks []int, bits int) *Chunks {
	split := &Chunks{Bounds: c.Bounds, RangeRows: c.RangeRows, Bits: c.Bits + bits}
	split.Chosen = make([]byte, (split.Len()+7)/8)
	for _, chunk := range chunks {
		for part := range 1 << bits {
			number := c.FirstPartIn(split, chunk) | part<<c.Bits
			split.Chosen[number/8] |= 1 << (number % 8)
		}
	}
	return split
}

// FirstPartIn returns the number of the first part of a chunk, in Chunks that Split returned.
func (c *Chunks) FirstPartIn(split *Chunks, chunk int) int {
	return chunk>>c.Bits<<split.Bits | chunk&c.Mask()
}

// ChunkHash sums up the rows of one chunk. Where two sides' are equal and Known, so are their rows, as surely as
// SHA-256 can tell. The reverse need not hold: 1.0 and 1.00 are stored differently.
type ChunkHash struct {
	Chunk int
	Rows  int64
	Hash  row.Hash
}

// Known is false for a chunk that may have rows, but that the server could not hash.
func (h ChunkHash) Known() bool { return h.Rows > 0 }

// packedHashBytes is the size of a packed ChunkHash: its number and its rows in four bytes each, and its hash.
const packedHashBytes = 8 + len(row.Hash{})

// PackChunkHashes returns the compact form in which hashes travel.
func PackChunkHashes(hashes []ChunkHash) []byte {
	packed := make([]byte, 0, len(hashes)*packedHashBytes)
	for _, h := range hashes {
		packed = binary.BigEndian.AppendUint32(packed, uint32(h.Chunk))
		packed = binary.BigEndian.AppendUint32(packed, uint32(h.Rows))
		packed = append(packed, h.Hash[:]...)
	}
	return packed
}

// UnpackChunkHashes reverses PackChunkHashes.
func UnpackChunkHashes(packed []byte) ([]ChunkHash, error) {
	if len(packed)%packedHashBytes != 0 {
		return nil, errors.New("the hashes of the chunks are cut short")
	}
	hashes := make([]ChunkHash, len(packed)/packedHashBytes)
	for i := range hashes {
		one := packed[i*packedHashBytes:]
		hashes[i] = ChunkHash{
			Chunk: int(binary.BigEndian.Uint32(one)),
			Rows:  int64(binary.BigEndian.Uint32(one[4:])),
			Hash:  row.Hash(one[8:]),
		}
	}
	return hashes, nil
}
