// Package digest describes one side's copy of a table at three levels of detail, so that two copies can be compared
// without moving their rows:
//
//   - a fingerprint of each partition;
//   - where fingerprints differ, a digest of each bucket, which is the rows whose key's hash begins with the same bits;
//   - where digests differ, an item for each row: its uid and its comparison hash.
package digest

import (
	"context"

	"sverka/internal/protocol"
	"sverka/internal/row"
)

// Digester answers for one table as one snapshot saw it. Scan makes one that reads every row once and keeps the hashes on disk.
type Digester interface {
	// Scheme names how keys fall into buckets and how a bucket is summed. The broker narrows only between equal schemes.
	Scheme() string

	// Fingerprints returns those of the partitions that have rows, by partition id.
	Fingerprints() map[string]Fingerprint

	// Digests returns, for each of asked, the sums of its buckets' children, in order.
	Digests(ctx context.Context, asked []Buckets) ([][]row.Sum, error)

	// Count returns how many rows lie in the buckets.
	Count(ctx context.Context, asked Buckets) (int64, error)

	// Items yields the rows that lie in the buckets, each with its index in asked.
	Items(ctx context.Context, asked []Buckets, yield func(index int, item protocol.Item) error) error

	// Saw reports which of these places held a row.
	Saw(ctx context.Context, places []Place) (map[Place]bool, error)
}

// Fingerprint sums up a partition. The zero value is an empty one.
type Fingerprint struct {
	Count int64

	// Rows is the sum of the rows' comparison hashes. Equality rests on it alone.
	Rows row.Sum

	// Keys and Versions only tell the broker which kinds of fault the report could have seen.
	Keys     uint64
	Versions uint64

	// SampleUID is the uid of one of its rows.
	SampleUID string
}

// add counts the rows of another fingerprint of the same partition.
func (f *Fingerprint) add(other Fingerprint) {
	f.Count += other.Count
	f.Rows.Add(other.Rows.Hash())
	f.Keys += other.Keys
	f.Versions += other.Versions
	f.SampleUID = other.SampleUID
}

// Buckets is some buckets of one partition. A call may name a partition once.
type Buckets struct {
	Partition string
	Bits      int      // the length of each prefix; with 0, the one bucket is the whole partition
	Prefixes  []uint32 // ascending
	Split     int      // for Digests: each bucket has 2^Split children
	Bare      bool     // for Items: only uids are wanted
}

// Place is a row's key in a partition.
type Place struct {
	Partition string
	Key       string // as AppendKey gives it
}

// AppendKey appends the canonical form of a row's key columns.
func AppendKey(dst []byte, b *row.Builder, key []int) []byte {
	for _, column := range key {
		dst = append(dst, b.Field(column)...)
	}
	return dst
}
