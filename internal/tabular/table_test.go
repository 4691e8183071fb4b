package tabular

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func readAll(name, data string, columns ...string) (rows []string, err error) {
	_, err = Read(name, io.NewSectionReader(strings.NewReader(data), 0, int64(len(data))), Query{Columns: columns}, func(row Row) error {
		var cells []string
		for _, cell := range row.Cells {
			cells = append(cells, cell.Text)
		}
		rows = append(rows, strings.Join(cells, "|"))
		return nil
	})
	return rows, err
}

func zipped(t *testing.T, data string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, data)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.String()
}

func encoded(t *testing.T, e encoding.Encoding, text string) string {
	t.Helper()
	data, err := e.NewEncoder().String(text)
	require.NoError(t, err)
	return data
}

func asParquet[T any](t *testing.T, rows ...T) string {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, parquet.Write(&out, rows, parquet.MaxRowsPerRowGroup(1)))
	return out.String()
}

type sale struct {
	OrderNo int64  `parquet:"order_no"`
	Shop    string `parquet:"shop"`
	Amount  int64  `parquet:"amount,decimal(2:18)"`
}

const clean = "order_no,shop,amount\n1,Тверь,10.50\n2,Тверь,7.00\n"

func TestEverySavingGivesTheSameRows(t *testing.T) {
	for name, data := range map[string]string{
		"clean.csv":           clean,
		"semicolons.csv":      strings.ReplaceAll(clean, ",", ";"),
		"tabs.txt":            strings.ReplaceAll(clean, ",", "\t"),
		"bars.dat":            strings.ReplaceAll(clean, ",", "|"),
		"spaces.csv":          strings.ReplaceAll(clean, ",", " , "),
		"windows.CSV":         "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n") + "\x1a",
		"mac.csv":             strings.ReplaceAll(clean, "\n", "\r"),
		"unended.csv":         strings.TrimSpace(clean),
		"trailing.csv":        strings.ReplaceAll(clean, "\n", ",\n"),
		"empty rows.csv":      strings.ReplaceAll(clean, "\n", "\n\n , ,\n"),
		"title.csv":           "Sales, all shops\n\n" + clean,
		"padded title.csv":    "Sales;;\nDate;15.09.2026;\n" + strings.ReplaceAll(clean, ",", ";"),
		"hint.csv":            "sep=;\n" + strings.ReplaceAll(clean, ",", ";"),
		"comments.csv":        "# exported 2026-09-15 10:00\n# by the till\n" + clean,
		"words.csv":           strings.Replace(clean, "order_no,shop", "Order No,SHOP", 1),
		"data frame.csv":      ",order_no,shop,amount\n0,1,Тверь,10.50\n1,2,Тверь,7.00\n",
		"quotes.csv":          "order_no,note,shop,amount\n\"1\",\"a,\n\"\"b\"\"\", \"Тверь\",10.50\n2,\"Ромашка\" и 5\",Тверь,7.00\n",
		"1251.csv":            encoded(t, charmap.Windows1251, clean),
		"utf-16.csv":          encoded(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), clean),
		"utf-16 unmarked.csv": encoded(t, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), clean),
		"packed.csv.gz":       zipped(t, clean),
		"lines.jsonl":         `{"order_no": 1, "shop": "Тверь", "amount": 10.50}` + "\r\n\n" + `{"AMOUNT": "7.00", "x": [{}], "shop": "Тверь", "order_no": 2}`,
		"array.json":          `[{"order_no": 1, "shop": "Тверь", "amount": 10.50}, {"order_no": 2, "shop": "Тверь", "amount": 7.00}]`,
		"columns.parquet":     asParquet(t, sale{1, "Тверь", 1050}, sale{2, "Тверь", 700}),
	} {
		rows, err := readAll(name, data, "order_no", "shop", "amount")
		require.NoError(t, err, name)
		require.Equal(t, []string{"1|Тверь|10.50", "2|Тверь|7.00"}, rows, name)
		rows, err = readAll(name, data)
		require.NoError(t, err, name)
		require.Len(t, rows, 2, "%s, with no column to find the header by", name)
	}
}

func TestTheEncodingIsChosenWhereTheASCIIEnds(t *testing.T) {
	text := "shop\n" + strings.Repeat("Tver\n", sampleBytes) + "Тверь\n"
	for _, data := range []string{text, encoded(t, charmap.Windows1251, text)} {
		rows, err := readAll("a.csv", data, "shop")
		require.NoError(t, err)
		require.Equal(t, "Тверь", rows[len(rows)-1])
	}
}

