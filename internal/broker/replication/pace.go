package replication

import (
	"time"

	"sverka/internal/broker/replication/closure"
)

const (
	firstBatchObjects = 10_000
	mostBatchObjects  = 50_000
	mostBatchBytes    = 16 << 20
)

// batchSize is what a target that takes pace seconds for an object can apply in drainSeconds.
// A pace of 0 is unknown, and a maxObjects of 0 sets no bound.
func batchSize(pace, drainSeconds float64, maxObjects int) closure.Size {
	objects := firstBatchObjects
	if pace > 0 {
		objects = int(max(1, min(drainSeconds/pace, mostBatchObjects)))
	}
	if maxObjects > 0 {
		objects = min(objects, maxObjects)
	}
	return closure.Size{Objects: objects, Bytes: mostBatchBytes}
}

// nextPace is the pace after the target took so long over a batch of so many objects. The time of a brief batch
// is mostly its round trip, so it can show that the target is faster than was thought, but not slower.
func nextPace(pace, drainSeconds float64, objects int, took time.Duration) float64 {
	seen := max(took, time.Microsecond).Seconds() / float64(objects)
	brief := took.Seconds() < drainSeconds/10
	if brief && batchSize(seen, drainSeconds, 0).Objects <= batchSize(pace, drainSeconds, 0).Objects {
		return pace
	}
	return seen
}
