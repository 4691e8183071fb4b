package compare

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// sort orders the list. Strings are slow to compare, so it sorts numbers: each holds an item's first bytes, and then its
// place in the list. Only items that those bytes do not tell apart are compared as strings.
func (l List) sort() {
	if slices.IsSorted(l) {
		return
	}
	placeBits := bits.Len(uint(len(l)))
	placeMask := uint64(1)<<placeBits - 1
	keys := make([]uint64, len(l))
	for i, item := range l {
		var first [8]byte
		copy(first[:], item)
		keys[i] = binary.BigEndian.Uint64(first[:])&^placeMask | uint64(i)
	}
	slices.Sort(keys)

	unsorted := slices.Clone(l)
	firstAlike := 0
	for i, key := range keys {
		l[i] = unsorted[key&placeMask]
		if i+1 == len(keys) || keys[i+1]&^placeMask != key&^placeMask {
			slices.Sort(l[firstAlike : i+1])
			firstAlike = i + 1
		}
	}
}
