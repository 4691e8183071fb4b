package postgres

import (
	"fmt"
	"strconv"
	"strings"
)

// chunkSchema is where TimescaleDB keeps a table's rows. Its heirs are storage, numbered differently in each database.
const chunkSchema = "_timescaledb_internal"

// withHeirs returns the table as a view reads it: with the rows of these heirs, and of those that are no entities.
func (t *table) withHeirs(entities []string) *table {
	if len(t.heirs) == 0 {
		return t
	}
	named := make(map[string]bool, len(entities))
	for _, entity := range entities {
		named[entity] = true
	}
	merged := *t
	var visit func(parent *table, parentCounts bool)
	visit = func(parent *table, parentCounts bool) {
		for _, heir := range parent.heirs {
			counts := named[heir.Entity()] || parentCounts && !heir.isEntity
			if counts {
				merged.inherited = true
				merged.pages = max(merged.pages, heir.pages)
				merged.addressable = merged.addressable && !heir.foreign
			} else {
				merged.apart = append(merged.apart, heir.oid)
			}
			visit(heir, counts)
		}
	}
	visit(t, true)
	return &merged
}

// ownRows is the condition that leaves out the heirs which from() brings in but which do not count, or "".
func (t *table) ownRows() string {
	if !t.inherited || len(t.apart) == 0 {
		return ""
	}
	return fmt.Sprintf("%s.tableoid <> ALL (%s)", t.sql(), oidArray(t.apart))
}

// withTree begins a query about the table $1, where tree is it and the partitions or heirs that hold its rows.
func (t *table) withTree() string {
	if !t.inherited {
		return `WITH tree AS (SELECT ARRAY(SELECT $1::oid UNION SELECT relid FROM pg_partition_tree($1::oid)) AS oids)`
	}
	return `WITH RECURSIVE family(member) AS (SELECT $1::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = member),
	tree AS (SELECT ARRAY(SELECT member FROM family WHERE member <> ALL (` + oidArray(t.apart) + `)) AS oids)`
}

func oidArray(oids []uint32) string {
	texts := make([]string, len(oids))
	for i, id := range oids {
		texts[i] = strconv.FormatUint(uint64(id), 10)
	}
	return "'{" + strings.Join(texts, ",") + "}'::pg_catalog.oid[]"
}
