package postgres

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

const (
	inboxBytes = 32 << 10
	inboxKey   = "sverka inbox"

	// A message begins with its kind, and a length that counts itself. A row goes on with the number of its fields.
	headerBytes    = 1 + 4
	rowHeaderBytes = headerBytes + 2
	dataRow        = 'D'
)

// inbox holds the messages that have arrived on a connection, and lets pgx read one at a time. So between two of pgx's
// rows, a query can take the whole ones that are waiting, without pgx's five calls for each (see BenchmarkInbox).
// Everything else is left to pgx: waiting, errors, and any message that is not plainly such a row.
type inbox struct {
	arrived *bufio.Reader
	unread  int64 // the bytes that remain of the message that pgx is reading
	fields  [][]byte
}

func newInbox(conn io.Reader) *inbox { return &inbox{arrived: bufio.NewReaderSize(conn, inboxBytes)} }

// addInbox is a pool's BeforeConnect.
func addInbox(_ context.Context, config *pgx.ConnConfig) error {
	var latest *inbox // each address that is tried gets one
	config.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		latest = newInbox(r)
		return pgproto3.NewFrontend(latest, w)
	}
	afterConnect := config.AfterConnect
	config.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		conn.CustomData()[inboxKey] = latest
		return afterConnect(ctx, conn)
	}
	return nil
}

func inboxOf(conn *pgconn.PgConn) *inbox { return conn.CustomData()[inboxKey].(*inbox) }

// Read never goes past the end of a message.
func (in *inbox) Read(p []byte) (int, error) {
	if in.unread == 0 {
		header, err := in.arrived.Peek(headerBytes)
		if err != nil {
			return 0, err
		}
		in.unread = max(messageBytes(header), headerBytes) // pgx refuses a length that is less
	}
	n, err := in.arrived.Read(p[:min(int64(len(p)), in.unread)])
	in.unread -= int64(n)
	return n, err
}

func messageBytes(header []byte) int64 { return 1 + int64(binary.BigEndian.Uint32(header[1:])) }

// takeRows gives the rows of so many fields that come next, as far as they have arrived. It must follow a row that pgx has read.
func (in *inbox) takeRows(width int, each func(fields [][]byte) error) (rows int64, err error) {
	if len(in.fields) != width {
		in.fields = make([][]byte, width)
	}
	waiting, _ := in.arrived.Peek(in.arrived.Buffered()) // neither this nor Discard reads, so neither can fail
	taken := 0
	for err == nil {
		size := splitRow(waiting[taken:], in.fields)
		if size == 0 {
			break
		}
		taken += size
		rows++
		err = each(in.fields)
	}
	_, _ = in.arrived.Discard(taken)
	return rows, err
}

// splitRow points fields into the row that data begins with, and returns its size. That is 0 if data begins with anything
// but a whole and well-formed row of as many fields.
func splitRow(data []byte, fields [][]byte) int {
	if len(data) < rowHeaderBytes || data[0] != dataRow || messageBytes(data) > int64(len(data)) {
		return 0
	}
	if int(binary.BigEndian.Uint16(data[headerBytes:])) != len(fields) {
		return 0
	}
	end := int(messageBytes(data))
	at := rowHeaderBytes
	for i := range fields {
		if at+4 > end {
			return 0
		}
		size := int(int32At(data[at : at+4]))
		at += 4
		switch {
		case size == -1:
			fields[i] = nil
		case size < 0 || size > end-at:
			return 0
		default:
			fields[i] = data[at : at+size : at+size]
			at += size
		}
	}
	if at != end {
		return 0
	}
	return end
}
