package spool

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/row"
)

func TestVisitGivesExactlyTheSelectedRecords(t *testing.T) {
	t.Parallel()
	file, err := Create()
	require.NoError(t, err)
	defer file.Close()

	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		table, records := file.NewTable(), make([]Record, random.IntN(3000))
		writers := []*Writer{table.NewWriter(), table.NewWriter()}
		for i := range records {
			// Few key hashes with long keys overflow their shards.
			records[i] = Record{KeyHash: random.Uint32() >> (seed % 3 * 4), Partition: random.Uint32N(3) * 100, Key: make([]byte, random.IntN(400))}
			binary.BigEndian.PutUint64(records[i].Hash[:], uint64(i))
			require.NoError(t, writers[i%2].Add(&records[i]))
		}
		for _, writer := range writers {
			require.NoError(t, writer.Flush())
		}

		selections := []Selection{{Partition: 200, Bits: int(seed % 33)}, {Partition: 0, Bits: random.IntN(12)}}
		for i := range selections {
			s := &selections[i]
			for _, r := range records[:len(records)/3] {
				s.Prefixes = append(s.Prefixes, r.KeyHash>>(32-s.Bits))
			}
			slices.Sort(s.Prefixes)
			s.Prefixes = slices.Compact(s.Prefixes)
		}
		spell := func(selection, bucket int, r *Record) string {
			return fmt.Sprint(selection, bucket, r.KeyHash, r.Partition, r.Hash, len(r.Key))
		}
		var want, got []string
		for _, r := range records {
			for i, s := range selections {
				if bucket, ok := slices.BinarySearch(s.Prefixes, r.KeyHash>>(32-s.Bits)); ok && s.Partition == r.Partition {
					want = append(want, spell(i, bucket, &r))
				}
			}
		}
		shard := 0
		require.NoError(t, table.Visit(selections, func(selection, bucket int, r *Record) error {
			require.GreaterOrEqual(t, r.Shard(), shard)
			shard, got = r.Shard(), append(got, spell(selection, bucket, r))
			return nil
		}))
		slices.Sort(want)
		slices.Sort(got)
		require.Equal(t, want, got, "seed %d", seed)
	}
}

func TestCoarseSumsAreThoseOfTheRecords(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 0))
	file, err := Create()
	require.NoError(t, err)
	defer file.Close()
	table := file.NewTable()
	table.Coarse = new(Coarse)
	writers := [2]*Writer{table.NewWriter(), table.NewWriter()}
	records := make([]Record, 5000)
	for i := range records {
		records[i].KeyHash = random.Uint32()
		binary.BigEndian.PutUint64(records[i].Hash[8:], random.Uint64())
		records[i].Key = make([]byte, random.IntN(4000)) // so that shards fill up on the way
		require.NoError(t, writers[i%2].Add(&records[i]))
	}
	for _, writer := range writers {
		require.NoError(t, writer.Flush())
	}
	for bits := range coarseBits {
		selection, split := Selection{Bits: bits, Prefixes: slices.Compact([]uint32{0, 1<<bits - 1})}, 1+random.IntN(coarseBits-bits)
		want := make([]row.Sum, len(selection.Prefixes)<<split)
		for _, r := range records {
			if at := slices.Index(selection.Prefixes, r.KeyHash>>(32-bits)); at >= 0 {
				want[at<<split|int(r.KeyHash<<bits>>(32-split))].Add(r.Hash)
			}
		}
		require.Equal(t, want, table.Coarse.Children(selection, split))
		require.Nil(t, table.Coarse.Children(selection, coarseBits-bits+1))
	}
}
