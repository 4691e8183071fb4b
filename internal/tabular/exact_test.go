package tabular

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func section(data string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(data), 0, int64(len(data)))
}

// readExactly returns the header and every row, with NULL as ∅.
func readExactly(name, data string) ([][]string, error) {
	layout, err := Describe(name, section(data), Query{Exact: true})
	if err != nil {
		return nil, err
	}
	rows := [][]string{layout.Columns}
	_, err = Read(name, section(data), Query{Exact: true, Columns: layout.Columns}, func(row Row) error {
		texts := textsOf(row.Cells)
		for i, cell := range row.Cells {
			if cell.Null {
				texts[i] = "∅"
			}
		}
		rows = append(rows, texts)
		return nil
	})
	return rows, err
}

func requireRows(t *testing.T, name, data string, want ...[]string) {
	t.Helper()
	rows, err := readExactly(name, data)
	require.NoError(t, err)
	require.Equal(t, want, rows)
}

func TestAnExactReadOfCSVRestoresEveryCell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		header := []string{"id", "2025", "2026"}[:rapid.IntRange(1, 3).Draw(t, "columns")]
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
		letters := "a1 ,\"\r\nя"
		if len(header) > 1 { // otherwise these could make a title of the header
			letters += ";|\t"
		}
		cell := rapid.OneOf(rapid.Just("∅"), rapid.StringOfN(rapid.SampledFrom([]rune(letters)), 0, 5, -1))
		want := append([][]string{header}, rapid.SliceOf(rapid.SliceOfN(cell, len(header), len(header))).Draw(t, "rows")...)
		var file strings.Builder
		for _, row := range want {
			fields := slices.Clone(row)
			for i, text := range row { // as PostgreSQL's COPY writes it
				switch {
				case text == "∅":
					fields[i] = ""
				case text == "" || strings.ContainsAny(text, ",\"\r\n"):
					fields[i] = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
				}
			}
			file.WriteString(strings.Join(fields, ",") + ending)
		}
		got, err := readExactly("t.csv", file.String())
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}

func TestAnExactReadRefusesWhatItWouldMisread(t *testing.T) {
	for data, message := range map[string]string{
		"id, v\n1, a\n":              "column 2 is padded with spaces",
		"id,v\n1,\"a\"b\n":           `line 2 has "b" after a closing quote`,
		"id,v\n1,a\n2\n":             "line 3 has 1 of the header's 2 fields",
		"id,v\n1,a\nid,v\n":          "line 3 repeats the header",
		"id,v\n1,2\nTotal,2\n":       "line 3 looks like a row of totals",
		`{"v": "\ud800"}`:            "row 1 is not valid JSON Lines",
		`{"v": 1, "v": 2}`:           "row 1 is not valid JSON Lines",
		"PK\x03\x04 and no more ...": "cut off or damaged",
	} {
		_, err := readExactly("t", data)
		require.ErrorContains(t, err, message, data)
	}
}

func TestAnExactReadOfJSONKeepsNamesApart(t *testing.T) {
	requireRows(t, "t.jsonl", `{"a": " x", "b": null}`+"\n"+`{"A": "", "b": [1, 2]}`,
		[]string{"A", "a", "b"}, []string{"∅", " x", "∅"}, []string{"", "∅", "[1, 2]"})
}

func TestParquetListsAreJSON(t *testing.T) {
	type tagged struct {
		Name *string   `parquet:"name,optional"`
		Tags []string  `parquet:"tags,list"`
		Nums [][]int32 `parquet:"nums,list"`
	}
	requireRows(t, "t.parquet", asParquet(t, tagged{Name: new(" a"), Tags: []string{`"`, ""}, Nums: [][]int32{{1, 2}, {}, {3}}}, tagged{}),
		[]string{"name", "tags", "nums"}, []string{" a", `["\"",""]`, "[[1,2],[],[3]]"}, []string{"∅", "[]", "[]"})
}

func TestFloat16(t *testing.T) {
	for half, want := range map[uint16]string{
		0x3c00: "1", 0xc100: "-2.5", 0x7bff: "65504", 0x0200: "0.000030517578", 0: "0", 0x7e00: "NaN", 0xfc00: "-Infinity",
	} {
		require.Equal(t, want, float16Cell(parquet.FixedLenByteArrayValue(binary.LittleEndian.AppendUint16(nil, half))).Text)
	}
}

func TestAnEmptyCompressedPageIsNoDamage(t *testing.T) {
	data, err := emptyAware{&parquet.Snappy}.Decode(nil, nil)
	require.NoError(t, err)
	require.Empty(t, data)
}

