package protocol

import (
	"slices"
	"strings"
)

// maxColumnSetBytes has room for all the columns of PostgreSQL's widest table.
const maxColumnSetBytes = 128 << 10

// ColumnSet is names of columns with commas between them. A comma in a name is written %2C, and a percent sign %25.
// It is one text because a million items may carry it, and it is stored as it is.
type ColumnSet string

var (
	escapeColumn   = strings.NewReplacer("%", "%25", ",", "%2C")
	unescapeColumn = strings.NewReplacer("%25", "%", "%2C", ",")
)

// NewColumnSet keeps the order of the names.
func NewColumnSet(names ...string) ColumnSet {
	escaped := make([]string, len(names))
	for i, name := range names {
		escaped[i] = escapeColumn.Replace(name)
	}
	return ColumnSet(strings.Join(escaped, ","))
}

// Names returns nil for an empty set.
func (s ColumnSet) Names() []string {
	if s == "" {
		return nil
	}
	names := strings.Split(string(s), ",")
	for i, name := range names {
		names[i] = unescapeColumn.Replace(name)
	}
	return names
}

func (s ColumnSet) validate() error {
	if s == "" {
		return nil
	}
	if len(s) > maxColumnSetBytes {
		return Invalid("%s is %d bytes long; the limit is %d", "columns", len(s), maxColumnSetBytes)
	}
	for name := range strings.SplitSeq(string(s), ",") {
		if err := CheckName("columns", name); err != nil {
			return err
		}
	}
	return nil
}

// Distinct returns the names sorted, each once.
func (s ColumnSet) Distinct() []string {
	return slices.Compact(slices.Sorted(slices.Values(s.Names())))
}

// SampleQuery asks for a random sample of an entity's discrepancies that name columns.
type SampleQuery struct {
	LinkKey
	DiscrepancyFilter
	PerColumn int `query:"per_column" minimum:"0" doc:"How many for each column; 100 by default. The whole sample has at most 10,000."`
}

// Sample is discrepancies in a random order, which is the same from call to call.
// The first per_column of them that name a column are a fair sample of that column's.
type Sample struct {
	Items []Discrepancy `json:"items"`
}
