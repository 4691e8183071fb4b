package tabular

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

// Excel's own limit on a sheet's columns, and ours on its unpacked size.
const (
	maxSheetColumns = 16_384
	maxSheetBytes   = 8 << 30
)

type sheetRow struct {
	Number int64       `xml:"r,attr"`
	Cells  []sheetCell `xml:"c"`
}

type sheetCell struct {
	Address string   `xml:"r,attr"`
	Type    string   `xml:"t,attr"`
	Style   int      `xml:"s,attr"`
	Formula *string  `xml:"f"`
	Value   *string  `xml:"v"`
	Inline  richText `xml:"is"`
}

// richText is a string, whole or in runs of one look each.
type richText struct {
	Text string   `xml:"t"`
	Runs []string `xml:"r>t"`
}

func (t *richText) String() string { return unescape(t.Text + strings.Join(t.Runs, "")) }

// escapes is how a workbook spells the UTF-16 units that XML cannot hold, such as _x000D_ for a carriage return.
var escapes = regexp.MustCompile(`(_x[[:xdigit:]]{4}_)+`)

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapes.ReplaceAllStringFunc(text, func(run string) string {
		var units []uint16
		for ; run != ""; run = run[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(run[2:6], 16, 16) // the pattern has checked the digits
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}

// readSheet gives each row that has a value. A sheet cannot tell a row of NULLs from no row.
func (w *workbook) readSheet(of sheet, query Query, yield func(number int64, cells []Cell) error) error {
	var number int64
	return eachElement(w, of.part, maxSheetBytes, "row", func(r *sheetRow) error {
		number = max(number+1, r.Number)
		var cells []Cell
		column := -1
		for i := range r.Cells {
			stored := &r.Cells[i]
			column = max(column+1, columnOf(stored.Address))
			if column >= maxSheetColumns {
				return damagedWorkbook(fmt.Errorf("row %d has more than %d columns", number, maxSheetColumns))
			}
			cell, err := w.cell(stored, query)
			if err != nil {
				return fmt.Errorf("row %d, column %d: %w", number, column+1, err)
			}
			if cell.Null || cell.Text == "" && !query.Exact {
				continue
			}
			for len(cells) < column {
				cells = append(cells, null)
			}
			cells = append(cells, cell)
		}
		if len(cells) == 0 {
			return nil
		}
		return yield(number, cells)
	})
}

// columnOf returns the column of an address such as AB12, counted from 0. With no address it returns -1.
func columnOf(address string) int {
	column := 0
	for _, letter := range strings.TrimRight(address, "0123456789") {
		column = min(column*26+int(letter-'A')+1, maxSheetColumns+1)
	}
	return column - 1
}

func (w *workbook) cell(stored *sheetCell, query Query) (Cell, error) {
	if stored.Type == "inlineStr" {
		return Cell{Text: query.trim(stored.Inline.String())}, nil
	}
	if stored.Value == nil || *stored.Value == "" && stored.Type != "str" {
		if stored.Formula != nil {
			return null, errors.New("the formula has no stored result; open the workbook in a spreadsheet and save it")
		}
		return null, nil
	}
	value := *stored.Value
	switch stored.Type {
	case "s":
		index, err := strconv.Atoi(value)
		if err != nil || index < 0 || index >= len(w.strings) {
			return null, damagedWorkbook(fmt.Errorf("it has no string %.20q", value))
		}
		return Cell{Text: query.trim(w.strings[index])}, nil
	case "b":
		return Cell{Text: strconv.FormatBool(value == "1" || value == "true")}, nil
	case "e":
		if query.Exact {
			return null, fmt.Errorf("the cell holds the error %.20s, which is no value", value)
		}
		return Cell{Text: value}, nil
	case "str", "d":
		return Cell{Text: query.trim(unescape(value))}, nil
	}
	return w.numberCell(value, stored.Style, query)
}

func (w *workbook) numberCell(text string, style int, query Query) (Cell, error) {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		return null, damagedWorkbook(fmt.Errorf("%.20q is stored as a number", text))
	}
	var format numberFormat
	if style >= 0 && style < len(w.formats) {
		format = w.formats[style]
	}
	if moment, ok := format.moment(number, w.from1904); ok {
		return Cell{Text: moment}, nil
	}
	if strings.Trim(text, "0123456789") == "" { // a whole number may have more digits than a float
		return Cell{Text: strings.Repeat("0", max(0, format.digits-len(text))) + text, Typed: true}, nil
	}
	if !query.Exact { // a spreadsheet shows 15 digits, and the rest are noise of its arithmetic
		number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', 15, 64), 64)
	}
	return floatCell(number, 64), nil
}
