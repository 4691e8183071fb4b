package compare

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

// narrowedTo returns the buckets that narrowing ends with, if each level is hit as often as is to be expected.
func narrowedTo(counts Pair[int64], differences float64) protocol.Buckets {
	bits, hit := 0, 1
	for split := FirstBuckets(counts).Split; split > 0; split = guessDrift(counts).refine(bits, hit).split(bits, hit) {
		bits += split
		buckets := math.Exp2(float64(bits))
		hit = int(math.Round(-buckets * math.Expm1(-differences/buckets)))
	}
	return protocol.Buckets{Bits: bits, Prefixes: make([]byte, 4*hit)}
}

func TestBareListsAreChosenByTheShareThatDiffersAtAnySize(t *testing.T) {
	t.Parallel()
	r := seeded()
	probes := 0
	for objects := int64(leastForBareLists); objects < 200_000_000; objects = objects * 3 / 2 {
		counts := Pair[int64]{Source: objects, Target: objects}
		for _, share := range []float64{0.01, 0.2, 0.4, 0.65, 0.95, 1} {
			nearly, probe := NearlyAllDiffer(counts, narrowedTo(counts, share*float64(objects)))
			if probe != nil {
				probes++
				ours := make([]byte, protocol.DigestBytes<<probe.Split)
				theirs := make([]byte, len(ours))
				for range int(share * float64(objects>>probe.Bits)) {
					theirs[r.IntN(len(theirs))] = 1
				}
				nearly = ProbeFindsNearlyAll(counts, *probe, Pair[string]{Source: string(ours), Target: string(theirs)})
			}
			require.Equal(t, share > nearlyAll, nearly, "%v of %d", share, objects)
		}
	}
	require.Positive(t, probes)
}
