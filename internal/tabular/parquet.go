package tabular

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
)

const (
	parquetMagic = "PAR1"
	parquetBatch = 256
)

// readParquet decodes every page, even of columns that nobody asked for: the count in the footer proves nothing about them.
func readParquet(file *io.SectionReader, query Query, yield func(Row) error) (names []string, err error) {
	defer func() {
		if cause := recover(); cause != nil { // The library panics on some damaged pages.
			err = damagedParquet(fmt.Errorf("%v", cause))
		}
	}()
	opened, err := parquet.OpenFile(file, file.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damagedParquet(err)
	}
	r := parquetRows{yield: yield, row: Row{Cells: make([]Cell, len(query.Columns))}}
	if r.columns, err = parquetColumns(opened.Schema(), query); err != nil {
		return nil, err
	}
	for _, group := range opened.RowGroups() {
		if err := r.read(group); err != nil {
			return nil, err
		}
	}
	if r.row.Position != opened.NumRows() {
		return nil, damagedParquet(fmt.Errorf("it has %d of the %d rows that it declares", r.row.Position, opened.NumRows()))
	}
	return columnNames(opened.Schema()), nil
}

func damagedParquet(cause error) error {
	return fmt.Errorf("the Parquet file is cut off or damaged: %w", cause)
}

// parquetColumn says where one leaf column goes in a row.
type parquetColumn struct {
	cells   []int
	convert func(parquet.Value) Cell
}

// columnNames names each leaf. A nested one is named by its path, with dots.
func columnNames(schema *parquet.Schema) []string {
	var names []string
	for _, path := range schema.Columns() {
		names = append(names, strings.Join(path, "."))
	}
	return names
}

// parquetColumns is indexed by leaf.
func parquetColumns(schema *parquet.Schema, query Query) ([]parquetColumn, error) {
	paths := schema.Columns()
	names := columnNames(schema)
	places, err := query.locate(names)
	if err != nil {
		return nil, err
	}
	columns := make([]parquetColumn, len(paths))
	for cell, place := range places {
		if place < 0 {
			continue
		}
		leaf, _ := schema.Lookup(paths[place]...)
		if leaf.MaxRepetitionLevel > 0 {
			return nil, fmt.Errorf("the column %q holds lists, not one value a row", names[place])
		}
		columns[place] = parquetColumn{cells: append(columns[place].cells, cell), convert: converter(leaf.Node.Type())}
	}
	return columns, nil
}

type parquetRows struct {
	columns []parquetColumn
	row     Row
	yield   func(Row) error
}

func (r *parquetRows) read(group parquet.RowGroup) error {
	rows := group.Rows()
	defer rows.Close()
	batch := make([]parquet.Row, parquetBatch)
	for {
		n, readErr := rows.ReadRows(batch)
		for _, values := range batch[:n] {
			r.row.Position++
			clear(r.row.Cells)
			for _, value := range values {
				if column := r.columns[value.Column()]; !value.IsNull() {
					for _, cell := range column.cells {
						r.row.Cells[cell] = column.convert(value)
					}
				}
			}
			if err := r.yield(r.row); err != nil {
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