// asWorkbook packs sheets, each given as the XML of its rows. Its styles are 1 for a date, 2 for a moment, 3 for a
// time, 4 for a code of five digits and 5 for money.
func asWorkbook(t testing.TB, sheets ...string) string {
	t.Helper()
	var listed, related string
	parts := map[string]string{
		"xl/sharedStrings.xml": `<sst><si><t>id</t></si><si><r><t> a</t></r><r><t>_x000D_b_x005F_x000D_</t></r><rPh><t>no</t></rPh></si></sst>`,
		"xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[$-409]dd\.mm\.yyyy\ hh:mm"/><numFmt numFmtId="165" formatCode="00000"/>
			<numFmt numFmtId="166" formatCode="#,##0.00&quot; days&quot;;[Red]-0"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/>
			<xf numFmtId="164"/><xf numFmtId="21"/><xf numFmtId="165"/><xf numFmtId="166"/></cellXfs></styleSheet>`,
	}
	for i, rows := range sheets {
		name := string(rune('A' + i))
		listed += `<sheet name="` + name + `" r:id="` + name + `"/>`
		related += `<Relationship Id="` + name + `" Type="x/worksheet" Target="/xl/` + name + `.xml"/>`
		parts["xl/"+name+".xml"] = "<worksheet><sheetData>" + rows + "</sheetData></worksheet>"
	}
	parts["xl/workbook.xml"] = `<workbook xmlns:r="r"><sheets>` + listed + `</sheets></workbook>`
	parts["xl/_rels/workbook.xml.rels"] = `<Relationships>` + related +
		`<Relationship Type="x/sharedStrings" Target="sharedStrings.xml"/><Relationship Type="x/styles" Target="styles.xml"/></Relationships>`
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		part, err := archive.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(part, parts[name])
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return out.String()
}

const sheetHeader = `<row><c t="s"><v>0</v></c><c t="inlineStr"><is><t>v</t></is></c></row>`

var sheetCells = map[string]string{
	`<c t="s"><v>1</v></c>`:                  " a\rb_x000D_",
	`<c t="str"><f>""</f><v></v></c>`:        "",
	`<c s="1"/>`:                             "∅",
	`<c r="B2" t="b"><v>1</v></c>`:           "true",
	`<c><v>139.11999999999999</v></c>`:       "139.11999999999998",
	`<c><v>2.2000000000000002</v></c>`:       "2.2",
	`<c><v>12345678901234567891</v></c>`:     "12345678901234567891",
	`<c s="1"><v>46280</v></c>`:              "2026-09-15",
	`<c s="1"><v>1</v></c>`:                  "1900-01-01",
	`<c s="1"><v>46280.5</v></c>`:            "2026-09-15 12:00:00",
	`<c s="2"><v>46280.416666666664</v></c>`: "2026-09-15 10:00:00",
	`<c s="3"><v>1.25</v></c>`:               "30:00:00",
	`<c s="4"><v>501</v></c>`:                "00501",
	`<c s="5"><v>1234.5</v></c>`:             "1234.5",
}

func TestAWorkbooksCellsAreReadByTheirMeaning(t *testing.T) {
	for cell, want := range sheetCells {
		requireRows(t, "t.xlsx", asWorkbook(t, "", sheetHeader+"<row><c><v>1</v></c>"+cell+"</row><row/>"), []string{"id", "v"}, []string{"1", want})
	}
}

func TestAWorkbookThatCannotBeTrustedIsRefused(t *testing.T) {
	for message, sheets := range map[string][]string{
		"a table on each of several sheets": {sheetHeader, sheetHeader},
		"cut off or damaged":                {sheetHeader + "<row><c></row>"},
		"the formula has no stored result":  {sheetHeader + "<row><c><f>1+1</f></c></row>"},
		"holds the error #N/A":              {sheetHeader + `<row><c t="e"><v>#N/A</v></c></row>`},
		"has no string":                     {sheetHeader + `<row><c t="s"><v>2</v></c></row>`},
	} {
		_, err := readExactly("t.xlsx", asWorkbook(t, sheets...))
		require.ErrorContains(t, err, message)
	}
}

func TestMarginsAndNotesAreNoPartOfTheTable(t *testing.T) {
	const indented = `<row><c r="B2" t="s"><v>0</v></c><c t="str"><v>v</v></c></row><row><c r="B3"><v>1</v></c></row>`
	requireRows(t, "t.xlsx", asWorkbook(t, `<row><c t="str"><v>Read me</v></c></row>`, indented), []string{"id", "v"}, []string{"1", "∅"})

	_, err := readExactly("t.csv", ",id,v\n"+strings.Repeat(",1,2\n", sampleRecords)+"x,1,2\n")
	require.ErrorContains(t, err, "line 52 has a value in column 1, which has no name")
}

func TestTheSheetThatHasTheColumnsIsRead(t *testing.T) {
	notes := `<row><c t="inlineStr"><is><t>Notes</t></is></c></row>`
	rows, err := readAll("t.xlsx", asWorkbook(t, notes, notes+sheetHeader+`<row><c r="B3"><v>0.30000000000000004</v></c></row>`), "V", "id")
	require.NoError(t, err)
	require.Equal(t, []string{"0.3|"}, rows)
}

func FuzzSheet(f *testing.F) {
	for cell := range sheetCells {
		f.Add("<row>" + cell + "</row>")
	}
	f.Fuzz(func(t *testing.T, rows string) {
		read, err := readExactly("t.xlsx", asWorkbook(t, sheetHeader+rows))
		for _, row := range read {
			require.True(t, err != nil || len(row) == len(read[0]))
		}
	})
}
