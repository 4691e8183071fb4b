package digest

import (
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"

	"sverka/internal/agent/digest/spool"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

const (
	// maxPartitions stops a template that makes a partition of every row before it fills the memory.
	maxPartitions = 1_000_000
	// coarseRows is the size from which a table's coarse sums are worth their mebibyte. They are the digests of its large
	// buckets, kept in memory so that the broker's first questions need no pass over the file.
	coarseRows = 500_000
	// progressRows is how many rows are read between two calls of ScanOptions.Progress.
	progressRows = 1 << 13
)

// ScanOptions say what Scan reads.
type ScanOptions struct {
	Side  protocol.Side
	Table *pairing.Table

	// Partitions has the ids of the partitions to read, or is nil for all.
	Partitions map[string]bool

	// Grids has, by column, the grid that both sides use for a tolerance.
	Grids map[int]int

	// Remainder is nil unless only part of the table is to be read.
	Remainder *Remainder

	// Jobs is how many ranges of the table may be read at once.
	Jobs int

	// Progress is told of the rows as they are read, from any goroutine.
	Progress func(rows int64)
}

// Scan is how an audit reads a table (see audit/scan.go). It reads it once and keeps each row's key and comparison hash in the file, which must stay open for as long
// as the Digester is used.
func Scan(ctx context.Context, snapshot connector.Snapshot, file *spool.File, options ScanOptions) (Digester, error) {
	table := &spooled{records: file.NewTable(), partitions: map[string]*partition{}}
	view := options.Table.View(options.Side)
	if len(options.Table.Partition) == 0 && options.Table.Source.Table.Rows >= coarseRows {
		table.records.Coarse = new(spool.Coarse)
	}

	hashers := make([]*hasher, options.Jobs)
	sinks := make([]func(*row.Builder) error, options.Jobs)
	for i := range hashers {
		hashers[i] = &hasher{options: options, view: view, into: table, writer: table.records.NewWriter(), totals: map[string]*partition{}}
		hashers[i].comparer = connector.NewComparer(view, options.Grids)
		sinks[i] = hashers[i].add
	}
	if err := options.read(ctx, snapshot, sinks); err != nil {
		return nil, err
	}
	for _, h := range hashers {
		if err := h.finish(); err != nil {
			return nil, err
		}
	}
	if options.Remainder != nil {
		options.Remainder.addPassed(&table.partition(options.Table.Entity).fingerprint)
	}
	return table, nil
}

func (o ScanOptions) read(ctx context.Context, snapshot connector.Snapshot, sinks []func(*row.Builder) error) error {
	view := o.Table.View(o.Side)
	if o.Remainder != nil {
		return o.Remainder.scan(ctx, snapshot, view, sinks)
	}
	filter := o.Table.Filter(o.Side, slices.Collect(maps.Keys(o.Partitions)))
	return snapshot.Scan(ctx, view, filter, sinks)
}

// hasher takes one goroutine's rows. It keeps totals of its own, so that adding a row takes no lock.
type hasher struct {
	options  ScanOptions
	view     *connector.View
	comparer *connector.Comparer
	into     *spooled
	writer   *spool.Writer
	rows     int64

	totals  map[string]*partition // holds nil for a partition that was not asked for
	current *partition            // that of the last row; nil before the first, and after one that was not asked for

	// Buffers that every row uses again.
	partitionID []byte
	record      spool.Record
}

func (h *hasher) add(exact *row.Builder) error {
	b, onGrid := h.comparer.Forms(exact)
	h.rows++
	if h.rows%progressRows == 0 {
		h.options.Progress(progressRows)
	}
	table := h.options.Table
	if h.current == nil || len(table.Partition) > 0 {
		if err := h.choosePartition(b); err != nil {
			return err
		}
		if h.current == nil {
			return nil
		}
	}

	record := &h.record
	record.Partition = h.current.number
	record.Hash = onGrid.Hash()
	record.Key = AppendKey(record.Key[:0], b, h.view.Key)
	keyHash := binary.BigEndian.Uint64(record.Hash[:]) // a row with no key is its own key
	if len(h.view.Key) > 0 {
		keyHash = xxhash.Sum64(record.Key)
	}
	record.KeyHash = finestBucket(keyHash)

	fingerprint := &h.current.fingerprint
	if fingerprint.Count == 0 {
		fingerprint.SampleUID = new(itemNamer).uid(record)
	}
	fingerprint.Count++
	fingerprint.Rows.Add(record.Hash)
	fingerprint.Keys += keyHash
	if table.Version >= 0 {
		// The product ties the version to its key. An odd factor loses none of the version's bits.
		fingerprint.Versions += (keyHash | 1) * xxhash.Sum64(onGrid.Field(table.Version))
	}
	return h.writer.Add(record)
}

// finestBucket is the 32 leading bits of a key's hash.
func finestBucket(keyHash uint64) uint32 { return uint32(keyHash >> 32) }

// choosePartition sets h.current to the row's partition, or to nil if that was not asked for.
func (h *hasher) choosePartition(b *row.Builder) error {
	table := h.options.Table
	h.partitionID = table.AppendPartition(h.partitionID[:0], b)
	if known, seen := h.totals[string(h.partitionID)]; seen {
		h.current = known
		return nil
	}
	if len(h.totals) == maxPartitions {
		return fmt.Errorf("its rows fall into more than %d partitions; choose a coarser partition in --config", maxPartitions)
	}
	id := string(h.partitionID)
	h.current = nil
	if h.options.Partitions == nil || h.options.Partitions[id] {
		h.current = &partition{number: h.into.partition(id).number}
	}
	h.totals[id] = h.current
	return nil
}

// finish adds this goroutine's totals to the table's.
func (h *hasher) finish() error {
	h.options.Progress(h.rows % progressRows)
	for id, part := range h.totals {
		if part != nil {
			h.into.partition(id).fingerprint.add(part.fingerprint)
		}
	}
	return h.writer.Flush()
}
