package daycheck

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sverka/internal/protocol"
	"sverka/internal/spelling"
)

var (
	// errorMessage matches what a failed export leaves in place of a header.
	errorMessage = regexp.MustCompile(`(?i)(error|fatal|exception|traceback|ошибка|^ora-\d+)[^:]*:|^(error|fatal|null|none|ошибка)$`)
	plainName    = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)
)

// columnSet is a file's columns, regardless of their order and spelling.
type columnSet struct {
	names  map[string]string // folded to as written
	sparse bool
	// example is the first file that has these columns; files counts them all, and filled those with rows.
	example       *contents
	files, filled int
}

func columnsOf(c *contents) *columnSet {
	set := &columnSet{names: map[string]string{}, sparse: c.layout.Sparse, example: c}
	for _, name := range c.layout.Columns {
		if name != "" && !strings.HasPrefix(name, "__index_level_") { // A data frame's index is no column.
			set.names[spelling.Column(name)] = name
		}
	}
	return set
}

// without returns the names that other lacks, as this file writes them.
func (s *columnSet) without(other *columnSet) []string {
	var names []string
	for _, folded := range slices.Sorted(maps.Keys(s.names)) {
		if _, shared := other.names[folded]; !shared {
			names = append(names, s.names[folded])
		}
	}
	return names
}

// fits says that two files could be parts of one table. JSON leaves out nulls, so there one shared column must do.
func (s *columnSet) fits(other *columnSet) bool {
	own := len(s.without(other))
	if s.sparse || other.sparse {
		return own < len(s.names)
	}
	return own == 0 && len(s.names) == len(other.names)
}

func compareSupport(a, b *columnSet) int {
	return cmp.Or(cmp.Compare(a.filled, b.filled), cmp.Compare(a.files, b.files))
}

// checkHeaders faults each file of a set whose columns are not those that most of its files have. Files with rows
// outvote empty ones. If two headers tie, both are faulted, since either may be the wrong one.
func (r *rules) checkHeaders(set []*contents, faults []findings) {
	columns := make([]*columnSet, len(set))
	var distinct []*columnSet
	for i, c := range set {
		own := columnsOf(c)
		if len(own.names) == 0 {
			continue
		}
		if r.holdsMessage(c, set) {
			faults[i].add(protocol.CheckHeader, 0, func() string {
				return protocol.Messagef("the file begins with %s, which reads as a message and not as a header", quote(strings.Join(c.layout.Columns, ", ")))
			})
			continue
		}
		columns[i] = own
		distinct = countColumns(distinct, own)
	}
	if len(distinct) == 0 {
		return
	}
	best := slices.MaxFunc(distinct, compareSupport)
	usual := slices.DeleteFunc(distinct, func(s *columnSet) bool { return compareSupport(s, best) < 0 })
	for i, own := range columns {
		if own == nil {
			continue
		}
		if at := slices.IndexFunc(usual, func(s *columnSet) bool { return !own.fits(s) }); at >= 0 {
			faults[i].add(protocol.CheckHeader, 0, func() string { return describeHeader(own, usual[at]) })
		}
	}
}

// countColumns counts one more file among the distinct sets of columns.
func countColumns(distinct []*columnSet, own *columnSet) []*columnSet {
	at := slices.IndexFunc(distinct, func(s *columnSet) bool { return s.sparse == own.sparse && s.fits(own) })
	if at < 0 {
		at = len(distinct)
		distinct = append(distinct, own)
	}
	distinct[at].files++
	if own.example.count > 0 {
		distinct[at].filled++
	}
	return distinct
}

// holdsMessage spots a failed export by itself, since all of a day's exports may fail alike. A header in which a
// flag's column was found is a header.
func (r *rules) holdsMessage(c *contents, set []*contents) bool {
	header := c.layout.Columns
	switch {
	case len(r.columns) > 0:
		return false
	case c.layout.Sparse:
		return c.count == 1 && len(header) <= 3 && slices.ContainsFunc(header, errorMessage.MatchString) && !hasMoreRowsUnder(header, 1, set)
	case len(header) == 1:
		return errorMessage.MatchString(header[0]) || !plainName.MatchString(header[0]) && !hasMoreRowsUnder(header, 0, set)
	}
	return strings.Contains(header[0], ":") && errorMessage.MatchString(header[0])
}

// hasMoreRowsUnder says that some file of the set has this header, and more than that many rows.
func hasMoreRowsUnder(header []string, rows int64, set []*contents) bool {
	sameName := func(a, b string) bool { return spelling.Column(a) == spelling.Column(b) }
	return slices.ContainsFunc(set, func(c *contents) bool { return c.count > rows && slices.EqualFunc(c.layout.Columns, header, sameName) })
}

func describeHeader(own, usual *columnSet) string {
	lacking := quoteAll(usual.without(own))
	surplus := quoteAll(own.without(usual))
	switch other := usual.example.location; {
	case surplus == "":
		return protocol.Messagef("its columns are not those of %s: it lacks %s", other, lacking)
	case lacking == "":
		return protocol.Messagef("its columns are not those of %s: it also has %s", other, surplus)
	default:
		return protocol.Messagef("its columns are not those of %s: it has %s in place of %s", other, surplus, lacking)
	}
}

func quoteAll(names []string) string {
	const most = 5
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}
