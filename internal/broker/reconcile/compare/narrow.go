package compare

import (
	"encoding/binary"
	"math"

	"sverka/internal/protocol"
)

// What things cost, in digests.
const (
	roundTripCost = 10_000
	itemCost      = 12
	objectCost    = 1.0 / 10 // a round finer than readyBits has a side go through its hashes again
)

const (
	maxBucketBits = 32
	// maxFirstSplit bounds the digests that are spent before anything is known of the drift.
	maxFirstSplit = 12
	// readyBits is the level down to which a side is expected to have its digests at hand.
	readyBits = 16
)

// FirstBuckets returns the first question about a partition whose sides have these counts.
// Its Split is 0 if plain lists cost less than narrowing.
func FirstBuckets(counts Pair[int64]) protocol.Buckets {
	first := AllBuckets()
	first.Split = guessDrift(counts).split(0, 1)
	return first
}

// AllBuckets returns the one bucket that is the whole partition.
func AllBuckets() protocol.Buckets { return protocol.Buckets{Prefixes: make([]byte, 4)} }

// NextBuckets returns the children of the asked buckets whose digests differ. Its Split is 0 if their items should be asked for.
func NextBuckets(counts Pair[int64], asked protocol.Buckets, digests Pair[string]) protocol.Buckets {
	next := protocol.Buckets{Bits: asked.Bits + asked.Split, Prefixes: differingBuckets(asked, digests)}
	if next.Len() > 0 {
		next.Split = guessDrift(counts).refine(next.Bits, next.Len()).split(next.Bits, next.Len())
	}
	return next
}

// differingBuckets returns the prefixes, one level down, of the children whose digests differ.
func differingBuckets(asked protocol.Buckets, digests Pair[string]) []byte {
	var prefixes []byte
	for i := range asked.Len() << asked.Split {
		start := i * protocol.DigestBytes
		end := start + protocol.DigestBytes
		if digests.Source[start:end] != digests.Target[start:end] {
			child := uint32(i) & (1<<asked.Split - 1)
			prefixes = binary.BigEndian.AppendUint32(prefixes, asked.Prefix(i>>asked.Split)<<asked.Split|child)
		}
	}
	return prefixes
}

// drift is what is known or guessed of a partition that differs.
type drift struct {
	objects     float64 // on the larger side
	differences float64
}

// guessDrift starts from the counts alone. One object in 10,000 makes the first split cheap if the guess is high,
// and still informative if it is low.
func guessDrift(counts Pair[int64]) drift {
	objects := float64(max(counts.Source, counts.Target))
	gap := math.Abs(float64(counts.Source - counts.Target))
	return drift{objects: objects, differences: max(gap, objects/10_000, 1)}
}

// refine estimates the differences from how many of the 2^bits buckets they hit.
func (d drift) refine(bits, hit int) drift {
	d.differences = min(max(d.differences, differencesIn(math.Exp2(float64(bits)), hit)), d.objects)
	return d
}

// split says into how many further bits to divide the differing buckets of a level, or 0 if their items should be
// asked for now. It picks the cheapest way down, for differences that fall on buckets at random.
func (d drift) split(bits, differing int) int {
	var cheapest [maxBucketBits + 1]float64
	var best int
	for level := maxBucketBits; level >= bits; level-- {
		buckets := math.Exp2(float64(level))
		hit := -buckets * math.Expm1(-d.differences/buckets)
		if level == bits {
			hit = float64(differing)
		}
		cheapest[level] = itemCost * min(hit*d.objects/buckets+d.differences, d.objects)
		best = 0
		for split := 1; level+split <= maxBucketBits; split++ {
			digests := math.Ldexp(hit, split)
			if digests > protocol.MaxDigests || level == 0 && split > maxFirstSplit {
				break
			}
			cost := roundTripCost + digests + cheapest[level+split]
			if level+split > readyBits {
				cost += objectCost * d.objects
			}
			if cost < cheapest[level] {
				cheapest[level] = cost
				best = split
			}
		}
	}
	return best
}
