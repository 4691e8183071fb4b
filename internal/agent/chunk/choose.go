package chunk

import (
	"fmt"
	"reflect"

	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/pairing"
)

// Unless told otherwise, the line is measured only for an audit of manyRows or more, and a table of fewer than
// fewRows is read whole, which takes no longer than another round trip.
const (
	manyRows = 100_000
	fewRows  = 2_000
)

func estimatedRows(table *pairing.Table) int64 {
	return max(table.Source.Table.Rows, table.Target.Table.Rows)
}

// candidates returns the tables that are worth hashing in the databases, if the line is slow or the user says so.
// Both sides get the same, and exchange nothing if there are none.
func candidates(hashIn side.HashIn, tables []*pairing.Table) []*pairing.Table {
	switch hashIn {
	case side.HashInAgent:
		return nil
	case side.HashInDatabase:
		return tables
	}
	var large []*pairing.Table
	var rows int64
	for _, table := range tables {
		if estimatedRows(table) >= fewRows {
			large = append(large, table)
			rows += estimatedRows(table)
		}
	}
	if rows < manyRows {
		return nil
	}
	return large
}

// obstacle says why rows that two servers hash alike could not simply be left out of a table's audit, or returns "".
func obstacle(tables *pairing.Pairing, table *pairing.Table) string {
	source := table.Source
	target := table.Target
	switch {
	case !tables.SameEngine:
		return "the two sides are different kinds of database"
	case source.Table.Kind != "" || target.Table.Kind != "":
		return "the rows come from a view, a query or a file"
	case table.KeyIsDeclared:
		return "the key that the config declares must be checked for duplicates"
	case len(source.Key) == 0:
		return "there is no key"
	case !source.OwnKeyIsUnique() || !target.OwnKeyIsUnique():
		return "the key is not unique on both sides" // duplicates that both sides have would not be named
	case len(table.Partition) > 0:
		return "the config has a partition template"
	case source.HasRules() || target.HasRules() || source.Marked != nil || target.Marked != nil:
		return "the config has comparison rules or a mark of deleted rows"
	}
	for i := range source.Columns {
		from := source.Columns[i]
		to := target.Columns[i]
		if !reflect.DeepEqual(from.Type, to.Type) || !from.As.Equal(from.Type) || !reflect.DeepEqual(from.As, to.As) {
			return unlikeTypes(table, i)
		}
	}
	return ""
}

// unlikeEncoding is obstacle for what the two databases have said of a table.
func unlikeEncoding(table *pairing.Table, source, target connector.Hashing) string {
	for i := range table.Source.Columns {
		if source.Encodings[i] != target.Encodings[i] {
			return unlikeTypes(table, i)
		}
	}
	return ""
}

func unlikeTypes(table *pairing.Table, column int) string {
	from := table.Source.Columns[column]
	to := table.Target.Columns[column]
	if from.Native == to.Native {
		return fmt.Sprintf("the two sides store column %s (%s) differently", from.Name, from.Native)
	}
	return fmt.Sprintf("column %s is %s on the source and %s on the target", from.Name, from.Native, to.Native)
}
