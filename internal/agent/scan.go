package agent

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"sverka/internal/agent/spool"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

const (
	// maxPartitions stops a template that makes a partition of every row before it fills the memory.
	maxPartitions = 1_000_000
	// maxDangling bounds the broken references of one table, which travel in its reports.
	maxDangling = 100_000
	// coarseRows is the size from which a table's coarse sums are worth their mebibyte.
	coarseRows   = 500_000
	progressRows = 1 << 13
)

// tableScan is what one side read of one table.
type tableScan struct {
	table *pairing.Table
	spool *spool.Table
	only  map[string]bool // the partitions in scope; nil for all
	err   error

	mu         sync.Mutex
	partitions map[string]*partition
}

// partition is a partition's fingerprint.
type partition struct {
	number uint32 // its name in the spool
	count  int64
	rows   row.Sum

	// Equality rests on rows alone. These only tell the broker which kinds of fault the report could have seen.
	keys, versions uint64

	witness string // the uid of one of its rows

	coarse   *spool.Coarse // only for a large table that is one partition
	dangling []protocol.ReportError
	reported bool
}

func newTableScan(t *pairing.Table, records *spool.Table, only []string) *tableScan {
	scan := &tableScan{table: t, spool: records, err: t.Err, partitions: map[string]*partition{}}
	if only != nil && len(t.Partition) > 0 {
		scan.only = map[string]bool{}
		for _, id := range only {
			scan.only[id] = true
		}
	}
	return scan
}

func (s *tableScan) covers(id string) bool { return s.only == nil || s.only[id] }

// partition finds or begins a partition.
func (s *tableScan) partition(id string) *partition {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.partitions[id]
	if p == nil {
		p = &partition{number: uint32(len(s.partitions))}
		s.partitions[id] = p
	}
	return p
}

// expect adds, as empty, the partitions that must be reported though no row was found in them.
func (s *tableScan) expect(known []string) {
	for _, id := range known {
		if s.covers(id) {
			s.partition(id)
		}
	}
	if s.table.Err == nil && len(s.table.Partition) == 0 || s.err != nil && len(s.partitions) == 0 {
		s.partition(s.table.Entity)
	}
}

func (s *tableScan) count() (rows int64) {
	for _, p := range s.partitions {
		rows += p.count
	}
	return rows
}

func (s *tableScan) read(ctx context.Context, from *side, snapshot connector.Snapshot, jobs int) error {
	view := s.table.View(from.name)
	sinks, adds := make([]*sink, jobs), make([]func(*row.Builder) error, jobs)
	for i := range sinks {
		sinks[i] = &sink{scan: s, key: view.Key, writer: s.spool.NewWriter(), progress: from.Progress, totals: map[string]*partition{}}
		adds[i] = sinks[i].add
	}
	if err := snapshot.Scan(ctx, view, s.table.Filter(from.name, slices.Collect(maps.Keys(s.only))), adds); err != nil {
		return err
	}
	for _, sink := range sinks {
		if err := sink.finish(); err != nil {
			return err
		}
	}
	return nil
}

// sink takes one goroutine's rows, and keeps totals of its own so that it shares nothing a row.
type sink struct {
	scan     *tableScan
	key      []int
	writer   *spool.Writer
	progress Progress
	rows     int64

	totals  map[string]*partition // nil for a partition out of scope
	current *partition
	id      []byte
	record  spool.Record
}

func (s *sink) add(b *row.Builder) error {
	if s.rows++; s.rows%progressRows == 0 {
		s.progress.Add(progressRows)
	}
	t := s.scan.table
	if s.current == nil || len(t.Partition) > 0 {
		if err := s.choosePartition(b); err != nil || s.current == nil {
			return err
		}
	}

	r := &s.record
	r.Partition, r.Hash, r.Key = s.current.number, b.Hash(), appendKey(r.Key[:0], b, s.key)
	keyHash := binary.BigEndian.Uint64(r.Hash[:]) // a row with no key is its own key
	if len(s.key) > 0 {
		keyHash = xxhash.Sum64(r.Key)
	}
	r.KeyHash = bucketOf(keyHash)

	if s.current.count == 0 {
		s.current.witness = string(new(itemNamer).item(r).UID)
	}
	s.current.count++
	s.current.rows.Add(r.Hash)
	s.current.keys += keyHash
	if s.current.coarse != nil {
		s.current.coarse.Add(r)
	}
	if t.Version >= 0 {
		s.current.versions += (keyHash | 1) * xxhash.Sum64(b.Field(t.Version))
	}
	return s.writer.Add(r)
}

func appendKey(dst []byte, b *row.Builder, key []int) []byte {
	for _, column := range key {
		dst = append(dst, b.Field(column)...)
	}
	return dst
}

// bucketOf is the finest bucket of a key's hash.
func bucketOf(keyHash uint64) uint32 { return uint32(keyHash >> 32) }

func (s *sink) choosePartition(b *row.Builder) error {
	s.id = s.scan.table.AppendPartition(s.id[:0], b)
	var seen bool
	if s.current, seen = s.totals[string(s.id)]; seen {
		return nil
	}
	if len(s.totals) == maxPartitions {
		return fmt.Errorf("its rows fall into more than %d partitions; choose a coarser partition in --config", maxPartitions)
	}
	id := string(s.id)
	if s.scan.covers(id) {
		s.current = &partition{number: s.scan.partition(id).number}
		if t := s.scan.table; len(t.Partition) == 0 && t.Source.Table.Rows >= coarseRows {
			s.current.coarse = new(spool.Coarse)
		}
	}
	s.totals[id] = s.current
	return nil
}

func (s *sink) finish() error {
	s.progress.Add(s.rows % progressRows)
	for id, part := range s.totals {
		if part != nil {
			whole := s.scan.partition(id)
			whole.count, whole.keys, whole.versions = whole.count+part.count, whole.keys+part.keys, whole.versions+part.versions
			whole.rows.Add(part.rows.Hash())
			whole.witness = part.witness
			if whole.coarse == nil {
				whole.coarse = part.coarse
			} else {
				whole.coarse.Merge(part.coarse)
			}
		}
	}
	return s.writer.Flush()
}

// findDangling follows the references that only the config declares.
func (s *tableScan) findDangling(ctx context.Context, from *side, snapshot connector.Snapshot) error {
	view, found := s.table.View(from.name), 0
	enough := errors.New("enough")
	var b row.Builder
	for i, ref := range s.table.Refs {
		if !ref.Configured {
			continue
		}
		err := snapshot.Dangling(ctx, view, i, func(r connector.Row) error {
			view.Build(&b, r.Values)
			id := string(s.table.AppendPartition(nil, &b))
			if !s.covers(id) || r.Parents[i] == nil {
				return nil
			}
			if found++; found > maxDangling {
				return enough
			}
			p, parent := s.partition(id), key(ref.Parent, view.Refs[i].Parent.KeyUID(r.Parents[i]))
			p.dangling = append(p.dangling, protocol.ReportError{UID: protocol.Text(firstUID(view, r.Values)), Ref: &parent})
			return nil
		})
		if errors.Is(err, enough) {
			from.Progress.Warn(fmt.Sprintf("%s has more than %d broken references on the %s; only so many are listed", s.table.Entity, maxDangling, from.name))
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// firstUID names a row; in a table with no key, its first copy.
func firstUID(view *connector.View, values []row.Value) string {
	if len(view.Key) == 0 {
		return row.CopyUID(view.Hash(values), 1)
	}
	return view.UID(values)
}
