package planfile

import (
	"bytes"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// sample returns a file of two batches, and their changes.
func sample(t testing.TB, kind Kind) ([]byte, [][]Change) {
	t.Helper()
	text := row.Type{Kind: row.Text}
	view := &connector.View{Table: &connector.Table{Schema: "app", Name: "t"}, Key: []int{0}, Where: "v <> ''"}
	for _, name := range []string{"id", "v"} {
		view.Columns = append(view.Columns, connector.ViewColumn{Column: connector.Column{Name: name, Type: text}, As: text})
	}
	batches := [][]Change{
		{
			{View: view, UID: "1", Old: []row.Value{{Text: "1"}, {Null: true}}, New: []row.Value{{Text: "1"}, {Text: "\n{\"end\":true}\n"}}, Outside: true},
			{View: view, UID: "\xff", New: []row.Value{{Text: "\xff"}, {}}},
		},
		{{View: view, UID: "3", OldHash: row.Hash{1, 2, 3}}},
	}
	file, err := os.Create(filepath.Join(t.TempDir(), "plan"))
	require.NoError(t, err)
	defer file.Close()
	w, err := NewWriter(file, Header{Kind: kind, Run: "run"}, nil)
	require.NoError(t, err)
	require.NoError(t, w.WriteBatch(batches[1]))
	require.NoError(t, w.DropBatch())
	for _, batch := range batches {
		require.NoError(t, w.WriteBatch(batch))
		if kind == Journal {
			require.NoError(t, w.MarkCommitted())
		}
	}
	if kind == Plan {
		require.NoError(t, w.End())
	}
	data, err := os.ReadFile(file.Name())
	require.NoError(t, err)
	return data, batches
}

func readAll(data []byte) (*File, []Change, error) {
	file, err := Open(bytes.NewReader(data))
	if err != nil {
		return nil, nil, err
	}
	var all []Change
	for _, batch := range file.Batches {
		changes, err := file.Read(batch)
		if err != nil {
			return nil, nil, err
		}
		all = append(all, changes...)
	}
	return file, all, nil
}

func TestAPlanIsReadWholeOrNotAtAll(t *testing.T) {
	data, batches := sample(t, Plan)
	_, changes, err := readAll(data)
	require.NoError(t, err)
	require.Equal(t, slices.Concat(batches...), changes)

	for i := range data {
		_, _, err := readAll(data[:i])
		require.ErrorContains(t, err, "cut off", "after %d bytes", i)

		edited := bytes.Clone(data)
		edited[i] ^= 1
		_, _, err = readAll(edited)
		require.Error(t, err, "byte %d edited", i)
	}
	lines := bytes.SplitAfter(data, []byte("\n"))
	_, _, err = readAll(bytes.Join(slices.Delete(lines, 2, 3), nil))
	require.ErrorContains(t, err, "lines 1 to 4 do not match their checksum")
	_, _, err = readAll(bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")))
	require.ErrorContains(t, err, "line endings")
	_, _, err = readAll(append(bytes.Clone(data), "more"...))
	require.ErrorContains(t, err, "after its end")
}

func TestACutOffJournalHasItsWholeBatches(t *testing.T) {
	data, batches := sample(t, Journal)
	for i := bytes.IndexByte(data, '\n') + 1; i <= len(data); i++ {
		file, changes, err := readAll(data[:i])
		require.NoError(t, err, "after %d bytes", i)

		whole := data[:bytes.LastIndexByte(data[:i], '\n')+1]
		kept := bytes.Count(whole, []byte(crcOpening))
		want := slices.Concat(batches[:kept]...)
		slices.Reverse(want)
		require.Equal(t, want, changes, "after %d bytes", i)
		if kept > 0 {
			require.Equal(t, bytes.Count(whole, []byte(committedLine)) < kept, file.Batches[0].InDoubt, "after %d bytes", i)
		}
	}
}

func TestADamagedJournalIsRefused(t *testing.T) {
	data, _ := sample(t, Journal)
	for i := range len(data) - len(committedLine) {
		edited := bytes.Clone(data)
		edited[i] ^= 1
		_, _, err := readAll(edited)
		require.Error(t, err, "byte %d edited", i)
	}
}

// FuzzRead mends the checksums, so that what it makes reaches the rest of the parser.
func FuzzRead(f *testing.F) {
	for _, kind := range []Kind{Plan, Journal} {
		data, _ := sample(f, kind)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var mended []byte
		for line := range bytes.Lines(data) {
			if bytes.HasPrefix(line, []byte(crcOpening)) {
				line = appendChecksum(nil, crc32.Checksum(mended, castagnoli))
			}
			mended = append(mended, line...)
		}
		file, changes, err := readAll(mended)
		if err != nil {
			return
		}
		require.EqualValues(t, file.Rows(), len(changes))
		for _, c := range changes {
			require.NotEmpty(t, c.Expected())
			require.NotEmpty(t, c.Wanted())
			if stored := c.Stored(); stored != nil {
				require.NotPanics(t, func() { c.View.FirstUID(stored) })
			}
		}
	})
}
