package audit

import (
	"context"
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"

	"sverka/internal/agent/digest"
	"sverka/internal/connector"
	"sverka/internal/protocol"
)

// keysPerPass bounds the memory in which repeated keys are looked for.
const keysPerPass = 1 << 20

// findRepeatedKeys marks the partitions in which a declared key is not unique. Fingerprints alone would not tell,
// since two sides may repeat a key alike.
func (t *tableScan) findRepeatedKeys(ctx context.Context, of protocol.Side) error {
	if !t.pair.KeyIsDeclared || schemaProvesKey(t.pair.View(of)) {
		return nil
	}
	ids := slices.Sorted(maps.Keys(t.partitions))
	prefixBits := bits.Len64(uint64(t.count() / keysPerPass))
	for prefix := range uint32(1) << prefixBits {
		asked := make([]digest.Buckets, len(ids))
		for i, id := range ids {
			asked[i] = digest.Buckets{Partition: id, Bits: prefixBits, Prefixes: []uint32{prefix}}
		}
		if err := t.findRepeatedIn(ctx, asked); err != nil {
			return err
		}
	}
	return nil
}

// schemaProvesKey wants more than a unique index, which allows many NULLs, and values that a rule takes for one.
func schemaProvesKey(view *connector.View) bool {
	nullable := slices.ContainsFunc(view.Key, func(i int) bool { return !view.Columns[i].NotNull })
	return view.OwnKeyIsUnique() && !view.KeyHasRules() && !nullable
}

// findRepeatedIn goes by the uids' hashes. Within a partition a collision costs only time, as the broker sees the uids.
func (t *tableScan) findRepeatedIn(ctx context.Context, asked []digest.Buckets) error {
	partitionOf := map[uint64]int32{}
	return t.digester.Items(ctx, asked, func(index int, item protocol.Item) error {
		hash := xxhash.Sum64String(string(item.UID))
		first, repeated := partitionOf[hash]
		switch {
		case !repeated:
			partitionOf[hash] = int32(index)
		case int(first) == index:
			t.partitions[asked[index].Partition].repeatsKey = true
		default:
			return fmt.Errorf("the declared key is not unique: %s is in the partitions %s and %s", item.UID, asked[first].Partition, asked[index].Partition)
		}
		return nil
	})
}

// askForAllItems makes a report unlike any of the other side's, so that the broker compares the whole lists. It names
// the duplicates that it finds there.
func askForAllItems(report *protocol.Report) {
	report.Buckets = ""
	report.UIDHash = fmt.Sprintf("keys64:%016x", xxhash.Sum64String(report.UIDHash+string(report.Side)))
}
