package compare

import (
	"math"
	"math/bits"

	"sverka/internal/protocol"
)

// Where nearly all objects differ, their hashes would spare few rechecks, and lists are better off without them.
// This file tells whether that is so, from how many buckets differ.

const (
	// nearlyAll is the share of differing objects from which it costs a side less to recheck the equal ones too.
	nearlyAll = 0.8

	// leastForBareLists is the size of partition below which they save too little to be worth a probe.
	leastForBareLists = 10_000

	// A probe is one bucket of about so many objects, split so finely that most of its children hold at most one.
	probedObjects = 1000
	probeSplit    = 12
)

// NearlyAllDiffer takes the buckets that narrowing has ended with. If almost none was spared, they tell only that many objects
// differ, and it returns a probe: the digests to ask for, and to give to ProbeFindsNearlyAll.
func NearlyAllDiffer(counts Pair[int64], differing protocol.Buckets) (nearly bool, probe *protocol.Buckets) {
	objects := max(counts.Source, counts.Target)
	buckets := math.Exp2(float64(differing.Bits))
	switch {
	case objects < leastForBareLists:
		return false, nil
	case float64(differing.Len()) < 0.99*buckets:
		return differencesIn(buckets, differing.Len()) >= nearlyAll*float64(objects), nil
	}
	level := min(bits.Len64(uint64(objects/probedObjects))-1, maxBucketBits-probeSplit)
	return false, &protocol.Buckets{Bits: level, Prefixes: make([]byte, 4), Split: probeSplit}
}

// ProbeFindsNearlyAll takes the two sides' digests of a probe.
func ProbeFindsNearlyAll(counts Pair[int64], probe protocol.Buckets, digests Pair[string]) bool {
	hit := protocol.Buckets{Prefixes: differingBuckets(probe, digests)}.Len()
	objects := math.Ldexp(float64(max(counts.Source, counts.Target)), -probe.Bits)
	return differencesIn(math.Exp2(float64(probe.Split)), hit) >= nearlyAll*objects
}

// differencesIn estimates how many differences, falling at random, hit so many of the buckets. If they hit all, only a floor is
// known. It guesses well above that: in narrowing, a wrong guess then costs one round, not many.
func differencesIn(buckets float64, hit int) float64 {
	spared := max(buckets-float64(hit), 1/buckets)
	return buckets * math.Log(buckets/spared)
}
