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
	quoted    []bool // for each of fields
	ending    string // of the last line

	// exact keeps a field's outer spaces and the line endings inside it, and records that have no text.
	exact bool
}

func newRecords(text io.Reader, separator byte) *records {
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, maxRecordBytes)
	lines.Split(splitLines)
	return &records{lines: lines, separator: separator}
}

// splitLines ends a line after LF, CR LF or a lone CR.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end >= 0 && bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end+2], nil
	case end >= 0 && (atEOF || end+1 < len(data)):
		return end + 1, data[:end+1], nil
	case atEOF && len(data) > 0:
		return len(data), data, nil
	}
	return 0, nil, nil
}

// next reads the next record into fields, or returns io.EOF.
func (r *records) next() error {
	for {
		line, err := r.nextLine()
		if err != nil {
			return err
		}
		if line == dosEndOfFile && r.ending == "" {
			return io.EOF
		}
		r.start = r.line
		r.fields = r.fields[:0]
		r.quoted = r.quoted[:0]
		for more := true; more; {
			r.quoted = append(r.quoted, strings.HasPrefix(line, `"`))
			var field string
			field, line, more, err = r.cutField(line)
			if err != nil {
				return err
			}
			if !r.exact {
				field = strings.TrimSpace(field)
			}
			r.fields = append(r.fields, field)
		}
		if r.exact || slices.ContainsFunc(r.fields, func(field string) bool { return field != "" && field != dosEndOfFile }) {
			return nil
		}
	}
}

const dosEndOfFile = "\x1a"

func (r *records) nextLine() (string, error) {
	if r.lines.Scan() {
		r.line++
		whole := r.lines.Text()
		line := strings.TrimRight(whole, "\r\n")
		r.ending = whole[len(line):]
		return line, nil
	}
	if errors.Is(r.lines.Err(), bufio.ErrTooLong) {
		return "", fmt.Errorf("line %d is longer than %d MiB", r.line+1, maxRecordBytes>>20)
	}
	return "", cmp.Or(r.lines.Err(), io.EOF)
}

// cutField takes the first field off line, reading on while its quote is open. more says that a separator followed.
func (r *records) cutField(line string) (field, rest string, more bool, err error) {
	separator := string(rune(r.separator))
	rest = line
	if !r.exact {
		rest = strings.TrimLeft(line, " ")
	}
	rest, quoted := strings.CutPrefix(rest, `"`)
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
	case after == "", !r.exact && strings.TrimSpace(after) == "":
		return inside, rest, more, nil
	case r.line > opened: // A stray quote has met another one, rows further on.
		return "", "", false, unclosed(opened)
	case r.exact:
		return "", "", false, fmt.Errorf("line %d has %.20q after a closing quote; a quote inside a value must be doubled", r.line, after)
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
			if r.exact {
				text.WriteString(r.ending)
			} else {
				text.WriteByte('\n')
			}
			line, err = r.nextLine()
			if errors.Is(err, io.EOF) || text.Len() > maxRecordBytes {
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
