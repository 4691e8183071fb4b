// Package tabular streams the rows of a CSV, JSON Lines, Parquet or xlsx file, however it was saved. A file that
// cannot be read to its end is an error, never fewer rows.
package tabular

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"sverka/internal/charset"
	"sverka/internal/row"
	"sverka/internal/spelling"
	"sverka/internal/suggest"
)

// Query names the columns to read. Names match exactly or, failing that, regardless of case, spaces and underscores.
type Query struct {
	Columns []string
	// Optional is how many of the last Columns a file may lack. Their cells are then empty.
	Optional int
	// Ragged lets a CSV row stop early, as in a file typed by hand. Otherwise such a row has been cut off.
	Ragged bool
	// Charset turns a text file into UTF-8.
	Charset charset.Decoder
	// Sheet names the sheet of a workbook. Without it, only one sheet may hold a table that has the Columns.
	Sheet string

	// Exact reads a file as data to compare: no cell is trimmed, no row of NULLs is skipped, and names match only exactly.
	Exact bool
}

// Cell is one value. Unless the query is Exact, it has no outer spaces.
type Cell struct {
	Text string
	// Null tells NULL from empty text. In CSV it is an empty field without quotes.
	Null bool
	// Typed says that the file stores a number, not text that looks like one.
	Typed bool
	// String says that the file stores a JSON string, of which Text is the content.
	String bool
	// Binary says that the file stores bytes, which may or may not be text.
	Binary bool
}

// null is the Cell of a NULL.
var null = Cell{Null: true}

// Row holds a cell for each column of the query. Cells is reused for the next row.
type Row struct {
	Position int64 // from 1, in the Layout's unit
	Cells    []Cell
}

// Layout is what reading found out about a file.
type Layout struct {
	Unit      string // of a row's position: "line" or "row"
	Separator byte   // of a CSV file
	// Columns are all of the file's, whether the query names them or not.
	Columns []string
	// Sparse says that Columns are only those which some row has: JSON has no header, and its writers leave out nulls.
	Sparse bool
	// AllQuoted says that the first records of a CSV file have every field in quotes, which leaves no way to spell NULL.
	AllQuoted bool
	// Kinds has the kind of each of Columns, in a file that declares them.
	Kinds []row.Kind
}

type format int

const (
	unknownFormat format = iota
	csvFormat
	jsonFormat
	parquetFormat
	workbookFormat
)

const gzipExtension = ".gz"

// Extension is the ending of name that tells its format, such as ".csv.gz", or "" if it has none.
func Extension(name string) string {
	plain, _ := cutGzip(name)
	if formatOf(plain) == unknownFormat {
		return name[len(plain):]
	}
	return name[len(plain)-len(path.Ext(plain)):]
}

func cutGzip(name string) (plain string, zipped bool) {
	if strings.EqualFold(path.Ext(name), gzipExtension) {
		return name[:len(name)-len(gzipExtension)], true
	}
	return name, false
}

func formatOf(name string) format {
	switch strings.ToLower(path.Ext(name)) {
	case ".csv", ".tsv", ".tab", ".txt":
		return csvFormat
	case ".jsonl", ".ndjson", ".json":
		return jsonFormat
	case ".parquet", ".parq", ".pq":
		return parquetFormat
	case ".xlsx", ".xlsm":
		return workbookFormat
	}
	return unknownFormat
}

// Read gives every row of the file to yield, and stops at yield's first error. The content tells the format where it
// can, and name otherwise.
func Read(name string, file *io.SectionReader, query Query, yield func(Row) error) (Layout, error) {
	if file.Size() == 0 {
		return Layout{}, errors.New("the file has zero bytes, as a failed export leaves it; an empty part still has its header")
	}
	plain, zipped := cutGzip(name)
	stream := bufio.NewReaderSize(io.NewSectionReader(file, 0, file.Size()), sampleBytes)
	start, _ := stream.Peek(len(parquetMagic)) // A failure comes again with the next read.
	switch {
	case zipped || bytes.HasPrefix(start, []byte("\x1f\x8b")):
		return readGzip(name, stream, formatOf(plain), query, yield)
	case string(start) == parquetMagic || formatOf(plain) == parquetFormat:
		return readParquet(file, query, yield)
	case string(start) == zipMagic:
		return readWorkbook(file, query, yield)
	case formatOf(plain) == workbookFormat:
		return Layout{}, errors.New("the file is no xlsx workbook, or has a password; save it as xlsx without one")
	}
	return readText(query.Charset.Reader(name, stream), formatOf(plain), query, yield)
}

