package audit

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"sverka/internal/connector"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// The source's recheck hands the target's a short hash of each column of each row, and the target names the columns whose
// hashes differ. They only explain a difference that the rows' own hashes have shown. The hash of a small value would give
// it away, so they travel sealed.

// columnHashBytes lets one differing value in a million million go unnamed.
const columnHashBytes = 5

// ColumnName is what the broker calls a column of the source's view.
func ColumnName(column connector.ViewColumn) string {
	return protocol.Clip(protocol.Storable(column.Name), protocol.MaxNameBytes/4)
}

// hashedColumns lists the columns in which two rows with one uid can differ.
func hashedColumns(view *connector.View) []int {
	var columns []int
	for i := range view.Columns {
		if len(view.Key) > 0 && !slices.Contains(view.Key, i) {
			columns = append(columns, i)
		}
	}
	return columns
}

// hashColumns takes a row's normal form.
func hashColumns(normal *row.Builder, columns []int) []byte {
	hashes := make([]byte, 0, len(columns)*columnHashBytes+8)
	for _, i := range columns {
		hashes = binary.LittleEndian.AppendUint64(hashes, xxhash.Sum64(normal.Field(i)))[:len(hashes)+columnHashBytes]
	}
	return hashes
}

// packColumnHashes returns the source's hashes for a task's questions, in their order, or nil if it has none.
func packColumnHashes(ofTask []*question) []byte {
	if !slices.ContainsFunc(ofTask, func(q *question) bool { return len(q.columnHashes) > 0 }) {
		return nil
	}
	packed := make([]byte, 0, len(ofTask)*(1+len(ofTask[0].columnHashes)))
	for _, q := range ofTask {
		packed = appendSized(packed, q.columnHashes)
	}
	return packed
}

// nameColumns gives the target's items of a task the columns that differ, by what packColumnHashes returned on the source.
// It comes after judge, which decides for the columns with a tolerance.
func nameColumns(source *connector.View, ofTask []*question, packed []byte) {
	theirs := splitSized(packed)
	if len(theirs) != len(ofTask) {
		return
	}
	columns := hashedColumns(source)
	sets := map[string]protocol.ColumnSet{} // by a mark for each column, since most rows differ alike
	marks := make([]byte, len(columns))
	for n, q := range ofTask {
		if len(q.columnHashes) == 0 || len(q.columnHashes) != len(theirs[n]) {
			continue
		}
		for at, i := range columns {
			from := at * columnHashBytes
			differs := !bytes.Equal(q.columnHashes[from:][:columnHashBytes], theirs[n][from:][:columnHashBytes])
			if source.Columns[i].Rule.Tolerates() {
				differs = slices.Contains(q.beyondTolerance, i)
			}
			marks[at] = 0
			if differs {
				marks[at] = 1
			}
		}
		set, known := sets[string(marks)]
		if !known {
			set = markedSet(source, columns, marks)
			sets[string(marks)] = set
		}
		q.item.Columns = set
	}
}

func markedSet(source *connector.View, columns []int, marks []byte) protocol.ColumnSet {
	var names []string
	for at, i := range columns {
		if marks[at] != 0 {
			names = append(names, ColumnName(source.Columns[i]))
		}
	}
	return protocol.NewColumnSet(names...)
}
