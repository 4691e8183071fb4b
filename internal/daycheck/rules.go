package daycheck

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"sverka/internal/charset"
	"sverka/internal/protocol"
	"sverka/internal/spelling"
)

// Content says what to look for inside the files. Any of it may be left out.
type Content struct {
	DateColumn  string
	KeyColumn   string
	Unique      []string // the columns of one business key
	Totals      []string
	TotalSkips  []string // COLUMN=GLOB
	DateOrder   spelling.Order
	DecimalMark spelling.Mark
	Charset     charset.Decoder // of the parts, the roster and the manifest
}

// rules is Content made ready for one day. Its numbers are places in columns, and -1 for a check that was not asked for.
type rules struct {
	Content
	columns   []string
	date, key int
	unique    []int
	totals    []int
	skips     []skip

	day    protocol.Date
	zone   *time.Location
	roster keys
}

type skip struct {
	column int
	glob   *regexp.Regexp
}

func newRules(content Content, day protocol.Date) (*rules, error) {
	if o := content.DateOrder; o != "" && o != spelling.DayFirst && o != spelling.MonthFirst {
		return nil, fmt.Errorf("--date-order must be %s or %s", spelling.DayFirst, spelling.MonthFirst)
	}
	if m := content.DecimalMark; m != "" && m != spelling.Point && m != spelling.Comma {
		return nil, fmt.Errorf("--decimal-mark must be %q or %q", spelling.Point, spelling.Comma)
	}
	if slices.Contains(content.Unique, "") || slices.Contains(content.Totals, "") {
		return nil, errors.New("--unique and --total each need the name of a column")
	}
	r := &rules{Content: content, day: day}
	r.date = r.place(content.DateColumn)
	r.key = r.place(content.KeyColumn)
	for _, column := range content.Unique {
		r.unique = append(r.unique, r.place(column))
	}
	for _, column := range content.Totals {
		if column == protocol.CountTotal {
			return nil, errors.New("--total count is not possible: in a manifest, that name stands for the number of rows")
		}
		r.totals = append(r.totals, r.place(column))
	}
	for _, rule := range content.TotalSkips {
		column, glob, ok := strings.Cut(rule, "=")
		compiled, err := compileGlob(glob)
		if !ok || column == "" || err != nil {
			return nil, fmt.Errorf("--total-skip %q must read COLUMN=GLOB, such as invoice_no=C*", rule)
		}
		r.skips = append(r.skips, skip{column: r.place(column), glob: compiled})
	}
	return r, nil
}

func (r *rules) place(column string) int {
	if column != "" && !slices.Contains(r.columns, column) {
		r.columns = append(r.columns, column)
	}
	return slices.Index(r.columns, column)
}

// compileGlob takes *, ? and [a-z], regardless of letter case. Unlike path.Match, its * crosses a slash.
func compileGlob(glob string) (*regexp.Regexp, error) {
	wild := strings.NewReplacer(`\*`, `.*`, `\?`, `.`, `\[!`, `[^`, `\[`, `[`, `\]`, `]`, `\\`, `\\`)
	return regexp.Compile(`(?is)^` + wild.Replace(regexp.QuoteMeta(glob)) + `$`)
}
