package store

import (
	"context"
	"encoding/binary"
	"io"
	"time"

	"sverka/internal/broker/reconcile/discrepancy"
)

// Discrepancies are written by the million, and the driver's COPY spends longer on finding each value's encoder than
// the rest of their saving takes. So this file spells them in COPY's binary format itself.

const (
	copyDiscrepancies = `COPY discrepancies (link_id, id, change, created_at, changed_at, partition_id, entity_id, standing,
		resolved, uid, label, run_id, record, changed_columns, filed_under, as_opened) FROM STDIN (FORMAT binary)`
	copiedColumns = 16

	copyHeader = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00" // the signature, no flags, no extension

	// postgresEpoch is 2000-01-01, in microseconds since 1970.
	postgresEpoch = 946_684_800_000_000
)

func (s *Discrepancies) insert(ctx context.Context, all []*discrepancy.Discrepancy) error {
	rows := &copyReader{tx: s.tx, left: all, unread: []byte(copyHeader)}
	_, err := s.tx.DB.Conn().PgConn().CopyFrom(ctx, rows, copyDiscrepancies)
	return err
}

// copyReader spells rows as they are asked for, so that the server indexes some while the next are being spelt.
type copyReader struct {
	tx   *Tx
	left []*discrepancy.Discrepancy

	buffer []byte
	unread []byte
	record []byte
}

func (r *copyReader) Read(p []byte) (int, error) {
	if len(r.unread) == 0 {
		r.buffer = r.buffer[:0]
		for len(r.left) > 0 && len(r.buffer) < len(p)/2+1 {
			if err := r.add(r.left[0]); err != nil {
				return 0, err
			}
			r.left = r.left[1:]
		}
		r.unread = r.buffer
	}
	if len(r.unread) == 0 {
		return 0, io.EOF
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *copyReader) add(d *discrepancy.Discrepancy) (err error) {
	r.record, err = appendRecord(r.record[:0], &d.Record)
	if err != nil {
		return err
	}
	uid := d.Object.UID
	if discrepancy.IsOfPartition(d.Kind()) {
		uid = ""
	}
	row := binary.BigEndian.AppendUint16(r.buffer, copiedColumns)
	row = appendBigint(row, r.tx.Link.ID)
	row = appendBigint(row, d.ID)
	row = appendBigint(row, r.tx.counters.Change)
	row = appendInstant(row, d.CreatedAt)
	row = appendInstant(row, d.ChangedAt)
	row = appendInteger(row, d.PartitionID)
	row = appendInteger(row, d.Object.EntityID)
	row = appendSmallint(row, int16(d.Standing))
	row = appendBoolean(row, d.Resolved())
	row = appendText(row, uid)
	row = appendText(row, d.Label)
	row = appendText(row, d.Run)
	row = appendText(row, r.record)
	row = appendText(row, d.Columns)
	row = appendInteger(row, r.tx.Partitions.Get(d.PartitionID).filedUnder)
	r.buffer = appendBoolean(row, d.New)
	return nil
}

// Each field is its length, and then its bytes.

func appendBoolean(row []byte, truth bool) []byte {
	if truth {
		return appendText(row, "\x01")
	}
	return appendText(row, "\x00")
}

func appendSmallint(row []byte, n int16) []byte {
	return binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint32(row, 2), uint16(n))
}

func appendInteger(row []byte, n int32) []byte {
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(row, 4), uint32(n))
}

func appendBigint(row []byte, n int64) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(row, 8), uint64(n))
}

func appendInstant(row []byte, at time.Time) []byte {
	return appendBigint(row, at.UnixMicro()-postgresEpoch)
}

func appendText[T ~string | []byte](row []byte, text T) []byte {
	return append(binary.BigEndian.AppendUint32(row, uint32(len(text))), text...)
}
