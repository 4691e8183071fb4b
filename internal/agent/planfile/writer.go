package planfile

import (
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"sverka/internal/agent/body"
	"sverka/internal/connector"
	"sverka/internal/row"
)

// Writer appends to a file. Nothing is durable until the caller syncs that.
type Writer struct {
	file   *os.File
	buffer []byte

	given map[*connector.View]int // the numbers of the views that the file began with
	views []string                // their lines, so that views which are alike share a number
	now   mark
	last  mark // before the latest batch
}

// mark is a place in the file.
type mark struct {
	offset int64
	crc    uint32
	views  int
}

// NewWriter begins an empty file. Views that refer to each other must be given here; others may come with their rows.
func NewWriter(file *os.File, header Header, views []*connector.View) (*Writer, error) {
	header.Version = version
	line, err := json.Marshal(header)
	if err != nil {
		return nil, err
	}
	w := &Writer{file: file, buffer: append(line, '\n')}
	numbers := make(map[*connector.View]int, len(views))
	for i, view := range views {
		numbers[view] = i
	}
	for _, view := range views {
		line, err := viewLine(view, numbers)
		if err != nil {
			return nil, err
		}
		w.views = append(w.views, line)
		w.buffer = append(w.buffer, line...)
	}
	w.given = numbers
	return w, w.flush()
}

func viewLine(view *connector.View, numbers map[*connector.View]int) (string, error) {
	stored := storedView{Schema: view.Table.Schema, Name: view.Table.Name, Reading: *view}
	stored.Reading.Table = nil
	stored.Reading.Refs = nil
	stored.Reading.Marked = nil
	if view.Marked != nil {
		stored.Mark = &view.Marked.Columns[len(view.Columns)]
	}
	for _, ref := range view.Refs {
		stored.Refs = append(stored.Refs, storedRef{Columns: ref.Columns, Parent: numbers[ref.Parent], ParentColumns: ref.ParentColumns})
	}
	text, err := json.Marshal(stored, viewOptions)
	if err != nil {
		return "", fmt.Errorf("describe %s: %w", view.Table.Entity(), err)
	}
	return viewOpening + string(text) + "}\n", nil
}

var viewOptions = json.JoinOptions(json.Deterministic(true), json.OmitZeroStructFields(true), jsonv1.FormatDurationAsNano(true))

// WriteBatch appends the changes of one transaction.
func (w *Writer) WriteBatch(changes []Change) error {
	w.last = w.now
	numbers := map[*connector.View]int{}
	for i := range changes {
		view := changes[i].View
		if _, known := numbers[view]; !known {
			number, err := w.number(view)
			if err != nil {
				return err
			}
			numbers[view] = number
		}
		w.buffer = appendChange(w.buffer, numbers[view], &changes[i])
	}
	w.buffer = appendChecksum(w.buffer, crc32.Update(w.now.crc, castagnoli, w.buffer))
	return w.flush()
}

// number returns a view's number, and describes the view if the file has not yet.
func (w *Writer) number(view *connector.View) (int, error) {
	if number, given := w.given[view]; given {
		return number, nil
	}
	line, err := viewLine(view, w.given)
	if err != nil {
		return 0, err
	}
	if number := slices.Index(w.views, line); number >= 0 {
		return number, nil
	}
	w.views = append(w.views, line)
	w.buffer = append(w.buffer, line...)
	return len(w.views) - 1, nil
}

func appendChecksum(line []byte, crc uint32) []byte {
	return fmt.Appendf(line, "%s\"%08x\"}\n", crcOpening, crc)
}

// appendChange spells the line by hand, since a fill journals millions of them.
func appendChange(line []byte, table int, c *Change) []byte {
	line = append(line, rowOpening...)
	line = strconv.AppendInt(line, int64(table), 10)
	line = append(line, `,"uid":`...)
	line = body.AppendValue(line, row.Value{Text: c.UID})
	line = appendValues(line, `,"old":[`, c.Old)
	line = appendValues(line, `,"new":[`, c.New)
	if c.Old == nil && c.New == nil {
		line = append(line, `,"hash":"`...)
		line = hex.AppendEncode(line, c.OldHash[:])
		line = append(line, '"')
	}
	if c.Outside {
		line = append(line, `,"outside":true`...)
	}
	return append(line, "}\n"...)
}

func appendValues(line []byte, opening string, values []row.Value) []byte {
	if values == nil {
		return line
	}
	line = append(line, opening...)
	for i, value := range values {
		if i > 0 {
			line = append(line, ',')
		}
		line = body.AppendValue(line, value)
	}
	return append(line, ']')
}

// MarkCommitted says that the target has taken the latest batch of a journal.
func (w *Writer) MarkCommitted() error {
	w.buffer = append(w.buffer, committedLine...)
	return w.flush()
}

// DropBatch takes back the latest batch, or as much of it as was written.
func (w *Writer) DropBatch() error {
	w.now = w.last
	w.views = w.views[:w.now.views]
	w.buffer = w.buffer[:0]
	return w.file.Truncate(w.now.offset)
}

// End closes a plan.
func (w *Writer) End() error {
	if err := w.WriteBatch(nil); err != nil { // so that even a plan with no rows has a checksum
		return err
	}
	w.buffer = append(w.buffer, endLine...)
	return w.flush()
}

func (w *Writer) flush() error {
	data := w.buffer
	w.buffer = w.buffer[:0]
	if _, err := w.file.WriteAt(data, w.now.offset); err != nil {
		return err
	}
	w.now = mark{offset: w.now.offset + int64(len(data)), crc: crc32.Update(w.now.crc, castagnoli, data), views: len(w.views)}
	return nil
}
