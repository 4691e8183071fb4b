package planfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"

	"github.com/go-json-experiment/json"

	"sverka/internal/connector"
)

// maxHeaderBytes keeps a large file of another kind from being read for its first line.
const maxHeaderBytes = 64 << 10

// File is a file whose checksums hold. It keeps no rows in memory.
type File struct {
	Header Header

	// Views have only the names of their tables, until the caller gives them those of a catalog.
	Views []*connector.View

	// Batches are in the order of applying: a journal's last comes first.
	Batches []Batch

	data io.ReaderAt
}

// Batch is where one transaction's changes are in the file.
type Batch struct {
	Rows int

	// InDoubt says that a journal's run did not learn, or did not live to note, whether the target took the batch.
	InDoubt bool

	start     mark
	end       mark // before its checksum
	firstLine int
}

// ReadHeader reads the first line alone.
func ReadHeader(data io.ReaderAt) (Header, error) {
	line, err := bufio.NewReader(io.NewSectionReader(data, 0, maxHeaderBytes)).ReadBytes('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return Header{}, err
	}
	var header Header
	err = json.Unmarshal(line, &header)
	switch {
	case err != nil || header.Kind != Plan && header.Kind != Journal:
		return Header{}, errors.New("it is not a plan, or it is cut off in its first line; `sverka sync --plan FILE` makes one")
	case header.Version != version:
		return Header{}, fmt.Errorf("it is in format %d, and this release reads format %d", header.Version, version)
	}
	return header, nil
}

// Open checks a whole file. A plan that is cut off is an error. A journal that is cut off ends with its last whole batch,
// since a batch is committed only once it is on disk.
func Open(data io.ReaderAt) (*File, error) {
	header, err := ReadHeader(data)
	if err != nil {
		return nil, err
	}
	s := &scanner{file: &File{Header: header, data: data}}
	if err := eachLine(io.NewSectionReader(data, 0, math.MaxInt64), s.take); err != nil {
		return nil, err
	}
	if header.Kind == Plan && !s.ended {
		return nil, fmt.Errorf("it is cut off after line %d; copy it again, or make a new plan", s.lines)
	}
	s.file.Views, err = decodeViews(s.views[:s.checkedViews])
	if err != nil {
		return nil, err
	}
	s.file.Batches = slices.DeleteFunc(s.file.Batches, func(b Batch) bool { return b.Rows == 0 })
	if header.Kind == Journal {
		slices.Reverse(s.file.Batches)
	}
	return s.file, nil
}

// eachLine gives each line with its line feed, which the last may lack.
func eachLine(data io.Reader, take func(line []byte) error) error {
	lines := bufio.NewReaderSize(data, 1<<16)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil && (len(line) == 0 || !errors.Is(err, io.EOF)) {
			return withoutEOF(err)
		}
		if err := take(line); err != nil {
			return err
		}
	}
}

func withoutEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// scanner finds a file's views and batches.
type scanner struct {
	file  *File
	at    mark
	lines int
	ended bool

	next         Batch // the batch being read
	views        [][]byte
	checkedViews int  // how many of them a checksum covers
	afterBatch   bool // the last line was a checksum
}

func (s *scanner) take(line []byte) error {
	s.lines++
	before := s.at
	s.at = mark{offset: before.offset + int64(len(line)), crc: crc32.Update(before.crc, castagnoli, line)}
	afterBatch := s.afterBatch
	s.afterBatch = false
	kind := s.file.Header.Kind
	switch {
	case s.ended:
		return fmt.Errorf("line %d comes after its end, so it has been edited; make a new plan", s.lines)
	case !bytes.HasSuffix(line, []byte("\n")): // it is cut off
	case s.lines == 1:
		s.next.firstLine = 1
	case bytes.HasPrefix(line, []byte(rowOpening)):
		s.next.Rows++
	case bytes.HasPrefix(line, []byte(viewOpening)):
		s.views = append(s.views, line)
	case bytes.HasPrefix(line, []byte(crcOpening)):
		if !bytes.Equal(line, appendChecksum(nil, before.crc)) {
			return fmt.Errorf("lines %d to %d do not match their checksum: the file has been edited or damaged, or its line endings converted", s.next.firstLine, s.lines)
		}
		s.next.end = before
		s.next.InDoubt = kind == Journal
		s.file.Batches = append(s.file.Batches, s.next)
		s.next = Batch{start: s.at, firstLine: s.lines + 1}
		s.checkedViews = len(s.views)
		s.afterBatch = true
	case afterBatch && kind == Journal && string(line) == committedLine:
		s.file.Batches[len(s.file.Batches)-1].InDoubt = false
	case afterBatch && kind == Plan && string(line) == endLine:
		s.ended = true
	case kind == Plan || string(line) == committedLine:
		return fmt.Errorf("line %d is out of place: the file has been edited or damaged, or its line endings converted", s.lines)
	default: // a power cut can leave anything at a journal's end; elsewhere, the next checksum fails
	}
	return nil
}

// Read returns a batch's changes, in the order of applying.
func (f *File) Read(batch Batch) ([]Change, error) {
	changes := make([]Change, 0, batch.Rows)
	crc := batch.start.crc
	number := batch.firstLine - 1
	err := eachLine(io.NewSectionReader(f.data, batch.start.offset, batch.end.offset-batch.start.offset), func(line []byte) error {
		number++
		crc = crc32.Update(crc, castagnoli, line)
		if !bytes.HasPrefix(line, []byte(rowOpening)) {
			return nil
		}
		change, err := decodeChange(line, f.Views)
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		changes = append(changes, change)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if crc != batch.end.crc {
		return nil, errors.New("the file has changed since it was opened")
	}
	if f.Header.Kind == Journal {
		slices.Reverse(changes)
	}
	return changes, nil
}

// Rows counts the changes of all batches.
func (f *File) Rows() int64 {
	var rows int64
	for _, batch := range f.Batches {
		rows += int64(batch.Rows)
	}
	return rows
}
