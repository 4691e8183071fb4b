package tabular

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
)

const (
	parquetMagic = "PAR1"
	parquetBatch = 256
)

// emptyAware is a codec that takes no bytes for no data. Writers do not compress a page that holds only NULLs.
type emptyAware struct{ compress.Codec }

func (c emptyAware) Decode(dst, src []byte) ([]byte, error) {
	if len(src) == 0 {
		return dst[:0], nil
	}
	return c.Codec.Decode(dst, src)
}

var parquetCodecs = parquet.FileCompressionCodecs(emptyAware{&parquet.Snappy}, emptyAware{&parquet.Gzip},
	emptyAware{&parquet.Brotli}, emptyAware{&parquet.Zstd}, emptyAware{&parquet.Lz4Raw})

// readParquet decodes every page, even of columns that nobody asked for: the count in the footer proves nothing about them.
func readParquet(file *io.SectionReader, query Query, yield func(Row) error) (layout Layout, err error) {
	defer func() {
		if cause := recover(); cause != nil { // The library panics on some damaged pages.
			err = damagedParquet(fmt.Errorf("%v", cause))
		}
	}()
	opened, err := parquet.OpenFile(file, file.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquetCodecs)
	if err != nil {
		return layout, damagedParquet(err)
	}
	r := parquetRows{columns: parquetColumns(opened.Schema()), query: query, yield: yield, row: Row{Cells: make([]Cell, len(query.Columns))}}
	layout.Unit = "row"
	for _, column := range r.columns {
		layout.Columns = append(layout.Columns, column.name)
		layout.Kinds = append(layout.Kinds, column.kind)
	}
	if err := r.choose(layout.Columns); err != nil {
		return layout, err
	}
	var inGroups int64
	for _, group := range opened.RowGroups() {
		inGroups += group.NumRows()
		if err := r.read(group); err != nil {
			return layout, err
		}
	}
	// Some writers leave the file's own count at 0, and fill in only those of the groups.
	if declared := max(opened.NumRows(), inGroups); r.row.Position != declared {
		return layout, damagedParquet(fmt.Errorf("it has %d of the %d rows that it declares", r.row.Position, declared))
	}
	return layout, nil
}

func damagedParquet(cause error) error {
	return fmt.Errorf("the Parquet file is cut off or damaged: %w", cause)
}

type parquetRows struct {
	columns []parquetColumn // by leaf
	query   Query
	places  []int // the leaf of each of the query's columns, or -1
	values  [][]parquet.Value
	row     Row
	yield   func(Row) error
}

// choose finds the query's columns.
func (r *parquetRows) choose(names []string) (err error) {
	r.values = make([][]parquet.Value, len(r.columns))
	r.places, err = r.query.locate(names)
	for _, place := range r.places {
		if place >= 0 && len(r.columns[place].lists) > 0 && !r.query.Exact {
			return fmt.Errorf("the column %q holds lists, not one value a row", names[place])
		}
	}
	return err
}

func (r *parquetRows) read(group parquet.RowGroup) error {
	rows := group.Rows()
	defer rows.Close()
	batch := make([]parquet.Row, parquetBatch)
	for {
		n, readErr := rows.ReadRows(batch)
		for _, values := range batch[:n] {
			if err := r.add(values); err != nil {
				return err
			}
		}
		switch {
		case errors.Is(readErr, io.EOF):
			return nil
		case readErr != nil:
			return damagedParquet(readErr)
		case n == 0:
			return damagedParquet(io.ErrNoProgress)
		}
	}
}

func (r *parquetRows) add(values parquet.Row) error {
	r.row.Position++
	values.Range(func(leaf int, ofLeaf []parquet.Value) bool {
		r.values[leaf] = ofLeaf
		return true
	})
	for i, place := range r.places {
		cell := null
		if place >= 0 {
			cell = r.columns[place].cell(r.values[place])
		}
		cell.Text = r.query.trim(cell.Text)
		r.row.Cells[i] = cell
	}
	return r.yield(r.row)
}
