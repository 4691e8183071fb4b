package daycheck

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/text/unicode/norm"

	"sverka/internal/protocol"
	"sverka/internal/spelling"
	"sverka/internal/tabular"
)

const checksumScheme = "sha256:"

// contents is what one pass over a file found. Only its business keys grow with the file.
type contents struct {
	file
	layout   tabular.Layout
	count    int64
	checksum string
	totals   protocol.Totals
	faults   findings
	keys     businessKeys
	moving   bool // the file changed while it was read
}

// inspection is such a pass under way.
type inspection struct {
	*rules
	found *contents
	sums  []spelling.Sum
	parts []string // of the present row's business key

	// Rows mostly repeat the date and the key of the row before.
	goodDate, goodKey string
	dateOnly          bool // goodDate has no time of day
}

// inspect reads a file to its end. One that cannot be read has that as its only fault, and no count, totals or keys.
func (r *rules) inspect(ctx context.Context, f file) *contents {
	in := inspection{rules: r, found: &contents{file: f}, sums: make([]spelling.Sum, len(r.totals))}
	for i := range in.sums {
		in.sums[i].Stated = r.DecimalMark
	}
	if err := in.read(ctx); err != nil {
		in.found = &contents{file: f, checksum: in.found.checksum, faults: findings{{check: protocol.CheckUnreadable, message: err.Error()}}}
	}
	after, err := os.Stat(f.path)
	in.found.moving = err != nil || !unchanged(f.info, after)
	return in.found
}

func (in *inspection) read(ctx context.Context) error {
	opened, err := os.Open(in.found.path)
	if err != nil {
		return err
	}
	defer opened.Close()
	whole := io.NewSectionReader(opened, 0, in.found.info.Size())
	hash := sha256.New()
	if _, err := io.Copy(hash, whole); err != nil {
		return err
	}
	in.found.checksum = fmt.Sprintf("%s%x", checksumScheme, hash.Sum(nil))

	in.found.layout, err = tabular.Read(in.found.location, whole, tabular.Query{Columns: in.columns, Charset: in.Charset}, func(row tabular.Row) error {
		in.found.count++
		in.checkDate(row)
		if in.checkKey(row) { // Another part's row is this part's fault alone, though it is in both.
			in.noteBusinessKey(row)
		}
		in.addTotals(row)
		return ctx.Err()
	})
	if err == nil {
		in.finishTotals()
	}
	return err
}

func (in *inspection) checkDate(row tabular.Row) {
	if in.date < 0 {
		return
	}
	text := row.Cells[in.date].Text
	if text == in.goodDate && text != "" {
		return
	}
	day, err := spelling.Date(text, in.DateOrder, in.zone)
	if day == string(in.day) {
		in.goodDate = text
		in.dateOnly = !spelling.HasTime(text)
		return
	}
	in.found.faults.add(checkDate, row.Position, func() string {
		switch {
		case err != nil:
			return fmt.Sprintf("%s %s %v", in.DateColumn, quote(text), err)
		case day != text:
			return protocol.Messagef("%s %s is %s in %s, not %s", in.DateColumn, quote(text), day, in.zone, in.day)
		}
		return protocol.Messagef("%s is %s, not %s", in.DateColumn, day, in.day)
	})
}

func (in *inspection) checkKey(row tabular.Row) (own bool) {
	if in.key < 0 {
		return true
	}
	text := row.Cells[in.key].Text
	if text == in.goodKey && text != "" || in.roster.same(text, in.found.key) {
		in.goodKey = text
		return true
	}
	in.found.faults.add(checkKey, row.Position, func() string {
		return protocol.Messagef("%s is %s, not %s", in.KeyColumn, quote(text), quote(in.found.key))
	})
	return false
}

func (in *inspection) noteBusinessKey(row tabular.Row) {
	if len(in.unique) == 0 {
		return
	}
	in.parts = in.parts[:0]
	for _, column := range in.unique {
		text := norm.NFC.String(row.Cells[column].Text)
		switch { // These two are known to mean the same however a file spells them.
		case column == in.key:
			text = in.found.key
		case column == in.date && text == in.goodDate && in.dateOnly:
			text = string(in.day)
		}
		in.parts = append(in.parts, text)
	}
	if !slices.ContainsFunc(in.parts, func(part string) bool { return part != "" }) {
		in.found.faults.add(checkUnique, row.Position, func() string { return protocol.Messagef("%s is empty", in.businessKeyName()) })
		return
	}
	in.found.keys.add(row.Position, in.parts)
}

func (in *inspection) addTotals(row tabular.Row) {
	skipped := slices.ContainsFunc(in.skips, func(s skip) bool { return s.glob.MatchString(row.Cells[s.column].Text) })
	for i, column := range in.totals {
		var err error
		switch cell := row.Cells[column]; {
		case cell.Text == "" || skipped && cell.Typed:
		case skipped:
			in.sums[i].Notice(cell.Text)
		case cell.Typed:
			err = in.sums[i].AddTyped(cell.Text)
		default:
			err = in.sums[i].Add(cell.Text)
		}
		if err != nil {
			in.found.faults.add(protocol.CheckTotal, row.Position, func() string {
				return fmt.Sprintf("%s %s %v", in.Totals[i], quote(row.Cells[column].Text), err)
			})
		}
	}
}

func (in *inspection) finishTotals() {
	in.found.totals = protocol.Totals{}
	for i, name := range in.Totals {
		// A spreadsheet writes semicolons where the comma is the decimal mark.
		total, err := in.sums[i].Total(in.found.layout.Separator != ';')
		if err != nil {
			in.found.faults.add(protocol.CheckTotal, 0, func() string { return fmt.Sprintf("%s %v", name, err) })
			continue
		}
		in.found.totals[name] = protocol.Text(total)
	}
}
