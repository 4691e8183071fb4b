package postgres

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"
)

// arriving gives a stream in pieces of at most so many bytes.
func arriving(stream []byte, piece int) io.Reader {
	whole := bytes.NewReader(stream)
	return readerFunc(func(p []byte) (int, error) { return whole.Read(p[:min(len(p), piece)]) })
}

// receiveAll reads as a query does, and describes each message and the error that ends them.
// From an inbox, it also counts the rows that it took.
func receiveAll(from io.Reader) (heard []string, taken int64) {
	hearRow := func(fields [][]byte) error {
		line := "row"
		for _, field := range fields {
			line += fmt.Sprintf(" %t %q", field == nil, field)
		}
		heard = append(heard, line)
		return nil
	}
	frontend := pgproto3.NewFrontend(from, io.Discard)
	frontend.SetMaxBodyLen(1 << 20)
	for {
		message, err := frontend.Receive()
		if err != nil {
			return append(heard, err.Error()), taken
		}
		first, isRow := message.(*pgproto3.DataRow)
		if !isRow {
			heard = append(heard, fmt.Sprintf("%T", message))
			continue
		}
		_ = hearRow(first.Values)
		if in, ok := from.(*inbox); ok {
			more, _ := in.takeRows(len(first.Values), hearRow)
			taken += more
		}
	}
}

func requireSameAsPgx(t *testing.T, stream []byte, piece int) (taken int64) {
	t.Helper()
	want, _ := receiveAll(arriving(stream, piece))
	got, taken := receiveAll(newInbox(arriving(stream, piece)))
	require.Equal(t, want, got)
	return taken
}

// randomStream is mostly rows of one width. Some are larger than an inbox.
func randomStream(t testing.TB, random *rand.Rand, messages int) (stream []byte) {
	t.Helper()
	width := random.IntN(5)
	for range messages {
		row := &pgproto3.DataRow{Values: make([][]byte, width)}
		for i := range row.Values {
			if size := random.IntN(12) - 2; size >= 0 {
				row.Values[i] = []byte(strings.Repeat("D", size))
			}
		}
		var message pgproto3.BackendMessage = row
		switch random.IntN(50) {
		case 0:
			message = &pgproto3.NoticeResponse{Message: "D"}
		case 1:
			message = &pgproto3.CommandComplete{CommandTag: []byte("SELECT 1")}
		case 2:
			width = random.IntN(5)
		case 3:
			message = &pgproto3.DataRow{Values: [][]byte{make([]byte, random.IntN(messages*200))}}
		}
		var err error
		stream, err = message.Encode(stream)
		require.NoError(t, err)
	}
	return stream
}

func TestInboxGivesWhatPgxAloneWould(t *testing.T) {
	t.Parallel()
	var taken int64
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		stream := randomStream(t, random, 400)
		if seed%2 == 1 { // the connection breaks
			stream = stream[:random.IntN(len(stream))]
		}
		taken += requireSameAsPgx(t, stream, 1+random.IntN(1<<random.IntN(18)))
	}
	require.Positive(t, taken)
}

func FuzzInbox(f *testing.F) {
	for seed := range uint64(5) {
		f.Add(randomStream(f, rand.New(rand.NewPCG(seed, 0)), 6), uint16(1000))
	}
	f.Add([]byte("D\x00\x00\x00\x00"), uint16(1000))
	f.Fuzz(func(t *testing.T, stream []byte, piece uint16) { requireSameAsPgx(t, stream, 1+int(piece)) })
}

// The server sends a notice in the midst of the rows, and then fails.
func TestQueryGivesEachRowInOrderUpToAnError(t *testing.T) {
	const rows = 50_000
	f := newFixture(t, fmt.Sprintf(`
		CREATE TABLE t AS SELECT generate_series(1, %d) AS id;
		CREATE FUNCTION note(id int) RETURNS text LANGUAGE plpgsql AS $$ BEGIN
			IF id = %[1]d THEN RAISE 'the last row'; END IF;
			IF id %% 1000 = 0 THEN RAISE NOTICE 'so far'; RETURN repeat('x', id); END IF;
			RETURN CASE WHEN id %% 2 = 0 THEN '' END;
		END $$`, rows))
	sel, err := f.db.selection(t.Context(), f.views()["t"])
	require.NoError(t, err)
	opened, err := f.db.Snapshot(t.Context())
	require.NoError(t, err)
	defer opened.Close()

	for range 2 { // the connection serves again
		id := int64(0)
		given, err := opened.(*snapshot).read(t.Context(), query{table: sel.table, sql: "SELECT id, note(id) FROM t"}, func(fields [][]byte) error {
			id++
			var note []byte
			if id%1000 == 0 {
				note = bytes.Repeat([]byte("x"), int(id))
			} else if id%2 == 0 {
				note = []byte{}
			}
			require.Equal(t, id, parseInteger(fields[0]))
			require.Equal(t, note, fields[1])
			return nil
		})
		require.ErrorContains(t, err, "the last row")
		require.EqualValues(t, rows-1, id)
		require.Equal(t, id, given)
	}
}
