package tabular

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

const (
	zipMagic = "PK\x03\x04"

	// Sheets are streamed. These bound the unpacked parts that are held in memory.
	maxStringsBytes = 512 << 20
	maxPartBytes    = 64 << 20
)

// workbook is an xlsx file, less its sheets' rows.
//
// excelize cannot serve: its row iterator takes broken XML for the end of a sheet, and tells no date from a number.
type workbook struct {
	parts    map[string]*zip.File
	sheets   []sheet
	strings  []string
	formats  []numberFormat // by style
	from1904 bool
}

type sheet struct {
	name   string
	hidden bool
	part   string
}

type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

func readWorkbook(file *io.SectionReader, query Query, yield func(Row) error) (Layout, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return Layout{}, fmt.Errorf("the file is a ZIP archive or an Excel workbook that is cut off or damaged: %w", err)
	}
	w := &workbook{parts: map[string]*zip.File{}}
	for _, part := range archive.File {
		w.parts[strings.ToLower(part.Name)] = part
	}
	if err := w.load(); err != nil {
		return Layout{}, err
	}
	query.Ragged = true // a sheet stores no empty cell
	chosen, s, err := w.chooseSheet(query)
	if err != nil {
		return Layout{}, err
	}
	layout := Layout{Unit: "row", Columns: s.columns(query)}
	body, err := newBody(s, query, layout.Unit, yield)
	if err != nil {
		return layout, err
	}
	err = w.readSheet(chosen, query, func(number int64, cells []Cell) error {
		if number <= s.headerLine {
			return nil
		}
		return body.add(number, textsOf(cells), cells, false)
	})
	if err != nil {
		return layout, err
	}
	return layout, body.finish()
}

func damagedWorkbook(cause error) error {
	return fmt.Errorf("the workbook is cut off or damaged: %w", cause)
}

func textsOf(cells []Cell) []string {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = cell.Text
	}
	return texts
}

// load reads all but the sheets.
func (w *workbook) load() error {
	const main = "xl/workbook.xml"
	if w.parts[main] == nil {
		return errors.New("the file is a ZIP archive, not CSV, JSON Lines, Parquet or xlsx")
	}
	var book struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	var related struct {
		List []relationship `xml:"Relationship"`
	}
	if err := errors.Join(w.decode(main, &book), w.decode("xl/_rels/workbook.xml.rels", &related)); err != nil {
		return damagedWorkbook(err)
	}
	w.from1904 = book.Properties.From1904
	sheetParts := map[string]string{}
	for _, r := range related.List {
		part, absolute := strings.CutPrefix(r.Target, "/")
		if !absolute {
			part = path.Join("xl", part)
		}
		var err error
		switch path.Base(r.Type) {
		case "worksheet":
			sheetParts[r.ID] = part
		case "sharedStrings":
			err = w.loadStrings(part)
		case "styles":
			err = w.loadFormats(part)
		}
		if err != nil {
			return fmt.Errorf("read the workbook's %s: %w", part, err)
		}
	}
	for _, s := range book.Sheets {
		if part := sheetParts[s.ID]; part != "" {
			w.sheets = append(w.sheets, sheet{name: s.Name, hidden: s.State != "" && s.State != "visible", part: part})
		}
	}
	return nil
}

// open unpacks a part. The zip package fails one that is longer than it declares.
func (w *workbook) open(name string, limit uint64) (io.ReadCloser, error) {
	part := w.parts[strings.ToLower(name)]
	switch {
	case part == nil:
		return nil, fmt.Errorf("it has no part %s", name)
	case part.UncompressedSize64 > limit:
		return nil, fmt.Errorf("%s unpacks to more than %d MiB; export the sheet as CSV", name, limit>>20)
	}
	return part.Open()
}

func (w *workbook) decode(name string, into any) error {
	part, err := w.open(name, maxPartBytes)
	if err != nil {
		return err
	}
	defer part.Close()
	return xml.NewDecoder(part).Decode(into)
}

// eachElement gives visit each element of a part that has this name. It reads to the end, where the checksum is tested.
func eachElement[T any](w *workbook, part string, limit uint64, name string, visit func(*T) error) error {
	stream, err := w.open(part, limit)
	if err != nil {
		return err
	}
	defer stream.Close()
	decoder := xml.NewDecoder(stream)
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return damagedWorkbook(err)
		}
		start, ok := token.(xml.StartElement)
		if !ok || start.Name.Local != name {
			continue
		}
		var element T
		if err := decoder.DecodeElement(&element, &start); err != nil {
			return damagedWorkbook(err)
		}
		if err := visit(&element); err != nil {
			return err
		}
	}
}

func (w *workbook) loadStrings(part string) error {
	return eachElement(w, part, maxStringsBytes, "si", func(text *richText) error {
		w.strings = append(w.strings, text.String())
		return nil
	})
}

// chooseSheet returns the one sheet that can answer the query. Beside a table of several columns, a sheet of one is
// taken for notes. It never chooses between two tables.
func (w *workbook) chooseSheet(query Query) (sheet, shape, error) {
	var all, fitting, wide []string
	shapes := map[string]shape{}
	unfit := errNoHeader
	for _, candidate := range w.sheets {
		all = append(all, candidate.name)
		if query.Sheet != candidate.name && (query.Sheet != "" || candidate.hidden) {
			continue
		}
		sampled, err := w.sample(candidate)
		if err != nil {
			return sheet{}, shape{}, err
		}
		s, found := shapeOf(sampled, 0, query)
		if !found || s.lacking != nil {
			unfit = cmp.Or(s.lacking, unfit)
			continue
		}
		shapes[candidate.name] = s
		fitting = append(fitting, candidate.name)
		if len(s.columns(query)) > 1 {
			wide = append(wide, candidate.name)
		}
	}
	if len(wide) > 0 {
		fitting = wide
	}
	switch {
	case query.Sheet != "" && !slices.Contains(all, query.Sheet):
		return sheet{}, shape{}, fmt.Errorf("the workbook has no sheet %q, only %q", query.Sheet, all)
	case len(fitting) > 1:
		return sheet{}, shape{}, fmt.Errorf("%w: %q", ErrSeveralSheets, fitting)
	case len(fitting) == 0:
		return sheet{}, shape{}, unfit
	}
	return w.sheets[slices.Index(all, fitting[0])], shapes[fitting[0]], nil
}

// ErrSeveralSheets says that a query must name its Sheet.
var ErrSeveralSheets = errors.New("the workbook has a table on each of several sheets")

// sample returns the first rows of a sheet that have any text.
func (w *workbook) sample(of sheet) ([]record, error) {
	var sampled []record
	err := w.readSheet(of, Query{}, func(number int64, cells []Cell) error {
		if fields := textsOf(cells); width(fields) > 0 {
			sampled = append(sampled, record{line: number, fields: fields})
		}
		if len(sampled) == sampleRecords {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return sampled, nil
	}
	return sampled, err
}
