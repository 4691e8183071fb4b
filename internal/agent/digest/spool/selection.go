package spool

import "math/bits"

// Selection is some buckets of one partition: the records whose key hash begins with one of the prefixes.
type Selection struct {
	Partition uint32
	Bits      int      // the length of each prefix, 0 to 32
	Prefixes  []uint32 // ascending
}

// index finds a record's selection and bucket in constant time, since it is asked once a record.
type index struct {
	shards      [shards]bool
	byPartition []*finder
}

// finder is a table from the leading bits of a key hash to the first prefix at or past them.
type finder struct {
	Selection

	selection int
	shift     int
	first     []int32
}

func newIndex(selections []Selection) *index {
	x := &index{}
	for i, s := range selections {
		for len(x.byPartition) <= int(s.Partition) {
			x.byPartition = append(x.byPartition, nil)
		}
		x.byPartition[s.Partition] = newFinder(i, s)
		for _, prefix := range s.Prefixes {
			low := uint64(prefix) << (32 - s.Bits)
			high := low + 1<<(32-s.Bits) - 1
			for shard := low >> (32 - shardBits); shard <= high>>(32-shardBits); shard++ {
				x.shards[shard] = true
			}
		}
	}
	return x
}

func newFinder(selection int, s Selection) *finder {
	coarse := min(s.Bits, bits.Len(uint(len(s.Prefixes)))+2)
	f := &finder{Selection: s, selection: selection, shift: 32 - coarse, first: make([]int32, 1<<coarse+1)}
	for _, prefix := range s.Prefixes {
		f.first[prefix>>(s.Bits-coarse)+1]++
	}
	for i := 1; i < len(f.first); i++ {
		f.first[i] += f.first[i-1]
	}
	return f
}

// find returns a bucket of -1 for a record that is not selected.
func (x *index) find(partition, keyHash uint32) (selection, bucket int) {
	if int(partition) >= len(x.byPartition) || x.byPartition[partition] == nil {
		return 0, -1
	}
	f := x.byPartition[partition]
	slot := keyHash >> f.shift
	prefix := keyHash >> (32 - f.Bits)
	for at := f.first[slot]; at < f.first[slot+1]; at++ {
		if f.Prefixes[at] == prefix {
			return f.selection, int(at)
		}
	}
	return 0, -1
}