// errEnough stops a read that has seen all it needs.
var errEnough = errors.New("enough has been read")

// Describe returns a file's layout. It reads no further than the first row, unless the file is JSON.
func Describe(name string, file *io.SectionReader, query Query) (Layout, error) {
	layout, err := Read(name, file, query, func(Row) error { return errEnough })
	switch {
	case !errors.Is(err, errEnough):
		return layout, err
	case layout.Sparse:
		return Read(name, file, query, func(Row) error { return nil })
	}
	return layout, nil
}

func readGzip(name string, zipped io.Reader, named format, query Query, yield func(Row) error) (layout Layout, err error) {
	stream, damage := gzip.NewReader(zipped)
	if damage == nil {
		layout, err = readText(query.Charset.Reader(name, stream), named, query, yield)
		if errors.Is(err, errEnough) {
			return layout, err
		}
		// Damage shows first as a strange row. The rest of the stream tells whether that was the cause.
		_, damage = io.Copy(io.Discard, stream)
	}
	if damage != nil {
		return layout, fmt.Errorf("the gzip file is cut off or damaged: %w", damage)
	}
	return layout, err
}

func readText(stream io.Reader, named format, query Query, yield func(Row) error) (Layout, error) {
	text := bufio.NewReaderSize(stream, sampleBytes)
	sample, err := text.Peek(sampleBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return Layout{}, err
	}
	if kind := binaryKind(sample); kind != "" {
		return Layout{}, fmt.Errorf("the file is %s, not CSV, JSON Lines, Parquet or xlsx", kind)
	}
	if named == jsonFormat || named != csvFormat && bytes.HasPrefix(bytes.TrimSpace(sample), []byte("{")) {
		columns := map[string]bool{}
		err := readJSON(text, query, columns, yield)
		return Layout{Unit: "row", Columns: slices.Sorted(maps.Keys(columns)), Sparse: true}, err
	}
	shape, err := sniff(sample, query)
	if err != nil {
		return Layout{}, err
	}
	layout := Layout{Unit: "line", Separator: shape.separator, Columns: shape.columns(query), AllQuoted: isAllQuoted(sample, shape)}
	return layout, readCSV(text, shape, query, yield)
}

// locate finds each column of the query among names. An optional one that is not there is -1.
func (q Query) locate(names []string) ([]int, error) {
	places := make([]int, len(q.Columns))
	for i, column := range q.Columns {
		found := matching(names, func(name string) bool { return name == column })
		if len(found) == 0 && !q.Exact {
			folded := spelling.Column(column)
			found = matching(names, func(name string) bool { return spelling.Column(name) == folded })
		}
		switch {
		case len(found) == 1:
			places[i] = found[0]
		case len(found) > 1:
			return nil, fmt.Errorf("%d columns are named %q", len(found), column)
		case q.requires(i):
			return nil, noColumn(column, names)
		default:
			places[i] = -1
		}
	}
	return places, nil
}

// trim cuts a cell's outer spaces, unless the query is Exact.
func (q Query) trim(text string) string {
	if q.Exact {
		return text
	}
	return strings.TrimSpace(text)
}

func (q Query) requires(column int) bool { return column < len(q.Columns)-q.Optional }

func noColumn(column string, names []string) error {
	const longestName = 100
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" || len(name) > longestName })
	return fmt.Errorf("there is no column %q%s", column, suggest.Hint(column, names))
}

func matching(names []string, match func(string) bool) (places []int) {
	for i, name := range names {
		if match(name) {
			places = append(places, i)
		}
	}
	return places
}
