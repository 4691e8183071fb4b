package postgres

import (
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"sverka/internal/connector"
)

// The server finds tables by the latest catalog, but shows their rows as of the snapshot. So after TRUNCATE, a
// rewriting ALTER, or a swap of tables or partitions, a snapshot would see a table empty or in part, with no error.
// A query of a system table shows the catalog as of the snapshot, and a function shows the latest; the two must agree.

// lockedQuery lists the tables that a read has touched, whatever named them: a parent in a join, or a filter's subquery.
const lockedQuery = `
SELECT relation, now.identity, pg_catalog.pg_relation_filenode(relation), pg_catalog.pg_partition_root(relation) <> relation,
	was.identity, was.relfilenode, was.relkind
FROM pg_catalog.pg_lock_status() l
CROSS JOIN LATERAL pg_catalog.pg_identify_object(1259, relation, 0) now
LEFT JOIN LATERAL (
	SELECT NULLIF(relfilenode, 0) relfilenode, relkind,
		(SELECT pg_catalog.format('%I.%I', nspname, relname) FROM pg_catalog.pg_namespace WHERE oid = relnamespace) identity
	FROM pg_catalog.pg_class WHERE oid = relation OFFSET 0) was ON true
WHERE l.pid = pg_catalog.pg_backend_pid() AND l.locktype = 'relation' AND relation >= 16384
	AND now.type IN ('table', 'foreign table', 'materialized view')
ORDER BY 2;`

// familyQuery lists a table's descendants as of the snapshot, each with its parent.
const familyQuery = `
WITH RECURSIVE family(member, parent) AS (
	SELECT %s::pg_catalog.oid, 0::pg_catalog.oid
	UNION SELECT inhrelid, inhparent FROM pg_catalog.pg_inherits JOIN family ON inhparent = member WHERE NOT inhdetachpending)
SELECT member, parent FROM family;`

// lockedTable is a table that a read has touched.
type lockedTable struct {
	oid         uint32
	name        string
	isPartition bool
	isNew       bool // the snapshot does not know it
	rewritten   bool
	renamed     bool
	partitioned bool
}

// tableState is what the server says about the tables of a read, while the read's locks are still held.
type tableState struct {
	named      uint32            // what the table's name stands for now
	partitions []uint32          // now
	family     map[uint32]uint32 // as of the snapshot: the table and its descendants, each with its parent
	locked     []lockedTable
}

// stateQueries follow a read of a table, and give what checkUnchanged takes.
func stateQueries(t *table) []string {
	named := literal(t.sql()) + "::pg_catalog.regclass"
	if t.Kind == connector.KindQuery {
		named = "0::pg_catalog.regclass"
	}
	// The first also locks the partitions that the planner has pruned.
	first := fmt.Sprintf("SELECT %[1]s::pg_catalog.oid, ARRAY(SELECT relid::pg_catalog.oid FROM pg_catalog.pg_partition_tree(%[1]s))", named)
	return []string{first, fmt.Sprintf(familyQuery, named), lockedQuery}
}

// checkUnchanged fails if a read did not see its tables as they were when the snapshot began.
func checkUnchanged(t *table, results []*pgconn.Result) error {
	state := tableState{named: oid(results[0].Rows[0][0]), family: map[uint32]uint32{}}
	for _, partition := range integers(results[0].Rows[0][1]) {
		state.partitions = append(state.partitions, uint32(partition))
	}
	for _, r := range results[1].Rows {
		state.family[oid(r[0])] = oid(r[1])
	}
	for _, r := range results[2].Rows {
		state.locked = append(state.locked, lockedTable{
			oid: oid(r[0]), name: string(r[1]), isPartition: isTrue(r[3]), isNew: r[4] == nil,
			rewritten: oid(r[2]) != oid(r[5]), renamed: string(r[1]) != string(r[4]), partitioned: string(r[6]) == "p",
		})
	}
	if change := state.change(t); change != "" {
		return fmt.Errorf("%s after the snapshot began; run again", change)
	}
	return nil
}

// change says what became of the table, or of another that was read with it. It is empty if nothing did.
func (s tableState) change(t *table) string {
	const replaced = " was truncated, rewritten or replaced"
	read := map[uint32]bool{}
	for _, locked := range s.locked {
		read[locked.oid] = true
		_, inFamily := s.family[locked.oid]
		isNamed := locked.oid == s.named
		switch {
		case locked.isNew && !isNamed && (locked.isPartition || t.inherited):
			// The snapshot sees none of a new partition's rows, which is right as long as every old one was read.
		case isNamed && (locked.isNew || locked.rewritten || locked.renamed || locked.partitioned != t.partitioned),
			inFamily && locked.rewritten:
			return t.Entity() + replaced
		case !inFamily && slices.Contains(s.partitions, locked.oid):
			return fmt.Sprintf("%s was attached to %s", locked.name, t.Entity())
		case !inFamily && (locked.isNew || locked.rewritten || locked.renamed):
			return fmt.Sprintf("%s, which is read with %s,%s", locked.name, t.Entity(), replaced)
		}
	}
	for member, parent := range s.family {
		if s.missed(t, member, parent, read) {
			return "the partitions or heirs of " + t.Entity() + " were changed"
		}
	}
	return ""
}

// missed reports whether a member of the snapshot's family holds rows of the table that the read has not seen.
func (s tableState) missed(t *table, member, parent uint32, read map[uint32]bool) bool {
	switch {
	case t.Kind == connector.KindQuery:
		return false
	case t.partitioned:
		return !slices.Contains(s.partitions, member)
	case t.inherited:
		return !read[member] && !slices.Contains(t.apart, member)
	default:
		return parent == s.named && !slices.Contains(t.apart, member) // an heir that the catalog did not show
	}
}
