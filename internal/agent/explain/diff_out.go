package explain

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/outfile"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/spreadsheet"
)

// diffLine is one difference with both copies, each a body or, for a side that lacks the row, nil.
type diffLine struct {
	Entity  string         `json:"entity"`
	UID     string         `json:"uid"`
	Kind    protocol.Kind  `json:"kind"`
	Columns []string       `json:"columns"`
	Source  jsontext.Value `json:"source"`
	Target  jsontext.Value `json:"target"`
}

type diffWriter interface {
	write(*diffLine) error
	flush() error
}

var diffFormats = map[string]func(io.Writer) diffWriter{".csv": newCSVWriter, ".jsonl": newLinesWriter}

// CheckDiffFile refuses a file that WriteDiff could not write.
func CheckDiffFile(path string) error {
	if diffFormats[strings.ToLower(filepath.Ext(path))] == nil {
		return fmt.Errorf("%s must end in .csv or .jsonl", path)
	}
	return outfile.Check(path)
}

// WriteDiff replaces a file with every open difference of the selected tables, and both copies as they are now.
// It holds one batch of rows at a time.
func (e *Explainer) WriteDiff(ctx context.Context, path string) error {
	if err := CheckDiffFile(path); err != nil {
		return err
	}
	return outfile.Replace(path, func(file io.Writer) error {
		out := diffFormats[strings.ToLower(filepath.Ext(path))](file)
		for _, pair := range e.source().Pairing.Selected() {
			if pair.Err != nil || e.Audit.Errors[pair.Entity] != "" || len(e.Audit.Totals[pair.Entity].Open) == 0 {
				continue
			}
			if err := e.writeDiffOf(ctx, pair, out); err != nil {
				return err
			}
		}
		return out.flush()
	})
}

func (e *Explainer) writeDiffOf(ctx context.Context, pair *pairing.Table, out diffWriter) error {
	reader := &copyReader{explainer: e}
	for page, err := range e.source().Link.Discrepancies(ctx, queryOf(e.filter(pair.Entity), largestBatch)) {
		if err != nil {
			return err
		}
		var lines []diffLine
		var wanted []rowCopies
		for _, d := range page {
			if e.isOfOpenRow(&d) {
				lines = append(lines, diffLine{Entity: d.Entity, UID: *d.SourceUID, Kind: d.Kind, Columns: d.Columns})
				wanted = append(wanted, rowCopies{pair: pair, uid: *d.SourceUID})
			}
		}
		err = reader.each(ctx, wanted, func(i int, copies rowCopies) error {
			line := lines[i]
			line.Source = copies.source
			line.Target = copies.target
			return out.write(&line)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

type linesWriter struct {
	buffer  *bufio.Writer
	encoder *jsontext.Encoder
}

func newLinesWriter(file io.Writer) diffWriter {
	buffer := bufio.NewWriter(file)
	return &linesWriter{buffer: buffer, encoder: jsontext.NewEncoder(buffer)}
}

func (w *linesWriter) write(line *diffLine) error { return json.MarshalEncode(w.encoder, line) }

func (w *linesWriter) flush() error { return w.buffer.Flush() }

type csvWriter struct{ sheet *spreadsheet.Writer }

func newCSVWriter(file io.Writer) diffWriter {
	sheet := spreadsheet.NewWriter(file, ",")
	sheet.Row("entity", "uid", "kind", "columns", "source", "target")
	return &csvWriter{sheet: sheet}
}

func (w *csvWriter) write(line *diffLine) error {
	text := spreadsheet.Text
	w.sheet.Row(text(line.Entity), text(line.UID), string(line.Kind), text(strings.Join(line.Columns, ", ")),
		text(string(line.Source)), text(string(line.Target)))
	return nil
}

func (w *csvWriter) flush() error { return w.sheet.Flush() }
