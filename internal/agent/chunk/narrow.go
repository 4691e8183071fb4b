package chunk

import (
	"cmp"
	"math/bits"
	"slices"

	"sverka/internal/connector"
)

const (
	// A table is first cut into chunks of about firstRows rows. Those that differ are split down to about lastRows.
	firstRows = 64
	lastRows  = 4

	// minBits gives a table whose size is unknown or small a few chunks all the same.
	minBits = 4

	// A table's first hashes number about maxFirstHashes at most, and those of any one question maxHashes.
	maxFirstHashes = 1 << 17
	maxHashes      = 1 << 18

	// maxChunks bounds the bits that say which chunks are chosen.
	maxChunks = 1 << 22

	// A range has at least minRangeRows rows. A table that would need more than maxRangeRows has no ranges, since a
	// server may hold a whole range in memory.
	minRangeRows = 1 << 10
	maxRangeRows = 1 << 14
	maxRanges    = maxFirstHashes >> minBits

	// sparedRows is how many rows a further round must be able to spare, besides a hundredth of the table for the
	// server's pass over it.
	sparedRows = 10_000

	// denseRows is the size of chunk below which, if they all differ, too many rows do for splitting to pay.
	denseRows = 256
)

// log2 rounds down, and is 0 below 2.
func log2(n int64) int { return bits.Len64(uint64(max(n, 1))) - 1 }

// rangeRowsFor returns the size of the ranges of a table of about so many rows, or 0 if it is too large for ranges.
func rangeRowsFor(rows int64) int {
	size := max(minRangeRows, 2*rows/maxRanges) // the table may have doubled since it was estimated
	if size > maxRangeRows {
		return 0
	}
	return int(size)
}

// firstChunks divides a table of about so many rows. There may be no bounds.
func firstChunks(rows int64, bounds []string) *connector.Chunks {
	if len(bounds) > 0 {
		return &connector.Chunks{Bounds: bounds, RangeRows: rangeRowsFor(rows), Bits: minBits}
	}
	return &connector.Chunks{Bits: max(minBits, log2(min(rows/firstRows, maxFirstHashes)))}
}

// comparison is how the two sides' hashes of some chunks differ.
type comparison struct {
	differing []int

	// sharedRows is how many rows the differing chunks could have in common, and mostRows how many the fuller copies have.
	sharedRows int64
	mostRows   int64

	// equal is how many chunks have the same rows, equalRows how many those are, and smallest the chunk with the fewest.
	equal     int
	equalRows int64
	smallest  connector.ChunkHash
}

// compare sorts its arguments.
func compare(source, target []connector.ChunkHash) comparison {
	byChunk := func(a, b connector.ChunkHash) int { return cmp.Compare(a.Chunk, b.Chunk) }
	slices.SortFunc(source, byChunk)
	slices.SortFunc(target, byChunk)
	var c comparison
	for len(source)+len(target) > 0 {
		switch {
		case len(target) == 0 || len(source) > 0 && source[0].Chunk < target[0].Chunk:
			c.add(source[0], connector.ChunkHash{})
			source = source[1:]
		case len(source) == 0 || target[0].Chunk < source[0].Chunk:
			c.add(target[0], connector.ChunkHash{})
			target = target[1:]
		default:
			c.add(source[0], target[0])
			source = source[1:]
			target = target[1:]
		}
	}
	return c
}

// add takes one side's hash of a chunk, and the other side's if that has any.
func (c *comparison) add(one, other connector.ChunkHash) {
	if one != other || !one.Known() {
		c.differing = append(c.differing, one.Chunk)
		c.sharedRows += min(one.Rows, other.Rows)
		c.mostRows += max(one.Rows, other.Rows)
		return
	}
	if c.equal == 0 || one.Rows < c.smallest.Rows {
		c.smallest = one
	}
	c.equal++
	c.equalRows += one.Rows
}

// splitBits returns into how many further bits to split the differing chunks, or 0 if their rows should be read now.
// passedRows is how many rows earlier rounds have found equal.
func (c comparison) splitBits(chunks *connector.Chunks, passedRows int64) int {
	tableRows := passedRows + c.equalRows + c.mostRows
	if c.sharedRows < sparedRows+tableRows/100 {
		return 0
	}
	differing := int64(len(c.differing))
	chunkRows := c.mostRows / differing
	if c.equal == 0 && chunkRows < denseRows {
		return 0
	}
	// Half as many again rounds to the nearest power of two.
	return min(log2(chunkRows*3/2/lastRows), log2(maxHashes/differing), log2(int64(maxChunks/chunks.Len())))
}

// toRead returns the chunks that the agents read. Where any differ, one that is equal is read with them, if there is
// one. The source then has a row to list and to give as its sample, and so is not taken for empty.
func (c comparison) toRead() []int {
	if len(c.differing) == 0 || c.equal == 0 {
		return c.differing
	}
	return append(slices.Clip(c.differing), c.smallest.Chunk)
}
