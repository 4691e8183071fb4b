package digest

import (
	"context"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"sverka/internal/agent/digest/spool"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// SpoolScheme is the Scheme of the Digester that Scan returns.
const SpoolScheme = "xxh64-row128"

// spooled is the Digester that answers from the records of a scan.
type spooled struct {
	records *spool.Table

	mu         sync.Mutex
	partitions map[string]*partition
}

type partition struct {
	number      uint32 // its name in the spool
	fingerprint Fingerprint
}

// partition returns the partition with this id, and begins an empty one if no row was found in it.
func (s *spooled) partition(id string) *partition {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.partitions[id]
	if p == nil {
		p = &partition{number: uint32(len(s.partitions))}
		s.partitions[id] = p
	}
	return p
}

func (s *spooled) selections(asked ...Buckets) []spool.Selection {
	selections := make([]spool.Selection, len(asked))
	for i, buckets := range asked {
		selections[i] = spool.Selection{Partition: s.partition(buckets.Partition).number, Bits: buckets.Bits, Prefixes: buckets.Prefixes}
	}
	return selections
}

func (s *spooled) Scheme() string { return SpoolScheme }

func (s *spooled) Fingerprints() map[string]Fingerprint {
	fingerprints := make(map[string]Fingerprint, len(s.partitions))
	for id, p := range s.partitions {
		if p.fingerprint.Count > 0 {
			fingerprints[id] = p.fingerprint
		}
	}
	return fingerprints
}

func (s *spooled) Digests(_ context.Context, asked []Buckets) ([][]row.Sum, error) {
	selections := s.selections(asked...)
	if len(asked) == 1 && len(s.partitions) == 1 {
		if children := s.records.Coarse.Children(selections[0], asked[0].Split); children != nil {
			return [][]row.Sum{children}, nil
		}
	}
	sums := make([][]row.Sum, len(asked))
	for i, buckets := range asked {
		sums[i] = make([]row.Sum, len(buckets.Prefixes)<<buckets.Split)
	}
	err := s.records.Visit(selections, func(i, bucket int, r *spool.Record) error {
		buckets := &asked[i]
		child := r.KeyHash << buckets.Bits >> (32 - buckets.Split)
		sums[i][bucket<<buckets.Split|int(child)].Add(r.Hash)
		return nil
	})
	return sums, err
}

func (s *spooled) Count(_ context.Context, asked Buckets) (int64, error) {
	var count int64
	err := s.records.Visit(s.selections(asked), func(int, int, *spool.Record) error {
		count++
		return nil
	})
	return count, err
}

func (s *spooled) Items(_ context.Context, asked []Buckets, yield func(int, protocol.Item) error) error {
	var namer itemNamer
	return s.records.Visit(s.selections(asked...), func(i, _ int, r *spool.Record) error {
		item := protocol.Item{UID: protocol.Text(namer.uid(r))}
		if !asked[i].Bare {
			item.BodyHash = r.Hash.String()
		}
		return yield(i, item)
	})
}

func (s *spooled) Saw(_ context.Context, places []Place) (map[Place]bool, error) {
	prefixes := map[string][]uint32{}
	for _, place := range places {
		prefixes[place.Partition] = append(prefixes[place.Partition], finestBucket(xxhash.Sum64String(place.Key)))
	}
	var asked []Buckets
	for id, ofPartition := range prefixes {
		slices.Sort(ofPartition)
		asked = append(asked, Buckets{Partition: id, Bits: 32, Prefixes: slices.Compact(ofPartition)})
	}
	seen := map[Place]bool{}
	err := s.records.Visit(s.selections(asked...), func(i, _ int, r *spool.Record) error {
		seen[Place{Partition: asked[i].Partition, Key: string(r.Key)}] = true
		return nil
	})
	return seen, err
}

// itemNamer gives records their uids. In a table with no key it numbers the copies of each row. Those all lie in one
// shard of the spool, so it need remember only the shard that is being read.
type itemNamer struct {
	shard  int
	copies map[row.Hash]int
}

func (n *itemNamer) uid(r *spool.Record) string {
	if len(r.Key) > 0 {
		return row.UID(r.Key)
	}
	if n.copies == nil || n.shard != r.Shard() {
		n.shard = r.Shard()
		n.copies = map[row.Hash]int{}
	}
	n.copies[r.Hash]++
	return row.CopyUID(r.Hash, n.copies[r.Hash])
}
