package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// catalogQueries each read one system table, and are joined here: the planner, whose statistics of those are often
// stale, could make a join quadratic. 16384 is the first OID that is not built in.
const catalogQueries = `
SELECT oid, nspname FROM pg_catalog.pg_namespace;
SELECT oid, typnamespace, typname, typtype, typdelim, typbasetype, typrelid,
	CASE WHEN typinput = 'pg_catalog.array_in'::pg_catalog.regproc THEN typelem END, typcategory FROM pg_catalog.pg_type;
SELECT rngtypid, rngmultitypid, rngsubtype FROM pg_catalog.pg_range;
SELECT opcintype FROM pg_catalog.pg_opclass
	WHERE opcmethod = 403 AND opcdefault AND (oid < 16384 OR pg_catalog.pg_opclass_is_visible(oid));
SELECT oid FROM pg_catalog.pg_collation WHERE oid >= 16384 AND NOT collisdeterministic;
SELECT objid FROM pg_catalog.pg_depend WHERE classid = 1259 AND deptype = 'e';
SELECT oid, relnamespace, relname, relkind, relispartition, reltuples::pg_catalog.int8, relpages,
	pg_catalog.has_table_privilege(oid, 'SELECT')
	FROM pg_catalog.pg_class WHERE oid >= 16384 AND relkind IN ('r', 'p', 'f', 'v', 'm') AND relpersistence <> 't';
SELECT inhrelid, inhparent FROM pg_catalog.pg_inherits ORDER BY inhrelid, inhseqno;
SELECT partrelid, partattrs FROM pg_catalog.pg_partitioned_table;
SELECT attrelid, attnum, attname, atttypid, pg_catalog.format_type(atttypid, atttypmod), attnotnull, attgenerated <> '',
	attcollation, CASE WHEN attcollation NOT IN (0, 100) THEN attcollation::pg_catalog.regcollation END
	FROM pg_catalog.pg_attribute WHERE attrelid >= 16384 AND attnum > 0 AND NOT attisdropped ORDER BY attrelid, attnum;
SELECT conrelid, conkey FROM pg_catalog.pg_constraint WHERE contype = 'n' AND NOT convalidated;
SELECT indrelid, indisprimary, indkey, indnkeyatts, indisexclusion FROM pg_catalog.pg_index
	WHERE indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL AND indrelid >= 16384;
SELECT conrelid, conkey, confrelid, confkey FROM pg_catalog.pg_constraint
	WHERE contype = 'f' AND conparentid = 0 ORDER BY conname, conrelid;
SELECT pg_catalog.pg_is_in_recovery(), pg_catalog.pg_postmaster_start_time(), pg_catalog.current_database();
SELECT pg_catalog.unnest(pg_catalog.current_schemas(false));
SELECT s.subdbid FROM pg_catalog.pg_subscription s
	WHERE s.subdbid = (SELECT oid FROM pg_catalog.pg_database WHERE datname = pg_catalog.current_database());
COMMIT`

// Catalog reads the tables as they are now. It leaves out temporary and foreign tables, and those that belong
// to an extension.
func (db *Database) Catalog(ctx context.Context) (connector.Catalog, error) {
	results, err := db.runScript(ctx, db.beginReading()+catalogQueries)
	if err != nil {
		return connector.Catalog{}, fmt.Errorf("read the catalog: %w", err)
	}
	l := loader{results: results}
	l.loadTypes()
	l.loadTables()
	l.loadColumns()
	l.loadUnvalidated()
	l.loadKeys()
	l.loadForeignKeys()
	server := l.next()[0]
	searchPath := l.next()
	subscriptions := l.next()
	standby := isTrue(server[0])
	started := string(server[1])
	name := string(server[2])

	catalog := connector.Catalog{Engine: "postgres", Fed: standby || len(subscriptions) > 0, Instance: connector.InstanceOf(started, name)}
	if db.hasSearchPath {
		for _, r := range searchPath {
			catalog.SearchPath = append(catalog.SearchPath, string(r[0]))
		}
	}
	tables := make(map[tableName]*table, len(l.roots))
	for t := range l.roots {
		t.gather()
		tables[tableName{t.Schema, t.Name}] = t
		if t.Kind == connector.KindView {
			catalog.Views = append(catalog.Views, t.Table)
		} else {
			catalog.Tables = append(catalog.Tables, t.Table)
		}
	}
	slices.SortFunc(catalog.Tables, byName)
	slices.SortFunc(catalog.Views, byName)
	db.tables.Store(&tables)
	db.types.Store(&l.types)
	db.queries.Clear()
	catalog.Replication, err = db.replication(ctx)
	return catalog, err
}

func byName(a, b connector.Table) int {
	return cmp.Or(strings.Compare(a.Schema, b.Schema), strings.Compare(a.Name, b.Name))
}

// loader takes the results of catalogQueries in their order.
type loader struct {
	results [][]record

	schemas  map[uint32]string
	types    dataTypes
	rowTypes map[uint32]*dataType // by relation
	loose    map[uint32]bool      // collations
	tables   map[uint32]*table    // partitions too
	roots    map[*table]bool      // the entities
}

