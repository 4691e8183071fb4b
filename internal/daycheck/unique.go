package daycheck

import (
	"encoding/binary"
	"iter"
	"maps"
	"slices"
	"strings"

	"sverka/internal/protocol"
)

// businessKeys packs a file's keys end to end: for each, its position, its length and its text. They are kept whole, not
// hashed, so that a repeat is certain and can be named.
type businessKeys struct {
	packed strings.Builder
	count  int
}

// keyJoint parts the columns of a key. No UTF-8 text holds it.
const keyJoint = "\xff"

func (b *businessKeys) add(position int64, parts []string) {
	key := strings.Join(parts, keyJoint)
	var head [2 * binary.MaxVarintLen64]byte
	b.packed.Write(binary.AppendUvarint(binary.AppendUvarint(head[:0], uint64(position)), uint64(len(key))))
	b.packed.WriteString(key)
	b.count++
}

func (b *businessKeys) all() iter.Seq2[int64, string] {
	return func(yield func(int64, string) bool) {
		rest := b.packed.String()
		number := func() uint64 {
			n, size := binary.Uvarint([]byte(rest[:min(len(rest), binary.MaxVarintLen64)]))
			rest = rest[size:]
			return n
		}
		for rest != "" {
			position := number()
			size := number()
			if !yield(int64(position), rest[:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

func (r *rules) businessKeyName() string { return strings.Join(r.Unique, ", ") }

// repeats finds the business keys that one set of files holds more than once, and faults each file that has one.
func (r *rules) repeats(set []*contents) []findings {
	type sighting struct {
		file     int32
		position uint32
	}
	size := 0
	for _, c := range set {
		size += c.keys.count
	}
	first := make(map[string]sighting, size)
	faults := make([]findings, len(set))
	blame := func(key string, here, there sighting) {
		faults[here.file].add(checkUnique, int64(here.position), func() string {
			other := set[there.file]
			return protocol.Messagef("%s %s is also in %s",
				r.businessKeyName(), quote(strings.ReplaceAll(key, keyJoint, ", ")), place(other.location, other.layout.Unit, int64(there.position)))
		})
	}
	for i, c := range set {
		for position, key := range c.keys.all() {
			here := sighting{file: int32(i), position: uint32(position)}
			switch there, seen := first[key]; {
			case !seen:
				first[key] = here
			case there.file == here.file:
				blame(key, here, there)
			case set[there.file].key != c.key: // Two files of one key are already a duplicate.
				blame(key, here, there)
				blame(key, there, here)
			}
		}
	}
	return faults
}

// sets groups the files, given oldest first, that could be judged together, so that a leftover of another run repeats
// nobody's keys. Unless the dataset takes one snapshot at a time, that is each key's latest.
func sets(found []*contents, bySnapshot bool) [][]*contents {
	latest := map[string]string{}
	for _, c := range found {
		latest[c.key] = c.snapshot
	}
	groups := map[string][]*contents{}
	for _, c := range found {
		name := c.snapshot
		if !bySnapshot && name == latest[c.key] {
			name = ""
		}
		groups[name] = append(groups[name], c)
	}
	return slices.Collect(maps.Values(groups))
}
