package spool

import "sverka/internal/row"

// coarseBits is how many leading bits of the key hash Coarse tells apart.
const coarseBits = 16

// Coarse has the sums of a table's buckets down to coarseBits. Kept during the scan of a large table, it answers
// the broker's first questions with no pass over the file.
type Coarse [1 << coarseBits]row.Sum

func (c *Coarse) add(keyHash uint32, hash row.Hash) { c[keyHash>>(32-coarseBits)].Add(hash) }

// Children sums the 2^split children of each selected bucket, in order. It returns nil if they are finer than it knows.
func (c *Coarse) Children(s Selection, split int) []row.Sum {
	spare := coarseBits - s.Bits - split
	if c == nil || spare < 0 {
		return nil
	}
	sums := make([]row.Sum, len(s.Prefixes)<<split)
	for i, prefix := range s.Prefixes {
		for at, sum := range c[prefix<<(split+spare):][:1<<(split+spare)] {
			sums[i<<split+at>>spare].Add(sum.Hash())
		}
	}
	return sums
}