func (l *loader) next() []record {
	first := l.results[0]
	l.results = l.results[1:]
	return first
}

func (l *loader) nextSet() map[uint32]bool {
	set := map[uint32]bool{}
	for _, r := range l.next() {
		set[oid(r[0])] = true
	}
	return set
}

func (l *loader) loadTypes() {
	l.schemas = map[uint32]string{}
	l.types = dataTypes{}
	l.rowTypes = map[uint32]*dataType{}
	for _, r := range l.next() {
		l.schemas[oid(r[0])] = string(r[1])
	}
	for _, r := range l.next() {
		t := &dataType{
			oid: oid(r[0]), schema: l.schemas[oid(r[1])], name: string(r[2]), class: r[3][0], delimiter: r[4][0],
			over: cmp.Or(oid(r[5]), oid(r[7])), array: r[7] != nil, category: r[8][0],
		}
		l.types[t.oid] = t
		if relation := oid(r[6]); relation != 0 {
			l.rowTypes[relation] = t
		}
	}
	for _, r := range l.next() {
		l.types[oid(r[0])].over = oid(r[2])
		l.types[oid(r[1])].over = oid(r[2])
	}
	for ordered := range l.nextSet() {
		l.types[ordered].ordered = true
	}
	l.loose = l.nextSet()
}

func (l *loader) loadTables() {
	l.tables = map[uint32]*table{}
	l.roots = map[*table]bool{}
	ofExtension := l.nextSet()
	isPartition := map[uint32]bool{}
	for _, r := range l.next() {
		kind := r[3][0]
		t := &table{
			Table: connector.Table{Schema: l.schemas[oid(r[1])], Name: string(r[2]), Rows: max(integer(r[5]), 0)},
			oid:   oid(r[0]), partitioned: kind == 'p', pages: integer(r[6]), addressable: kind != 'f' && kind != 'v' && isTrue(r[7]),
			foreign: kind == 'f',
		}
		if kind == 'v' || kind == 'm' {
			t.Kind = connector.KindView
		}
		l.tables[t.oid] = t
		isPartition[t.oid] = isTrue(r[4])
		if !isPartition[t.oid] && !t.foreign && !ofExtension[t.oid] && t.Schema != "information_schema" {
			l.roots[t] = true
			t.isEntity = true
		}
	}
	for _, r := range l.next() {
		child := l.tables[oid(r[0])]
		parent := l.tables[oid(r[1])]
		switch {
		case child == nil || parent == nil: // an index, or a temporary table
		case isPartition[child.oid]:
			child.parent = parent
			parent.partitions = append(parent.partitions, child)
		default:
			l.addHeir(parent, child)
		}
	}
	for _, r := range l.next() {
		if t := l.tables[oid(r[0])]; t != nil {
			t.splitBy = integers(r[1])
		}
	}
}

func (l *loader) addHeir(parent, heir *table) {
	parent.heirs = append(parent.heirs, heir)
	if heir.Schema == chunkSchema {
		heir.isEntity = false
		delete(l.roots, heir)
		parent.Rows += heir.Rows
	} else {
		heir.Inherits = append(heir.Inherits, parent.Entity())
	}
}

// loadUnvalidated finds the columns that are NOT NULL … NOT VALID, whose older rows may hold a NULL.
func (l *loader) loadUnvalidated() {
	for _, r := range l.next() {
		t := l.tables[oid(r[0])]
		if t == nil {
			continue
		}
		for _, c := range t.columns {
			if slices.Contains(integers(r[1]), c.number) {
				c.notNull = false
				c.unvalidated = true
			}
		}
	}
}

func (l *loader) loadColumns() {
	attributes := l.next()
	for _, r := range attributes {
		if composite := l.rowTypes[oid(r[0])]; composite != nil {
			composite.fields = append(composite.fields, oid(r[3]))
		}
	}
	for _, r := range attributes {
		t := l.tables[oid(r[0])]
		declared := oid(r[3])
		if t == nil {
			continue
		}
		c := &column{
			Column: connector.Column{Name: string(r[2]), Type: l.types.meaning(declared), Native: string(r[4]), Generated: isTrue(r[6]), NotNull: isTrue(r[5])},
			number: int(integer(r[1])), base: l.types.base(declared), notNull: isTrue(r[5]), collation: string(r[8]),
		}
		if c.Native == "bit(1)" {
			c.Type.Notation = row.OneBit
		}
		c.domain = c.base.oid != declared
		c.loose = l.loose[oid(r[7])] || c.Type.Kind == row.Text && !c.base.plainText()
		t.columns = append(t.columns, c)
		t.Columns = append(t.Columns, c.Column)
	}
}

// integer reads a field of a system table, which is a number or NULL.
func integer(field []byte) int64 {
	if field == nil {
		return 0
	}
	n, _ := strconv.ParseInt(string(field), 10, 64)
	return n
}

func oid(field []byte) uint32 { return uint32(integer(field)) }

// integers reads an array or a vector of column numbers.
func integers(field []byte) []int {
	var list []int
	for digits := range strings.FieldsFuncSeq(string(field), func(r rune) bool { return r < '0' || r > '9' }) {
		list = append(list, int(integer([]byte(digits))))
	}
	return list
}