func TestExplicitlyEmptyFiles(t *testing.T) {
	for name, data := range map[string]string{"a.csv": "order_no,shop\n", "b.csv": "Sales;\nshop;amount", "a.jsonl": "[]\n", "a.parquet": asParquet[sale](t)} {
		rows, err := readAll(name, data, "shop")
		require.NoError(t, err, name)
		require.Empty(t, rows)
	}
}

func TestABadFileNamesItsCause(t *testing.T) {
	for _, bad := range []struct{ name, data, cause string }{
		{"a.csv", "", "zero bytes"},
		{"a.csv", "\ufeff\r\n", "blank"},
		{"a.jsonl", "\n", "blank"},
		{"a.csv", clean + "3,Тв", "line 4 has 2 of the header's 3 fields"},
		{"a.csv", clean + "3,Тверь,1,50\n", "line 4 has 4 fields"},
		{"a.csv", clean + "3,Тверь,\"1\n4,Тверь,2\n", "line 4 opens a quote"},
		{"a.csv", clean + clean, "line 4 repeats the header"},
		{"a.csv", clean + "Итого:,,17.50\n", "line 4 looks like a row of totals"},
		{"a.csv", "1,Тверь,10.50\n2,Тверь,7.00\n", "header"},
		{"a.csv", "order_no,shops\n1,a\n", `no column "shop"; did you mean "shops"`},
		{"a.csv", "shop,shop\na,b\n", `2 columns are named "shop"`},
		{"a.csv", "PK\x03\x04\x14\x00", "Excel"},
		{"a.csv", "<html>\n<body>502 Bad Gateway", "HTML"},
		{"a.jsonl", `{"shop": "a"}` + "\n" + `{"shop": "`, "cut off in row 2"},
		{"a.json", `[{"shop": "a"}`, "cut off"},
		{"a.jsonl", `{"store": "a"}`, `no column "shop"`},
		{"a.jsonl", `{"shop": "a"} 7`, "not an object"},
	} {
		_, err := readAll(bad.name, bad.data, "shop")
		require.ErrorContains(t, err, bad.cause, bad.data)
	}
}

func TestAFileCutAtAnyByteIsNeverAShortCount(t *testing.T) {
	for name, data := range map[string]string{
		"a.csv.gz": zipped(t, clean), "a.jsonl.gz": zipped(t, "{}\n{}\n"), "a.parquet": asParquet(t, sale{1, "a", 1}, sale{2, "b", 2}),
	} {
		for size := 1; size < len(data); size++ {
			_, err := readAll(name, data[:size])
			require.ErrorContains(t, err, "cut off", "%s at %d bytes", name, size)
		}
	}
}

func TestParquetTypesKeepTheirMeaning(t *testing.T) {
	type typed struct {
		Day     int32     `parquet:"day,date"`
		At      time.Time `parquet:"at,timestamp(microsecond)"`
		Refund  [9]byte   `parquet:"refund,decimal(2:20)"`
		Price   float32   `parquet:"price"`
		Serial  uint64    `parquet:"serial"`
		Comment *string   `parquet:"comment,optional"`
	}
	data := asParquet(t, typed{
		Day: 20711, At: time.Date(2026, 9, 15, 21, 0, 0, 0, time.UTC), Refund: [9]byte(bytes.Repeat([]byte{0xff}, 9)), Price: 0.1, Serial: 1 << 63,
	})
	rows, err := readAll("a.parquet", data, "day", "at", "refund", "price", "serial", "comment")
	require.NoError(t, err)
	require.Equal(t, []string{"2026-09-15|2026-09-15T21:00:00Z|-0.01|0.1|9223372036854775808|"}, rows)
}

func TestWhatTheStandardWriterWritesIsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var out strings.Builder
		w := csv.NewWriter(&out)
		w.Comma = rapid.SampledFrom([]rune(separators)).Draw(t, "separator")
		records, want := [][]string{{"id", "note", "shop"}}, []string(nil)
		for _, note := range rapid.SliceOfN(rapid.StringMatching("[aя\",;|\t\n ]{0,8}"), 0, 5).Draw(t, "notes") {
			records, want = append(records, []string{"1", note, "x"}), append(want, strings.TrimSpace(note)+"|x")
		}
		require.NoError(t, w.WriteAll(records))
		rows, err := readAll("a.csv", out.String(), "note", "shop")
		require.NoError(t, err)
		require.Equal(t, want, rows)
	})
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{clean, "sep=;\r\"a\"\"\n\";b\r\n", "\xff\xfea\x00", `{"shop": 1}`, "\x1f\x8b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data string) {
		for _, columns := range [][]string{nil, {"shop"}} {
			if rows, err := readAll("a.csv", data, columns...); err == nil && !strings.HasPrefix(data, "\x1f\x8b") {
				require.LessOrEqual(t, len(rows), strings.Count(data, "\n")+strings.Count(data, "\r"))
			}
		}
	})
}
