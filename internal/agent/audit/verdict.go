package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"

	"sverka/internal/connector"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// Under rules, two exact hashes do not tell whether two rows are equal. So the source's recheck hands the target's an
// extract of each row, and the target gives the verdict. A table with no key needs none: its uids follow the rules.

const (
	// extractHashBytes is the length of an extract's hash.
	extractHashBytes = len(row.Hash{})

	// extractsBytes is about how much the extracts of one task should take, and fieldBytes what most fields stay within.
	extractsBytes = 4 << 20
	fieldBytes    = 24
)

func needsVerdict(view *connector.View) bool { return !view.HashTellsEquality() }

// recheckLimit returns how many rows of a table one recheck may ask for, or 0 if the broker's own limit will do.
func recheckLimit(view *connector.View) int {
	limit := extractsBytes / (extractHashBytes + fieldBytes*len(view.Tolerant()) + columnHashBytes*len(view.Columns))
	if limit >= protocol.MaxRecheckUIDs {
		return 0
	}
	return limit
}

// extractOf takes a row's normal form. The extract is the hash of the fields with no tolerance, and then the others.
func extractOf(view *connector.View, normal *row.Builder) []byte {
	extract := make([]byte, extractHashBytes, extractHashBytes+fieldBytes)
	others := sha256.New()
	for i := range view.Columns {
		if view.Columns[i].Rule.Tolerates() {
			extract = appendSized(extract, normal.Field(i))
		} else {
			others.Write(normal.Field(i))
		}
	}
	copy(extract[:extractHashBytes], others.Sum(nil))
	return extract
}

// compareExtracts reports whether two rows are equal under the rules, and lists the columns that are not within their
// tolerance. An empty extract equals nothing.
func compareExtracts(view *connector.View, source, target []byte) (equal bool, beyondTolerance []int) {
	if len(source) < extractHashBytes || len(target) < extractHashBytes {
		return false, nil
	}
	ours := splitSized(source[extractHashBytes:])
	theirs := splitSized(target[extractHashBytes:])
	tolerant := view.Tolerant()
	if len(ours) != len(tolerant) || len(theirs) != len(tolerant) {
		return false, nil
	}
	for n, i := range tolerant {
		if !view.Columns[i].Rule.Equal(ours[n], theirs[n]) {
			beyondTolerance = append(beyondTolerance, i)
		}
	}
	return len(beyondTolerance) == 0 && bytes.Equal(source[:extractHashBytes], target[:extractHashBytes]), beyondTolerance
}

// packExtracts returns the source's extracts for a task's questions, in their order.
func packExtracts(ofTask []*question) ([]byte, error) {
	var packed []byte
	for _, q := range ofTask {
		packed = appendSized(packed, q.soleExtract())
	}
	if len(packed) > protocol.MaxHandoverBytes*3/4 {
		return nil, fmt.Errorf("the values of its columns with a tolerance are too long to compare: %d rows take %d MiB", len(ofTask), len(packed)>>20)
	}
	return packed, nil
}

// judge gives the target's questions of a task their verdicts, by what packExtracts returned on the source.
func judge(view *connector.View, ofTask []*question, packed []byte) error {
	if len(packed) == 0 {
		return errors.New("the broker did not pass on what the source handed over, which rules need; upgrade the broker")
	}
	extracts := splitSized(packed)
	if len(extracts) != len(ofTask) {
		return errHandover
	}
	for i, q := range ofTask {
		equal, beyondTolerance := compareExtracts(view, extracts[i], q.soleExtract())
		q.beyondTolerance = beyondTolerance
		q.item.Verdict = protocol.ItemDiffers
		if equal {
			q.item.Verdict = protocol.ItemEqual
		}
	}
	return nil
}

// soleExtract is empty for a question that no row answers, or that unlike rows do.
func (q *question) soleExtract() []byte {
	if q.unlike {
		return nil
	}
	return q.extract
}

func appendSized(dst, part []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(part))), part...)
}

// splitSized reverses appendSized. It stops at a part that is cut short.
func splitSized(data []byte) [][]byte {
	var parts [][]byte
	for len(data) > 0 {
		size, n := binary.Uvarint(data)
		if n <= 0 || size > uint64(len(data)-n) {
			break
		}
		parts = append(parts, data[n:][:size])
		data = data[n:][size:]
	}
	return parts
}
