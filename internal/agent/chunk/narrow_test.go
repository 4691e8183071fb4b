package chunk

import (
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/cespare/xxhash/v2"
	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// values is a table in memory: a value for each key from 0, with 0 for no row.
type values []uint64

func chunkOf(key int, chunks *connector.Chunks) int {
	hash := xxhash.Sum64(binary.BigEndian.AppendUint64(nil, uint64(key)))
	return min(key/minRangeRows, len(chunks.Bounds))<<chunks.Bits | int(hash)&chunks.Mask()
}

func (v values) hash(chunks *connector.Chunks) []connector.ChunkHash {
	rows := map[int]int64{}
	sums := map[int]uint64{}
	for key, value := range v {
		if chunk := chunkOf(key, chunks); value != 0 && chunks.IsChosen(chunk) {
			rows[chunk]++
			sums[chunk] += value
		}
	}
	var hashes []connector.ChunkHash
	for chunk, count := range rows {
		var hash row.Hash
		binary.BigEndian.PutUint64(hash[:], sums[chunk])
		hashes = append(hashes, connector.ChunkHash{Chunk: chunk, Rows: count, Hash: hash})
	}
	return hashes
}

type noProgress struct{}

func (noProgress) Step(string, int64) {}
func (noProgress) Add(int64)          {}
func (noProgress) Warn(string)        {}

func TestNarrowingReadsEveryRowThatDiffersAndCountsEachOtherOnce(t *testing.T) {
	t.Parallel()
	const rows = 40_000
	mostRounds := 0
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		source := make(values, rows)
		target := make(values, rows)
		for key := range source {
			source[key] = random.Uint64()
			target[key] = source[key]
		}
		differences := []int{0, 30, 400, 3 * rows}[seed%4]
		for range differences {
			copyOf := []values{source, target}[random.IntN(2)]
			copyOf[random.IntN(rows)] = random.Uint64() * uint64(random.IntN(2))
		}
		chunks := firstChunks([]int64{rows, 0, rows}[seed/4], make([]string, seed/8*rows/minRangeRows))

		ours := &tally{chunks: chunks}
		theirs := &tally{chunks: chunks}
		for rounds := 1; ; rounds++ {
			ours.hashes = source.hash(chunks)
			theirs.hashes = target.hash(chunks)
			found := compare(ours.hashes, theirs.hashes)
			split := found.splitBits(chunks, ours.passed.Count)
			if split > 0 {
				chunks = chunks.Split(found.differing, split)
			} else {
				chunks = chunks.Split(found.toRead(), 0)
			}
			ours.moveOn(chunks, noProgress{})
			theirs.moveOn(chunks, noProgress{})
			if split == 0 {
				mostRounds = max(mostRounds, rounds)
				break
			}
		}

		var unread int64
		for key := range source {
			switch {
			case chunks.IsChosen(chunkOf(key, chunks)):
			case source[key] != target[key]:
				t.Fatalf("seed %d: row %d differs, and is not read", seed, key)
			case source[key] != 0:
				unread++
			}
		}
		require.Equal(t, ours.passed, theirs.passed, "seed %d", seed)
		require.Equal(t, unread, ours.passed.Count, "seed %d", seed)
		if differences <= 400 {
			require.Greater(t, unread, int64(rows*7/10), "seed %d", seed)
		}
	}
	require.Equal(t, 2, mostRounds)
}

func TestAChunkThatAServerCouldNotHashIsNeverEqual(t *testing.T) {
	t.Parallel()
	unknown := []connector.ChunkHash{{Chunk: 0}, {Chunk: 7}}
	require.Equal(t, []int{0, 7}, compare(unknown, unknown).differing)
	require.Equal(t, []int{0, 7}, compare(nil, unknown).differing)
}
