package spool

import (
	"encoding/binary"
	"sync"

	"sverka/internal/row"
)

// Records are filed in shards by the first byte of their key's hash, so a question about a few buckets reads a few shards.
const (
	shardBits  = 8
	shards     = 1 << shardBits
	shardBytes = 16 << 10

	// A shard's records gather up to recentBytes before they join its large buffer. The small buffers together stay in
	// the processor's cache, and a small table needs no others.
	recentBytes = 1 << 10
)

// Record is what is kept of one row.
type Record struct {
	KeyHash   uint32
	Partition uint32
	Hash      row.Hash
	Key       []byte
}

// fixedBytes is the size of a record's two hashes. Its partition and its key's length follow as varints, then the key.
const fixedBytes = 4 + len(row.Hash{})

// Table is one table's records.
type Table struct {
	file   *File
	mu     sync.Mutex
	shards [shards][]extent

	// Coarse, if set before the first record, gets the sums of all records.
	Coarse *Coarse
}

// NewTable begins a table in the file.
func (f *File) NewTable() *Table { return &Table{file: f} }

// Writer adds records from one goroutine. A table may have several at once.
type Writer struct {
	table   *Table
	recent  [shards][]byte
	pending [shards][]byte
}

// NewWriter makes a writer, whose records can be read once it is flushed.
func (t *Table) NewWriter() *Writer { return &Writer{table: t} }

// Add copies the record.
func (w *Writer) Add(r *Record) error {
	shard := r.Shard()
	data := binary.LittleEndian.AppendUint32(w.recent[shard], r.KeyHash)
	data = append(data, r.Hash[:]...)
	data = binary.AppendUvarint(data, uint64(r.Partition))
	data = binary.AppendUvarint(data, uint64(len(r.Key)))
	data = append(data, r.Key...)
	if len(data) < recentBytes {
		w.recent[shard] = data
		return nil
	}
	w.recent[shard] = data[:0]
	return w.addPending(shard, data)
}

func (w *Writer) addPending(shard int, records []byte) error {
	if w.pending[shard] == nil {
		w.pending[shard] = make([]byte, 0, shardBytes+2*recentBytes)
	}
	w.pending[shard] = append(w.pending[shard], records...)
	data := w.pending[shard]
	if len(data) < shardBytes {
		return nil
	}
	w.pending[shard] = data[:0]
	offset, err := w.table.file.append(data)
	w.table.addExtent(shard, offset, data)
	return err
}

// Flush writes what is pending in one piece, so that a small table costs one write.
func (w *Writer) Flush() error {
	size := 0
	for shard := range shards {
		size += w.unwritten(shard)
	}
	joined := make([]byte, 0, size)
	for shard := range shards {
		joined = append(append(joined, w.pending[shard]...), w.recent[shard]...)
	}
	offset, err := w.table.file.append(joined)
	if err != nil {
		return err
	}
	for shard := range shards {
		if length := w.unwritten(shard); length > 0 {
			w.table.addExtent(shard, offset, joined[:length])
			joined = joined[length:]
			offset += int64(length)
		}
	}
	*w = Writer{table: w.table}
	return nil
}

func (w *Writer) unwritten(shard int) int { return len(w.pending[shard]) + len(w.recent[shard]) }

// addExtent adds to the coarse sums too. One shard's lie together, so that takes far less than it would record by record.
func (t *Table) addExtent(shard int, offset int64, data []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.shards[shard] = append(t.shards[shard], extent{offset, len(data)})
	for t.Coarse != nil && len(data) > 0 {
		t.Coarse.add(binary.LittleEndian.Uint32(data), row.Hash(data[4:]))
		_, at := uvarint(data, fixedBytes)
		length, at := uvarint(data, at)
		data = data[at+int(length):]
	}
}

// Visit reads the table once, and gives each record that a selection covers, with the indexes of that selection and
// of its bucket. Records with one key hash come before any of a later shard. A partition may be selected once.
// The record is valid during the call only.
func (t *Table) Visit(selections []Selection, visit func(selection, bucket int, r *Record) error) error {
	index := newIndex(selections)
	var buffer []byte
	var r Record
	for shard, extents := range t.shards {
		if !index.shards[shard] {
			continue
		}
		for _, e := range extents {
			var err error
			buffer, err = t.file.read(e, buffer)
			if err != nil {
				return err
			}
			for data := buffer; len(data) > 0; {
				record := data
				partition, at := uvarint(record, fixedBytes)
				length, at := uvarint(record, at)
				data = record[at+int(length):]

				keyHash := binary.LittleEndian.Uint32(record)
				selection, bucket := index.find(partition, keyHash)
				if bucket < 0 {
					continue
				}
				r = Record{KeyHash: keyHash, Partition: partition, Hash: row.Hash(record[4:]), Key: record[at : at+int(length)]}
				if err := visit(selection, bucket, &r); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// Shard returns which shard a record lies in.
func (r *Record) Shard() int { return int(r.KeyHash >> (32 - shardBits)) }

func uvarint(data []byte, at int) (value uint32, next int) {
	if data[at] < 0x80 {
		return uint32(data[at]), at + 1
	}
	wide, n := binary.Uvarint(data[at:])
	return uint32(wide), at + n
}
