package tabular

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// maxRecordBytes bounds memory when a quote is never closed or a line never ends.
const maxRecordBytes = 16 << 20

// records splits CSV text. encoding/csv cannot serve: strict, it refuses the bare quotes of ООО "Ромашка"; lazy, it takes
// the rest of a file into an unclosed quote without a word.
type records struct {
	lines     *bufio.Scanner
	separator byte
	line      int64 // the last one read
	start     int64 // the line on which fields began
	fields    []string
}

func newRecords(text io.Reader, separator byte) *records {
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, maxRecordBytes)
	lines.Split(splitLines)
	return &records{lines: lines, separator: separator}
}

// splitLines ends a line at LF, CR LF or a lone CR.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end >= 0 && bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	case end >= 0 && (atEOF || end+1 < len(data)):
		return end + 1, data[:end], nil
	case atEOF && len(data) > 0:
		return len(data), data, nil
	}
	return 0, nil, nil
}

// next reads the next record that has any text into fields, or gives io.EOF.
func (r *records) next() error {
	for {
		line, err := r.nextLine()
		if err != nil {
			return err
		}
		r.start, r.fields = r.line, r.fields[:0]
		for more := true; more; {
			var field string
			if field, line, more, err = r.cutField(line); err != nil {
				return err
			}
			r.fields = append(r.fields, strings.TrimSpace(field))
		}
		if slices.ContainsFunc(r.fields, func(field string) bool { return field != "" && field != dosEndOfFile }) {
			return nil
		}
	}
}

const dosEndOfFile = "\x1a"

func (r *records) nextLine() (string, error) {
	if r.lines.Scan() {
		r.line++
		return r.lines.Text(), nil
	}
	if errors.Is(r.lines.Err(), bufio.ErrTooLong) {
		return "", fmt.Errorf("line %d is longer than %d MiB", r.line+1, maxRecordBytes>>20)
	}
	return "", cmp.Or(r.lines.Err(), io.EOF)
}

// cutField takes the first field off line, reading on while its quote is open. more says that a separator followed.
func (r *records) cutField(line string) (field, rest string, more bool, err error) {
	separator := string(rune(r.separator))
	rest, quoted := strings.CutPrefix(strings.TrimLeft(line, " "), `"`)
	if !quoted {
		field, rest, more = strings.Cut(line, separator)
		return field, rest, more, nil
	}
	opened := r.line
	inside, rest, err := r.cutQuoted(rest)
	if err != nil {
		return "", "", false, err
	}
	after, rest, more := strings.Cut(rest, separator)
	switch {
	case strings.TrimSpace(after) == "":
		return inside, rest, more, nil
	case r.line > opened: // A stray quote has met another one, rows further on.
		return "", "", false, unclosed(opened)
	}
	return `"` + inside + `"` + after, rest, more, nil
}

// cutQuoted reads up to the closing quote.
func (r *records) cutQuoted(line string) (inside, rest string, err error) {
	var text strings.Builder
	for opened := r.line; ; {
		part, after, closed := strings.Cut(line, `"`)
		text.WriteString(part)
		switch {
		case closed && strings.HasPrefix(after, `"`):
			text.WriteByte('"')
			line = after[1:]
		case closed:
			return text.String(), after, nil
		default:
			text.WriteByte('\n')
			if line, err = r.nextLine(); errors.Is(err, io.EOF) || text.Len() > maxRecordBytes {
				return "", "", unclosed(opened)
			} else if err != nil {
				return "", "", err
			}
		}
	}
}

func unclosed(line int64) error {
	return fmt.Errorf("line %d opens a quote that is never closed; the file may be cut off", line)
}
